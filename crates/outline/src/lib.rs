//! Outlines of source files: the lines that declare things, and where each function lies.
//!
//! This crate is internal to ctxpipe, and its interface may change in any release.
//!
//! It does no I/O and deals in whole lines, so what a caller keeps is exact. Lines end at `\n`.
//! A range of [`Lines`] counts from 0 and excludes its end, so it indexes a list of the lines.

mod grammar;
mod kept;
mod language;
mod markdown;
mod mask;
mod node;
mod parse;
mod text;
mod walk;

use std::{fmt, ops::Range, path::Path};

pub use language::Language;
use text::Text;

/// Larger content is refused: a syntax tree takes many times the memory of its source.
pub const MAX_BYTES: usize = 2 << 20;

/// A run of lines, counted from 0, without its end.
pub type Lines = Range<usize>;

/// What a file declares.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outline {
    pub language: Language,
    /// The lines to show, in order, with a gap between each run and the next. There are none if
    /// the file declares nothing.
    pub lines: Vec<Lines>,
    /// The functions and methods, in order. A function within another is part of that one's body.
    pub definitions: Vec<Definition>,
    /// Some of the file did not parse, so declarations may be missing.
    pub has_errors: bool,
}

/// A function, a method, or a Markdown heading with its text up to the next heading.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Definition {
    /// A function without a name has that of the variable, key or call that it is given to.
    pub name: String,
    /// All of it, from the doc comment on.
    pub lines: Lines,
    /// What follows the signature (and the first line of a docstring), closing brace included.
    /// It holds no line of the outline or of another body, and may be empty.
    pub body: Lines,
    /// The signatures of the classes, impls or modules around it, outermost first.
    pub inside: Vec<Lines>,
}

/// Why a file has no outline.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoOutline {
    UnknownLanguage,
    /// Over [`MAX_BYTES`].
    TooLarge,
    /// Holds a NUL byte, as binary files and UTF-16 do.
    NotText,
    /// Most of it is in very long lines.
    Minified,
    /// Most of it does not parse.
    Syntax,
    TooDeep,
    /// Parsing took more steps than a file of its size is allowed.
    TooSlow,
}

impl fmt::Display for NoOutline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownLanguage => f.write_str("there are no outlines for its language"),
            Self::TooLarge => write!(f, "it is larger than {} MiB", MAX_BYTES >> 20),
            Self::NotText => f.write_str("it holds a NUL byte"),
            Self::Minified => f.write_str("it is minified"),
            Self::Syntax => f.write_str("it does not parse"),
            Self::TooDeep => f.write_str("it nests too deeply"),
            Self::TooSlow => f.write_str("it takes too long to parse"),
        }
    }
}

impl std::error::Error for NoOutline {}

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
