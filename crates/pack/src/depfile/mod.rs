//! A dependency file for `make`.

mod built_in;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use base::{Error, Result};

use crate::walk::IGNORE_FILES;

const PRELUDE: &str = include_str!("prelude.mk");

/// Stands in for a name that `make` cannot spell. It never exists, so the pack is always redone.
const ALWAYS: &[u8] = b".ctx-pack-always";

/// The prerequisites of `target`, each with an empty rule so that it may be removed.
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
    // To make, `./a` is `a`.
    let all: BTreeSet<&Path> = (files.chain(dirs).chain(&ignore_files))
        .map(|path| path.strip_prefix(".").ok().filter(|rest| *rest != "").unwrap_or(path))
        .collect();

    let mut text: Vec<u8> =
        [PRELUDE, "ctx-pack.sources := ", built_in::ANY_SOURCE, "\n"].concat().into();
    text.extend(b"ifdef ctx-pack.asking\n.SUFFIXES: $(ctx-pack.sources)\nendif\n");
    for path in &all {
        // A directory such as `(group)` has a second spelling.
        let name = spelled(path)
            .or_else(|| spelled(&path.join(".")).filter(|_| path.is_dir()))
            .unwrap_or(ALWAYS.into());
        let prerequisite = prerequisite(path, &all);
        // Only in a target is `%` a pattern.
        let as_target = bstr::ByteSlice::replace(&name[..], "%", r"\%");
        text.extend([b"ctx-pack.file := ", &name[..], b"\n"].concat());
        text.extend([&target[..], b": ", prerequisite.as_bytes(), b"\n"].concat());
        text.extend([&as_target[..], b":\n"].concat());
    }
    Ok(text)
}

/// The macro of the prelude that gives the name by which `path` is safe to list.
fn prerequisite(path: &Path, listed: &BTreeSet<&Path>) -> String {
    // A listed source counts even once it is removed, since it has a rule here. Others may yet come,
    // so make looks for them each time.
    let has_source = built_in::sources_of(path).any(|source| listed.contains(&*source))
        || path.extension().is_some_and(|it| it == "out") && path.with_extension("").exists();
    match built_in::rule_for(path) {
        // A build leaves hundreds of these, and asking about each would be slow.
        _ if has_source && is_compiled(path) => "$(ctx-pack.alias)".into(),
        _ if has_source => "$(ctx-pack.at-risk)".into(),
        Some((made, sources)) => format!("$(call ctx-pack.check,{made},{sources})"),
        None => "$(call ctx-pack.check,,$(ctx-pack.sources))".into(),
    }
}

fn is_compiled(path: &Path) -> bool {
    let mut start = [1; 16];
    path.is_file()
        && File::open(path).and_then(|mut it| it.read(&mut start)).is_ok()
        && start.contains(&0)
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
