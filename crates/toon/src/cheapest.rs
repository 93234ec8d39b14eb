//! Choosing the form of a JSON value that has the fewest tokens.

use std::ffi::OsStr;

use base::{Count, Error, Result};

use crate::encode::Indentation;
use crate::json::Document;
use crate::options::ParseOptions;
use crate::quoting::{Delimiter, Dialect};

/// An upper bound on the tokens that cutting a text in two adds.
const TOKENS_PER_CUT: u64 = 16;

pub struct Form {
    pub text: Vec<u8>,
    pub tokens: u64,
    /// `None` for minified JSON.
    pub delimiter: Option<Delimiter>,
}

impl Form {
    pub fn new(
        text: Vec<u8>,
        delimiter: Option<Delimiter>,
        counter: &mut dyn Count,
    ) -> Result<Self> {
        Ok(Self { tokens: counter.count(&text)?, text, delimiter })
    }
}

/// How the forms are written, and so counted.
#[derive(Clone, Copy)]
pub struct Framing<'a> {
    pub indentation: Indentation,
    pub before_toon: &'a [u8],
    pub after: &'a [u8],
}

impl Framing<'_> {
    pub fn toon(&self, document: &Document) -> Result<Vec<u8>> {
        let mut text = self.before_toon.to_vec();
        document.write_toon(self.indentation, &mut |more| {
            text.extend_from_slice(more);
            match text.len() > usual_size(document) {
                true => document.check_toon_size(text.len()),
                false => Ok(()),
            }
        })?;
        text.extend(self.after);
        Ok(text)
    }

    /// Whether the TOON is unusually large and surely has more than `tokens`. This holds none of it.
    fn is_hopeless(
        &self,
        document: &Document,
        tokens: u64,
        counter: &mut dyn Count,
    ) -> Result<bool> {
        let mut size = 0;
        document.write_toon(self.indentation, &mut |more| {
            size += more.len();
            Ok(())
        })?;
        if size <= usual_size(document) {
            return Ok(false);
        }
        let mut least = 0;
        let counted = document.write_toon(self.indentation, &mut |piece| {
            least += counter.count(piece)?.saturating_sub(TOKENS_PER_CUT);
            if least > tokens { Err(Error::new("counted enough")) } else { Ok(()) }
        });
        if least > tokens { Ok(true) } else { counted.map(|()| false) }
    }

    pub fn json(&self, document: &Document, counter: &mut dyn Count) -> Result<Form> {
        let mut text = vec![b' '; self.indentation.base * self.indentation.width];
        document.write_json(&mut append_to(&mut text))?;
        text.extend(self.after);
        Form::new(text, None, counter)
    }

    /// Among `json` and TOON with each delimiter; in a tie, the first of those.
    /// `document` was parsed with `options`.
    pub fn cheapest(
        &self,
        name: &OsStr,
        mut document: Document,
        options: &ParseOptions,
        json: Form,
        counter: &mut dyn Count,
    ) -> Result<Form> {
        let mut best = json;
        // A bare JSON string would be decoded as TOON, which lacks two of its escapes.
        if document.is_scalar()
            && [br"\b", br"\f"].iter().any(|it| memchr::memmem::find(&best.text, *it).is_some())
        {
            best.tokens = u64::MAX;
        }
        for delimiter in [Delimiter::Comma, Delimiter::Tab, Delimiter::Pipe] {
            if delimiter != document.delimiter() {
                let options =
                    ParseOptions { dialect: Dialect { delimiter, ..options.dialect }, ..*options };
                document = Document::parse(name, document.into_text(), &options)?;
            }
            if self.is_hopeless(&document, best.tokens, counter)? {
                continue;
            }
            let toon = Form::new(self.toon(&document)?, Some(delimiter), counter)?;
            best = std::cmp::min_by_key(best, toon, |form| form.tokens);
        }
        Ok(best)
    }
}

/// Only indentation makes TOON larger than this, and deep nesting does so hundreds of times over.
fn usual_size(document: &Document) -> usize {
    document.text().len().saturating_mul(2).max(1 << 20)
}

fn append_to(text: &mut Vec<u8>) -> impl FnMut(&[u8]) -> Result<()> {
    |more| {
        text.extend_from_slice(more);
        Ok(())
    }
}
