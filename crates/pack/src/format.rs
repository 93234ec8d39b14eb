//! How a section is written. Content is never changed: where it looks like a delimiter, the
//! delimiter changes.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use bstr::ByteSlice;
use hash::Digest;
use memchr::memmem;

use crate::names::{self, SAME_AS, SKIPPED};
use crate::section::{Body, Level, Section};
use crate::text::{COMMENT, Text};

/// Follows a section whose text got a newline so that its closing delimiter starts a line.
pub const NO_FINAL_NEWLINE: &str = "<!-- NO EOL -->\n";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Sections,
    Xml,
    Markdown,
    /// It cannot be read back.
    Plain,
    /// JSON Lines.
    Json,
}

/// A line of `Format::Json`.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Record<'a> {
    pub name: Cow<'a, str>,
    /// The bytes of a name that is not UTF-8. Its escaped form in `name` could be another's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name_base64: Option<String>,
    /// Of a text that is not the whole source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Cow<'a, str>>,
    /// In place of `text` that is not UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text_base64: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_as: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_as_base64: Option<String>,
}

/// A section as it is written. It starts with punctuation and ends with a newline, which is what
/// `Count::adds_up` asks of the parts of a text.
pub struct Written<'a> {
    pub before: String,
    pub text: &'a [u8],
    pub after: String,
}

impl Written<'_> {
    pub fn parts(&self) -> [&[u8]; 3] {
        [self.before.as_bytes(), self.text, self.after.as_bytes()]
    }
}

impl Format {
    /// The whole document.
    pub fn join<'a>(self, sections: impl IntoIterator<Item = &'a Section>) -> Vec<u8> {
        let mut document = Vec::new();
        for section in sections {
            self.write(section).parts().iter().for_each(|part| document.extend_from_slice(part));
        }
        document
    }

    pub fn write(self, section: &Section) -> Written<'_> {
        let name = names::escape(&section.name);
        let line = |before: String| Written { before, text: &[], after: String::new() };
        let (mark, attribute, remark) = match &section.body {
            _ if self == Self::Json => return line(record(section)),
            Body::Text(text) => return self.enclose(&name, text, section.is_toon),
            Body::Skipped(reason) => (SKIPPED, "skipped", names::escape(reason.as_bytes())),
            Body::SameAs(first) => (SAME_AS, "same-as", names::escape(first)),
        };
        line(match self {
            Self::Xml => {
                let (name, remark) = (names::to_attribute(&name), names::to_attribute(&remark));
                format!("<document path=\"{name}\" {attribute}=\"{remark}\"/>\n")
            }
            Self::Markdown => format!("## {name}{mark}{remark}\n"),
            Self::Plain => format!("=== {name}{mark}{remark} ===\n"),
            _ => format!("<!-- SECTION: {name}{mark}{remark} -->\n"),
        })
    }

    fn enclose<'a>(self, name: &str, text: &'a Text, is_toon: bool) -> Written<'a> {
        let (before, closing) = match self {
            Self::Xml => {
                let tag = tag_against(text, "<", b"document");
                (
                    format!("<document{tag} path=\"{}\">\n", names::to_attribute(name)),
                    format!("</document{tag}>\n"),
                )
            }
            Self::Markdown => {
                let fence = "`".repeat(longest_run(text, "```").max(2) + 1);
                let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
                let language = match extension {
                    _ if !extension.bytes().all(|byte| byte.is_ascii_alphanumeric()) => "",
                    _ if is_toon && !extension.is_empty() => "toon",
                    _ => extension,
                };
                (format!("## {name}\n{fence}{language}\n"), format!("{fence}\n"))
            }
            Self::Plain => {
                let headings =
                    text.lines().filter(|line| line.starts_with(b"===") && line.contains(&b' '));
                let rule = "="
                    .repeat(headings.map(|line| longest_run(line, "===")).max().unwrap_or(2) + 1);
                (format!("{rule} {name} {rule}\n"), String::new())
            }
            _ => {
                let tag =
                    tag_against(if text.has_comment() { text } else { &[] }, COMMENT, b"section");
                (
                    format!("<!-- SECTION{tag}: {name} -->\n"),
                    format!("<!-- /SECTION{tag}: {name} -->\n"),
                )
            }
        };
        let after = match text.last() {
            None | Some(b'\n') => closing,
            Some(_) if self == Self::Plain => "\n".into(),
            Some(_) => format!("\n{closing}{NO_FINAL_NEWLINE}"),
        };
        Written { before, text, after }
    }
}

/// Nothing, unless `text` has what a reader could take for a delimiter: `opening`, then perhaps a
/// slash, then `word`. In that case a suffix that `text` does not have.
fn tag_against(text: &[u8], opening: &str, word: &[u8]) -> String {
    let is_lookalike = |at: usize| {
        let rest = text[at + opening.len()..].trim_ascii_start();
        let rest = rest.strip_prefix(b"/").unwrap_or(rest).trim_ascii_start();
        rest.get(..word.len()).is_some_and(|found| found.eq_ignore_ascii_case(word))
    };
    if !memmem::find_iter(text, opening).any(is_lookalike) {
        return String::new();
    }
    let mut digest = Digest::of(text);
    while text.contains_str(digest.short(8)) {
        digest = Digest::of(&digest.0);
    }
    format!("-{}", digest.short(8))
}

/// The longest run of one character that is at least `shortest`, or 0.
fn longest_run(mut text: &[u8], shortest: &str) -> usize {
    let mut longest = 0;
    while let Some(at) = text.find(shortest) {
        let length = text[at..].iter().take_while(|&&byte| byte == text[at]).count();
        (longest, text) = (longest.max(length), &text[at + length..]);
    }
    longest
}

fn record(section: &Section) -> String {
    let name =
        |name| str::from_utf8(name).map_or_else(|_| names::escape(name).into(), Cow::Borrowed);
    let exact = |name: &[u8]| str::from_utf8(name).is_err().then(|| BASE64_STANDARD.encode(name));
    let mut record = Record {
        name: name(&section.name),
        name_base64: exact(&section.name),
        ..Record::default()
    };
    match &section.body {
        Body::Text(text) => {
            record.level = (section.level != Level::Whole).then(|| section.level.name().into());
            (record.sha256, record.bytes) = (Some(Digest::of(text).to_string()), Some(text.len()));
            match str::from_utf8(text) {
                Ok(text) => record.text = Some(text.into()),
                Err(_) => record.text_base64 = Some(BASE64_STANDARD.encode(&**text)),
            }
        }
        Body::Skipped(reason) => record.skipped = Some(reason.into()),
        Body::SameAs(first) => {
            (record.same_as, record.same_as_base64) = (Some(name(first)), exact(first));
        }
    }
    serde_json::to_string(&record).unwrap_or_default() + "\n"
}
