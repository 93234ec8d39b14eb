//! Recognising a pack that has no content: only delimiters, markers, blank lines and its tree.
//!
//! The packer is not linked in, so its formats are spelled again here, and the tests run the two
//! against each other. A tagged delimiter or a longer fence or rule is written only around content.

use bstr::ByteSlice;

const TREE: &[u8] = b"(tree)";
const TREE_RECORD: &[u8] = br#"{"name":"(tree)","#;
/// Ends the first line of a tree that was asked for instead of the files. That one is content.
const TOTAL: &str = " tokens in all";
const BOM: &[u8] = "\u{feff}".as_bytes();
/// How the first line of a section starts, in each format.
const OPENINGS: [&[u8]; 5] = [b"<!-- ", b"<document path=\"", b"## ", b"=== ", b"{\"name\":\""];
/// No name makes a delimiter as long as this.
const LONGEST_LINE: usize = 1 << 15;

/// Takes a text in pieces of any size. Ordinary text is settled by its first bytes.
#[derive(Debug, Default)]
pub struct Scan {
    place: Place,
    /// The line that has not ended yet.
    line: Vec<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Place {
    #[default]
    Start,
    Between,
    /// Behind a Markdown heading, which is a section's only if a fence follows.
    Heading {
        is_tree: bool,
    },
    /// In a section that ends at a line that starts with `closing`.
    Inside {
        closing: &'static [u8],
        is_tree: bool,
    },
    /// In a section of the plain format, which ends where the next one starts.
    Plain {
        is_tree: bool,
    },
    Content,
}

/// A line of the JSON format.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Record {
    name: String,
    sha256: Option<String>,
    bytes: Option<u64>,
    text: Option<String>,
    skipped: Option<String>,
    same_as: Option<String>,
    #[serde(rename = "name_base64")]
    _name_base64: Option<String>,
    #[serde(rename = "same_as_base64")]
    _same_as_base64: Option<String>,
}

impl Scan {
    pub fn feed(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() && !self.has_content() {
            // The start of a line is judged before its end is looked for.
            let near = &bytes[..bytes.len().min(256)];
            let end = near.iter().position(|&byte| byte == b'\n');
            let (part, rest) = bytes.split_at(end.map_or(near.len(), |end| end + 1));
            self.line.extend_from_slice(part);
            bytes = rest;
            if end.is_some() {
                self.end_line();
            } else if !self.could_be_no_content() {
                self.place = Place::Content;
            }
        }
    }

    /// Whether the text is known to be more than an empty pack, whatever follows.
    pub fn has_content(&self) -> bool {
        self.place == Place::Content
    }

    /// Whether all that has come is the start of an empty pack.
    pub fn is_in_doubt(&self) -> bool {
        match self.place {
            Place::Start => !self.line.trim_ascii().is_empty(),
            place => place != Place::Content,
        }
    }

    /// Whether the text, which has ended, was a pack with no content.
    pub fn ends_hollow(mut self) -> bool {
        self.end_line();
        matches!(self.place, Place::Between | Place::Plain { .. })
    }

    fn end_line(&mut self) {
        let line = self.line.strip_prefix(BOM).unwrap_or(&self.line);
        self.place = self.place.after(line.trim_ascii_end());
        self.line.clear();
    }

    fn could_be_no_content(&self) -> bool {
        let line = self.line.strip_prefix(BOM).unwrap_or(&self.line);
        if line.len() > LONGEST_LINE {
            return line.starts_with(TREE_RECORD);
        }
        let agrees = |opening: &[u8]| line.iter().zip(opening).all(|(ours, its)| ours == its);
        self.place != Place::Start
            || line.trim_ascii().is_empty()
            || BOM.starts_with(line)
            || OPENINGS.into_iter().any(agrees)
    }
}

impl Place {
    fn after(self, line: &[u8]) -> Self {
        match self {
            _ if line.is_empty() => self,
            _ if line.ends_with_str(TOTAL) => Self::Content,
            Self::Start | Self::Between => opened_by(line),
            Self::Heading { is_tree } if is_fence(line) => {
                Self::Inside { closing: b"```", is_tree }
            }
            Self::Inside { closing, .. } if line.starts_with(closing) => Self::Between,
            Self::Plain { .. } if enclosed(line, "=== ", " ===").is_some() => opened_by(line),
            Self::Inside { is_tree, .. } | Self::Plain { is_tree } if is_tree || is_blank(line) => {
                self
            }
            // Packs of different formats may be joined.
            Self::Plain { .. } => opened_by(line),
            _ => Self::Content,
        }
    }
}

/// Where a line that stands outside any section leads.
fn opened_by(line: &[u8]) -> Place {
    let is_marker =
        |name: &[u8]| name.contains_str(" SKIPPED: ") || name.contains_str(" SAME AS: ");
    let section = |name: &[u8], place: Place| if is_marker(name) { Place::Between } else { place };
    if let Some(name) = enclosed(line, "<!-- SECTION: ", " -->") {
        section(name, Place::Inside { closing: b"<!-- /SECTION: ", is_tree: name == TREE })
    } else if let Some(name) = enclosed(line, "<document path=\"", "\">") {
        match name.contains(&b'"') {
            true => Place::Content,
            false => Place::Inside { closing: b"</document>", is_tree: name == TREE },
        }
    } else if let Some(name) = line.strip_prefix(b"## ") {
        section(name, Place::Heading { is_tree: name == TREE })
    } else if let Some(name) = enclosed(line, "=== ", " ===") {
        section(name, Place::Plain { is_tree: name == TREE })
    } else if line == b"<!-- NO EOL -->" || is_xml_marker(line) || is_empty_record(line) {
        Place::Between
    } else {
        Place::Content
    }
}

fn enclosed<'a>(line: &'a [u8], start: &str, end: &str) -> Option<&'a [u8]> {
    line.strip_prefix(start.as_bytes())?.strip_suffix(end.as_bytes())
}

fn is_fence(line: &[u8]) -> bool {
    line.strip_prefix(b"```").is_some_and(|language| language.iter().all(u8::is_ascii_alphanumeric))
}

/// The line that announces TOON is the packer's, not the source's.
fn is_blank(text: &[u8]) -> bool {
    matches!(text.trim_ascii(), b"" | b"[TOON]")
}

fn is_xml_marker(line: &[u8]) -> bool {
    enclosed(line, "<document path=\"", "\"/>").is_some_and(|rest| {
        rest.contains_str("\" skipped=\"") || rest.contains_str("\" same-as=\"")
    })
}

fn is_empty_record(line: &[u8]) -> bool {
    let is_empty = |record: Record| match record.text {
        Some(text) => {
            record.sha256.is_some()
                && record.bytes.is_some()
                && (record.name.as_bytes() == TREE && !text.contains(TOTAL)
                    || is_blank(text.as_bytes()))
        }
        None => record.skipped.is_some() || record.same_as.is_some(),
    };
    line.starts_with(b"{") && serde_json::from_slice(line).is_ok_and(is_empty)
}

#[cfg(test)]
mod tests {
    use super::Scan;

    #[test]
    fn the_answer_does_not_depend_on_how_the_text_is_cut() {
        let empty = "\u{feff}<!-- SECTION: a -->\r\n\r\n<!-- /SECTION: a -->\r\n## b\n```\n```";
        for (text, expected) in [(empty, true), (&format!("{empty}\nx"), false), ("## b\n", false)]
        {
            for size in 1..=text.len() {
                let mut scan = Scan::default();
                text.as_bytes().chunks(size).for_each(|piece| scan.feed(piece));
                assert_eq!(scan.ends_hollow(), expected, "{text:?} in pieces of {size}");
            }
        }
    }
}
