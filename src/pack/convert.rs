//! Writing JSON sources as TOON.

use super::gather::Gathered;
use super::{Body, Section};
use crate::io::{Error, MaxBytes, Reader, Result, message};
use crate::shrink::Framing;
use crate::tokens::Counter;
use crate::toon::{Document, Indentation, MARKER, ParseOptions};

pub struct Converter<'a> {
    pub strip_keys: &'a [String],
    /// Write minified JSON where TOON has no fewer tokens.
    pub cheapest: bool,
    pub keeps_original: bool,
    pub limit: MaxBytes,
}

impl Converter<'_> {
    /// A file is JSON by its `.json` ending. Other sources are tried if they start like JSON.
    pub fn convert(&self, Gathered { section, path }: &mut Gathered, counter: &mut Counter) {
        let text = section.text();
        let start =
            text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii_start().first();
        let is_surely_json = match path.as_ref().and_then(|path| path.extension()) {
            _ if !matches!(section.body, Body::Text(_)) => return,
            Some(extension) if extension.eq_ignore_ascii_case("json") => true,
            None if matches!(start, Some(b'{' | b'[')) => start == Some(&b'{'),
            _ => return,
        };
        match self.encoded(section, counter) {
            Ok(encoded) => {
                if let Body::Text(original) =
                    std::mem::replace(&mut section.body, Body::text(encoded))
                {
                    section.original = self.keeps_original.then_some(original);
                }
            }
            Err(error) if is_surely_json => message::warn(error.advise("it goes in as it is")),
            Err(_) => {}
        }
    }

    fn encoded(&self, section: &Section, counter: &mut Counter) -> Result<Vec<u8>> {
        let (name, marker) = (section.place(), [MARKER, b"\n"].concat());
        let text = Reader::of_bytes(name, section.text()).text().whole(self.limit)?;
        let options = ParseOptions { strip_keys: self.strip_keys, ..ParseOptions::default() };
        let document = Document::parse(name, text, &options)?;
        let framing =
            Framing { indentation: Indentation::default(), before_toon: &marker, after: b"\n" };
        if document.is_empty_object() {
            return Err(Error::at(name, "its TOON is empty"));
        }
        if !self.cheapest {
            return framing.toon(&document);
        }
        let count = &mut |text: &[u8]| Ok(counter.count(text));
        let json = framing.json(&document, count)?;
        Ok(framing.cheapest(name, document, &options, json, count)?.text)
    }
}
