//! A command line with placeholders in it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

/// Part of an argument. Contexts are known by their number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    Literal(Vec<u8>),
    /// The text of a context.
    Text(usize),
    /// A path that holds what these pieces expand to.
    Path(Vec<Piece>),
    /// A text or a path, as it stands in a JSON string.
    Escaped(Box<Piece>),
}

impl Piece {
    /// The context whose text this is.
    pub fn text(&self) -> Option<usize> {
        match self {
            Self::Text(context) => Some(*context),
            Self::Escaped(inner) => inner.text(),
            _ => None,
        }
    }
}

/// One argument.
pub type Word = Vec<Piece>;

/// What stands between sources that are joined.
pub const BLANK_LINE: &[u8] = b"\n\n";

/// Whether a placeholder can have this name. `file` passes, though it is taken.
pub fn is_name(name: &[u8]) -> bool {
    name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte))
}

/// Splits each argument at its placeholders. Context `n` is called `names[n]`, and the unnamed
/// one, `{}`, has the empty name. A `mark` stands for `{}`, and is then the only placeholder.
pub fn parse(command: &[OsString], names: &[&str], mark: Option<&OsStr>) -> Vec<Word> {
    let mut placeholders: Vec<(Vec<u8>, Piece)> =
        vec![("{{}}".into(), Piece::Literal(b"{}".into()))];
    for (context, name) in names.iter().enumerate() {
        let dot = if name.is_empty() { "" } else { "." };
        placeholders.push((format!("{{{name}}}").into(), Piece::Text(context)));
        placeholders
            .push((format!("{{{name}{dot}file}}").into(), Piece::Path(vec![Piece::Text(context)])));
    }
    if let Some(mark) = mark.filter(|mark| !mark.is_empty()) {
        placeholders = vec![(mark.as_bytes().into(), Piece::Text(0))];
    }
    command.iter().map(|argument| parse_word(argument.as_bytes(), &placeholders)).collect()
}

/// All the placeholders start with the same byte.
fn parse_word(mut rest: &[u8], placeholders: &[(Vec<u8>, Piece)]) -> Word {
    let first = placeholders.first().map_or(0, |(spelling, _)| spelling[0]);
    let mut word = Word::new();
    while !rest.is_empty() {
        let found = placeholders.iter().find(|(spelling, _)| rest.starts_with(spelling));
        let (length, piece) = match found {
            Some((spelling, piece)) => (spelling.len(), piece.clone()),
            None => {
                let length = 1 + rest[1..].iter().take_while(|&&byte| byte != first).count();
                (length, Piece::Literal(rest[..length].to_vec()))
            }
        };
        (word, rest) = (joined(word, piece), &rest[length..]);
    }
    word
}

/// `word` and then `piece`, with no two literals side by side.
pub fn joined(mut word: Word, piece: Piece) -> Word {
    match (word.last_mut(), piece) {
        (Some(Piece::Literal(before)), Piece::Literal(more)) => before.extend(more),
        (_, piece) => word.push(piece),
    }
    word
}

/// What `word` has before its first placeholder.
pub fn start(word: &[Piece]) -> &[u8] {
    word.get(..1).and_then(literal).unwrap_or_default()
}

/// The bytes of a word that has no placeholder.
pub fn literal(word: &[Piece]) -> Option<&[u8]> {
    match word {
        [] => Some(b""),
        [Piece::Literal(bytes)] => Some(bytes),
        _ => None,
    }
}

/// What is typed in `word`, split roughly as a shell would split a script.
pub fn script_parts(word: &[Piece]) -> impl Iterator<Item = &[u8]> {
    let typed = word.chunks(1).filter_map(literal);
    typed.flat_map(|typed| typed.split(|byte| b" \t\n;|&(".contains(byte)))
}

/// Whether `word` holds the text of a context, not just its path.
pub fn has_text(word: &[Piece]) -> bool {
    word.iter().any(|piece| piece.text().is_some())
}

/// How many placeholders in `pieces` stand for `context`, as text or as a path.
pub fn uses(pieces: &[Piece], context: usize) -> usize {
    let count = |piece: &Piece| match piece {
        Piece::Literal(_) => 0,
        Piece::Text(used) => usize::from(*used == context),
        Piece::Path(inner) => uses(inner, context),
        Piece::Escaped(inner) => uses(std::slice::from_ref(inner), context),
    };
    pieces.iter().map(count).sum()
}

/// How many placeholders in all of `words` stand for `context`.
pub fn uses_in(words: &[Word], context: usize) -> usize {
    words.iter().map(|word| uses(word, context)).sum()
}

pub fn has_placeholder(words: &[Word]) -> bool {
    words.iter().any(|word| literal(word).is_none())
}

/// The last component of a literal word: the name by which a program is known.
pub fn program_name(word: &[Piece]) -> &[u8] {
    literal(word).and_then(|path| path.rsplit(|&byte| byte == b'/').next()).unwrap_or_default()
}
