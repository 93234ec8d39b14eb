//! Writing JSON sources as TOON, and dropping keys from them.

use std::path::Path;

use base::{Count, Error, MaxBytes, Reader, Result};
use bstr::ByteSlice;
use format::Mark;
use toon::{Document, Framing, Indentation, MARKER, ParseOptions};

use crate::item::Item;
use crate::notice::Event;
use crate::options::Options;
use crate::section::{Body, Section};

/// These count as JSON when there are keys to drop.
const LINES_EXTENSIONS: &[&str] = &["jsonl", "ndjson"];
const OTHER_EXTENSIONS: &[&str] =
    &["json", "jsonc", "json5", "ipynb", "geojson", "jsonld", "har", "tfstate", "webmanifest"];

#[derive(Clone, Copy)]
pub struct Converter<'a> {
    pub strip_keys: &'a [String],
    /// Write minified JSON where TOON has no fewer tokens.
    pub cheapest: bool,
    pub keeps_original: bool,
    pub limit: MaxBytes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Json {
    Surely,
    /// A value on each line.
    Lines,
    /// It starts with `[`, as logs and INI files do too.
    Perhaps,
}

impl<'a> Converter<'a> {
    /// If `options` ask for one.
    pub fn new(options: &'a Options) -> Option<Self> {
        options.json.as_ref().map(|json| Self {
            strip_keys: &json.strip_keys,
            cheapest: json.cheapest,
            keeps_original: options.keep_originals,
            limit: options.sources.limit,
        })
    }

    pub fn strips(&self) -> bool {
        !self.strip_keys.is_empty()
    }

    /// Whether `convert` would try an item whose text has this start.
    pub fn takes(&self, item: &Item, start: &[u8]) -> bool {
        self.kind(item, start).is_some()
    }

    /// Gives whether the text was rewritten.
    pub fn convert(&self, item: &mut Item, counter: &mut dyn Count) -> bool {
        let Some(text) = item.text() else { return false };
        let Some(kind) = self.kind(item, text) else { return self.redact_keys(item) };
        match self.encoded(&item.section, kind, counter) {
            Ok(mut encoded) => {
                let is_toon = encoded.starts_with(Mark::Toon.first_line().as_bytes());
                if !is_toon {
                    encoded.splice(..0, Mark::Rewritten.first_line().bytes());
                }
                item.section.mark = Some(if is_toon { Mark::Toon } else { Mark::Rewritten });
                if let Body::Text(original) =
                    std::mem::replace(&mut item.section.body, Body::text(encoded))
                {
                    item.section.original = self.keeps_original.then_some(original);
                }
                return true;
            }
            Err(_) if kind == Json::Perhaps && self.key_in(text).is_none() => {
                return self.redact_keys(item);
            }
            Err(error) if self.strips() && !text.trim_ascii().is_empty() => {
                // The error may quote the text, so it stays out of the marker.
                item.leave_out("keys cannot be dropped from this JSON");
                item.tell(Event::NotStripped(error));
            }
            Err(error) => item.tell(Event::NotConverted(error)),
        }
        false
    }

    /// For a source that is not JSON, from which keys cannot be dropped. Gives whether it changed.
    pub fn redact_keys(&self, item: &mut Item) -> bool {
        let Some(text) = item.text().filter(|_| self.strips()) else { return false };
        match secrets::redact_keys(text, self.strip_keys) {
            Ok(None) => return false,
            Ok(Some(redacted)) => item.redact(redacted),
            Err(key) => item.skip(&format!("the values of \"{key}\" cannot be told from the rest")),
        }
        true
    }

    /// A file is JSON by its ending. Other sources are tried if they start like JSON.
    fn kind(&self, item: &Item, text: &[u8]) -> Option<Json> {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let extension = item.origin.path().and_then(Path::extension);
        if !self.strips() {
            return match (extension, text.trim_ascii_start()) {
                (Some(extension), _) => {
                    extension.eq_ignore_ascii_case("json").then_some(Json::Surely)
                }
                (None, [b'{', ..]) => Some(Json::Surely),
                (None, [b'[', ..]) => Some(Json::Perhaps),
                _ => None,
            };
        }
        let names =
            [item.origin.path(), item.link_target.as_deref(), Some(item.section.place().as_ref())];
        let ends_in = |known: &[&str]| {
            let mut extensions = names.iter().filter_map(|name| (*name)?.extension());
            extensions.any(|it| known.iter().any(|known| it.eq_ignore_ascii_case(known)))
        };
        match past_comments(text) {
            _ if ends_in(LINES_EXTENSIONS) => Some(Json::Lines),
            _ if ends_in(OTHER_EXTENSIONS) => Some(Json::Surely),
            _ if extension.is_some() => None,
            [b'{', ..] => Some(Json::Surely),
            [b'[', rest @ ..] if past_comments(rest).starts_with(b"{") => Some(Json::Surely),
            [b'[', ..] => Some(Json::Perhaps),
            _ => None,
        }
    }

    /// The first key to drop that `text` has, spelled as in JSON.
    fn key_in(&self, text: &[u8]) -> Option<&str> {
        self.strip_keys.iter().map(String::as_str).find(|key| {
            let quoted = format!("\"{key}\"");
            let is_key = |at: usize| text[at + quoted.len()..].trim_ascii_start().starts_with(b":");
            text.find_iter(&quoted).any(is_key)
        })
    }

    fn encoded(&self, section: &Section, kind: Json, counter: &mut dyn Count) -> Result<Vec<u8>> {
        let (name, marker) = (section.place(), [MARKER, b"\n"].concat());
        let parse = |slurp: bool| -> Result<(Document, ParseOptions)> {
            let text = Reader::of_bytes(name, section.text()).text().whole(self.limit)?;
            let (strip_keys, lenient) = (self.strip_keys, self.strips());
            let limit = Some(self.limit);
            let options = ParseOptions { strip_keys, lenient, slurp, limit, ..Default::default() };
            Ok((Document::parse(name, text, &options)?, options))
        };
        let (document, options) = match parse(kind == Json::Lines) {
            // Several values, as jq writes them.
            Err(error) if self.strips() && kind != Json::Lines => {
                if past_comments(section.text()).is_empty() {
                    return Err(error);
                }
                parse(true).map_err(|_| error)?
            }
            parsed => parsed?,
        };
        let framing =
            Framing { indentation: Indentation::default(), before_toon: &marker, after: b"\n" };
        if document.is_empty_object() {
            return match self.strips() {
                true => Ok(b"{}\n".into()),
                false => Err(Error::at(name, "its TOON is empty")),
            };
        }
        if !self.cheapest {
            return framing.toon(&document);
        }
        let json = framing.json(&document, counter)?;
        Ok(framing.cheapest(name, document, &options, json, counter)?.text)
    }
}

fn past_comments(mut text: &[u8]) -> &[u8] {
    loop {
        let (end, comment) = match text.trim_ascii_start() {
            [b'/', b'/', comment @ ..] => ("\n", comment),
            [b'/', b'*', comment @ ..] => ("*/", comment),
            rest => return rest,
        };
        text = comment.split_once_str(end).map_or(&[], |(_, rest)| rest);
    }
}
