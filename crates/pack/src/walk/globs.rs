//! The patterns that narrow the files of a directory or a list.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use base::{Error, Result};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// Patterns as in `.gitignore`. They may be written from the directory that is walked, or from here.
pub struct Globs {
    all: Gitignore,
    watched: Vec<Watched>,
    here: Option<PathBuf>,
}

/// One pattern, and whether it has matched anything.
struct Watched {
    pattern: String,
    matcher: Gitignore,
    has_matched: AtomicBool,
}

impl Globs {
    /// `unmatched` will tell of those that `watches` accepts.
    pub fn new(patterns: &[String], watches: impl Fn(&str) -> bool) -> Result<Self> {
        let here = (!patterns.is_empty()).then(std::env::current_dir).and_then(Result::ok);
        let watch = |pattern: &String| {
            let matcher = matcher(std::slice::from_ref(pattern), here.as_deref())?;
            Ok(Watched { pattern: pattern.clone(), matcher, has_matched: false.into() })
        };
        let watched = patterns.iter().filter(|it| !it.starts_with('!') && watches(it)).map(watch);
        let watched = watched.collect::<Result<Vec<Watched>>>()?;
        Ok(Self { all: matcher(patterns, here.as_deref())?, watched, here })
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn matches(&self, root: &Path, path: &Path, is_dir: bool) -> bool {
        if self.is_empty() {
            return false;
        }
        let starts = [Some(root), Some(Path::new("/")), self.here.as_deref()];
        let spellings = starts.map(|start| start.and_then(|it| path.strip_prefix(it).ok()));
        let is_in = |matcher: &Gitignore| {
            let mut all = spellings.iter().flatten().chain((!path.has_root()).then_some(&path));
            all.any(|path| matcher.matched_path_or_any_parents(path, is_dir).is_ignore())
        };
        for one in &self.watched {
            if !one.has_matched.load(Ordering::Relaxed) && is_in(&one.matcher) {
                one.has_matched.store(true, Ordering::Relaxed);
            }
        }
        is_in(&self.all)
    }

    /// The watched patterns that have matched nothing so far.
    pub fn unmatched(&self) -> impl Iterator<Item = &str> {
        let unmatched = self.watched.iter().filter(|one| !one.has_matched.load(Ordering::Relaxed));
        unmatched.map(|one| one.pattern.as_str())
    }
}

fn matcher(patterns: &[String], here: Option<&Path>) -> Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    for line in patterns.iter().flat_map(|pattern| lines(pattern, here)) {
        builder.add_line(None, &line).map_err(|error| Error::new(error.to_string()))?;
    }
    builder.build().map_err(|error| Error::new(error.to_string()))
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

/// The patterns that were probably meant, if `pattern` has commas outside `{}` and `[]`.
pub fn comma_list(pattern: &str) -> Option<Vec<&str>> {
    let mut depth = 0_usize;
    let is_separator = |c: char| {
        match c {
            '{' | '[' => depth += 1,
            '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    };
    let parts: Vec<&str> = pattern.split(is_separator).map(str::trim).collect();
    (parts.len() > 1).then(|| parts.into_iter().filter(|part| !part.is_empty()).collect())
}
