//! Tells code from prose, and one family of languages from the other.

use crate::paths::split_name;

/// How a file marks its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    /// Every definition starts with a keyword, such as `def` or `fn`.
    Keywords,
    /// A function may also start with its type or its name, as in C.
    Braces,
    Prose,
    Plain,
}

impl Syntax {
    pub fn of(path: &str, content: &[u8]) -> Self {
        match split_name(path).1.to_ascii_lowercase().as_str() {
            "py" | "pyi" | "pyx" | "pxd" | "rb" | "rake" | "rs" | "go" | "php" | "kt" | "kts"
            | "swift" | "scala" | "ex" | "exs" | "erl" | "lua" | "pl" | "pm" | "jl" | "zig"
            | "nim" | "hs" | "ml" | "fs" | "clj" | "el" | "lisp" | "r" | "sql" | "proto" | "tf"
            | "vim" | "f90" | "cr" | "elm" | "vb" | "tcl" | "jq" | "phtml" => Self::Keywords,
            "c" | "h" | "cc" | "cpp" | "cxx" | "hpp" | "hh" | "hxx" | "inl" | "tcc" | "inc"
            | "c++" | "l" | "ipp" | "cu" | "m" | "mm" | "java" | "cs" | "js" | "jsx" | "mjs"
            | "cjs" | "ts" | "tsx" | "mts" | "cts" | "vue" | "svelte" | "astro" | "dart"
            | "groovy" | "sh" | "bash" | "zsh" | "ps1" | "sol" | "d" | "y" | "glsl" => Self::Braces,
            "md" | "mdx" | "markdown" | "rst" | "txt" | "adoc" | "asciidoc" | "rdoc" | "org"
            | "tex" | "pod" => Self::Prose,
            "" if content.starts_with(b"#!") => Self::Braces,
            _ => Self::Plain,
        }
    }

    pub fn is_code(self) -> bool {
        matches!(self, Self::Keywords | Self::Braces)
    }
}
