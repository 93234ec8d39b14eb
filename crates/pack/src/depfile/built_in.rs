//! What GNU make's built-in rules make, and from what. `make -p -f /dev/null` prints them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// What a program or an object file is made from, in one step or several.
pub const ANY_SOURCE: &str = ".o .c .cc .C .cpp .p .f .F .m .r .s .S .mod .sh .l .y .ym .w .web";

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
pub fn rule_for(path: &Path) -> Option<(&'static str, &'static str)> {
    RULES.into_iter().find(|(made, _)| path.as_os_str().as_bytes().ends_with(made.as_bytes()))
}

/// Every path from which a built-in rule would make `path`.
pub fn sources_of(path: &Path) -> impl Iterator<Item = PathBuf> {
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
