//! How a section is written. Content is never changed: where it looks like a delimiter, the
//! delimiter changes.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use bstr::ByteSlice;
use hash::Digest;
use memchr::memmem;

use crate::marks::Mark;
use crate::names::{self, SAME_AS, SKIPPED};

/// How the delimiters of the default format start.
pub const COMMENT: &str = "<!--";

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
    /// The name of the text's [`Mark`].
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

impl<'a> Record<'a> {
    fn of(name: &'a [u8]) -> Self {
        let utf8 = str::from_utf8(name).ok();
        Self {
            name: utf8.map_or_else(|| names::escape(name).into(), Cow::Borrowed),
            name_base64: utf8.is_none().then(|| BASE64_STANDARD.encode(name)),
            ..Self::default()
        }
    }

    fn written(&self) -> Written<'static> {
        Written::line(serde_json::to_string(self).unwrap_or_default() + "\n")
    }

    /// Its name and its body. The sum is not checked.
    pub fn open(self) -> Result<(Vec<u8>, Option<Body<'static>>), base64::DecodeError> {
        let bytes = |plain: Option<Cow<str>>, base64: Option<String>| match base64 {
            Some(base64) => BASE64_STANDARD.decode(base64).map(Some),
            None => Ok(plain.map(|plain| plain.into_owned().into_bytes())),
        };
        let body = (bytes(self.text, self.text_base64)?.map(|text| Body::Text(text.into())))
            .or(bytes(self.same_as, self.same_as_base64)?.map(Body::SameAs))
            .or(self.skipped.map(|reason| Body::Skipped(reason.into())));
        Ok((bytes(Some(self.name), self.name_base64)?.unwrap_or_default(), body))
    }
}

/// What a section holds.
#[derive(Clone, Debug)]
pub enum Body<'a> {
    Text(Cow<'a, [u8]>),
    /// Left out, for this reason.
    Skipped(String),
    /// The text of the nearest earlier section of this name.
    SameAs(Vec<u8>),
}

impl Body<'_> {
    /// The name and the body of a title such as `a.png SKIPPED: binary`, which has no text below it.
    pub fn of_marker(title: &str) -> Option<(Vec<u8>, Self)> {
        let unescape = |name: &str| names::unescape(name.as_bytes());
        if let Some((name, first)) = title.split_once(SAME_AS) {
            return Some((unescape(name), Self::SameAs(unescape(first))));
        }
        title.split_once(SKIPPED).map(|(name, why)| (unescape(name), Self::Skipped(why.into())))
    }
}

/// A section as it is written. It starts with punctuation and ends with a newline, which is what
/// `Count::adds_up` asks of the parts of a text.
pub struct Written<'a> {
    pub before: String,
    pub text: &'a [u8],
    pub after: String,
}

impl Written<'_> {
    fn line(before: String) -> Self {
        Self { before, text: &[], after: String::new() }
    }

    pub fn parts(&self) -> [&[u8]; 3] {
        [self.before.as_bytes(), self.text, self.after.as_bytes()]
    }
}

impl Format {
    /// A section that is left out, for this reason.
    pub fn skipped(self, name: &[u8], reason: &str) -> Written<'static> {
        match self {
            Self::Json => Record { skipped: Some(reason.into()), ..Record::of(name) }.written(),
            _ => self.marker(name, SKIPPED, "skipped", reason.as_bytes()),
        }
    }

    /// A section with the text of the earlier one that is called `first`.
    pub fn same_as(self, name: &[u8], first: &[u8]) -> Written<'static> {
        if self != Self::Json {
            return self.marker(name, SAME_AS, "same-as", first);
        }
        let Record { name: first, name_base64, .. } = Record::of(first);
        Record { same_as: Some(first), same_as_base64: name_base64, ..Record::of(name) }.written()
    }

    fn marker(self, name: &[u8], word: &str, attribute: &str, remark: &[u8]) -> Written<'static> {
        let (name, remark) = (names::escape(name), names::escape(remark));
        Written::line(match self {
            Self::Xml => {
                let (name, remark) = (names::to_attribute(&name), names::to_attribute(&remark));
                format!("<document path=\"{name}\" {attribute}=\"{remark}\"/>\n")
            }
            Self::Markdown => format!("## {name}{word}{remark}\n"),
            Self::Plain => format!("=== {name}{word}{remark} ===\n"),
            _ => format!("<!-- SECTION: {name}{word}{remark} -->\n"),
        })
    }

    /// A section with a text, which starts with the line of its `mark` if it has one.
    ///
    /// A caller who knows that the text holds no [`COMMENT`] saves a pass over it by saying so.
    pub fn text<'a>(
        self,
        name: &[u8],
        text: &'a [u8],
        mark: Option<Mark>,
        may_have_comment: bool,
    ) -> Written<'a> {
        if self == Self::Json {
            let utf8 = str::from_utf8(text).ok();
            let record = Record {
                level: mark.map(|mark| mark.name().into()),
                sha256: Some(Digest::of(text).to_string()),
                bytes: Some(text.len()),
                text: utf8.map(Cow::Borrowed),
                text_base64: utf8.is_none().then(|| BASE64_STANDARD.encode(text)),
                ..Record::of(name)
            };
            return record.written();
        }
        let name = &names::escape(name);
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
                let language = fence_language(name, mark);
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
                    tag_against(if may_have_comment { text } else { &[] }, COMMENT, b"section");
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

/// What follows the opening fence of a section in Markdown.
pub fn fence_language(name: &str, mark: Option<Mark>) -> &str {
    match name.rsplit_once('.').map_or("", |(_, extension)| extension) {
        extension if !extension.bytes().all(|byte| byte.is_ascii_alphanumeric()) => "",
        extension if mark == Some(Mark::Toon) && !extension.is_empty() => "toon",
        extension => extension,
    }
}
