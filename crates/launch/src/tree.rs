//! The files below the working directory that gemini's search sees.
//!
//! The crate `ignore` would do this, but loading the tables of its regular expressions would slow
//! every start of the launcher.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use walkdir::{DirEntry, WalkDir};

/// A line of an ignore file.
struct Rule {
    dir: PathBuf,
    glob: Vec<u8>,
    ignores: bool,
    only_dirs: bool,
}

impl Rule {
    fn parse(dir: &Path, line: &[u8]) -> Option<Self> {
        let line = Some(line.trim_ascii_end()).filter(|it| !matches!(it, [] | [b'#', ..]))?;
        let (ignores, line) = line.strip_prefix(b"!").map_or((true, line), |rest| (false, rest));
        let (only_dirs, line) = line.strip_suffix(b"/").map_or((false, line), |rest| (true, rest));
        let start: &[u8] = if line.contains(&b'/') { b"" } else { b"**/" };
        let glob = [start, line.strip_prefix(b"/").unwrap_or(line)].concat();
        Some(Self { dir: dir.to_owned(), glob, ignores, only_dirs })
    }

    fn matches(&self, entry: &DirEntry) -> bool {
        let matches = |path: &Path| fast_glob::glob_match(&self.glob, path.as_os_str().as_bytes());
        (!self.only_dirs || entry.file_type().is_dir())
            && entry.path().strip_prefix(&self.dir).is_ok_and(matches)
    }
}

fn rules_in(dir: &Path, names: &[&str]) -> Vec<Rule> {
    let files = names.iter().map(|name| dir.join(name)).filter(|path| path.is_file());
    let rules = |text: Vec<u8>| -> Vec<Rule> {
        let lines = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text).lines();
        lines.filter_map(|line| Rule::parse(dir, line)).collect()
    };
    files.flat_map(fs::read).flat_map(rules).collect()
}

pub fn is_ignored(file: &Path) -> bool {
    let top = file.ancestors().position(|dir| dir.join(".git").exists());
    let mut paths: Vec<&Path> =
        file.ancestors().take(top.map_or(usize::MAX, |top| top + 1)).collect();
    paths.reverse();
    let mut rules = Vec::new();
    paths.windows(2).any(|pair| {
        rules.extend(rules_in(pair[0], &[".git/info/exclude", ".gitignore", ".ctxignore"]));
        let entry = WalkDir::new(pair[1]).into_iter().flatten().next();
        entry
            .and_then(|entry| rules.iter().rfind(|rule| rule.matches(&entry)))
            .is_some_and(|rule| rule.ignores)
    })
}

/// Paths from `start`, which is absolute. Hidden files count, and those that git ignores do not.
pub fn files_below(start: &Path) -> impl Iterator<Item = PathBuf> {
    let checkout = start.ancestors().position(|dir| dir.join(".git").exists());
    let names: &[&str] = match checkout {
        Some(_) => &[".git/info/exclude", ".gitignore", ".geminiignore"],
        None => &[".geminiignore"],
    };
    let above: Vec<&Path> = start.ancestors().take(checkout.unwrap_or(0) + 1).collect();
    let mut rules: Vec<Rule> = above.iter().rev().flat_map(|dir| rules_in(dir, names)).collect();
    let is_seen = move |entry: &DirEntry| {
        while rules.pop_if(|rule| !entry.path().starts_with(&rule.dir)).is_some() {}
        let is_seen = !matches!(entry.file_name().as_bytes(), b".git" | b"node_modules")
            && !rules.iter().rfind(|rule| rule.matches(entry)).is_some_and(|rule| rule.ignores);
        if is_seen && entry.file_type().is_dir() {
            rules.extend(rules_in(entry.path(), names));
        }
        is_seen
    };
    let entries = WalkDir::new(start).min_depth(1).into_iter().filter_entry(is_seen).flatten();
    let files = entries.filter(|entry| !entry.file_type().is_dir());
    files.filter_map(move |file| Some(file.path().strip_prefix(start).ok()?.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ignore_files_hold_from_the_checkout_down() {
        let root = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
            fs::write(root.path().join(name), text).unwrap();
        };
        write(".git/info/exclude", "mine");
        write(".gitignore", "\u{feff}*.log\r\n\r\n# top\r\n!kept.log\r\n/top\r\nout/\r\nin/b/*.o");
        write("in/a/.gitignore", "x\n!again.log\n.gitignore");
        write("in/.geminiignore", "private\n.geminiignore");
        let seen = ["a/again.log", "b/c/d.o", "b/out", "b/x", "kept.log", "top"];
        let unseen =
            ["a/b/x", "a/out/y", "b/again.log", "b/d.o", "mine", "node_modules/y", "private"];
        seen.iter().chain(&unseen).for_each(|name| write(&format!("in/{name}"), ""));
        let mut found: Vec<_> = files_below(&root.path().join("in")).collect();
        found.sort();
        assert_eq!(found, seen.map(PathBuf::from));
    }
}
