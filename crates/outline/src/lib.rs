//! Outlines of source files: the lines that declare things, and where each function lies.
//!
//! This crate is internal to ctxpipe, and its interface may change in any release.
//!
//! It does no I/O and deals in whole lines, so what a caller keeps is exact. Lines end at `\n`.
//! A range of [`Lines`] counts from 0 and excludes its end, so it indexes a list of the lines.

mod found;
mod grammar;
mod kept;
mod language;
mod markdown;
mod mask;
mod node;
mod parse;
mod refusal;
mod text;
mod walk;

use std::path::Path;

pub use found::{Definition, Lines, Outline};
pub use language::Language;
pub use refusal::{MAX_BYTES, NoOutline};
use text::Text;

/// Makes outlines. Keep one for each thread; no result depends on what it read before.
#[derive(Default)]
pub struct Outliner {
    parser: tree_sitter::Parser,
    roles: grammar::Cache,
}

impl Outliner {
    pub fn new() -> Self {
        Self::default()
    }

    /// Outlines `content` in the language that its name or its `#!` line gives.
    pub fn outline(&mut self, path: &Path, content: &[u8]) -> Result<Outline, NoOutline> {
        self.outline_as(Language::of(path, content).ok_or(NoOutline::UnknownLanguage)?, content)
    }

    /// Outlines `content` in a language that the caller knows.
    pub fn outline_as(&mut self, language: Language, content: &[u8]) -> Result<Outline, NoOutline> {
        let text = Text::new(content)?;
        let Some(grammar) = grammar::of(language) else { return Ok(markdown::outline(&text)) };
        if text.is_minified() {
            return Err(NoOutline::Minified);
        }
        let source = mask::for_parser(language, &text)?;
        let tree = parse::parse(&mut self.parser, &grammar.parser, &source)?;
        walk::outline(language, &tree, self.roles.get(language, &grammar), &text)
    }
}
