//! Counting the files that a pack of a directory would hold.

use std::ffi::OsStr;

use base::system::fd;
use base::{Count, Error, Identity, MaxBytes, Result, text};
use operand::Operand;
use pack::survey::files;
use pack::{Event, Options, WalkOptions, Wanted};

use super::table::Row;
use crate::cli::flags::OutputFlag;
use crate::cli::message::{self, watcher};

pub fn count(
    path: &OsStr,
    counter: &mut dyn Count,
    walk: WalkOptions,
    limit: MaxBytes,
    output: &OutputFlag,
) -> Result<Vec<Row>> {
    let stdout = fd::duplicate(1).and_then(|stdout| stdout.metadata());
    let outputs = output.output.iter().map(std::fs::metadata).chain([stdout]);
    let outputs = outputs.filter_map(|file| Identity::of(&file.ok()?)).collect();
    let sources =
        sources::Options { walk, limit, outputs, explain_patterns: true, ..Default::default() };
    let options = Options { sources, ..Options::default() };
    let wanted = [Wanted::Operand { name: None, operand: Operand::Path(path.into()) }];
    let mut notices = Vec::new();
    let files = files(&wanted, &options, watcher(), &mut notices)?;
    for notice in notices {
        match notice.event {
            Event::Source(sources::Notice::Empty) => {
                message::warn(Error::at(path, "a pack would take no file from it"));
            }
            Event::Source(notice) => message::warn(Error::new(notice.to_string())),
            _ => {}
        }
    }
    let (names, texts): (Vec<&[u8]>, Vec<&[u8]>) = files.texts().unzip();
    if files.skipped > 0 {
        let skipped = text::counted(files.skipped as u64, "file");
        let cause = format!("{skipped} not counted, which a pack would skip");
        message::warn(Error::at(path, cause).advise("ctx-pack --stats names them"));
    }
    let row = |(name, tokens): (&[u8], u64)| Row { name: name.into(), tokens };
    Ok(names.into_iter().zip(counter.count_each(&texts)?).map(row).collect())
}
