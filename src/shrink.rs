//! Choosing the form of a JSON value that has the fewest tokens.

use std::ffi::OsStr;

use crate::io::Result;
use crate::toon::{Delimiter, Dialect, Document, Indentation, ParseOptions};

pub struct Form {
    pub text: Vec<u8>,
    pub tokens: u64,
    /// `None` for minified JSON.
    pub delimiter: Option<Delimiter>,
}

/// Gives the tokens of a text.
pub type Count<'a> = dyn FnMut(&[u8]) -> Result<u64> + 'a;

impl Form {
    pub fn new(text: Vec<u8>, delimiter: Option<Delimiter>, count: &mut Count) -> Result<Self> {
        Ok(Self { tokens: count(&text)?, text, delimiter })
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
        document.write_toon(self.indentation, &mut append_to(&mut text))?;
        text.extend(self.after);
        Ok(text)
    }

    pub fn json(&self, document: &Document, count: &mut Count) -> Result<Form> {
        let mut text = vec![b' '; self.indentation.base * self.indentation.width];
        document.write_json(&mut append_to(&mut text))?;
        text.extend(self.after);
        Form::new(text, None, count)
    }

    /// Among `json` and TOON with each delimiter; in a tie, the first of those.
    /// `document` was parsed with `options`.
    pub fn cheapest(
        &self,
        name: &OsStr,
        mut document: Document,
        options: &ParseOptions,
        json: Form,
        count: &mut Count,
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
            let toon = Form::new(self.toon(&document)?, Some(delimiter), count)?;
            best = std::cmp::min_by_key(best, toon, |form| form.tokens);
        }
        Ok(best)
    }
}

fn append_to(text: &mut Vec<u8>) -> impl FnMut(&[u8]) -> Result<()> {
    |more| {
        text.extend_from_slice(more);
        Ok(())
    }
}
