//! The content of a section.

use bytes::Bytes;

/// How the delimiters of the default format start.
pub const COMMENT: &str = "<!--";

#[derive(Clone, Debug)]
pub struct Text {
    bytes: Bytes,
    /// Looked for at once, while the bytes are in the cache of the core that read them.
    has_comment: bool,
}

impl Text {
    pub fn new(bytes: impl Into<Bytes>) -> Self {
        let bytes: Bytes = bytes.into();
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
