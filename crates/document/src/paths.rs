//! The parts of a file's path and of a module's name.

/// The file's name without its directory, cut at its last dot.
pub fn split_name(path: &str) -> (&str, &str) {
    let name = &path[directory(path).len()..];
    match name.bytes().rposition(|b| b == b'.') {
        Some(dot @ 1..) => (&name[..dot], &name[dot + 1..]),
        _ => (name, ""),
    }
}

/// With its last slash, if it has one.
pub fn directory(path: &str) -> &str {
    &path[..path.bytes().rposition(|b| b == b'/').map_or(0, |slash| slash + 1)]
}

/// The parts of `a/b`, `a.b`, `a::b` or `a\b`.
pub fn segments(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split(|&b| !b.is_ascii_alphanumeric() && !matches!(b, b'_' | b'-' | 0x80..))
        .filter(|part| !part.is_empty())
}

/// Whether a file of this name stands for its directory.
pub fn is_index(stem: &[u8]) -> bool {
    matches!(stem, b"__init__" | b"mod" | b"index")
}

/// A path without its extension, or the directory that an index file stands for.
pub fn module_path(path: &str) -> &str {
    let (home, stem) = (directory(path), split_name(path).0);
    match home.strip_suffix('/') {
        Some(home) if is_index(stem.as_bytes()) => home,
        _ => &path[..home.len() + stem.len()],
    }
}

pub fn module_name(path: &str) -> &str {
    let module = module_path(path);
    &module[directory(module).len()..]
}

/// The name of what a test file tests: `parser` for `test_parser.py` or `ParserTest.java`.
pub fn tested_name(stem: &str) -> Option<&str> {
    const ENDINGS: &str =
        "_test _tests -test .test .test-d _spec .spec _unittest .cy .e2e Test Tests";
    let started = ["test_", "test-", "unittest_"].iter().find_map(|start| stem.strip_prefix(start));
    started
        .or_else(|| ENDINGS.split(' ').find_map(|ending| stem.strip_suffix(ending)))
        .filter(|name| !name.is_empty())
}

/// The name of what a file tests, given that it is a test. Among tests, more forms are safe to read.
pub fn subject_of(test: &str) -> &str {
    let stem = split_name(test).0;
    let other =
        || stem.strip_prefix("Test").or(stem.strip_suffix("Spec")).or(stem.strip_suffix("IT"));
    tested_name(stem).or_else(other).unwrap_or(module_name(test))
}
