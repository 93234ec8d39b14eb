//! Counting with a `tokenizer.json`, by Hugging Face's own library.
//!
//! Such a tokenizer may rewrite or merge across any place in a text. So no count is ever made from
//! parts: a text is counted whole, and each cut is counted again.

use std::path::{Path, PathBuf};

use base::{Count, Error, Kind, MaxBytes, Result, Source, Watcher, parallel, text};
use serde_json::Value;
use tokenizers::normalizers::Precompiled;
use tokenizers::{ModelWrapper, Tokenizer};

use crate::cut::{Cut, End, first_window};
use crate::encoding::Encoding;

/// The library needs over a hundred times a text's size in memory.
const LONGEST_TEXT: usize = 32 << 20;
/// Several times the largest that models come with.
const LARGEST_FILE: u64 = 256 << 20;
/// Texts that are longer than this are counted one at a time, for the sake of memory.
const LONGEST_SHARED: usize = 1 << 20;
/// How many tokens at the edge of a window may be wrong because the text goes on.
const UNSURE_TOKENS: u64 = 16;

pub struct FileCounter {
    path: PathBuf,
    tokenizer: Tokenizer,
}

impl FileCounter {
    pub fn open(path: &Path) -> Result<Self> {
        let mut source = Source::open(path, &Watcher::default()).map_err(|error| {
            let names = Encoding::ALL.map(Encoding::name).join(", ");
            error.advise(format_args!("an encoding is a tokenizer.json, or one of {names}"))
        })?;
        let refuse = |cause: &str| Error::at(path, format_args!("not a tokenizer.json: {cause}"));
        let json = source.reader().text().whole(MaxBytes(LARGEST_FILE)).map_err(|error| {
            if error.kind() == Kind::TooLarge { refuse("it is larger than 256 MiB") } else { error }
        })?;
        let tokenizer =
            parse(&json).map_err(|why| refuse(&text::abridged(why.to_string().as_bytes(), 200)))?;
        Ok(Self { path: path.to_owned(), tokenizer })
    }

    fn count_one(&self, text: &[u8]) -> Result<u64> {
        check_size(text.len())?;
        let tokens = self.tokenizer.encode_fast(&*String::from_utf8_lossy(text), false);
        Ok(tokens.map_err(|cause| Error::at(&self.path, cause))?.len() as u64)
    }

    /// For each number of tokens from none to all but one, how many bytes from `end` hold them.
    fn sizes(&self, end: End, text: &[u8]) -> Result<Vec<u64>> {
        check_size(text.len())?;
        let valid = String::from_utf8_lossy(text);
        let tokens = self.tokenizer.encode(&*valid, false);
        let tokens = tokens.map_err(|cause| Error::at(&self.path, cause))?;
        // Tokens may share a character, or have white space between them that is in neither.
        let joins =
            tokens.get_offsets().array_windows().map(|&[(_, before), (after, _)]| match end {
                End::Head => before.min(after),
                End::Tail => before.max(after),
            });
        let places = (valid.as_bytes() != text).then(|| places_before_repair(text));
        let joins = joins.map(|at| places.as_ref().map_or(at, |places| places[at]));
        let none = (!tokens.is_empty()).then_some(0).into_iter();
        Ok(match end {
            End::Head => none.chain(joins.map(|at| at as u64)).collect(),
            End::Tail => none.chain(joins.rev().map(|at| (text.len() - at) as u64)).collect(),
        })
    }
}

fn parse(json: &[u8]) -> tokenizers::Result<Tokenizer> {
    #[derive(serde::Deserialize)]
    struct Outline {
        #[serde(rename = "model")]
        _model: serde::de::IgnoredAny,
        #[serde(default)]
        normalizer: Value,
    }
    check_normalizer(&serde_json::from_slice::<Outline>(json)?.normalizer)?;
    let mut tokenizer = Tokenizer::from_bytes(json)?;
    tokenizer.with_truncation(None)?.with_padding(None);
    // Dropout is for training, and would make the counts random.
    if let ModelWrapper::BPE(model) = tokenizer.get_model()
        && model.dropout.is_some()
    {
        let mut model = model.clone();
        model.dropout = None;
        tokenizer.with_model(model);
    }
    Ok(tokenizer)
}

/// The library panics on a `Precompiled` normalizer that it cannot read, unless it reads it alone.
fn check_normalizer(normalizer: &Value) -> serde_json::Result<()> {
    if normalizer["type"] == "Precompiled" {
        serde_json::from_str::<Precompiled>(&normalizer.to_string())?;
    }
    normalizer["normalizers"].as_array().into_iter().flatten().try_for_each(check_normalizer)
}

/// `start` and the rest of `source`, unless that is too long to count.
fn read_text(start: &[u8], source: &mut Source, limit: MaxBytes) -> Result<Vec<u8>> {
    let (name, mut text) = (source.name().to_owned(), start.to_vec());
    source.for_each_block(|block| {
        text.extend_from_slice(block);
        limit.check(&name, text.len() as u64)?;
        check_size(text.len()).map_err(|cause| Error::at(&name, cause))
    })?;
    Ok(text)
}

fn check_size(size: usize) -> Result<()> {
    match size <= LONGEST_TEXT {
        true => Ok(()),
        false => Err(Error::new("a tokenizer.json counts at most 32 MiB of text at once")),
    }
}

/// For each place in `text` with U+FFFD for its invalid bytes, the place in `text` itself.
fn places_before_repair(text: &[u8]) -> Vec<usize> {
    let (mut places, mut at): (Vec<usize>, usize) = (vec![0], 0);
    for chunk in text.utf8_chunks() {
        places.extend(at + 1..=at + chunk.valid().len());
        at += chunk.valid().len();
        if !chunk.invalid().is_empty() {
            places.extend([at, at, at + chunk.invalid().len()]);
            at += chunk.invalid().len();
        }
    }
    places
}

impl Count for FileCounter {
    fn count(&mut self, text: &[u8]) -> Result<u64> {
        self.count_one(text)
    }

    fn adds_up(&self) -> bool {
        false
    }

    fn count_each(&mut self, texts: &[&[u8]]) -> Result<Vec<u64>> {
        let count_short =
            |text: &&[u8], _: &mut ()| (text.len() <= LONGEST_SHARED).then(|| self.count_one(text));
        let counts = parallel::map(texts, &mut vec![(); parallel::cores()], count_short);
        let counts = counts.into_iter().zip(texts);
        counts.map(|(count, text)| count.unwrap_or_else(|| self.count_one(text))).collect()
    }
}

impl Cut for FileCounter {
    fn fit(
        &mut self,
        end: End,
        text: &[u8],
        budget: u64,
        is_complete: bool,
    ) -> Result<Option<usize>> {
        let mut reach = first_window(budget);
        loop {
            let is_short = text.len() as u64 <= reach;
            if is_short && !is_complete {
                return Ok(None);
            }
            let window = end.take(text, reach);
            let sizes = self.sizes(end, window)?;
            let tokens = sizes.len() as u64;
            if is_short && tokens <= budget {
                return Ok(Some(text.len()));
            }
            if is_short || tokens > budget.saturating_add(UNSURE_TOKENS) {
                let fits = |cut: &[u8]| Ok(self.count_one(cut)? <= budget);
                return end.back_off(window, &sizes[..=budget as usize], fits).map(Some);
            }
            reach = reach.saturating_mul(2);
        }
    }

    fn count_source(&mut self, start: &[u8], source: &mut Source, limit: MaxBytes) -> Result<u64> {
        self.count_one(&read_text(start, source, limit)?)
    }
}
