//! A file as lines of text, and the way back to its bytes: its line ends, byte order mark and encoding.

use std::borrow::Cow;
use std::path::Path;

use bstr::ByteSlice;
use document::{Charset, Decoder, NotText, without_bom};

pub struct Original<'a> {
    /// Without a byte order mark. It is UTF-8 unless the encoding is unknown.
    pub text: Cow<'a, [u8]>,
    charset: Option<Charset>,
}

impl<'a> Original<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self, &'static str> {
        const UNSOUND: &str = "its text cannot be written back in its encoding";
        let (text, charset) = match Decoder::default().decode(bytes) {
            Err(NotText::Binary) => return Err("it is a binary file"),
            Ok(decoded) if decoded.replaced == 0 => match decoded.text {
                Cow::Borrowed(_) => (without_bom(bytes).into(), Some(decoded.charset)),
                Cow::Owned(text) if decoded.charset.encode(&text).is_ok_and(|it| it == bytes) => {
                    (text.into_bytes().into(), Some(decoded.charset))
                }
                Cow::Owned(_) => return Err(UNSOUND),
            },
            _ if base::text::is_utf16(bytes) => return Err(UNSOUND),
            _ => (bytes.into(), None),
        };
        Ok(Self { text, charset })
    }

    /// The text as a pack shows it, line for line.
    pub fn as_shown(&self, path: &Path) -> Vec<u8> {
        let text = String::from_utf8_lossy(&self.text).into_owned().into_bytes();
        secrets::redact(Some(path), &text).map_or(text, |redacted| redacted.text)
    }

    /// Why a line from a reply cannot stand in this file.
    pub fn check(&self, line: &[u8]) -> Result<(), &'static str> {
        match self.charset {
            None if !line.is_ascii() && line.is_utf8() => {
                Err("the file is not UTF-8, so the new text's characters beyond ASCII cannot be \
                    written in its encoding")
            }
            Some(_) if !line.is_utf8() => Err("the new text is not UTF-8"),
            _ => Ok(()),
        }
    }

    pub fn encode(&self, text: Vec<u8>) -> Result<Vec<u8>, String> {
        let Some(charset) = self.charset.filter(|it| *it != Charset::default()) else {
            return Ok(text);
        };
        let name = charset.encoding.name();
        let encoded = charset.encode(&String::from_utf8_lossy(&text));
        encoded.map_err(|lacking| format!("the file is in {name}, which has no {lacking:?}"))
    }
}

/// A line's content, and its end.
pub fn split_end(line: &[u8]) -> (&[u8], &[u8]) {
    line.split_at(
        line.len() - if line.ends_with(b"\r\n") { 2 } else { usize::from(line.ends_with(b"\n")) },
    )
}
