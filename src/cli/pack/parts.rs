//! `--split` and `--into`: a pack as numbered files.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use base::{At, Error, Output, Result};
use clap::ValueHint;
use pack::Format;

use crate::cli::message::watcher;
use crate::cli::units::parse_count;

const ENDINGS: [&str; 4] = ["md", "xml", "txt", "jsonl"];

#[derive(clap::Args, Clone, Debug)]
#[group(conflicts_with_all = ["unpack", "dedup", "tree_only"])]
pub struct PartFlags {
    /// Write numbered packs of at most N tokens each, and print their paths
    #[arg(long, value_name = "N", value_parser = parse_count, requires = "into")]
    pub split: Option<u64>,

    /// The directory for the parts of --split
    #[arg(long, value_name = "DIR", requires = "split", value_hint = ValueHint::DirPath)]
    into: Option<PathBuf>,
}

impl PartFlags {
    /// The files in the directory that are named like parts.
    pub fn existing(&self) -> Vec<PathBuf> {
        let is_part = |path: &PathBuf| {
            let name = path.file_name().and_then(|name| name.to_str()?.strip_prefix("part-"));
            name.and_then(|name| name.split_once('.')).is_some_and(|(number, ending)| {
                number.len() >= 3 && number.parse::<u64>().is_ok() && ENDINGS.contains(&ending)
            })
        };
        let entries = self.into.iter().flat_map(fs::read_dir).flatten().flatten();
        entries.map(|entry| entry.path()).filter(is_part).collect()
    }

    /// Gives the list of their paths.
    pub fn write(&self, parts: &[Vec<u8>], format: Format, separator: u8) -> Result<Vec<u8>> {
        let Some(dir) = &self.into else { return Ok(Vec::new()) };
        fs::create_dir_all(dir).at(dir)?;
        let ending = match format {
            Format::Sections | Format::Markdown => "md",
            Format::Xml => "xml",
            Format::Plain => "txt",
            Format::Json => "jsonl",
        };
        let width = parts.len().to_string().len().max(3);
        let path = |number: usize| dir.join(format!("part-{number:0width$}.{ending}"));
        let paths: Vec<PathBuf> = (1..=parts.len()).map(path).collect();
        // A file that only has a part's name would be lost, or be taken for one by `DIR/part-*`.
        let old = self.existing();
        if let Some(foreign) = old.iter().find(|path| !is_pack(path)) {
            let error = Error::at(foreign, "it is named like a part, but is no pack");
            return Err(error.advise("move it, or name another directory"));
        }
        let mut list = Vec::new();
        for (path, part) in paths.iter().zip(parts) {
            let mut output = Output::open(path.as_os_str(), watcher())?;
            output.write(part)?;
            output.finish()?;
            list.extend([path.as_os_str().as_bytes(), &[separator]].concat());
        }
        let mut stale = old.iter().filter(|old| paths.binary_search(old).is_err());
        stale.try_for_each(|path| fs::remove_file(path).at(path))?;
        Ok(list)
    }
}

/// Whether a file holds whole sections and nothing else, as one that a user has added to does not.
fn is_pack(path: &PathBuf) -> bool {
    let is_file = path.symlink_metadata().is_ok_and(|file| file.is_file());
    let is_whole = |it: format::Section| matches!(it.flaw, None | Some(format::Flaw::Plain));
    let text = is_file.then(|| fs::read(path).ok()).flatten().unwrap_or_default();
    !text.trim_ascii().is_empty() && format::sections(&text).all(|it| it.is_ok_and(is_whole))
}
