//! One request's work: how large its answer may be, and finishing that answer.

use std::sync::atomic::{AtomicBool, Ordering};

use base::{Count, Error, Result};
use budget::Attempt;
use operand::stored::Fetcher;
use sources::WalkOptions;
use tokens::{Choice, Counter};

use crate::roots::{MoveTo, Roots};

/// Clients cap an answer by its size too, so by default this many bytes count as a token at least.
const BYTES_PER_TOKEN: u64 = 4;
/// 9,600 bytes. For a model that it does not know, Codex cuts the middle out of more than 10,000.
const SMALL: u64 = 2_400;
/// 32,000 bytes. Claude Code takes 25,000 of its tokens and 50,000 characters, Gemini CLI 40,000.
const LARGE: u64 = 8_000;
const CLIENTS_WITH_LARGE_CAPS: [&str; 2] = ["claude-code", "gemini-cli"];
/// The tokens that are kept free for notes, unless that is over a fifth of the budget.
const FOR_NOTES: u64 = 80;

/// What the user has decided.
pub struct Settings {
    /// With none, the client's are used, or else the working directory.
    pub roots: Option<Roots>,
    /// Each request starts from these. With no budget, an answer fits the client's cap.
    pub options: pack::Options,
    pub move_to: MoveTo,
    /// Reads the patterns of the project in the working directory, once the server has moved.
    pub patterns_here: fn() -> Result<WalkOptions>,
    pub encoding: Choice,
    /// The store whose pins are offered, if any.
    pub pins: Option<Fetcher>,
}

/// Counts tokens as the client's cap does. It fails once the request is cancelled, which stops any
/// work that counts.
pub struct Meter<'a> {
    pub counter: Counter,
    pub counts_bytes: bool,
    pub is_cancelled: &'a AtomicBool,
}

pub struct Job<'a> {
    pub settings: &'a Settings,
    pub roots: &'a Roots,
    pub meter: Meter<'a>,
    /// The most tokens that the whole answer may have.
    budget: u64,
    /// What the agent should know besides the answer, the most important first.
    pub notes: Vec<String>,
    /// The last line, which names the roots. An answer that is not from files has none.
    pub footer: String,
}

impl<'a> Job<'a> {
    pub fn new(
        settings: &'a Settings,
        roots: &'a Roots,
        client: &str,
        is_cancelled: &'a AtomicBool,
    ) -> Self {
        let (counter, given) = (Counter::new(settings.encoding.clone()), settings.options.budget);
        let is_large = CLIENTS_WITH_LARGE_CAPS.iter().any(|known| client.starts_with(known));
        let budget = given.unwrap_or(if is_large { LARGE } else { SMALL });
        let meter = Meter { counter, counts_bytes: given.is_none(), is_cancelled };
        Self { settings, roots, meter, budget, notes: Vec::new(), footer: String::new() }
    }

    pub fn set_budget(&mut self, tokens: u64) {
        (self.budget, self.meter.counts_bytes) = (tokens, false);
    }

    /// The tokens that are left for the text and the notes.
    fn room(&mut self) -> Result<u64> {
        let footer = self.meter.count(self.footer.as_bytes())?;
        Ok(self.meter.counter.allowance(self.budget).saturating_sub(footer))
    }

    /// The tokens that a tool may fill.
    pub fn budget(&mut self) -> Result<u64> {
        self.room().map(|room| room - FOR_NOTES.min(room / 5))
    }

    /// The answer: `text`, redacted, then as many notes as have room, and the footer.
    pub fn finish(&mut self, text: &[u8]) -> Result<String> {
        let (mut text, room) = (redacted(text), self.room()?);
        // A mark may be longer than what it hides.
        if self.meter.count(text.as_bytes())? > room {
            text = self.first_lines(&Vec::from_iter(text.split_inclusive('\n')), "line", room)?;
        }
        let note = |note: &String| redacted(format!("\n[note: {note}]").as_bytes());
        let (notes, spare) = (
            Vec::from_iter(self.notes.iter().map(note)),
            room - self.meter.count(text.as_bytes())?,
        );
        let more = |count| format!("\n[{count} more notes]");
        let (_, notes) = first_that_fit(&notes, more, spare, &mut self.meter)?.unwrap_or_default();
        Ok(text + &notes + &self.footer)
    }

    /// As many of `lines` as `budget` has room for, and then one that counts the other `noun`s.
    pub fn first_lines(
        &mut self,
        lines: &[impl AsRef<str>],
        noun: &str,
        budget: u64,
    ) -> Result<String> {
        let mark = |count: usize| format::marks::count(count as u64, noun) + "\n";
        let found = first_that_fit(lines, mark, budget, &mut self.meter)?;
        found.filter(|(count, _)| *count > 0).map(|(_, text)| text).ok_or_else(too_small)
    }
}

/// How many of `parts` fit with a `mark` that counts the rest, and that text.
fn first_that_fit(
    parts: &[impl AsRef<str>],
    mark: impl Fn(usize) -> String,
    budget: u64,
    meter: &mut Meter,
) -> Result<Option<(usize, String)>> {
    budget::fullest(budget, budget as usize / 4, parts.len(), |count| {
        let mut text: String = parts[..count].iter().map(AsRef::as_ref).collect();
        text.extend((count < parts.len()).then(|| mark(parts.len() - count)));
        Ok(Attempt {
            tokens: meter.count(text.as_bytes())?,
            made: (count, text),
            is_complete: false,
        })
    })
}

pub fn too_small() -> Error {
    Error::new("the budget leaves room for nothing").advise("raise it")
}

pub fn redacted(text: &[u8]) -> String {
    let redacted = secrets::redact(None, text);
    String::from_utf8_lossy(redacted.as_ref().map_or(text, |it| &it.text)).into()
}

impl Meter<'_> {
    pub fn check(&self) -> Result<()> {
        match self.is_cancelled.load(Ordering::Relaxed) {
            true => Err(Error::new("the request was cancelled")),
            false => Ok(()),
        }
    }

    fn by_size(&self, text: &[u8]) -> u64 {
        if self.counts_bytes { size_in_json(text).div_ceil(BYTES_PER_TOKEN) } else { 0 }
    }
}

/// Some clients measure an answer after they have escaped it.
fn size_in_json(text: &[u8]) -> u64 {
    let size = |byte: u8| match byte {
        b'\n' | b'\r' | b'\t' | b'"' | b'\\' => 2,
        ..b' ' => 6,
        _ => 1,
    };
    let of_chunk = |chunk: std::str::Utf8Chunk| {
        chunk.valid().bytes().map(size).sum::<u64>() + 3 * chunk.invalid().len() as u64
    };
    text.utf8_chunks().map(of_chunk).sum()
}

impl Count for Meter<'_> {
    fn count(&mut self, text: &[u8]) -> Result<u64> {
        self.check()?;
        Ok(self.counter.count(text)?.max(self.by_size(text)))
    }

    fn adds_up(&self) -> bool {
        self.counter.adds_up()
    }

    fn count_each(&mut self, texts: &[&[u8]]) -> Result<Vec<u64>> {
        self.check()?;
        let counts = self.counter.count_each(texts)?.into_iter().zip(texts);
        Ok(counts.map(|(count, text)| count.max(self.by_size(text))).collect())
    }

    fn fewest_in(&self, size: u64) -> u64 {
        let by_size = if self.counts_bytes { size.div_ceil(BYTES_PER_TOKEN) } else { 0 };
        self.counter.fewest_in(size).max(by_size)
    }
}
