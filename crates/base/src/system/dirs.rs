//! Where the user's own files for ctxpipe live, by the XDG base directory rules.

use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

/// `$XDG_CONFIG_HOME/ctxpipe`.
pub fn config() -> Option<PathBuf> {
    base("XDG_CONFIG_HOME", ".config")
}

/// `$XDG_DATA_HOME/ctxpipe`.
pub fn data() -> Option<PathBuf> {
    base("XDG_DATA_HOME", ".local/share")
}

/// `$XDG_STATE_HOME/ctxpipe`.
pub fn state() -> Option<PathBuf> {
    base("XDG_STATE_HOME", ".local/state")
}

/// `$XDG_RUNTIME_DIR/ctxpipe`.
pub fn runtime() -> Option<PathBuf> {
    Some(xdg("XDG_RUNTIME_DIR")?.join("ctxpipe"))
}

/// Makes `dir`, and what is missing above it, for the user alone.
pub fn create_private(dir: &Path) -> std::io::Result<()> {
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(dir)
}

fn set(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|dir| !dir.is_empty()).map(PathBuf::from)
}

/// The specification says to ignore a relative path.
fn xdg(variable: &str) -> Option<PathBuf> {
    set(variable).filter(|dir| dir.is_absolute())
}

fn base(variable: &str, under_home: &str) -> Option<PathBuf> {
    Some(xdg(variable).or_else(|| Some(set("HOME")?.join(under_home)))?.join("ctxpipe"))
}
