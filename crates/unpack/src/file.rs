//! A file as a reply gives it.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

/// The ways out that errors suggest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Go on without the file of this name.
    LeaveOut(Vec<u8>),
    /// Take a leading directory off the names.
    StripPrefix,
    /// Take the reply's patch as a fenced block.
    TakePatch,
}

#[derive(Clone, Debug)]
pub struct File<'a> {
    /// Not yet checked: it may be absolute, or lead upwards.
    pub name: Vec<u8>,
    pub text: Cow<'a, [u8]>,
    /// Of the reply, from 1.
    pub line: usize,
    pub(crate) label: Option<Label>,
    /// The reply's own line ends were CRLF, so those of the file are unknown. `text` has LF.
    pub(crate) lost_line_ends: bool,
}

/// What a title, a fence or a field says of a text that is not the whole file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    Part,
    Toon,
    Patch,
}

impl<'a> File<'a> {
    pub(crate) fn new(name: Vec<u8>, text: Cow<'a, [u8]>, line: usize) -> Self {
        Self { name, text, line, label: None, lost_line_ends: false }
    }

    /// Its name, for a message.
    pub fn place(&self) -> &OsStr {
        OsStr::from_bytes(&self.name)
    }
}

/// What one section of a reply holds.
pub enum Entry<'a> {
    File(File<'a>),
    Skipped { name: Vec<u8>, reason: String },
    SameAs { name: Vec<u8>, first: Vec<u8> },
}

impl Entry<'_> {
    /// The entry for a title such as `a.png SKIPPED: binary`, which has no text below it.
    pub fn of_marker(title: &str) -> Option<Self> {
        let unescape = |name: &str| format::names::unescape(name.as_bytes());
        if let Some((name, first)) = title.split_once(format::names::SAME_AS) {
            return Some(Self::SameAs { name: unescape(name), first: unescape(first) });
        }
        let (name, reason) = title.split_once(format::names::SKIPPED)?;
        Some(Self::Skipped { name: unescape(name), reason: reason.into() })
    }
}

/// In lower case, and empty if there is none.
pub fn extension(name: &[u8]) -> String {
    let extension = std::path::Path::new(OsStr::from_bytes(name)).extension();
    extension.unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
