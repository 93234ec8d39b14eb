//! Patterns as in `.gitignore`: the lines of ignore files, and those that narrow a walk.

use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use base::{Error, Result, text};
use bstr::ByteSlice;

/// The classes that git knows by name, and `fast_glob` does not.
const CLASSES: [(&str, &str); 8] = [
    ("[:alnum:]", "a-zA-Z0-9"),
    ("[:alpha:]", "a-zA-Z"),
    ("[:blank:]", " \t"),
    ("[:digit:]", "0-9"),
    ("[:lower:]", "a-z"),
    ("[:space:]", " \t-\r"),
    ("[:upper:]", "A-Z"),
    ("[:xdigit:]", "0-9a-fA-F"),
];

pub struct Rule {
    glob: Vec<u8>,
    /// How many plain bytes start and end `glob`. Comparing those settles nearly every path.
    plain: (usize, usize),
    /// It has a slash, so it is for a whole path and not for a name.
    is_anchored: bool,
    /// It may be an absolute path: it starts with a slash and has another, which `/tmp` has not.
    is_absolute: bool,
    only_dirs: bool,
    is_negated: bool,
}

impl Rule {
    /// Nothing for a comment or a blank line. To git, braces are plain text.
    pub fn parse(line: &[u8], has_braces: bool) -> Result<Option<Self>> {
        let trimmed = line.trim_end_with(|c| c == ' ');
        let kept = trimmed.len() + usize::from(trimmed.ends_with(b"\\"));
        let rule = &line[..kept.min(line.len())];
        let (is_negated, rule) = rule.strip_prefix(b"!").map_or((false, rule), |it| (true, it));
        let (only_dirs, rule) = rule.strip_suffix(b"/").map_or((false, rule), |it| (true, it));
        if rule.is_empty() || line.starts_with(b"#") {
            return Ok(None);
        }
        let (is_anchored, mut glob) = (rule.contains(&b'/'), Vec::new());
        let mut rest = rule.strip_prefix(b"/").unwrap_or(rule);
        while let [byte, after @ ..] = rest {
            let class = CLASSES.iter().find(|(name, _)| rest.starts_with(name.as_bytes()));
            let (spelling, length): (&[u8], usize) = match (byte, after) {
                _ if let Some((name, members)) = class => (members.as_bytes(), name.len()),
                (b'\\', [letter, ..]) if letter.is_ascii_alphabetic() => (&after[..1], 2),
                (b'\\', [_, ..]) => (&rest[..2], 2),
                // Only as a whole part of the path do several stars cross directories.
                (b'*', [b'*', ..]) => {
                    let stars = rest.iter().take_while(|&&byte| byte == b'*').count();
                    let is_edge = |byte: Option<&u8>| {
                        byte.is_none_or(|it| *it == b'/' || has_braces && b"{,}".contains(it))
                    };
                    (
                        &rest[..1 + usize::from(is_edge(glob.last()) && is_edge(rest.get(stars)))],
                        stars,
                    )
                }
                (b'{', _) if !has_braces => (b"\\{", 1),
                (b'!', _) if glob.is_empty() => (b"\\!", 1),
                _ => (&rest[..1], 1),
            };
            glob.extend(spelling);
            rest = &rest[length..];
        }
        fast_glob::validate(&glob)
            .map_err(|cause| Error::new(format!("'{}': {cause}", text::excerpt(line))))?;
        let is_plain = |byte: &&u8| !b"*?[]{}\\/".contains(byte);
        let plain = (
            glob.iter().take_while(is_plain).count(),
            glob.iter().rev().take_while(is_plain).count(),
        );
        let is_absolute = rule.starts_with(b"/") && rule[1..].contains(&b'/') && plain.0 > 0;
        Ok(Some(Self { glob, plain, is_anchored, is_absolute, only_dirs, is_negated }))
    }

    /// Whether the last of `rules` that matches `path` takes it or gives it back.
    pub fn verdict<'a>(
        rules: impl IntoIterator<Item = &'a Self, IntoIter: DoubleEndedIterator>,
        path: &[u8],
        is_dir: bool,
    ) -> Option<bool> {
        let name = path.rfind_byte(b'/').map_or(path, |slash| &path[slash + 1..]);
        let matches = |rule: &&Self| {
            let text = if rule.is_anchored { path } else { name };
            let agrees = |(ours, its): (&u8, &u8)| ours == its;
            (is_dir || !rule.only_dirs)
                && rule.glob[..rule.plain.0].iter().zip(text).all(agrees)
                && rule.glob.iter().rev().take(rule.plain.1).zip(text.iter().rev()).all(agrees)
                && fast_glob::glob_match(&rule.glob, text)
        };
        rules.into_iter().rfind(matches).map(|rule| !rule.is_negated)
    }
}

/// A user's patterns. They may be written from the directory that is walked, or from here.
pub struct Globs {
    rules: Vec<Rule>,
    patterns: Vec<Pattern>,
    here: Option<PathBuf>,
}

struct Pattern {
    text: String,
    /// Its own among `Globs::rules`.
    rules: std::ops::Range<usize>,
    /// The index of the list with commas that it is a part of, or else its own.
    list: usize,
    has_matched: AtomicBool,
}

impl Globs {
    /// Commas separate patterns. As a name may have a comma, the whole counts as a pattern too.
    pub fn new(lists: &[String]) -> Result<Self> {
        let here = (!lists.is_empty()).then(std::env::current_dir).and_then(Result::ok);
        let (mut rules, mut patterns) = (Vec::new(), Vec::new());
        for whole in lists {
            let list = patterns.len();
            for text in [&whole[..]].into_iter().chain(comma_list(whole)) {
                let start = rules.len();
                for line in lines(text, here.as_deref()) {
                    rules.extend(Rule::parse(line.as_bytes(), true)?);
                }
                let (text, has_matched) = (text.into(), false.into());
                patterns.push(Pattern { text, rules: start..rules.len(), list, has_matched });
            }
        }
        Ok(Self { rules, patterns, here })
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// A pattern for a directory matches all that is in it.
    pub fn matches(&self, root: &Path, path: &Path, is_dir: bool) -> bool {
        if self.is_empty() {
            return false;
        }
        for one in &self.patterns {
            if !one.has_matched.load(Ordering::Relaxed)
                && self.is_in(&self.rules[one.rules.clone()], root, path, is_dir)
            {
                one.has_matched.store(true, Ordering::Relaxed);
            }
        }
        self.is_in(&self.rules, root, path, is_dir)
    }

    /// Whether a pattern is after this kind of file, as `*.lock` or `*.min.js` is: it matches `path`,
    /// but not an ordinary file beside it.
    pub fn singles_out(&self, root: &Path, path: &Path) -> bool {
        let is_ordinary = |it: &&str| ["js", "mjs", "cjs", "css", "json", "yaml"].contains(it);
        let ending = path.extension().and_then(|it| it.to_str()).filter(is_ordinary);
        let ordinary = path.with_file_name("_").with_extension(ending.unwrap_or_default());
        self.patterns.iter().map(|one| &self.rules[one.rules.clone()]).any(|rules| {
            self.is_in(rules, root, path, false) && !self.is_in(rules, root, &ordinary, false)
        })
    }

    fn is_in(&self, rules: &[Rule], root: &Path, path: &Path, is_dir: bool) -> bool {
        let starts = [Some(root), Some("/".as_ref()), Some(".".as_ref()), self.here.as_deref()];
        let spellings = starts.into_iter().filter_map(|start| path.strip_prefix(start?).ok());
        let as_it_is = (!path.has_root() && !path.starts_with(".")).then_some(path);
        let verdict = |path: &Path, only_absolute: bool| {
            let parts = path.ancestors().map(|it| it.as_os_str().as_bytes()).enumerate();
            let rules = rules.iter().filter(|rule| rule.is_absolute || !only_absolute);
            (parts.take_while(|(_, part)| !part.is_empty()))
                .find_map(|(up, part)| Rule::verdict(rules.clone(), part, is_dir || up > 0))
        };
        let whole = self.here.as_ref().filter(|_| rules.iter().any(|rule| rule.is_absolute));
        let whole =
            whole.and_then(|here| verdict(absolute(here, path).strip_prefix("/").ok()?, true));
        whole
            .unwrap_or_else(|| spellings.chain(as_it_is).any(|it| verdict(it, false) == Some(true)))
    }

    /// The patterns that have matched nothing so far.
    pub fn unmatched(&self) -> impl Iterator<Item = &str> {
        let has_matched = |index: usize| self.patterns[index].has_matched.load(Ordering::Relaxed);
        let unmatched = self.patterns.iter().enumerate().filter(move |(index, one)| {
            let has_parts = self.patterns.get(index + 1).is_some_and(|next| next.list == *index);
            !(has_parts
                || one.text.starts_with('!')
                || has_matched(*index)
                || has_matched(one.list))
        });
        unmatched.map(|(_, one)| one.text.as_str())
    }
}

/// `path` from the root, without `..`, by its spelling alone.
pub fn absolute(here: &Path, path: &Path) -> PathBuf {
    let mut whole = PathBuf::new();
    for part in here.join(path).components() {
        match part {
            Component::ParentDir => _ = whole.pop(),
            _ => whole.push(part),
        }
    }
    whole
}

/// What `.gitignore` would need, to mean what a shell's user means by `pattern`.
fn lines(pattern: &str, here: Option<&Path>) -> Vec<String> {
    let (not, glob) = pattern.strip_prefix('!').map_or(("", pattern), |glob| ("!", glob));
    let anchored = |rest: &str| {
        let parts: Vec<&str> = rest.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        match parts[..] {
            [] => format!("{not}**"),
            _ => format!("{not}/{}{}", parts.join("/"), if rest.ends_with('/') { "/" } else { "" }),
        }
    };
    let below_here = here.and_then(|here| glob.strip_prefix(here.to_str()?)?.strip_prefix('/'));
    match below_here {
        Some(rest) => vec![pattern.into(), anchored(rest)],
        None if glob == "." || glob.starts_with("./") => vec![anchored(glob)],
        None if pattern.starts_with('#') => vec![format!("\\{pattern}")],
        None => vec![pattern.into()],
    }
}

/// The parts of `pattern`, if it has commas that are neither escaped nor inside `{}` or `[]`.
fn comma_list(pattern: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut is_escaped) = (0_usize, false);
    let is_separator = move |c: char| {
        match c {
            _ if std::mem::take(&mut is_escaped) => return false,
            '\\' => is_escaped = true,
            '{' | '[' => depth += 1,
            '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    };
    let parts = pattern.split(is_separator).filter(move |part| *part != pattern);
    parts.map(str::trim).filter(|part| !part.is_empty())
}
