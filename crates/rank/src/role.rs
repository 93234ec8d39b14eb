//! Says what kind of file a path holds, by the conventions that ecosystems share.

use std::fmt;

use memchr::memmem;

/// What a file is for. With no question, files are ordered by this first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Readme,
    Source,
    /// Settings, manifests and build files.
    Config,
    Docs,
    /// Examples and benchmarks.
    Example,
    Test,
    /// Data, translations, licences and whatever is not recognised.
    Data,
    Vendored,
    Generated,
    Lock,
    Minified,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Readme => "readme",
            Self::Source => "source",
            Self::Config => "config",
            Self::Docs => "docs",
            Self::Example => "example",
            Self::Test => "test",
            Self::Data => "data",
            Self::Vendored => "vendored",
            Self::Generated => "generated",
            Self::Lock => "lock",
            Self::Minified => "minified",
        })
    }
}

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
            | "vim" | "f90" | "cr" | "elm" | "vb" | "tcl" => Self::Keywords,
            "c" | "h" | "cc" | "cpp" | "cxx" | "hpp" | "hh" | "hxx" | "inl" | "ipp" | "cu"
            | "m" | "mm" | "java" | "cs" | "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts"
            | "cts" | "vue" | "svelte" | "astro" | "dart" | "groovy" | "sh" | "bash" | "zsh"
            | "ps1" | "sol" | "d" | "y" | "glsl" => Self::Braces,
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

/// The file's name without its directory, cut at its last dot.
pub(crate) fn split_name(path: &str) -> (&str, &str) {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""))
}

/// The name of what a test file tests: `parser` for `test_parser.py` or `ParserTest.java`.
pub(crate) fn tested_name(stem: &str) -> Option<&str> {
    let endings =
        ["_test", "_tests", "-test", ".test", "_spec", ".spec", "_unittest", "Test", "Tests"];
    let started = ["test_", "test-", "unittest_"].iter().find_map(|start| stem.strip_prefix(start));
    started
        .or_else(|| endings.iter().find_map(|ending| stem.strip_suffix(ending)))
        .filter(|name| !name.is_empty())
}

impl Role {
    /// The role of a file. `path` is relative to the project's root and uses `/`.
    pub fn of(path: &str, content: &[u8]) -> Self {
        let syntax = Syntax::of(path, content);
        let lower = path.to_ascii_lowercase();
        let (stem, extension) = split_name(&lower);
        let directories = || lower.split('/').rev().skip(1);
        let under = |names: &[&str]| directories().any(|directory| names.contains(&directory));
        let starts =
            |names: &[&str]| lower.split_once('/').is_some_and(|(top, _)| names.contains(&top));

        if matches!(extension, "lock" | "lockb" | "lockfile")
            || matches!(
                (stem, extension),
                ("go", "sum") | ("npm-shrinkwrap" | "packages.lock", "json")
            )
            || stem.ends_with("-lock") && !syntax.is_code()
        {
            Self::Lock
        } else if stem.ends_with(".min")
            || matches!(extension, "js" | "css" | "mjs" | "map") && has_long_lines(content)
        {
            Self::Minified
        } else if under(VENDORED) || starts(&["deps", "external"]) {
            Self::Vendored
        } else if under(&["dist", "generated", "__generated__", "__pycache__", "_build"])
            || starts(&["target"])
            || directories().any(|directory| {
                directory.ends_with(".egg-info") || directory.ends_with(".dist-info")
            })
            || [".pb", "_pb2", ".generated"].iter().any(|ending| stem.ends_with(ending))
            || stem == "pkg-info"
            || syntax != Syntax::Prose && says_generated(content)
        {
            Self::Generated
        } else if under(TESTS)
            || starts(&["test", "testing", "t"])
            || lower.contains("src/test/")
            || syntax.is_code() && (tested_name(split_name(path).0).is_some() || matches!(stem, "tests" | "conftest"))
            // Deeper down, such a directory may hold a library for writing tests.
            || under(&["test", "testing"]) && (!syntax.is_code() || has_tests(content))
        {
            Self::Test
        } else if !syntax.is_code() && stem.starts_with("readme") {
            Self::Readme
        } else if is_config(stem, extension, syntax)
            && !under(&["locale", "locales", "i18n", "data", "docs"])
        {
            Self::Config
        } else if !syntax.is_code() && LEGAL.iter().any(|name| stem.starts_with(name)) {
            Self::Data
        } else if syntax == Syntax::Prose
            || starts(&["doc", "docs", "documentation", "man", "website"])
                && !matches!(extension, "svg" | "po")
            || extension.is_empty()
                && matches!(stem, "changelog" | "changes" | "news" | "install" | "contributing")
        {
            Self::Docs
        } else if starts(&["example", "sample", "samples", "demo", "demos", "bench", "tutorials"])
            // In a Java package, these are parts of a name.
            || under(&["examples", "benches", "benchmark", "benchmarks"]) && !lower.contains("src/main/")
        {
            Self::Example
        } else if syntax.is_code()
            || matches!(extension, "css" | "scss" | "less" | "html" | "erb" | "jinja" | "twig")
        {
            Self::Source
        } else {
            Self::Data
        }
    }
}

const VENDORED: &[&str] = &[
    "vendor",
    "vendored",
    "_vendor",
    "node_modules",
    "third_party",
    "third-party",
    "thirdparty",
    "3rdparty",
    "extern",
    "externals",
    "site-packages",
    "bower_components",
];
const TESTS: &[&str] =
    &["tests", "__tests__", "__mocks__", "__snapshots__", "spec", "testdata", "fixtures", "e2e"];
const LEGAL: &[&str] = &["license", "licence", "copying", "authors", "notice", "contributors"];

fn is_config(stem: &str, extension: &str, syntax: Syntax) -> bool {
    match extension {
        "toml" | "yaml" | "yml" | "ini" | "cfg" | "conf" | "properties" | "env" | "gradle"
        | "cmake" | "mk" | "ac" | "am" | "gemspec" | "csproj" | "bazel" | "bzl" | "nix"
        | "service" | "jsonc" => true,
        "json" => {
            matches!(stem, "package" | "composer" | "settings" | "manifest")
                || stem.contains("config")
                || stem.starts_with('.')
        }
        "txt" => stem == "cmakelists" || stem.starts_with("requirements"),
        "" => stem.starts_with('.') || stem.ends_with("file"),
        _ => {
            matches!(
                (stem, extension),
                ("go", "mod") | ("pom", "xml") | ("setup", "py") | ("manifest", "in")
            ) || matches!(stem, ".env" | "dockerfile" | "makefile")
                || syntax.is_code() && (stem.starts_with('.') || stem.ends_with(".config"))
        }
    }
}

fn has_long_lines(content: &[u8]) -> bool {
    let head = &content[..content.len().min(16_384)];
    head.len() > 500 * (memchr::memchr_iter(b'\n', head).count() + 2)
}

/// Looks for a generator's notice in the comments that open the file.
fn says_generated(content: &[u8]) -> bool {
    let head = content[..content.len().min(400)].to_ascii_lowercase();
    let has = |line: &[u8], words: &str| memmem::find(line, words.as_bytes()).is_some();
    has(&head, "generated")
        && head.split(|&b| b == b'\n').any(|line| {
            line.trim_ascii_start().first().is_some_and(|first| b"#/*<-;".contains(first))
                && [
                    "@generated",
                    "do not edit",
                    "automatically generated",
                    "auto-generated",
                    "# generated by",
                ]
                .iter()
                .any(|notice| has(line, notice))
        })
}

fn has_tests(content: &[u8]) -> bool {
    let signs = [
        "def test_",
        "func Test",
        "@Test",
        "#[test]",
        "function test",
        "describe(",
        "it(",
        "test(",
        "TEST",
    ];
    let starts_test =
        |line: &[u8]| signs.iter().any(|sign| line.trim_ascii_start().starts_with(sign.as_bytes()));
    content.split(|&b| b == b'\n').any(starts_test)
}
