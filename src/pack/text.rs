//! The content of a section.

use std::borrow::Cow;

/// How the delimiters of the default format start.
pub const COMMENT: &str = "<!--";

#[derive(Debug)]
pub struct Text {
    bytes: Cow<'static, [u8]>,
    /// Looked for at once, while the bytes are in the cache of the core that read them.
    has_comment: bool,
}

impl Text {
    pub fn new(bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        let bytes = bytes.into();
        Self { has_comment: memchr::memmem::find(&bytes, COMMENT.as_bytes()).is_some(), bytes }
    }

    pub fn has_comment(&self) -> bool {
        self.has_comment
    }
}

impl std::ops::Deref for Text {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}
