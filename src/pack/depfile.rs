//! A dependency file for `make`.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::walk::IGNORE_FILES;
use crate::io::{Error, Result};

/// Stands in for a name that `make` cannot spell. It never exists, so the pack is always redone.
const ALWAYS: &[u8] = b".ctx-pack-always";

/// A rule for `target`, and an empty one for each prerequisite so that it may be removed.
/// A directory's time changes when a file is added to it or removed.
pub fn rules(target: &Path, files: &[PathBuf], dirs: &[PathBuf]) -> Result<Vec<u8>> {
    let target = spelled(target).ok_or_else(|| Error::at(target, "make cannot spell this name"))?;
    let walked: BTreeSet<&Path> = dirs.iter().map(PathBuf::as_path).collect();
    let roots =
        walked.iter().filter(|dir| dir.parent().is_none_or(|parent| !walked.contains(parent)));
    let above: BTreeSet<PathBuf> = roots
        .filter_map(|root| root.canonicalize().ok())
        .flat_map(|root| root.ancestors().skip(1).map(Path::to_owned).collect::<Vec<PathBuf>>())
        .collect();
    let ignore_files: Vec<PathBuf> = (dirs.iter().chain(&above))
        .flat_map(|dir| IGNORE_FILES.map(|name| dir.join(name)))
        .filter(|path| path.is_file())
        .collect();
    // A skipped link counts through its directory; make would look at what it points to.
    let files = files.iter().filter(|path| path.exists() || !path.is_symlink());
    let all = files.chain(dirs).chain(&ignore_files);
    // A directory such as `(group)` has a second spelling.
    let spell = |path: &PathBuf| {
        spelled(path)
            .or_else(|| spelled(&path.join(".")).filter(|_| path.is_dir()))
            .unwrap_or(ALWAYS.into())
    };
    let prerequisites: BTreeSet<Vec<u8>> = all.map(spell).collect();

    let mut text = [&target[..], b":"].concat();
    prerequisites.iter().for_each(|name| text.extend([b" \\\n  ", &name[..]].concat()));
    text.push(b'\n');
    // Only in a target is `%` a pattern.
    prerequisites.iter().for_each(|name| {
        text.extend([&bstr::ByteSlice::replace(&name[..], "%", r"\%")[..], b":\n"].concat())
    });
    Ok(text)
}

fn spelled(path: &Path) -> Option<Vec<u8>> {
    let name = path.as_os_str().as_bytes();
    let mut spelled = Vec::new();
    for &byte in name {
        match byte {
            b'$' => spelled.push(b'$'),
            b' ' | b'#' | b':' | b'*' | b'?' | b'[' => spelled.push(b'\\'),
            ..b' ' | b';' | b'=' | b'|' | b'\\' => return None,
            _ => {}
        }
        spelled.push(byte);
    }
    // make would read an archive's member, a home directory, a grouped target, a special target or
    // one of its own directives.
    let is_special = matches!(
        name,
        [.., b')' | b'&' | b' ']
            | [b'~', ..]
            | [b'.', b'A'..=b'Z', ..]
            | b"define"
            | b"undefine"
            | b"export"
            | b"private"
            | b"override"
    );
    (!is_special).then_some(spelled)
}
