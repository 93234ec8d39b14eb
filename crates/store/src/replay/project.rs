//! Telling one project from another, in the same way in each of its checkouts.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use base::{At, Result};
use sources::Checkout;

/// The project, and the path from the top of its checkout to the working directory.
pub fn here(named: Option<&OsStr>) -> Result<[Vec<u8>; 2]> {
    let dir = std::env::current_dir().at(".")?;
    let top = dir.ancestors().find(|it| it.join(".git").exists());
    let project = named.map(|name| name.as_bytes().to_vec());
    let project = project.or_else(|| top.and_then(|top| name_of(top, 4)).map(String::into_bytes));
    let top = top.unwrap_or(&dir);
    let inside = dir.strip_prefix(top).unwrap_or(&dir).as_os_str().as_bytes();
    Ok([project.unwrap_or_else(|| top.as_os_str().as_bytes().into()), inside.into()])
}

/// The address of its origin, or else its first commit, which a shallow clone does not have. An
/// origin on this machine is asked in turn, up to `depth` times.
fn name_of(repository: &Path, depth: u8) -> Option<String> {
    let checkout = Checkout::at(&repository.canonicalize().ok()?, true)?;
    let git = |words: &str| {
        Some(String::from_utf8_lossy(&checkout.run(words, &[]).ok()?).trim().to_owned())
    };
    let of_origin = |url: String| match url.strip_prefix("file://") {
        None if url.split('/').next()?.contains(':') => Some(host_and_path(&url)),
        path => name_of(&repository.join(path.unwrap_or(&url)), depth.checked_sub(1)?),
    };
    let origin = git("remote get-url origin").and_then(of_origin);
    origin.or_else(|| git("rev-list --max-parents=0 --first-parent HEAD --"))
}

/// The same for `git@host:team/app.git` and `https://token@host/team/app`.
fn host_and_path(url: &str) -> String {
    let parts = url.split_once("://").map_or(url.split_once(':'), |(_, rest)| rest.split_once('/'));
    let (authority, path) = parts.unwrap_or((url, ""));
    let host = authority.rsplit('@').next().unwrap_or_default();
    let host = host.rsplit_once(':').map_or(host, |(host, _port)| host);
    format!("{}/{}", host.to_lowercase(), path.trim_matches('/').trim_end_matches(".git"))
}
