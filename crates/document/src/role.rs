//! Says what kind of file a path holds, by the conventions that ecosystems share.

use std::fmt;

use memchr::memmem;

use crate::decode::without_bom;
use crate::language::{Family, Language};
use crate::paths::{split_name, tested_name};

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
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Role {
    /// The role of a file. `path` is relative to the project's root and uses `/`.
    pub fn of(path: &str, content: &[u8]) -> Self {
        Self::in_language(path, content, Language::of(path, content))
    }

    /// [`Role::Lock`] or [`Role::Minified`], if the file is one that nobody reads. This is quick.
    pub fn of_machine_text(path: &str, content: &[u8]) -> Option<Self> {
        match split_name(path) {
            (_, "lock" | "lockb" | "lockfile")
            | ("go" | "go.work", "sum")
            | ("Package", "resolved")
            | (".terraform.lock", "hcl")
            | ("npm-shrinkwrap" | "packages.lock" | "package-lock" | ".package-lock", "json")
            | ("pnpm-lock" | "conda-lock", "yaml" | "yml") => Some(Self::Lock),
            (stem, "map") if ends_in(stem, &[".js", ".mjs", ".cjs", ".css", ".ts", ".min"]) => {
                Some(Self::Minified)
            }
            (stem, "js" | "mjs" | "cjs" | "css" | "map") => {
                (stem.ends_with(".min") || is_minified(content)).then_some(Self::Minified)
            }
            _ => None,
        }
    }

    pub(crate) fn in_language(path: &str, content: &[u8], language: Language) -> Self {
        let lower = path.to_ascii_lowercase();
        let (stem, extension) = split_name(&lower);
        let mut directories: Vec<&str> = lower.split('/').collect();
        directories.pop();
        // Below here, directories spell a Java package, whose name says nothing of a file's role.
        let main = directories.windows(2).position(|two| two == ["src", "main"]);
        directories.truncate(main.map_or(usize::MAX, |at| at + 2));
        let under = |names: &[&str]| directories.iter().any(|directory| names.contains(directory));
        let under_any = |names: &str| names.split(' ').any(|name| directories.contains(&name));
        let under_ending = |endings: &[&str]| directories.iter().any(|it| ends_in(it, endings));
        let starts = |names: &[&str]| directories.first().is_some_and(|top| names.contains(top));
        let is_prose = language.family() == Family::Prose;
        let is_web = matches!(extension, "js" | "css" | "mjs" | "cjs" | "map");
        // A library's `test_functions.sh` serves its users' tests, and holds none.
        let helps_tests =
            || stem.starts_with("test") && under(&["lib", "src", "include"]) && !has_tests(content);
        // A package may be named `doc`. What only builds or shows the docs is in a script language.
        let is_doc_package = directories.len() == 1
            && language.is_code()
            && !matches!(language, Language::Python | Language::JavaScript | Language::TypeScript);

        if let Some(role) = Self::of_machine_text(path, content) {
            role
        } else if under_any(VENDORED) || starts(&["deps", "external"]) {
            Self::Vendored
        } else if under(&["generated", "__generated__", "__pycache__", "_build"])
            || starts(&["target"])
            || under(&["dist"]) && !matches!(extension, "rs" | "go" | "c" | "h")
            || is_web && (starts(&["build", "out"]) || ends_in(stem, &[".bundle", ".umd"]))
            || under_ending(&[".egg-info", ".dist-info"])
            || ends_in(stem, &[".pb", "_pb2", "_pb2_grpc", ".generated", ".g", ".designer"])
            || stem == "pkg-info"
            || !is_prose && says_generated(content)
        {
            Self::Generated
        } else if under_any(TESTS) && !(is_prose && starts(&["doc", "docs"]))
            || under_ending(TEST_ENDINGS) && main.is_none()
            || starts(&["test", "testing", "t", "spec", "fuzz"])
            || directories.windows(2).any(|two| two[0] == "src" && TEST_SETS.contains(&two[1]))
            || under(&["spec", "specs"]) && (extension == "rb" || has_tests(content))
            || matches!(extension, "snap" | "feature" | "phpt" | "bats")
            || language.is_code() && main.is_none()
                && (tested_name(split_name(path).0).is_some() || matches!(stem, "tests" | "conftest"))
                && !helps_tests()
            // Deeper down, such a directory may hold a library for writing tests.
            || under(&["test", "testing"]) && (!language.is_code() || has_tests(content))
        {
            Self::Test
        } else if !language.is_code() && stem.starts_with("readme") {
            Self::Readme
        } else if is_config(stem, extension, language, content)
            && !under(&["locale", "locales", "i18n", "data", "docs"])
        {
            Self::Config
        } else if !language.is_code() && LEGAL.iter().any(|name| stem.starts_with(name)) {
            Self::Data
        } else if is_prose
            || starts(&["doc", "docs", "documentation", "man", "website"])
                && !matches!(extension, "svg" | "po")
                && !is_doc_package
            || extension.is_empty()
                && matches!(stem, "changelog" | "changes" | "news" | "install" | "contributing")
        {
            Self::Docs
        } else if starts(&["example", "sample", "samples", "demo", "demos", "bench", "tutorials"])
            || under(&["examples", "_examples", "benches", "benchmark", "benchmarks", "jmh"])
            || stem.ends_with(".stories")
        {
            Self::Example
        } else if language.is_code() || language.family() == Family::Web {
            Self::Source
        } else {
            Self::Data
        }
    }
}

const VENDORED: &str = "vendor vendored _vendor node_modules third_party third-party thirdparty \
    3rdparty extern externals site-packages bower_components";
const TESTS: &str = "tests __tests__ unittests testsuite e2e cypress __mocks__ mocks \
    __snapshots__ testdata test-data test_data fixtures __fixtures__ testutil";
/// As in `Shop.Tests` and `integration-tests`.
const TEST_ENDINGS: &[&str] =
    &[".tests", ".test", ".specs", ".unittests", ".integrationtests", "-tests", "_tests"];
/// What Maven and Gradle keep beside `src/main`.
const TEST_SETS: &[&str] = &["test", "androidtest", "integrationtest", "testfixtures"];
const LEGAL: &[&str] = &["license", "licence", "copying", "authors", "notice", "contributors"];

fn ends_in(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| name.ends_with(ending))
}

fn is_config(stem: &str, extension: &str, language: Language, content: &[u8]) -> bool {
    match extension {
        _ if language.family() == Family::Settings => true,
        "gemspec" | "jsonc" | "sbt" => true,
        "json" => {
            matches!(stem, "package" | "composer" | "settings" | "manifest")
                || stem.contains("config")
                || stem.starts_with('.')
        }
        "txt" => stem.starts_with("requirements"),
        "" => stem.starts_with('.') || stem.ends_with("file") && !content.starts_with(b"#!"),
        _ => {
            matches!(
                (stem, extension),
                ("go", "mod")
                    | ("pom" | "build" | "phpunit", "xml")
                    | ("setup", "py")
                    | ("manifest", "in")
            ) || matches!(stem, ".env" | "dockerfile" | "makefile" | "phpunit.xml")
                || language.is_code()
                    && (stem.starts_with('.') || ends_in(stem, &[".config", ".conf", ".gradle"]))
        }
    }
}

/// Its lines are very long and, unlike those of a long sentence, have few spaces.
fn is_minified(content: &[u8]) -> bool {
    let head = &content[..content.len().min(16_384)];
    let count = |byte| memchr::memchr_iter(byte, head).count();
    head.len() > 500 * (count(b'\n') + 2) && head.len() > 12 * count(b' ')
}

/// Looks for a generator's notice in the comments that open the file, or below a licence.
fn says_generated(content: &[u8]) -> bool {
    const NOTICES: &[&str] = &[
        "@generated",
        "do not edit",
        "automatically generated",
        "auto-generated",
        "# generated by",
        "generated by flex",
        "made by gnu bison",
    ];
    let has = |line: &[u8], words: &str| memmem::find(line, words.as_bytes()).is_some();
    let start = without_bom(content);
    let head = start[..start.len().min(400)].to_ascii_lowercase();
    let is_notice = |line: &[u8]| {
        line.iter().take(2).any(|first| b"#/*<-;".contains(first))
            && NOTICES.iter().any(|notice| has(line, notice))
    };
    (has(&head, "generated") || has(&head, "bison")) && head.split(|&b| b == b'\n').any(is_notice)
        || has(&content[..content.len().min(1500)], "\n// Code generated ")
}

fn has_tests(content: &[u8]) -> bool {
    const SIGNS: &str = "def test|async def test|func Test|func test|@Test|@test|#[test]|[Fact]|\
        [Test]|function test|public function test|describe(|it(|test(|test \"|TEST";
    let signs: Vec<_> = SIGNS.split('|').collect();
    let starts_test =
        |line: &[u8]| signs.iter().any(|sign| line.trim_ascii_start().starts_with(sign.as_bytes()));
    content.split(|&b| b == b'\n').any(starts_test)
}
