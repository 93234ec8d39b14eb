//! `--split` and `--into`: a pack as numbered files.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use base::{At, Error, Output, Result, text};
use clap::ValueHint;
use pack::Format;

use crate::cli::message::{self, watcher};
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
    /// The parts that an earlier run has left.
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
        let (mut stale, mut list) = (self.existing(), Vec::new());
        for (number, part) in (1..).zip(parts) {
            let path = dir.join(format!("part-{number:0width$}.{ending}"));
            let mut output = Output::open(path.as_os_str(), watcher())?;
            output.write(part)?;
            output.finish()?;
            stale.retain(|old| *old != path);
            list.extend([path.as_os_str().as_bytes(), &[separator]].concat());
        }
        if !stale.is_empty() {
            let count = text::counted(stale.len() as u64, "part");
            let error = Error::at(dir, format_args!("it also holds {count} of an earlier run"));
            message::warn(error.advise("use only the paths that are printed"));
        }
        Ok(list)
    }
}
