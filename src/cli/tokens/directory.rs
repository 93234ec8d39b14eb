//! Counting the files that a pack of a directory would hold.

use std::ffi::OsStr;

use base::system::fd;
use base::{Count, Error, Identity, MaxBytes, Result, text};
use operand::Operand;
use pack::{Event, Level, Options, Wanted, report};

use super::table::Row;
use crate::cli::flags::OutputFlag;
use crate::cli::message::{self, watcher};

pub fn count(
    path: &OsStr,
    counter: &mut dyn Count,
    limit: MaxBytes,
    output: &OutputFlag,
) -> Result<Vec<Row>> {
    let stdout = fd::duplicate(1).and_then(|stdout| stdout.metadata());
    let outputs = output.output.iter().map(std::fs::metadata).chain([stdout]);
    let outputs = outputs.filter_map(|file| Identity::of(&file.ok()?)).collect();
    let options = Options { limit, outputs, ..Options::default() };
    let wanted = [Wanted::Operand { name: None, operand: Operand::Path(path.into()) }];
    let mut notices = Vec::new();
    let pack = pack::pack(&wanted, &options, counter, watcher(), &mut notices)?;
    for notice in notices.iter().filter(|it| matches!(it.event, Event::BadIgnoreRule(_))) {
        message::warn(Error::new(notice.to_string()));
    }

    let (skipped, taken): (Vec<report::Row>, Vec<report::Row>) =
        (report::stats(&pack, &mut TextsOnly(counter))?.rows.into_iter())
            .partition(|row| row.level == Level::Name);
    if !skipped.is_empty() {
        let files = text::counted(skipped.len() as u64, "file");
        let cause = format!("{files} not counted, which a pack would skip");
        message::warn(Error::at(path, cause).advise("ctx-pack --stats names them"));
    } else if taken.is_empty() {
        message::warn(Error::at(path, "a pack would take no file from it"));
    }
    let row =
        |row: report::Row| Row { name: row.name.into(), tokens: row.size.tokens.unwrap_or(0) };
    Ok(taken.into_iter().map(row).collect())
}

/// Takes a pack's delimiters as free, so that each text is counted only once.
struct TextsOnly<'a>(&'a mut dyn Count);

impl Count for TextsOnly<'_> {
    fn count(&mut self, text: &[u8]) -> Result<u64> {
        self.0.count(text)
    }

    fn adds_up(&self) -> bool {
        true
    }

    fn count_each(&mut self, texts: &[&[u8]]) -> Result<Vec<u64>> {
        self.0.count_each(texts)
    }

    fn count_around(&mut self, _: &[u8], _: &[u8], count: u64, _: &[u8]) -> Result<u64> {
        Ok(count)
    }
}
