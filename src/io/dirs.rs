//! Where the user's own files for ctxpipe live, by the XDG base directory rules.

use std::path::PathBuf;

/// `$XDG_CONFIG_HOME/ctxpipe`.
pub fn config() -> Option<PathBuf> {
    base("XDG_CONFIG_HOME", ".config")
}

fn base(variable: &str, under_home: &str) -> Option<PathBuf> {
    let set = |name: &str| std::env::var_os(name).filter(|dir| !dir.is_empty()).map(PathBuf::from);
    let base = set(variable).or_else(|| Some(set("HOME")?.join(under_home)))?;
    Some(base.join("ctxpipe"))
}
