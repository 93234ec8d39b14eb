//! Which language a file is in.

use std::path::Path;

use crate::refusal::MAX_BYTES;
use crate::text::without_bom;

/// The languages that have outlines.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Language {
    Python,
    /// With JSX.
    JavaScript,
    TypeScript,
    Tsx,
    Rust,
    Go,
    Java,
    C,
    Cpp,
    CSharp,
    Ruby,
    Php,
    Shell,
    Markdown,
}

impl Language {
    /// The language that a file's name gives, or else its `#!` line. Nothing is parsed.
    pub fn of(path: &Path, content: &[u8]) -> Option<Self> {
        let content = without_bom(&content[..content.len().min(MAX_BYTES)]);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Self::of_name(&name, content).or_else(|| Self::of_interpreter(content))
    }

    fn of_name(name: &str, content: &[u8]) -> Option<Self> {
        match name {
            "Rakefile" | "Gemfile" | "Guardfile" | "Vagrantfile" => return Some(Self::Ruby),
            "SConstruct" | "SConscript" => return Some(Self::Python),
            "PKGBUILD" | ".profile" | ".bashrc" | ".bash_profile" => return Some(Self::Shell),
            _ => {}
        }
        Some(match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "py" | "pyi" | "pyw" => Self::Python,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "rs" => Self::Rust,
            "go" => Self::Go,
            "java" => Self::Java,
            "h" if is_cpp(content) => Self::Cpp,
            "c" | "h" => Self::C,
            "cc" | "cpp" | "cxx" | "c++" | "hh" | "hpp" | "hxx" | "h++" | "ipp" | "tcc" => {
                Self::Cpp
            }
            "cs" | "csx" => Self::CSharp,
            "rb" | "rake" | "gemspec" | "ru" => Self::Ruby,
            "php" | "phtml" => Self::Php,
            "sh" | "bash" | "ksh" | "zsh" => Self::Shell,
            "md" | "markdown" | "mdx" => Self::Markdown,
            _ => return None,
        })
    }

    fn of_interpreter(content: &[u8]) -> Option<Self> {
        let line = content.strip_prefix(b"#!")?.split(|&b| b == b'\n').next()?;
        let line = String::from_utf8_lossy(line);
        let program = line
            .split_whitespace()
            .filter(|word| !word.starts_with('-') && !word.contains('='))
            .filter_map(|word| word.rsplit('/').next())
            .find(|&program| program != "env")?;
        Some(match program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "python" | "pypy" | "uv" => Self::Python,
            "node" | "nodejs" => Self::JavaScript,
            "deno" | "bun" | "ts-node" | "tsx" => Self::TypeScript,
            "ruby" | "jruby" => Self::Ruby,
            "php" => Self::Php,
            "sh" | "bash" | "dash" | "ash" | "ksh" | "zsh" => Self::Shell,
            _ => return None,
        })
    }
}

/// C and C++ share `.h`, and each grammar misreads some of the other's code.
fn is_cpp(content: &[u8]) -> bool {
    const STARTS: [&str; 6] =
        ["class ", "namespace ", "template <", "template<", "public:", "using "];
    content
        .split(|&b| b == b'\n')
        .any(|line| STARTS.iter().any(|word| line.trim_ascii_start().starts_with(word.as_bytes())))
}
