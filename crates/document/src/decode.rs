//! Tells text from binary, makes UTF-8 of the text, and encodes it again as its file was.

use std::borrow::Cow;
use std::ffi::OsStr;

use base::{Error, text};
pub use encoding_rs::Encoding;
use encoding_rs::{DecoderResult, ISO_2022_JP, UTF_8, UTF_16BE, UTF_16LE};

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

pub fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Decoder {
    /// Of the text that is not UTF-8 and has no byte order mark.
    pub encoding: Option<&'static Encoding>,
}

#[derive(Debug)]
pub struct Decoded<'a> {
    /// Borrowed, with any byte order mark, if the bytes were valid UTF-8.
    pub text: Cow<'a, str>,
    pub charset: Charset,
    /// How many stray sequences of bytes became U+FFFD.
    pub replaced: usize,
}

/// Why some bytes give no text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotText {
    Binary,
    /// Too much would be lost. `line` has the first fault, and counts from 1.
    Unreadable {
        line: usize,
        encoding: &'static Encoding,
    },
}

/// The remedy for unreadable text, which a tool words as `--input-encoding`.
#[derive(Debug)]
pub struct NameEncoding;

impl NotText {
    pub fn at(self, place: impl AsRef<OsStr>) -> Error {
        match self {
            Self::Binary => Error::at(place, "it is binary"),
            Self::Unreadable { line, encoding } => {
                let cause = format!("it is not {}, from line {line} on", encoding.name());
                Error::at(place, cause).suggest(NameEncoding)
            }
        }
    }
}

impl Decoder {
    /// Whether a source that starts with `bytes` is surely binary.
    pub fn is_binary(self, bytes: &[u8]) -> bool {
        let is_bzip2 = bytes.starts_with(b"BZh") && bytes.get(4..10) == Some(b"1AY&SY");
        if is_bzip2 || SIGNATURES.iter().any(|signature| bytes.starts_with(signature)) {
            return true;
        }
        match self.encoding.is_some_and(is_utf16) || text::is_utf16(bytes) {
            true => bytes.as_chunks::<2>().0.contains(&[0, 0]),
            false => memchr::memchr(0, bytes).is_some(),
        }
    }

    /// A few stray bytes become U+FFFD. A text that would lose more is refused.
    pub fn decode(self, bytes: &[u8]) -> Result<Decoded<'_>, NotText> {
        if self.is_binary(bytes) {
            return Err(NotText::Binary);
        }
        let valid = simdutf8::basic::from_utf8(bytes).ok();
        let charset = self.charset(bytes, valid.is_some());
        if let Some(text) = valid.filter(|_| charset.encoding == UTF_8) {
            return Ok(Decoded { text: text.into(), charset, replaced: 0 });
        }
        let (mut stream, mut text) = (Stream::new(charset), String::new());
        stream.push(bytes, true, &mut text);
        stream.check(&text)?;
        Ok(Decoded { text: text.into(), charset, replaced: stream.replaced })
    }

    /// For a source that is too long to hold, and is judged by its `start`. The stream must then
    /// be given all of the source, `start` included.
    pub fn stream(self, start: &[u8]) -> Result<Stream, NotText> {
        if self.is_binary(start) {
            return Err(NotText::Binary);
        }
        // A start in ASCII says nothing against the encoding that was named.
        let is_utf8 = match str::from_utf8(start) {
            Ok(text) => !text.is_ascii(),
            Err(fault) => fault.error_len().is_none() && !start[..fault.valid_up_to()].is_ascii(),
        };
        let charset = self.charset(start, is_utf8);
        let (mut trial, mut text) = (Stream::new(charset), String::new());
        trial.push(start, false, &mut text);
        trial.check(&text).map(|()| Stream::new(charset))
    }

    fn charset(self, bytes: &[u8], is_utf8: bool) -> Charset {
        if let Some((encoding, _)) = Encoding::for_bom(bytes) {
            return Charset { encoding, has_bom: true };
        }
        // Text in UTF-16 or ISO-2022-JP may be valid UTF-8 too.
        let applies = |&named: &&'static Encoding| {
            !is_utf8
                || is_utf16(named) && bytes.contains(&0)
                || named == ISO_2022_JP && bytes.is_ascii() && bytes.contains(&0x1b)
        };
        let named = self.encoding.or_else(|| declared(bytes));
        Charset { encoding: named.filter(applies).unwrap_or(UTF_8), has_bom: false }
    }
}

/// The encoding that a page or an XML file declares at its start.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = bytes.trim_ascii_start().strip_prefix(b"<")?;
    let start = String::from_utf8_lossy(&start[..start.len().min(4096)]).to_ascii_lowercase();
    let label = start.split('<').find_map(|tag| {
        let key = if tag.starts_with("meta") { "charset=" } else { "encoding=" };
        let tag =
            tag.split('>').next().filter(|it| it.starts_with("meta") || it.starts_with("?xml"));
        tag?.split_once(key)?.1.split(['"', '\'', ' ', ';', '/']).find(|label| !label.is_empty())
    });
    // What could be read as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label_no_replacement(label?.as_bytes()).map(Encoding::output_encoding)
}

fn is_utf16(encoding: &'static Encoding) -> bool {
    encoding == UTF_16LE || encoding == UTF_16BE
}

/// Decodes a source block by block, and drops its byte order mark.
pub struct Stream {
    decoder: encoding_rs::Decoder,
    /// How many stray sequences of bytes have become U+FFFD.
    pub replaced: usize,
    /// How many of those followed another character outside ASCII.
    in_words: usize,
}

impl Stream {
    fn new(charset: Charset) -> Self {
        Self { decoder: charset.encoding.new_decoder_with_bom_removal(), replaced: 0, in_words: 0 }
    }

    /// Appends the text of `bytes`, which may end within a character unless they are the last.
    pub fn push(&mut self, mut bytes: &[u8], is_last: bool, text: &mut String) {
        let mut buffer = "\0".repeat(16 << 10);
        loop {
            // The decoder tidies all the room that it is given, so that is kept small.
            let (result, read, written) =
                self.decoder.decode_to_str_without_replacement(bytes, &mut buffer, is_last);
            text.push_str(&buffer[..written]);
            bytes = &bytes[read..];
            match result {
                DecoderResult::InputEmpty => return,
                DecoderResult::OutputFull => {}
                DecoderResult::Malformed(..) => {
                    self.replaced += 1;
                    self.in_words += usize::from(text.ends_with(|c: char| !c.is_ascii()));
                    text.push(char::REPLACEMENT_CHARACTER);
                }
            }
        }
    }

    /// A word can be read without its accented letter, but not when all its letters are lost.
    fn check(&self, text: &str) -> Result<(), NotText> {
        let length = text::count_chars(text.as_bytes());
        if self.replaced <= 3 && self.replaced * 2 <= length
            || self.replaced * 8 <= length && self.in_words * 30 <= length
        {
            return Ok(());
        }
        let first = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let line = text::line_and_column(text.as_bytes(), first).0;
        Err(NotText::Unreadable { line, encoding: self.decoder.encoding() })
    }
}

/// How a file stores its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Charset {
    pub encoding: &'static Encoding,
    pub has_bom: bool,
}

impl Default for Charset {
    fn default() -> Self {
        Self { encoding: UTF_8, has_bom: false }
    }
}

impl Charset {
    /// The bytes of `text` in such a file, or the first character that the encoding lacks.
    pub fn encode(self, text: &str) -> Result<Vec<u8>, char> {
        let bom = if self.has_bom && !text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        let text = [bom, text].concat();
        if is_utf16(self.encoding) {
            let bytes = if self.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return Ok(text.encode_utf16().flat_map(bytes).collect());
        }
        let lacks = |c: &char| self.encoding.encode(c.encode_utf8(&mut [0; 4])).2;
        match self.encoding.encode(&text) {
            (bytes, _, false) => Ok(bytes.into_owned()),
            _ => Err(text.chars().find(lacks).unwrap_or(char::REPLACEMENT_CHARACTER)),
        }
    }
}
