//! Recognises a line that defines a name, in most languages and without a parser.

use document::Family;
use document::Language::{self, Dart, Elixir, Haskell, Kotlin, Lua, Scala, Swift, Zig};
use memchr::{memchr, memmem, memrchr};

use super::line::{Line, indentation};
use crate::structure::Kind;
use crate::words::{leading_word, trailing_word};

/// The name as it is written, with any prefix.
type Found = Option<(Vec<u8>, Kind)>;

pub(super) fn read(line: &Line, language: Language) -> Found {
    let has_braces = language.family() == Family::Braces;
    // These have too many modifiers for the quick test below, and are read in full.
    let is_wordy = matches!(language, Kotlin | Swift | Scala | Lua | Zig | Dart);
    if language == Haskell {
        return haskell(line);
    }
    let line =
        &Line { text: if has_braces { without_comment(line.text) } else { line.text }, ..*line };
    // Most lines are statements, and their first two bytes say so.
    if line.indent > 0 && !has_braces && !is_wordy && !may_start_keyword(line.text) {
        return None;
    }
    let like_c = || has_braces.then(|| c_function(line, language)).flatten();
    let value = |text| assigned(text, line.indent, has_braces || matches!(language, Lua | Zig));
    let mut rest = line.text;
    loop {
        let (word, tail) = leading_word(rest);
        let (is_spaced, next) = (tail.first() == Some(&b' '), tail.trim_ascii_start());
        let next_word = || leading_word(next).0;
        rest = match word {
            b"" if rest.starts_with(b"@interface ") => &rest[1..],
            b"" if rest.starts_with(b"@") => past_brackets(qualified(&rest[1..]).1)?,
            b"" if rest.len() < line.text.len() => return like_c(),
            b"" => return None,
            b"pub" | b"private" | b"protected" if matches!(tail, [b'(' | b'[', ..]) => {
                past_brackets(tail)?
            }
            b"template" if next.starts_with(b"<") => past_brackets(next)?,
            b"extern" if matches!(next, [b'"', b'C' | b'c', b'"', b' ', ..]) => &next[4..],
            b"const" if matches!(next_word(), b"fn" | b"unsafe" | b"val" | b"enum") => next,
            b"package" if language == Swift || next_word() == b"object" => next,
            b"enum" | b"case" | b"fun" | b"class"
                if matches!(
                    next_word(),
                    b"class" | b"object" | b"interface" | b"func" | b"var"
                ) =>
            {
                next
            }
            b"pub" | b"export" | b"default" | b"async" | b"public" | b"private" | b"protected"
            | b"internal" | b"static" | b"final" | b"abstract" | b"unsafe" | b"override"
            | b"sealed" | b"partial" | b"open" | b"typedef" | b"declare" | b"local"
            | b"suspend" | b"data" | b"readonly" | b"cdef" | b"cpdef"
                if is_spaced && !next.starts_with(b"=") =>
            {
                next
            }
            _ if is_wordy && is_spaced && is_modifier(word) && !next_word().is_empty() => next,
            b"def" | b"defp" | b"fn" | b"func" | b"fun" | b"function" | b"sub" | b"macro_rules"
            | b"defmacro" | b"defmacrop" | b"defguard" | b"defguardp" | b"defdelegate"
                if is_spaced || tail.starts_with(b"* ") || tail.starts_with(b"! ") =>
            {
                return function(tail[1..].trim_ascii_start(), word, language);
            }
            b"init" | b"deinit" | b"subscript" | b"constructor"
                if matches!(language, Kotlin | Swift)
                    && matches!(next, [b'(' | b'{' | b'?' | b'<', ..]) =>
            {
                return named(word, Kind::Function);
            }
            b"impl" if is_spaced || tail.starts_with(b"<") => return implemented(tail),
            b"object" if next.starts_with(b"{") => return named(b"Companion", Kind::Type),
            b"class" | b"struct" | b"enum" | b"union" | b"trait" | b"interface" | b"type"
            | b"module" | b"mod" | b"defmodule" | b"defprotocol" | b"defimpl" | b"object"
            | b"record" | b"protocol" | b"extension" | b"message" | b"actor" | b"mixin"
            | b"typealias" | b"given"
                if is_spaced =>
            {
                return type_name(next, is_wordy || language == Elixir).or_else(like_c);
            }
            b"const" | b"let" | b"var" | b"val" if is_spaced => {
                let is_property =
                    matches!(language, Kotlin | Swift | Scala) && next.ends_with(b"{");
                let computed = || named(qualified(next).0, Kind::Value).filter(|_| is_property);
                return value(next).or_else(like_c).or_else(computed);
            }
            b"if" | b"else" | b"for" | b"foreach" | b"while" | b"switch" | b"return" | b"catch"
            | b"do" | b"new" | b"throw" | b"case" | b"await" | b"yield" | b"try" | b"using"
            | b"import" | b"assert" | b"elif" => return None,
            _ if language == Language::CSharp && rest.len() < line.text.len() => {
                return property(line).or_else(like_c);
            }
            _ => return test(rest).or_else(|| value(rest)).or_else(like_c),
        };
    }
}

fn without_comment(line: &[u8]) -> &[u8] {
    let Some(at) = memchr(b'/', line) else { return line };
    let is_comment = line[..at].ends_with(b" ") && matches!(line[at..], [_, b'/' | b'*', b' ', ..]);
    let ends_line = is_comment && (line[at + 1] == b'/' || line.ends_with(b"*/"));
    if ends_line { line[..at].trim_ascii_end() } else { line }
}

fn may_start_keyword(line: &[u8]) -> bool {
    matches!(
        line,
        [b'a', b'b' | b's', ..]
            | [b'c', b'l' | b'o' | b'd' | b'p', ..]
            | [b'd', b'e' | b'a', ..]
            | [b'e', b'n' | b'x', ..]
            | [b'f', b'n' | b'u' | b'i', ..]
            | [b'i', b'm' | b'n' | b't', ..]
            | [b'm', b'a' | b'o' | b'e', ..]
            | [b'l', b'o', ..]
            | [b'o', b'v' | b'p' | b'b', ..]
            | [b'p', b'u' | b'r', ..]
            | [b's', b't' | b'u', ..]
            | [b't', b'y' | b'r' | b'e', ..]
            | [b'u', b'n', ..]
    )
}

fn is_modifier(word: &[u8]) -> bool {
    const ALL: &str = "actual annotation base companion convenience dynamic expect extern external \
        fileprivate implicit indirect infix inline inner lateinit lazy mutating noinline \
        nonisolated nonmutating opaque operator postfix prefix required tailrec transparent value";
    word.len() > 3 && ALL.as_bytes().split(|&b| b == b' ').any(|it| it == word)
}

/// What follows the brackets that `text` may start with.
fn past_brackets(text: &[u8]) -> Option<&[u8]> {
    let mut depth = 0;
    let is_outside = |at: &usize| {
        let is_arrow = text[..=*at].ends_with(b"->");
        depth += i32::from(b"([<".contains(&text[*at]));
        depth -= i32::from(b")]>".contains(&text[*at]) && !is_arrow);
        depth <= 0
    };
    match text {
        [b'(' | b'[' | b'<', ..] => {
            Some(text[(0..text.len()).find(is_outside)? + 1..].trim_ascii())
        }
        _ => Some(text),
    }
}

fn named(name: &[u8], kind: Kind) -> Found {
    (!name.is_empty()).then(|| (name.to_vec(), kind))
}

/// The `a.b.c`, `A::B` or `A:b` that `text` starts with, and the text after it.
fn qualified(text: &[u8]) -> (&[u8], &[u8]) {
    let mut tail = leading_word(text).1;
    loop {
        let is_method = |rest: &&[u8]| leading_word(rest).1.starts_with(b"(");
        let more = tail.strip_prefix(b".").or(tail.strip_prefix(b"::"));
        match more.or(tail.strip_prefix(b":").filter(is_method)) {
            Some(more) => tail = leading_word(more).1,
            None => return (&text[..text.len() - tail.len()], tail.trim_ascii_start()),
        }
    }
}

fn function(text: &[u8], keyword: &[u8], language: Language) -> Found {
    if language == Language::Go && text.starts_with(b"(") {
        let (name, tail) = leading_word(past_brackets(text)?);
        let receiver = trailing_word(text.split(|b| b")[".contains(b)).next()?).1;
        let is_named = !name.is_empty() && matches!(tail, [b'(' | b'[', ..]);
        return is_named.then(|| ([receiver, b".", name].concat(), Kind::Function));
    }
    if matches!(language, Kotlin | Swift) {
        // The name may be an operator, a sentence in backticks, or follow a generic type.
        let text =
            if language == Kotlin && text.starts_with(b"<") { past_brackets(text)? } else { text };
        let name = text[..memchr(b'(', text)?].trim_ascii();
        return named(name, Kind::Function);
    }
    let (name, tail) = qualified(text);
    if keyword.starts_with(b"def") {
        // The name may be an operator, or end in `?`.
        let end = text[name.len()..]
            .iter()
            .position(|b| b" (,:;".contains(b) || *b == b'[' && language != Language::Ruby);
        return named(&text[..end.map_or(text.len(), |end| name.len() + end)], Kind::Function);
    }
    // In Zig, a generic type is a function that returns it.
    let kind =
        if language == Zig && tail.ends_with(b") type {") { Kind::Type } else { Kind::Function };
    // "function that returns" is a sentence in a comment.
    named(name, kind).filter(|_| tail.first().is_some_and(|b| b"(<[{".contains(b)))
}

/// `is_sure` says that in this language the keyword before `text` has no other use.
fn type_name(text: &[u8], is_sure: bool) -> Found {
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
                capital && (is_sure || leading_word(tail).1.is_empty())
                    || tail.ends_with(b"{") && !tail.contains(&b'(')
            }
        },
    };
    named(name, Kind::Type).filter(|_| defines)
}

/// The type in `impl<T> Trait for Type<T>`.
fn implemented(text: &[u8]) -> Found {
    let after_for = memmem::find(text, b" for ").map(|at| &text[at + 5..]);
    named(qualified(after_for.or(past_brackets(text))?.trim_ascii_start()).0, Kind::Type)
}

/// A test or a suite that a call declares: `it('adds', () => {` or `test "adds" do`.
fn test(text: &[u8]) -> Found {
    let (call, tail) = qualified(text);
    let kind = match leading_word(call.strip_prefix(b"RSpec.").unwrap_or(call)).0 {
        b"it" | b"test" | b"specify" | b"should" | b"testWidgets" => Kind::Function,
        // A test within a test, as in `t.test('adds', (t) => {`.
        _ if call.ends_with(b".test") => Kind::Function,
        b"describe" | b"context" | b"suite" | b"group" => Kind::Type,
        _ => return None,
    };
    let label = tail.strip_prefix(b"(").unwrap_or(tail);
    let end = match label.first()? {
        quote @ (b'"' | b'\'' | b'`') => memrchr(*quote, label)? + 1,
        _ if kind == Kind::Type && text.ends_with(b" do") => qualified(label).0.len(),
        _ => return None,
    };
    let has_body = [&b"{"[..], b" do", b"|", b"()"].iter().any(|it| text.ends_with(it));
    has_body.then(|| ([call, b" ", &label[..end]].concat(), kind))
}

/// `NAME = …` at the top of a file, or a function or type that is assigned to a name.
fn assigned(text: &[u8], indent: usize, assigns_functions: bool) -> Found {
    if indent > 0 && !assigns_functions {
        return None;
    }
    let (name, tail) = qualified(text);
    let value = tail.strip_prefix(b"=").or(tail.strip_prefix(b":"))?.trim_ascii_start();
    let is_arrow = value.ends_with(b"=> {") && (value.starts_with(b"(") || !value.contains(&b'('));
    // These only give a local name to what another file defines.
    let is_alias = value.starts_with(b"require(")
        || value.starts_with(b"@import(")
        || qualified(value).1 == b";" && trailing_word(qualified(value).0).1 == name;
    match leading_word(value).0 {
        _ if is_alias => None,
        _ if is_arrow => named(name, Kind::Function),
        b"function" | b"async" => named(name, Kind::Function),
        b"struct" | b"enum" | b"union" | b"packed" | b"extern" | b"opaque"
            if value.ends_with(b"{") && assigns_functions =>
        {
            named(name, Kind::Type)
        }
        _ if indent == 0 && tail.contains(&b'=') => named(name, Kind::Value),
        _ => None,
    }
}

/// C#'s `public int Size { get; }`, whose brace may be on the next line.
fn property(line: &Line) -> Found {
    let (head, tail) = line
        .text
        .split_at(line.text.iter().position(|b| b"{(=;".contains(b)).unwrap_or(line.text.len()));
    let has_body =
        matches!(tail, [b'{', ..] | [b'=', b'>', ..]) || tail.is_empty() && has_brace_below(line);
    named(trailing_word(head.trim_ascii_end()).1, Kind::Function).filter(|_| has_body)
}

fn has_brace_below(line: &Line) -> bool {
    line.after[..line.after.len().min(80)].trim_ascii_start().starts_with(b"{")
}

/// Whether parameters on lines of their own end with `) {` or `): Type {`, which those of a call do not.
fn closes_with_body(line: &Line) -> bool {
    let mut below = line.after[..line.after.len().min(1000)].split(|&b| b == b'\n');
    let closer = below.find(|it| !it.trim_ascii().is_empty() && indentation(it) <= line.indent);
    matches!(closer.map(<[u8]>::trim_ascii), Some(b") {" | [b')', b':', .., b'{']))
}

/// `static int name(…) {`, `Type::name(…)` or a method's `name(…) {`.
fn c_function(line: &Line, language: Language) -> Found {
    let Line { indent, text, after, .. } = *line;
    let arrow = (language == Dart).then(|| memmem::find(text, b" =>")).flatten();
    if language == Dart
        && let Some(at) = memmem::find(text, b" get ").filter(|&at| !text[..at].contains(&b'='))
        && (arrow.is_some() || text.ends_with(b"{"))
    {
        return named(leading_word(&text[at + 5..]).0, Kind::Function);
    }
    if text.ends_with(b";") && arrow.is_none() {
        return None;
    }
    let text = &text[..arrow.unwrap_or(text.len())];
    let (mut head, mut arguments) = text.split_at(memchr(b'(', text)?);
    // An attribute may stand before the name, as in `static __printf(1, 2) void log(`.
    while trailing_word(head).1.starts_with(b"__")
        && let Some(rest) = past_brackets(arguments).filter(|it| !leading_word(it).0.is_empty())
        && matches!(language, Language::C | Language::Cpp)
        && let Some(at) = memchr(b'(', rest).filter(|&at| rest[..at].contains(&b' '))
    {
        (head, arguments) = rest.split_at(at);
    }
    let head = head.trim_ascii_end();
    // The parameters of a generic function stand between its name and its arguments.
    let head = memchr(b'<', head).filter(|_| head.ends_with(b">")).map_or(head, |_| {
        let is_last = |&at: &usize| head[at] == b'<' && past_brackets(&head[at..]) == Some(b"");
        &head[..(0..head.len()).find(is_last).unwrap_or(head.len())]
    });
    let (before, name) = match trailing_word(head) {
        (_, b"") => head.split_at(memmem::rfind(head, b"operator")?),
        split => split,
    };
    let is_factory = language == Dart && before.starts_with(b"factory ");
    if before.ends_with(b".") && !is_factory
        || before.ends_with(b"->")
        || before.iter().any(|b| b"=\"'+|!/".contains(b))
        || matches!(name, b"function" | b"if" | b"while" | b"for" | b"catch")
    {
        return None;
    }
    let count = |wanted: u8| arguments.iter().filter(|&&b| b == wanted).count();
    let has_type = before.contains(&b' ') && !before.ends_with(b": ") && !before.contains(&b',');
    let has_body = count(b'(') == count(b')')
        && (matches!(text, [.., b'{' | b'}'])
            || has_brace_below(line)
            || arrow.is_some() && has_type);
    // A prototype ends in a semicolon instead.
    let body_follows = || after.iter().take(600).find(|b| b"{;".contains(b)) == Some(&b'{');
    let is_open = count(b'(') > count(b')');
    let goes_on = (has_type || indent == 0) && is_open && !text.ends_with(b"{") && body_follows();
    let has_named_parameters = language == Dart && has_type && text.ends_with(b"({");
    if !(has_body || goes_on || has_named_parameters || is_open && closes_with_body(line)) {
        return None;
    }
    let name = match before.strip_suffix(b"::") {
        Some(owner) => {
            &head[owner.iter().rposition(|b| b" *&".contains(b)).map_or(0, |at| at + 1)..]
        }
        // The macro of a test says less than its arguments.
        None if name.starts_with(b"TEST") => {
            &text[..memrchr(b')', text).map_or(head.len(), |at| at + 1)]
        }
        None => name,
    };
    named(name, Kind::Function)
}

/// What starts at the margin is a declaration.
fn haskell(line: &Line) -> Found {
    let (word, tail) = leading_word(line.text);
    match word {
        _ if line.indent > 0 => None,
        b"import" | b"module" | b"where" | b"deriving" | b"infix" | b"infixl" | b"infixr" => None,
        b"data" | b"newtype" | b"type" | b"class" | b"instance" => {
            let tail = &tail[memmem::find(tail, b"=> ").map_or(0, |at| at + 2)..];
            let words = tail.split(|b| b" ()".contains(b));
            // An instance is named after its type, which follows its class.
            let name = words
                .filter(|it| it.first().is_some_and(u8::is_ascii_uppercase))
                .take(1 + usize::from(word == b"instance"))
                .last();
            named(name.unwrap_or(word), Kind::Type)
        }
        b"" if !tail.starts_with(b"(") => None,
        _ => named(line.text.split(|b| b" ,".contains(b)).next()?, Kind::Function),
    }
}
