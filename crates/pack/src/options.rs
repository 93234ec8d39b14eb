//! What a pack is to hold, and how it is to be made.

use std::ffi::OsString;

use bytes::Bytes;
use format::{Format, Reply};
pub use sources::Wanted;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How to read them. The parts that depend on the budget are filled in from the other options.
    pub sources: sources::Options,
    /// Of the text that is not UTF-8 and has no byte order mark.
    pub input_encoding: Option<&'static encoding_rs::Encoding>,
    pub screen: Screen,
    /// Write JSON sources as TOON.
    pub json: Option<JsonOptions>,
    /// Keep each rewritten text as it was read, so that statistics can say what was saved.
    pub keep_originals: bool,
    /// Put a tree of the sections first.
    pub tree: bool,
    /// Write a repeated text once.
    pub dedup: bool,
    /// The tokens that the whole pack may have. With none, a question gets [`QUESTION_BUDGET`].
    pub budget: Option<u64>,
    /// Give a question no budget of its own.
    pub is_unlimited: bool,
    pub order: Order,
    pub format: Format,
    /// Order the files of directories by their relevance to this, and fill the budget by it.
    pub query: Option<String>,
    /// Also write the question, last.
    pub ask: bool,
    /// Tell the model the form to answer in.
    pub reply: Option<Reply>,
    /// The names whose definitions and uses are to fill the budget.
    pub symbols: Vec<String>,
    /// Earlier packs, each with its name. The lines that they hold are left out.
    pub seen: Vec<(OsString, Bytes)>,
    /// Order the files even with no budget and no question.
    pub rank: bool,
    /// The patterns of the sources that are given as outlines.
    pub outline: Vec<String>,
    /// The tokens that the text of one section may have.
    pub max_file_tokens: Option<u64>,
    /// Shrink each source that is a log, a table or the like, whatever its name.
    pub shrink: bool,
    /// The patterns of the sections that must go in whole.
    pub require: Vec<String>,
    /// Put its number before each line of a file.
    pub line_numbers: bool,
}

pub const QUESTION_BUDGET: u64 = 32_000;

impl Options {
    pub(crate) fn budget_or_default(&self) -> Option<u64> {
        let has_question = self.query.is_some() || !self.symbols.is_empty();
        self.budget.or((has_question && !self.is_unlimited).then_some(QUESTION_BUDGET))
    }

    pub(crate) fn ranks(&self) -> bool {
        let is_steered = self.query.is_some() || !self.symbols.is_empty();
        self.order == Order::Relevance && (self.rank || is_steered || self.budget.is_some())
    }

    /// Whether sources are to be shortened even if there is room for them.
    pub(crate) fn reshapes(&self) -> bool {
        self.shrink || !self.outline.is_empty() || self.max_file_tokens.is_some()
    }

    /// Whether a source may go in with only a part of its text.
    pub(crate) fn cuts(&self) -> bool {
        self.ranks() || self.reshapes()
    }
}

/// How a budget is filled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// Named sources first, and then the best parts of the others.
    #[default]
    Relevance,
    /// Each source whole if it still fits, in the order in which they were given.
    Given,
}

#[derive(Clone, Debug, Default)]
pub struct JsonOptions {
    pub strip_keys: Vec<String>,
    /// Write minified JSON where TOON has no fewer tokens.
    pub cheapest: bool,
}

/// What becomes of a source that holds a secret.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Screen {
    Off,
    /// It leaves only a marker.
    Skip,
    /// Each secret is replaced with a mark. Lines keep their numbers.
    #[default]
    Redact,
    /// Any source with a secret is refused.
    Fail,
}
