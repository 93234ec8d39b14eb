//! A named part of a pack, its bytes and its tokens.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use base::{Count, Result};
use bytes::Bytes;
use format::{COMMENT, Format, Mark, Written};

/// Two of the reasons in a marker.
pub const BINARY: &str = "binary";
pub const OVER_BUDGET: &str = "over budget";

#[derive(Clone, Debug)]
pub struct Section {
    pub name: Vec<u8>,
    pub body: Body,
    /// The first line of a text that is not its source.
    pub mark: Option<Mark>,
    /// The text as it was read, if it has been rewritten and that is to be reported.
    pub original: Option<Text>,
    /// Of the text that a marker stands for.
    pub absent: Size,
}

/// As far as it is known.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub bytes: Option<u64>,
    pub tokens: Option<u64>,
}

#[derive(Clone, Debug)]
pub enum Body {
    Text(Text),
    /// Left out, for this reason.
    Skipped(String),
    /// The text of the earlier section of this name.
    SameAs(Vec<u8>),
}

impl Body {
    pub fn text(bytes: impl Into<Bytes>) -> Self {
        let bytes: Bytes = bytes.into();
        let has_comment = memchr::memmem::find(&bytes, COMMENT.as_bytes()).is_some();
        Self::Text(Text { bytes, has_comment })
    }
}

#[derive(Clone, Debug)]
pub struct Text {
    pub bytes: Bytes,
    /// Looked for at once, while the bytes are in the cache of the core that read them.
    has_comment: bool,
}

impl std::ops::Deref for Text {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Section {
    pub fn new(name: impl Into<Vec<u8>>, body: Body) -> Self {
        Self { name: name.into(), body, mark: None, original: None, absent: Size::default() }
    }

    pub fn text(&self) -> &[u8] {
        match &self.body {
            Body::Text(text) => text,
            _ => &[],
        }
    }

    /// The same name over `text`, which starts with the line of `mark`.
    pub fn marked(&self, mark: Mark, text: Vec<u8>) -> Self {
        Self { mark: Some(mark), ..Self::new(self.name.clone(), Body::text(text)) }
    }

    /// The marker that stands for it.
    pub fn skipped(&self, reason: &str) -> Self {
        let size = Some(self.text().len() as u64).filter(|&size| size > 0);
        let absent = Size { bytes: self.absent.bytes.or(size), tokens: None };
        Self { absent, ..Self::new(self.name.clone(), Body::Skipped(reason.into())) }
    }

    pub fn is_skipped(&self) -> bool {
        matches!(self.body, Body::Skipped(_))
    }

    /// Whether it was left out for its size.
    pub fn is_too_large(&self) -> bool {
        matches!(&self.body, Body::Skipped(reason) if reason == OVER_BUDGET)
    }

    /// Its name, for a message.
    pub fn place(&self) -> &OsStr {
        OsStr::from_bytes(&self.name)
    }

    pub fn written(&self, format: Format) -> Written<'_> {
        match &self.body {
            Body::Text(text) => format.text(&self.name, text, self.mark, text.has_comment),
            Body::Skipped(reason) => format.skipped(&self.name, reason),
            Body::SameAs(first) => format.same_as(&self.name, first),
        }
    }

    /// Its tokens with its delimiters, when its text alone has `own`.
    pub fn tokens_with(&self, own: u64, format: Format, counter: &mut dyn Count) -> Result<u64> {
        let written = self.written(format);
        let [before, inside, after] = written.parts();
        counter.count_around(before, inside, if inside.is_empty() { 0 } else { own }, after)
    }

    /// Its tokens with its delimiters.
    pub fn tokens(&self, format: Format, counter: &mut dyn Count) -> Result<u64> {
        self.tokens_with(counter.count(self.text())?, format, counter)
    }
}

/// The tokens of each section's text alone, counted on all cores.
pub fn count_texts(sections: &[&Section], counter: &mut dyn Count) -> Result<Vec<u64>> {
    counter.count_each(&sections.iter().map(|section| section.text()).collect::<Vec<_>>())
}

/// Each name as a pack's list of sections gives it.
pub fn listed<'a>(sections: impl IntoIterator<Item = &'a Section>) -> Vec<String> {
    format::names::listed(sections.into_iter().map(|section| &*section.name))
}

/// The whole document.
pub fn join<'a>(format: Format, sections: impl IntoIterator<Item = &'a Section>) -> Vec<u8> {
    let mut document = Vec::new();
    for section in sections {
        section.written(format).parts().iter().for_each(|part| document.extend_from_slice(part));
    }
    document
}
