//! A tree that names the best of some files, and counts the others by directory.

use std::collections::BTreeMap;
use std::fmt::Write;

use base::text;

/// About what a directory's count takes.
const COUNT_BYTES: usize = 14;

/// `names` come best first. The text has about `room` bytes at most, but always counts the files.
pub fn folded(names: &[&str], room: usize) -> String {
    // Each line by its path, with the number of files below it that have no line.
    let mut shown: BTreeMap<&str, u64> = BTreeMap::new();
    let mut spare = room;
    // Up to half goes to the top directories, so that the project's shape shows.
    let top = shared_depth(names);
    for name in names {
        let directory = prefixes(name).nth(top).filter(|prefix| prefix.ends_with('/'));
        if directory.is_some_and(|it| !show(it, &mut shown, &mut spare, room / 2)) {
            break;
        }
    }
    for name in names {
        if !show(name, &mut shown, &mut spare, 0) {
            break;
        }
    }
    let mut at_top = 0;
    for &name in names {
        match prefixes(name).take_while(|prefix| shown.contains_key(prefix)).last() {
            Some(path) if path == name => {}
            Some(path) => *shown.entry(path).or_default() += 1,
            None => at_top += 1,
        }
    }
    let mut tree = String::new();
    for (path, count) in shown {
        let (depth, own) = path.split_inclusive('/').enumerate().last().unwrap_or_default();
        let _ = write!(tree, "{:1$}{own}", "", 2 * depth);
        let _ = match count {
            0 => writeln!(tree),
            _ => writeln!(tree, " (+{})", text::counted(count, "file")),
        };
    }
    if at_top > 0 {
        let _ = writeln!(tree, "(+{})", text::counted(at_top, "file"));
    }
    tree
}

/// Gives `path` and the directories above it their lines, if that leaves `reserve` of `spare`.
fn show<'a>(
    path: &'a str,
    shown: &mut BTreeMap<&'a str, u64>,
    spare: &mut usize,
    reserve: usize,
) -> bool {
    if shown.contains_key(path) {
        return true;
    }
    let lines = prefixes(path).zip(path.split_inclusive('/')).enumerate();
    let cost = |(depth, (_, own)): (usize, (&str, &str))| {
        2 * depth + own.len() + 1 + if own.ends_with('/') { COUNT_BYTES } else { 0 }
    };
    let bytes: usize = lines.filter(|(_, (prefix, _))| !shown.contains_key(prefix)).map(cost).sum();
    let fits = bytes + reserve <= *spare;
    if fits {
        *spare -= bytes;
        shown.extend(prefixes(path).map(|prefix| (prefix, 0)));
    }
    fits
}

/// `a/`, `a/b/` and `a/b/c`.
fn prefixes(path: &str) -> impl Iterator<Item = &str> {
    path.split_inclusive('/').scan(0, move |end, part| {
        *end += part.len();
        Some(&path[..*end])
    })
}

/// The number of directories that all the names start with.
fn shared_depth(names: &[&str]) -> usize {
    let directories = names.iter().take(1).flat_map(|first| prefixes(first));
    directories
        .take_while(|it| it.ends_with('/') && names.iter().all(|name| name.starts_with(it)))
        .count()
}
