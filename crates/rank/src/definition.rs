//! Recognises a line that defines a name, in most languages and without a parser.

use memchr::{memchr, memmem};

use crate::syntax::Syntax;
use crate::words::{leading_word, trailing_word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Function,
    /// A class, or anything else that holds definitions.
    Type,
    /// A constant or variable at the top of a file.
    Value,
}

/// The name that `line` defines. The line is trimmed, and `after` is the text below it.
pub(crate) fn definition<'a>(
    line: &'a [u8],
    indent: usize,
    after: &[u8],
    syntax: Syntax,
) -> Option<(&'a [u8], Kind)> {
    // Most lines are statements, and their first two bytes say so.
    if indent > 0 && syntax == Syntax::Keywords && !may_start_keyword(line) {
        return None;
    }
    let mut rest = line;
    loop {
        let (word, tail) = leading_word(rest);
        let spaced = tail.first() == Some(&b' ');
        let next = tail.trim_ascii_start();
        match word {
            b"" if rest.len() < line.len() => return c_function(line, indent, after, syntax),
            b"" => return named(line.strip_prefix(b"#define ")?, Kind::Value),
            b"pub" if tail.starts_with(b"(") => {
                rest = tail[memchr(b')', tail)? + 1..].trim_ascii_start()
            }
            b"extern" if next.starts_with(b"\"C\" ") => rest = &next[4..],
            b"const" if next.starts_with(b"fn ") || next.starts_with(b"unsafe ") => rest = next,
            b"enum" if next.starts_with(b"class ") => rest = next,
            b"pub" | b"export" | b"default" | b"async" | b"public" | b"private" | b"protected"
            | b"internal" | b"static" | b"final" | b"abstract" | b"unsafe" | b"override"
            | b"sealed" | b"partial" | b"open" | b"typedef" | b"declare" | b"local"
            | b"suspend" | b"data" | b"readonly" | b"cdef" | b"cpdef"
                if spaced && !next.starts_with(b"=") =>
            {
                rest = next;
            }
            b"def" | b"defp" | b"fn" | b"func" | b"fun" | b"function" | b"sub" | b"macro_rules"
                if spaced || tail.starts_with(b"* ") || tail.starts_with(b"! ") =>
            {
                return function_name(tail[1..].trim_ascii_start(), word);
            }
            b"impl" if spaced || tail.starts_with(b"<") => return implemented(tail),
            b"class" | b"struct" | b"enum" | b"union" | b"trait" | b"interface" | b"type"
            | b"module" | b"mod" | b"defmodule" | b"object" | b"record" | b"protocol"
            | b"extension" | b"message"
                if spaced =>
            {
                return type_name(next).or_else(|| c_function(line, indent, after, syntax));
            }
            b"const" | b"let" | b"var" | b"val" if spaced => {
                return assigned(next, indent, syntax)
                    .or_else(|| c_function(line, indent, after, syntax));
            }
            b"if" | b"else" | b"for" | b"foreach" | b"while" | b"switch" | b"return" | b"catch"
            | b"do" | b"new" | b"throw" | b"case" | b"await" | b"yield" | b"try" | b"using"
            | b"import" | b"assert" | b"elif" => {
                return None;
            }
            _ => {
                return assigned(rest, indent, syntax)
                    .or_else(|| c_function(line, indent, after, syntax));
            }
        }
    }
}

fn may_start_keyword(line: &[u8]) -> bool {
    matches!(
        line,
        [b'a', b'b' | b's', ..]
            | [b'c', b'l' | b'o' | b'd' | b'p', ..]
            | [b'd', b'e' | b'a', ..]
            | [b'e', b'n' | b'x', ..]
            | [b'f', b'n' | b'u' | b'i', ..]
            | [b'i', b'm' | b'n', ..]
            | [b'm', b'a' | b'o' | b'e', ..]
            | [b'l', b'o', ..]
            | [b'o', b'v' | b'p' | b'b', ..]
            | [b'p', b'u' | b'r', ..]
            | [b's', b't' | b'u', ..]
            | [b't', b'y' | b'r', ..]
            | [b'u', b'n', ..]
    )
}

fn named(text: &[u8], kind: Kind) -> Option<(&[u8], Kind)> {
    Some((leading_word(text).0, kind)).filter(|(name, _)| !name.is_empty())
}

/// The last part of `a.b.c` or `A::B`, and the text after it.
fn qualified(text: &[u8]) -> (&[u8], &[u8]) {
    let (mut name, mut tail) = leading_word(text);
    while let Some(more) = tail.strip_prefix(b".").or(tail.strip_prefix(b"::")) {
        (name, tail) = leading_word(more);
    }
    (name, tail.trim_ascii_start())
}

fn function_name<'a>(mut text: &'a [u8], keyword: &[u8]) -> Option<(&'a [u8], Kind)> {
    if keyword == b"func" && text.starts_with(b"(") {
        text = text[memchr(b')', text)? + 1..].trim_ascii_start();
    }
    let (name, tail) = qualified(text);
    // "function that returns" is a sentence in a comment.
    named(name, Kind::Function)
        .filter(|_| keyword == b"def" || tail.first().is_some_and(|b| b"(<[{".contains(b)))
}

fn type_name(text: &[u8]) -> Option<(&[u8], Kind)> {
    let (name, tail) = qualified(text);
    let capital = name.first()?.is_ascii_uppercase();
    let defines = match tail.first() {
        None => capital,
        Some(b'(' | b':' | b'{' | b'<' | b'=' | b'[') => true,
        Some(b'*' | b';' | b'&') => false,
        Some(_) => match leading_word(tail).0 {
            b"extends" | b"implements" | b"struct" | b"interface" | b"final" | b"func" | b"do"
            | b"where" => true,
            _ => {
                capital && leading_word(tail).1.is_empty()
                    || tail.ends_with(b"{") && !tail.contains(&b'(')
            }
        },
    };
    defines.then_some((name, Kind::Type))
}

/// The type in `impl<T> Trait for Type<T>`.
fn implemented(text: &[u8]) -> Option<(&[u8], Kind)> {
    let start = match memmem::find(text, b" for ") {
        Some(at) => at + 5,
        None if text.starts_with(b"<") => memmem::find(text, b"> ")? + 2,
        None => 1,
    };
    named(qualified(&text[start..]).0, Kind::Type)
}

/// `NAME = …` at the top of a file, or a function that is assigned to a name.
fn assigned(text: &[u8], indent: usize, syntax: Syntax) -> Option<(&[u8], Kind)> {
    if indent > 0 && syntax != Syntax::Braces {
        return None;
    }
    let (name, tail) = qualified(text);
    let value = tail.strip_prefix(b"=").or(tail.strip_prefix(b":"))?.trim_ascii_start();
    let is_arrow = value.ends_with(b"=> {") && (value.starts_with(b"(") || !value.contains(&b'('));
    if is_arrow || matches!(leading_word(value).0, b"function" | b"async") {
        return named(name, Kind::Function);
    }
    named(name, Kind::Value).filter(|_| indent == 0 && tail.contains(&b'='))
}

/// `static int name(…) {`, `Type::name(…)` or a method's `name(…) {`.
fn c_function<'a>(
    line: &'a [u8],
    indent: usize,
    after: &[u8],
    syntax: Syntax,
) -> Option<(&'a [u8], Kind)> {
    if syntax != Syntax::Braces || line.ends_with(b";") {
        return None;
    }
    let (head, arguments) = line.split_at(memchr(b'(', line)?);
    let (before, name) = trailing_word(head.trim_ascii_end());
    if before.ends_with(b".")
        || before.ends_with(b"->")
        || before.iter().any(|b| b"=\"'+|!/".contains(b))
    {
        return None;
    }
    let count = |wanted: u8| arguments.iter().filter(|&&b| b == wanted).count();
    let brace_below = || after[..after.len().min(80)].trim_ascii_start().starts_with(b"{");
    let has_body = count(b'(') == count(b')')
        && (line.ends_with(b"{") || line.ends_with(b"}") || brace_below());
    let has_type = before.contains(&b' ') && !before.ends_with(b": ") && !before.contains(&b',');
    // A prototype ends in a semicolon instead.
    let body_follows = || after.iter().take(600).find(|b| b"{;".contains(b)) == Some(&b'{');
    let goes_on = (has_type || indent == 0) && count(b'(') > count(b')') && !line.ends_with(b"{");
    named(name, Kind::Function).filter(|_| has_body || goes_on && body_follows())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(line: &str, syntax: Syntax) -> Option<&str> {
        let (line, after) = line.split_once('\n').unwrap_or((line, ""));
        let trimmed = line.trim_start();
        let found =
            definition(trimmed.as_bytes(), line.len() - trimmed.len(), after.as_bytes(), syntax);
        found.map(|(name, _)| str::from_utf8(name).unwrap())
    }

    #[test]
    fn definitions_in_many_languages() {
        for line in [
            "    async def it(self):",
            "class it(Base):",
            "it = 3",
            "  def self.it?",
            "pub(crate) const fn it<T>(x: T) {",
            "impl<T: Clone> fmt::Display for it<T> {",
            "macro_rules! it {",
            "pub static it: u8 = 3;",
            "func (s *Server) it(w io.Writer) error {",
            "type it struct {",
            "    public static function it(array $a): void",
        ] {
            assert_eq!(name(line, Syntax::Keywords), Some("it"), "{line}");
        }
        for line in [
            "static const char *it(int a,\n    int b) {",
            "struct node *it(void)\n{",
            "it(int a)\n{",
            "void Outer::it() const {",
            "#define it(x) (x)",
            "  public <T> Map<K, T> it(T a) throws IOException {",
            "  async it(a, b) {",
            "export const it = async (a) => {",
            "Thing.prototype.it = function (a) {",
            "  it: function () {",
            "export default class it extends Base {",
        ] {
            assert_eq!(name(line, Syntax::Braces), Some("it"), "{line}");
        }
    }

    #[test]
    fn statements_and_sentences_define_nothing() {
        for line in [
            "  if (a) {",
            "  } else if (a) {",
            "  call(a, b);",
            "  items.forEach(function (a) {",
            "  describe('a', () => {",
            "  const a = call(b,",
            "  struct node *next;",
            "int declared(int a,\n    int b);",
            "  function that returns a value",
            "  class of the thing",
        ] {
            assert_eq!(name(line, Syntax::Braces), None, "{line}");
        }
    }
}
