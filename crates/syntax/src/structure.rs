//! What is found in a file, whether by the line scanner or by a parser.

use std::cmp::Reverse;
use std::iter::successors;
use std::ops::Range;

use document::Language;

/// A run of lines, counted from 0, without its end. Lines end at `\n`.
pub type Lines = Range<usize>;

/// A longer function may be given in pieces, each under its signature.
const LONGEST_WHOLE: usize = 80;
const LONGEST_NAME: usize = 200;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Structure {
    /// In order of their first lines. A parser does not look inside functions.
    pub definitions: Vec<Definition>,
    /// The whole text in order, cut at its definitions or headings, and within long ones.
    pub blocks: Vec<Block>,
    pub imports: Vec<Import>,
    /// The runs of lines that only import, outside any function.
    pub import_lines: Vec<Lines>,
    /// The comment at the top, if it gives a copyright or a licence.
    pub licence: Option<Lines>,
    /// The lines that declare things, in order, with a gap between each run and the next.
    pub outline: Vec<Lines>,
    /// Some of the text did not parse, and the scanner stood in there.
    pub has_errors: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Function,
    /// A class, a module, a suite of tests or anything else that holds definitions.
    Type,
    /// A constant, variable, field or prototype.
    Value,
    /// A section of prose, or a table of settings.
    Heading,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Definition {
    /// A function without a name has that of the variable, key or call that it is given to, such
    /// as `it 'adds'`.
    pub name: String,
    /// What is written before the name: `Cart` in `void Cart::add()` and `func (c *Cart) Add()`.
    pub prefix: String,
    pub kind: Kind,
    /// The index of the definition around it.
    pub parent: Option<usize>,
    /// All of it, from its comment and attributes on.
    pub lines: Lines,
    pub signature: Lines,
    /// What follows the signature, closing brace included. It ends before the outline's next line,
    /// and may be empty.
    pub body: Lines,
}

/// Whole lines: a function with its comments, a section, or part of a long one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Block {
    pub lines: Lines,
    pub bytes: Range<usize>,
    /// The index of the innermost function, type or heading that holds it.
    pub owner: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Import {
    /// The parts of the module's path, with `/` between. The last may be a name in the module.
    pub module: String,
    /// It is written as a file, so it cannot be a module of the standard library.
    pub is_file: bool,
}

impl Definition {
    /// `written` is the name as the source has it, such as `Cart<T>::add`.
    pub(crate) fn new(written: &[u8], kind: Kind, lines: Lines, signature: Lines) -> Self {
        let written = &written[..written.len().min(LONGEST_NAME)];
        let (mut prefix, mut name) = (String::new(), String::from_utf8_lossy(written).into_owned());
        if !written.iter().all(|&byte| crate::words::is_word(byte)) {
            name = name.split_whitespace().collect::<Vec<_>>().join(" ");
            let is_label = name.contains(['"', '\'', '`', '(']) || name.contains("operator");
            if kind != Kind::Heading && !is_label {
                let mut parts = parts(&name);
                name = parts.pop().unwrap_or(name);
                prefix = parts.join(".");
            }
        }
        let body = signature.end..lines.end.max(signature.end);
        Self { name, prefix, kind, parent: None, lines, signature, body }
    }
}

/// `Cart` and `add`, from `Cart<T>::add`, `Cart#add` or `Cart.prototype.add`.
fn parts(name: &str) -> Vec<String> {
    let mut depth = 0;
    let outside_brackets = |&c: &char| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        depth == 0 && c != '>'
    };
    let bare: String = name.chars().filter(outside_brackets).collect();
    let parts = bare.split(['.', ':', '#', '\\']).filter(|it| !matches!(*it, "" | "prototype"));
    parts.map(str::to_owned).collect()
}

impl Structure {
    /// The definition itself, and then those around it, the innermost first.
    pub fn ancestry<'a>(&'a self, inner: &'a Definition) -> impl Iterator<Item = &'a Definition> {
        successors(Some(inner), |it| it.parent.map(|parent| &self.definitions[parent]))
    }

    /// The definitions that hold a line, the innermost first.
    pub fn around(&self, line: usize) -> impl Iterator<Item = &Definition> {
        self.indexes_around(line).map(|index| &self.definitions[index])
    }

    pub(crate) fn indexes_around(&self, line: usize) -> impl Iterator<Item = usize> {
        let last = self.definitions.partition_point(|it| it.lines.start <= line).checked_sub(1);
        successors(last, |&index| self.definitions[index].parent)
            .filter(move |&index| self.definitions[index].lines.contains(&line))
    }

    /// Such as `Option.get_help`, with dots in every language.
    pub fn qualified(&self, definition: &Definition) -> String {
        let names = self.ancestry(definition).flat_map(|it| [&*it.name, &*it.prefix]);
        let mut names: Vec<_> = names.filter(|name| !matches!(*name, "" | "self")).collect();
        names.reverse();
        names.join(".")
    }

    /// The definitions whose qualified names end in `name`, which may also use `::` or `#`.
    pub fn find(&self, name: &str) -> Vec<&Definition> {
        let ending = format!(".{}", parts(name).join("."));
        let fits = |it: &&Definition| {
            it.name.strip_suffix(['?', '!']) == Some(name)
                || it.name == name
                || ending.ends_with(&it.name)
                    && format!(".{}", self.qualified(it)).ends_with(&ending)
        };
        self.definitions.iter().filter(|it| !it.name.is_empty()).filter(fits).collect()
    }

    /// The functions that are not inside another, or the sections of prose.
    pub fn functions(&self) -> impl Iterator<Item = &Definition> {
        self.definitions.iter().filter(|it| {
            matches!(it.kind, Kind::Function | Kind::Heading)
                && self.ancestry(it).skip(1).all(|outer| outer.kind != Kind::Function)
        })
    }

    /// What an excerpt needs to show `lines`. The first run is those lines, widened to the whole
    /// of any short function that they start or end in. The rest are the signatures around it.
    pub fn part(&self, lines: Lines) -> Vec<Lines> {
        let is_short = |it: &&Definition| {
            it.kind == Kind::Function && it.lines.end - it.signature.start <= LONGEST_WHOLE
        };
        let function = |line| self.around(line).filter(is_short).last().map(|it| &it.lines);
        let start = function(lines.start).map_or(lines.start, |it| it.start);
        let end = function(lines.end.saturating_sub(1)).map_or(lines.end, |it| it.end);
        let outer = self.around(start).filter(|it| it.signature.start < start);
        std::iter::once(start..end).chain(outer.map(|it| it.signature.clone())).collect()
    }

    /// Whether `text`, of which this is the structure, has definitions, and outside them only
    /// blank lines and comments.
    pub fn holds_only_definitions(&self, language: Language, text: &[u8]) -> bool {
        let is_covered = |(row, line): (usize, &[u8])| {
            document::without_bom(line).trim_ascii().is_empty()
                || language.is_comment(line)
                || self.around(row).next().is_some()
        };
        !self.definitions.is_empty() && text.split(|&b| b == b'\n').enumerate().all(is_covered)
    }

    /// Takes a parser's definitions in place of the scanner's, and nests them by their lines.
    pub(crate) fn define(&mut self, mut definitions: Vec<Definition>) {
        definitions.sort_by_key(|it| (it.lines.start, Reverse(it.lines.end)));
        let mut open: Vec<(usize, usize)> = Vec::new();
        for (index, it) in definitions.iter_mut().enumerate() {
            open.retain(|&(_, end)| end >= it.lines.end);
            it.parent = open.last().map(|&(outer, _)| outer);
            // Several may share one line, and only a type then holds the others.
            if open.len() < 64 && (it.kind == Kind::Type || it.lines.end > it.signature.end) {
                open.push((index, it.lines.end));
            }
        }
        self.definitions = definitions;
        for block in 0..self.blocks.len() {
            let is_owner = |&index: &usize| self.definitions[index].kind != Kind::Value;
            let owner = self.indexes_around(self.blocks[block].lines.start).find(is_owner);
            self.blocks[block].owner = owner;
        }
    }
}
