//! What the last commits of a checkout say of its files.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use base::{At, Result};
use bstr::ByteSlice;
use hashbrown::HashMap;

use crate::git::{Checkout, fields, path};

const RECENT: &str = "rev-list -1000 --no-merges";
/// Only so many of the best commits are opened, and one with more files than this says nothing.
const MOST_OPENED: usize = 150;
const MOST_FILES: usize = 30;

/// In a partial clone, the trees of old commits are not worth fetching.
fn command(git: &Checkout, words: &str) -> Command {
    let mut command = git.command(words);
    command.env("GIT_NO_LAZY_FETCH", "1");
    command
}

/// Gives `each` the id and the files of each of `commits`, which are lines of ids.
fn files_of(git: &Checkout, commits: &[u8], mut each: impl FnMut(&[u8], &[&Path])) -> Result<()> {
    let mut list = command(git, "diff-tree --stdin -r -z --name-only --format=%x01%H");
    for commit in git.feed(&mut list, commits)?.split_str("\x01") {
        let mut fields = fields(commit).map(<[u8]>::trim_ascii_start);
        let id = fields.next().unwrap_or_default();
        each(id, &fields.map(path).collect::<Vec<_>>());
    }
    Ok(())
}

/// For each file, how often it has changed together with one of `paths` in the commits up to `last`.
/// A commit counts for less the more files it has.
pub(crate) fn changed_together(
    git: &Checkout,
    last: &OsStr,
    paths: &[PathBuf],
) -> Result<HashMap<PathBuf, f32>> {
    let paths = &paths[..paths.len().min(100)];
    let recent = git.feed(command(git, RECENT).args([last, "--".as_ref()]), b"")?;
    let mut touching = command(git, "--literal-pathspecs diff-tree --stdin -r -s --");
    let touching = git.feed(touching.args(paths), &recent)?;
    let mut together: HashMap<PathBuf, f32> = HashMap::new();
    files_of(git, &touching, |_, files| {
        let shared = paths.iter().filter(|own| files.contains(&own.as_path())).count() as f32;
        for file in files {
            *together.entry(file.into()).or_default() += shared / files.len().max(2) as f32;
        }
    })?;
    Ok(together)
}

/// For the files below `dir`, by the paths that a walk gives, the weights of the commits that changed
/// them. `weigh` gives those from the commits' subjects. A commit counts for less the more files it has.
pub fn weigh_by_commits(
    dir: &Path,
    weigh: impl FnOnce(&[&[u8]]) -> Vec<f32>,
) -> Result<HashMap<PathBuf, f32>> {
    let (git, real) = (Checkout::around(dir)?, dir.canonicalize().at(dir)?);
    let listed = git.feed(command(&git, RECENT).args(["--format=%x01%H %s", "HEAD", "--"]), b"")?;
    let commits = listed.lines().filter_map(|line| line.strip_prefix(b"\x01")?.split_once_str(" "));
    let (ids, subjects): (Vec<&[u8]>, Vec<&[u8]>) = commits.unzip();
    let mut best: Vec<(&[u8], f32)> = ids.into_iter().zip(weigh(&subjects)).collect();
    best.retain(|(_, weight)| *weight > 0.0);
    best.sort_by(|a, b| b.1.total_cmp(&a.1));
    best.truncate(MOST_OPENED);
    let (mut sums, lines) =
        (HashMap::new(), bstr::concat(best.iter().flat_map(|it| [it.0, b"\n"])));
    files_of(&git, &lines, |id, files| {
        let weight = best.iter().find(|it| it.0 == id).filter(|_| files.len() <= MOST_FILES);
        let Some((_, weight)) = weight else { return };
        for file in files {
            if let Ok(below) = git.top.join(file).strip_prefix(&real) {
                *sums.entry(dir.join(below)).or_default() += weight / (files.len() as f32).sqrt();
            }
        }
    })?;
    Ok(sums)
}
