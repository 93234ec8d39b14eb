//! The one table of languages and data formats: their endings, names and comments.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::decode::without_bom;
use crate::paths::{directory, split_name};

/// What a language is for, and for code, how it marks its definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// Code in which every definition starts with a keyword, such as `def` or `fn`.
    Keywords,
    /// Code in which a function may also start with its type or its name, as in C.
    Braces,
    /// Pages, their templates and their styles.
    Web,
    Prose,
    /// Settings, manifests and build files.
    Settings,
    Data,
}

struct Row {
    language: Language,
    family: Family,
    endings: &'static str,
    names: &'static str,
    comments: &'static str,
}

macro_rules! table {
    ($($language:ident $family:ident $endings:literal $names:literal $comments:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Language { $($language,)* }

        const TABLE: &[Row] = &[$(Row {
            language: Language::$language,
            family: Family::$family,
            endings: $endings,
            names: $names,
            comments: $comments,
        },)*];
    };
}

// The columns: the endings of files, or after `/` their whole names, in lower case; the other
// names that a fenced block or a `#!` line may give; and what starts a comment. An office
// document has the language that it is converted to.
table! {
    Python     Keywords "py pyi pyw /sconstruct /sconscript" "python pypy uv" "#",
    Cython     Keywords "pyx pxd pxi" "cython" "#",
    Rust       Keywords "rs" "rust" "// /*",
    Go         Keywords "go" "golang" "// /*",
    Ruby       Keywords "rb rake gemspec ru /rakefile /gemfile /guardfile /vagrantfile" "ruby jruby" "#",
    Php        Keywords "php phtml" "" "// /* #",
    Kotlin     Keywords "kt kts" "kotlin" "// /*",
    Swift      Keywords "swift" "" "// /*",
    Scala      Keywords "scala sc sbt" "" "// /*",
    Lua        Keywords "lua" "luajit" "--",
    Elixir     Keywords "ex exs" "elixir" "#",
    Haskell    Keywords "hs" "haskell runghc runhaskell" "-- {-",
    Zig        Keywords "zig" "" "//",
    Elm        Keywords "elm" "" "-- {-",
    Erlang     Keywords "erl hrl" "erlang escript" "%",
    Perl       Keywords "pl pm" "perl" "#",
    Julia      Keywords "jl" "julia" "#",
    Nim        Keywords "nim" "" "#",
    Crystal    Keywords "cr" "crystal" "#",
    R          Keywords "r" "rscript" "#",
    Tcl        Keywords "tcl" "tclsh" "#",
    Jq         Keywords "jq" "" "#",
    Ml         Keywords "ml mli fs" "ocaml fsharp" "(* //",
    Lisp       Keywords "lisp el clj cljs scm" "clojure elisp scheme" ";",
    Sql        Keywords "sql" "" "-- /*",
    Protobuf   Keywords "proto" "protobuf" "// /*",
    Terraform  Keywords "tf" "terraform hcl" "# // /*",
    Vim        Keywords "vim" "" "\"",
    Fortran    Keywords "f90" "fortran" "!",
    Basic      Keywords "vb" "" "'",
    C          Braces   "c h" "" "// /*",
    Cpp        Braces   "cpp cc cxx c++ hh hpp hxx h++ ipp tcc inl cu cppm ixx" "" "// /*",
    CSharp     Braces   "cs csx" "csharp c#" "// /*",
    Java       Braces   "java" "" "// /*",
    JavaScript Braces   "js jsx mjs cjs" "javascript node nodejs" "// /*",
    TypeScript Braces   "ts mts cts" "typescript deno bun ts-node" "// /*",
    Tsx        Braces   "tsx" "" "// /*",
    Component  Braces   "vue svelte astro" "" "// /* <!--",
    Dart       Braces   "dart" "" "// /*",
    Groovy     Braces   "groovy" "" "// /*",
    LikeC      Braces   "m mm d sol glsl inc l y" "objc" "// /*",
    Shell      Braces   "sh bash ksh zsh /pkgbuild /.profile /.bashrc /.bash_profile" "shell dash ash" "#",
    PowerShell Braces   "ps1" "powershell pwsh" "#",
    Script     Braces   "" "" "#",
    Html       Web      "html htm xhtml" "" "<!--",
    Css        Web      "css scss less" "" "/* //",
    Template   Web      "erb haml jinja twig tmpl cshtml razor xaml" "" "<!-- {#",
    Markdown   Prose    "md markdown mdx pdf doc docx docm odt rtf epub ppt pptx odp" "" "<!--",
    Markup     Prose    "rst adoc asciidoc rdoc org tex pod" "" "",
    Text       Prose    "txt" "text plaintext plain" "",
    Yaml       Settings "yaml yml neon" "" "#",
    Toml       Settings "toml" "" "#",
    Ini        Settings "ini cfg conf properties env service config" "" "# ;",
    Make       Settings "mk am /makefile /gnumakefile" "make makefile" "#",
    Docker     Settings "/dockerfile /containerfile" "dockerfile docker" "#",
    Build      Settings "cmake ac bazel bzl nix /cmakelists.txt /meson.build" "" "#",
    Gradle     Settings "gradle" "" "// /*",
    MsBuild    Settings "csproj vcxproj props targets sln" "" "<!--",
    Json       Data     "json geojson jsonld har tfstate webmanifest" "" "",
    Jsonc      Data     "jsonc json5" "" "// /*",
    JsonLines  Data     "jsonl ndjson" "" "",
    Notebook   Data     "ipynb" "" "",
    Csv        Data     "csv tsv xlsx xlsm xlsb xls ods" "" "",
    Xml        Data     "xml svg" "" "<!--",
    Diff       Data     "diff patch" "udiff" "",
    Log        Data     "log" "" "",
    Lock       Data     "lock lockb lockfile" "" "#",
    Unknown    Data     "" "" "",
}

static BY_ENDING: LazyLock<HashMap<&str, Language>> = LazyLock::new(|| {
    let endings = |row: &Row| row.endings.split_whitespace().zip(std::iter::repeat(row.language));
    TABLE.iter().flat_map(endings).collect()
});

impl Language {
    /// The language that a file's name gives, or else its `#!` line. `text` may be only its start.
    pub fn of(path: &str, text: &[u8]) -> Self {
        let name = format!("/{}", &path[directory(path).len()..]).to_ascii_lowercase();
        let unpacked = [".gz", ".zst", ".xz", ".bz2"].iter().find_map(|it| name.strip_suffix(it));
        let name = unpacked.unwrap_or(&name);
        let (stem, ending) = split_name(name);
        // As in `app.log.1`.
        let is_rotated = stem.ends_with(".log") && !ending.contains(char::is_alphabetic);
        match BY_ENDING.get(name).or(BY_ENDING.get(ending)) {
            Some(Self::C) if ending == "h" && is_cpp(text) => Self::Cpp,
            Some(&language) => language,
            None if is_rotated => Self::Log,
            None => Self::of_interpreter(without_bom(text)).unwrap_or(Self::Unknown),
        }
    }

    /// The language that a fenced block means by `name`, such as `python`, `py` or `C++`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let find = |name: &str| {
            let row = TABLE.iter().find(|row| row.names.split_whitespace().any(|it| it == name));
            row.map(|row| row.language).or(BY_ENDING.get(name).copied())
        };
        find(&name).or(find(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')))
    }

    fn of_interpreter(text: &[u8]) -> Option<Self> {
        let line = text.strip_prefix(b"#!")?.split(|&b| b == b'\n').next()?;
        let line = String::from_utf8_lossy(line);
        let program = line
            .split_whitespace()
            .filter(|word| !word.starts_with('-') && !word.contains('='))
            .filter_map(|word| word.rsplit('/').next())
            .find(|&program| program != "env")?;
        Some(Self::named(program).unwrap_or(Self::Script))
    }

    pub fn family(self) -> Family {
        TABLE[self as usize].family
    }

    pub fn is_code(self) -> bool {
        matches!(self.family(), Family::Keywords | Family::Braces)
    }

    /// Whether a file is one JSON value, perhaps with comments.
    pub fn is_json(self) -> bool {
        matches!(self, Self::Json | Self::Jsonc | Self::Notebook)
    }

    /// Whether a line starts a comment, or looks like the inside of a `/* */`. In an unknown
    /// language, any common mark counts.
    pub fn is_comment(self, line: &[u8]) -> bool {
        let marks = match self {
            Self::Unknown => "// /* # -- <!-- ;",
            _ => TABLE[self as usize].comments,
        };
        let line = without_bom(line).trim_ascii();
        let is_inside = matches!(line, [b'*'] | [b'*', b' ' | b'\t' | b'/' | b'*', ..]);
        // These start an attribute in PHP and a pragma in Haskell.
        let is_directive = line.starts_with(b"#[") && self == Self::Php || line.starts_with(b"{-#");
        let starts = |mark: &str| line.starts_with(mark.as_bytes()) || mark == "/*" && is_inside;
        !is_directive && marks.split_ascii_whitespace().any(starts)
    }
}

/// C and C++ share `.h`, and each grammar misreads some of the other's code.
fn is_cpp(text: &[u8]) -> bool {
    const STARTS: [&str; 6] =
        ["class ", "namespace ", "template <", "template<", "public:", "using "];
    // A header that is C this far is a generated one, and may have many megabytes.
    let text = &text[..text.len().min(128 << 10)];
    let starts_line = |at: usize| {
        text[..at]
            .iter()
            .rev()
            .find(|&&byte| byte != b' ' && byte != b'\t')
            .is_none_or(|&it| it == b'\n')
    };
    STARTS.iter().any(|word| memchr::memmem::find_iter(text, word).any(starts_line))
}
