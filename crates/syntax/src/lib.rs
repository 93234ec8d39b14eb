//! The structure of a source file: its definitions, blocks, imports and outline.
//!
//! [`Structure::scan`] reads the look of each line, which is fast enough for every file of a
//! project. [`Structure::parse`] is exact where there is a grammar, and is for the few that go
//! into a pack. Neither does any I/O.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

pub mod masks;
mod outline;
mod parser;
mod scanner;
mod structure;
pub mod words;

use document::Language;
pub use outline::{MAX_BYTES, NoOutline};
pub use structure::{Block, Definition, Import, Kind, Lines, Structure};

/// Whether [`Structure::parse`] knows a language.
pub fn has_outlines(language: Language) -> bool {
    use Language::*;
    matches!(language, Markdown | Kotlin | Swift | Scala | Lua | Elixir | Haskell | Zig | Dart)
        || parser::has_grammar(language)
}

impl Structure {
    /// For any text in any language. It leaves `outline` empty.
    pub fn scan(language: Language, text: &[u8]) -> Self {
        scanner::scan(language, text)
    }

    /// With the outline, and by a parser if the language has one.
    pub fn parse(language: Language, content: &[u8]) -> Result<Self, NoOutline> {
        if !has_outlines(language) {
            return Err(NoOutline::UnknownLanguage);
        }
        let text = outline::Text::new(content)?;
        if language != Language::Markdown && text.is_minified() {
            return Err(NoOutline::Minified);
        }
        let scanned = Self::scan(language, content);
        match language {
            Language::Markdown => Ok(outline::of_markdown(&text, scanned)),
            _ if parser::has_grammar(language) => parser::parse(language, &text, scanned),
            _ => Ok(outline::of_scanned(language, &text, scanned)),
        }
    }

    /// The most exact structure that can be had.
    pub fn of(language: Language, text: &[u8]) -> Self {
        Self::parse(language, text).unwrap_or_else(|_| Self::scan(language, text))
    }
}
