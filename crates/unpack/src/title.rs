//! The name of a fenced block, from the line above it or from the fence's own line.
//!
//! A sentence is never a title: below "add this to `a.py`:" stands a part of the file.

use bstr::ByteSlice;
use document::Language;
use format::names;

use crate::element::attribute;
use crate::fence::Fence;
use crate::file::{Label, language};
use crate::lines::Line;

/// Words that say that a file's name follows.
const FILE_WORDS: &[&str] = &["file", "filename", "filepath", "path"];
/// Others that may stand before the name.
const LEADING_WORDS: &[&str] = &[
    "complete",
    "corrected",
    "create",
    "created",
    "final",
    "fixed",
    "full",
    "modified",
    "name",
    "new",
    "revised",
    "step",
    "the",
    "update",
    "updated",
];
/// Words after the name which say that the block is not the file as it should be.
const PART_WORDS: &[&str] = &[
    "add",
    "addition",
    "additions",
    "append",
    "before",
    "changes",
    "continued",
    "excerpt",
    "fragment",
    "insert",
    "line",
    "lines",
    "numbered",
    "old",
    "only",
    "original",
    "outline",
    "output",
    "part",
    "partial",
    "redacted",
    "relevant",
    "shrunk",
    "snippet",
    "truncated",
];
const NAMES_WITHOUT_EXTENSION: &[&str] = &[
    "AUTHORS",
    "BUILD",
    "Brewfile",
    "CHANGELOG",
    "CODEOWNERS",
    "COPYING",
    "Caddyfile",
    "Containerfile",
    "Dockerfile",
    "GNUmakefile",
    "Gemfile",
    "Jenkinsfile",
    "Justfile",
    "LICENSE",
    "Makefile",
    "NOTICE",
    "Pipfile",
    "Procfile",
    "README",
    "Rakefile",
    "VERSION",
    "Vagrantfile",
    "WORKSPACE",
    "justfile",
    "makefile",
];
/// These head a paragraph far more often than a file.
const PRODUCTS: &[&str] =
    &["ASP.NET", ".NET", "Express.js", "Next.js", "Node.js", "Nuxt.js", "React.js", "Vue.js"];

pub struct Title {
    pub name: Vec<u8>,
    pub label: Option<Label>,
}

impl Title {
    fn new(name: &str, is_part: bool) -> Self {
        Self { name: names::unescape(name.as_bytes()), label: is_part.then_some(Label::Part) }
    }

    /// As `Store.get` above `def get(…)`.
    pub fn is_of_function_in(&self, text: &[u8]) -> bool {
        let ending = self.name.rsplit_once_str(".").filter(|_| !is_of_known_kind(&self.name));
        ending.is_some_and(|(_, name)| text.contains_str([b" ", name, b"("].concat()))
    }

    /// The title of a heading and a fence that are just as a pack has them, whatever the name.
    pub fn of_pack(heading: Line, fence: &Fence) -> Option<Self> {
        let name = heading.text.strip_prefix(b"## ")?.to_str().ok()?;
        let language = format::fence_language(name, None);
        let is_exact = fence.line.number == heading.number + 1 && fence.info == language.as_bytes();
        is_exact.then(|| Self::new(name, false))
    }

    /// From a heading, a line in bold, or a name on a line of its own.
    pub fn of_line(line: Line) -> Option<Self> {
        let text = line.text.to_str().ok().filter(|text| text.len() < 5000)?;
        let is_marked = text.starts_with(['#', '=']) || text.contains("**");
        let text = text.trim_matches(['#', '=', ' ']).replace("**", "").replace("\\_", "_");
        let (mut rest, mut is_announced) = (text.as_str(), false);
        let (name, remark, is_quoted) = loop {
            rest = rest.trim_start();
            if let Some(quoted) = rest.strip_prefix('`') {
                let (name, remark) = quoted.split_once('`')?;
                break (name, remark, true);
            }
            let (word, later) = rest.split_once(' ').unwrap_or((rest, ""));
            let bare = word.trim_end_matches(':').to_ascii_lowercase();
            // A bullet, a number or an emoji.
            let is_ornament = !word.contains(char::is_alphabetic);
            let is_file_word = FILE_WORDS.contains(&&*bare);
            if later.is_empty() || !(is_ornament || is_file_word || LEADING_WORDS.contains(&&*bare))
            {
                break (word.trim_end_matches(':').trim_matches(['*', '"']), later, false);
            }
            (rest, is_announced) = (later, is_announced || is_file_word && word.ends_with(':'));
        };
        let remark = remark.trim_matches([':', ' ']);
        let is_aside = remark.starts_with(['(', '[']) && remark.ends_with([')', ']'])
            || is_marked && remark.starts_with(['-', '–', '—']);
        let is_name = match name.contains(' ') {
            true => is_quoted && (is_announced || is_marked && has_extension(name)),
            false => is_announced && !name.is_empty() || looks_like_path(name),
        };
        let mut words = remark.split(|c: char| !c.is_alphabetic());
        let is_part = words.any(|word| PART_WORDS.contains(&&*word.to_ascii_lowercase()));
        (is_name && (remark.is_empty() || is_aside)).then(|| Self::new(name, is_part))
    }

    /// From a comment that holds nothing else, such as `// src/a.ts` or `<!-- File: a.html -->`.
    pub fn of_comment(line: Line) -> Option<Self> {
        let marks = ["<!--", "{/*", "/*", "(*", "//", "--", "# ", ";", "% "];
        let text = marks.iter().find_map(|mark| line.text.strip_prefix(mark.as_bytes()))?;
        let ends = ["-->", "*/}", "*/", "*)"];
        let text = ends.iter().find_map(|end| text.strip_suffix(end.as_bytes())).unwrap_or(text);
        let title = Self::of_line(Line { text: text.trim_ascii(), ..line })?;
        // `// fmt.Println` and `# os.path` name no file.
        (is_of_known_kind(&title.name) || text.contains_str(": ")).then_some(title)
    }

    /// From `src/a.py`, `python src/a.py`, `python:src/a.py` or `python title="src/a.py"`.
    pub fn of_fence(fence: &Fence) -> Option<Self> {
        let info = fence.info.to_str().ok()?;
        let keys = FILE_WORDS.iter().map(|key| attribute(info, key));
        let captions =
            ["title", "name"].map(|key| attribute(info, key).filter(|it| looks_like_path(it)));
        if let Some(name) = keys.chain(captions).flatten().next() {
            return Some(Self::new(name, false));
        }
        let is_word =
            |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "+#-".contains(c));
        let (mut name, mut is_part) = (info, false);
        // Editors cite lines as `12:30:src/a.py`.
        while let Some((word, rest)) = name.split_once([' ', ':']).filter(|(it, _)| is_word(it)) {
            is_part |= word.starts_with(|c: char| c.is_ascii_digit());
            name = rest.trim_start();
        }
        looks_like_path(name).then(|| Self::new(name, is_part))
    }
}

/// `name` without an ending such as `:10-80`, if it has one.
pub fn without_range(name: &[u8]) -> Option<&[u8]> {
    let (file, range) = name.rsplit_once_str("#L").or_else(|| name.rsplit_once_str(":"))?;
    let is_range = range.iter().all(|byte| byte.is_ascii_digit() || b"-,L".contains(byte));
    (is_range && range.iter().any(u8::is_ascii_digit)).then_some(file)
}

/// Whether `name` has a directory, or the ending of some language.
pub fn is_of_known_kind(name: &[u8]) -> bool {
    let name = without_range(name).unwrap_or(name);
    name.contains(&b'/') || name.starts_with(b".") || language(name, b"") != Language::Unknown
}

fn has_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.contains(|c: char| c.is_ascii_alphabetic())
            && extension.chars().all(|c| c.is_ascii_alphanumeric() || "_-+".contains(c))
    })
}

pub fn looks_like_path(name: &str) -> bool {
    let name = without_range(name.as_bytes()).map_or(name, |file| &name[..file.len()]);
    // Not `Input/Output` or `CI/CD`.
    let is_in_directory = name.contains('/') && !name.starts_with(char::is_uppercase);
    let last = name.rsplit('/').next().unwrap_or(name);
    (has_extension(last) || NAMES_WITHOUT_EXTENSION.contains(&last) || is_in_directory)
        && !last.is_empty()
        && !name.contains(|c: char| c.is_whitespace() || "<>\"`*|?={}".contains(c))
        && !name.contains("://")
        && !PRODUCTS.contains(&name)
}
