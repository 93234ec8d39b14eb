//! A dependency file for `make`.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use base::{Error, Result};

pub(crate) const PRELUDE: &str = include_str!("prelude.mk");

/// Stands in for what `make` cannot spell or watch. It never exists, so the pack is always redone.
const ALWAYS: &str = ".ctx-pack-always";

/// What a pack depends on.
#[derive(Default)]
pub struct Inputs {
    pub files: Vec<PathBuf>,
    /// Those that were walked.
    pub dirs: Vec<PathBuf>,
    /// It has a source that can change while no file does, such as a command's output.
    pub is_volatile: bool,
}

/// The prerequisites of `target`, each with an empty rule so that it may be removed.
/// A directory's time changes when a file is added to it or removed.
pub fn rules(target: &Path, inputs: &Inputs) -> Result<Vec<u8>> {
    let target = spelled(target).ok_or_else(|| Error::at(target, "make cannot spell this name"))?;
    // A skipped link counts through its directory; make would look at what it points to.
    let files = inputs.files.iter().filter(|path| path.exists() || !path.is_symlink());
    // To make, `./a` is `a`.
    let all: BTreeSet<&Path> = (files.chain(&inputs.dirs))
        .map(|path| path.strip_prefix(".").ok().filter(|rest| *rest != "").unwrap_or(path))
        .chain(inputs.is_volatile.then_some(ALWAYS.as_ref()))
        .collect();

    let mut text: Vec<u8> = [PRELUDE, "ctx-pack.sources := ", ANY_SOURCE, "\n"].concat().into();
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
    let has_source = sources_of(path).any(|source| listed.contains(&*source))
        || path.extension().is_some_and(|it| it == "out") && path.with_extension("").exists();
    match rule_for(path) {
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

/// What make's built-in rules make a program or an object file from, in one step or several.
/// `make -p -f /dev/null` prints them.
const ANY_SOURCE: &str = ".o .c .cc .C .cpp .p .f .F .m .r .s .S .mod .sh .l .y .ym .w .web";

/// For a name that ends in the first, the suffixes that its source may have in that one's place.
const RULES: [(&str, &str); 12] = [
    (".c", ".l .y .w"),
    (".dvi", ".tex .texi .texinfo .txinfo .w .web"),
    (".f", ".F .r .l"),
    (".info", ".texi .texinfo .txinfo"),
    (".ln", ".c .l .y .w"),
    (".m", ".ym"),
    (".o", ".c .cc .C .cpp .p .f .F .m .r .s .S .mod .l .y .ym .w .web"),
    (".p", ".web"),
    (".r", ".l"),
    (".s", ".S"),
    (".sym", ".def"),
    (".tex", ".w .web"),
];

/// The suffix of `path` that a rule replaces, and those that it may put there.
fn rule_for(path: &Path) -> Option<(&'static str, &'static str)> {
    RULES.into_iter().find(|(made, _)| path.as_os_str().as_bytes().ends_with(made.as_bytes()))
}

/// Every path from which a built-in rule would make `path`.
fn sources_of(path: &Path) -> impl Iterator<Item = PathBuf> {
    let (made, sources) = rule_for(path).unwrap_or(("", ANY_SOURCE));
    let whole = path.as_os_str().as_bytes();
    let stem = OsStr::from_bytes(&whole[..whole.len() - made.len()]);
    let with_suffix = move |suffix: &str| OsString::from_iter([stem, suffix.as_ref()]).into();
    let name = path.file_name().unwrap_or_default();
    let version_control = [("", ",v"), ("RCS/", ",v"), ("RCS/", ""), ("s.", ""), ("SCCS/s.", "")]
        .map(|(before, after)| OsString::from_iter([before.as_ref(), name, after.as_ref()]))
        .map(|name| path.with_file_name(name));
    let copied = whole.strip_suffix(b".out").map(|stem| OsStr::from_bytes(stem).into());
    sources.split(' ').map(with_suffix).chain(version_control).chain(copied)
}
