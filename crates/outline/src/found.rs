//! What outlining finds in a file.

use std::ops::Range;

use crate::language::Language;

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
