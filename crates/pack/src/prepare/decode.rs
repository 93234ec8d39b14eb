//! Telling text from binary, and making UTF-8 of the text.

use base::text;
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use crate::item::Item;
use crate::notice::Event;
use crate::section::Body;

/// How the binary formats start of which a file may have no NUL, or none for a long time.
const SIGNATURES: &[&[u8]] = &[
    b"%PDF-1.",
    b"%PDF-2.",
    b"\xff\xd8\xff",     // JPEG
    b"\x1f\x8b\x08",     // gzip
    b"\x1f\x9d",         // compress
    b"\x28\xb5\x2f\xfd", // Zstandard
    b"\x04\x22\x4d\x18", // LZ4
    b"!<arch>\n",
];

#[derive(Clone, Copy, Default)]
pub struct Decoder {
    /// Of the text that is not UTF-8 and has no byte order mark.
    pub encoding: Option<&'static Encoding>,
}

impl Decoder {
    /// Whether a source that starts with `bytes` is surely binary.
    pub fn is_binary(self, bytes: &[u8]) -> bool {
        let is_bzip2 = bytes.starts_with(b"BZh") && bytes.get(4..10) == Some(b"1AY&SY");
        if is_bzip2 || SIGNATURES.iter().any(|signature| bytes.starts_with(signature)) {
            return true;
        }
        match self.takes_utf16() || text::is_utf16(bytes) {
            true => bytes.as_chunks::<2>().0.contains(&[0, 0]),
            false => memchr::memchr(0, bytes).is_some(),
        }
    }

    fn takes_utf16(self) -> bool {
        self.encoding.is_some_and(|encoding| encoding == UTF_16LE || encoding == UTF_16BE)
    }

    pub fn decode(self, item: &mut Item) {
        let Some(bytes) = item.text() else { return };
        let first_fault = match simdutf8::compat::from_utf8(bytes) {
            // UTF-16 of ASCII letters is valid UTF-8 too.
            Ok(_) if self.takes_utf16() && memchr::memchr(0, bytes).is_some() => 0,
            Ok(_) => return,
            Err(error) => error.valid_up_to(),
        };
        // `decode` goes by the byte order mark if there is one.
        let Some(encoding) = self.encoding.or(text::is_utf16(bytes).then_some(UTF_16LE)) else {
            let line = text::line_and_column(bytes, first_fault).0;
            return item.tell(Event::NotUtf8 { line });
        };
        let (decoded, encoding, has_faults) = encoding.decode(bytes);
        item.section.body = Body::text(decoded.into_owned().into_bytes());
        if has_faults {
            item.tell(Event::BadlyEncoded(encoding.name()));
        }
    }
}
