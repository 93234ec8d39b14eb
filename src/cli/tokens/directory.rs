//! Counting the files that a pack of a directory would hold.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use base::system::fd;
use base::{Count, Error, Identity, MaxBytes, Result, Source, text};
use operand::Operand;
use pack::survey::survey;
use pack::{Event, Notice, Options, Wanted};
use rank::Query;

use super::table::Row;
use crate::cli::flags::OutputFlag;
use crate::cli::message::{self, watcher};

const FILES_AT_ONCE: usize = 1024;

pub fn count(
    path: &OsStr,
    counter: &mut dyn Count,
    limit: MaxBytes,
    output: &OutputFlag,
) -> Result<Vec<Row>> {
    let stdout = fd::duplicate(1).and_then(|stdout| stdout.metadata());
    let outputs = output.output.iter().map(std::fs::metadata).chain([stdout]);
    let outputs = outputs.filter_map(|file| Identity::of(&file.ok()?)).collect();
    let options = Options { limit, outputs, explain_patterns: true, ..Options::default() };
    let wanted = [Wanted::Operand { name: None, operand: Operand::Path(path.into()) }];
    let mut notices = Vec::new();
    // Making the pack itself would link the outlines' grammars, and double this program's size.
    let no_question = Query::default();
    let files = survey(&wanted, &options, &no_question, watcher(), &mut notices)?;
    let names: Vec<Vec<u8>> =
        (0..files.listed_names().len()).map(|index| files.name(index).into()).collect();
    drop(files);
    warn(path, &notices);

    let mut rows: Vec<Row> = Vec::new();
    for names in names.chunks(FILES_AT_ONCE) {
        let texts: Vec<Vec<u8>> =
            names.iter().map(|name| read(name, limit)).collect::<Result<_>>()?;
        let counts = counter.count_each(&texts.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
        rows.extend(
            names.iter().zip(counts).map(|(name, tokens)| Row { name: name.clone(), tokens }),
        );
    }
    Ok(rows)
}

/// The text that a pack would hold.
fn read(name: &[u8], limit: MaxBytes) -> Result<Vec<u8>> {
    // A file that is named `-` is not stdin.
    let path = Path::new(if name == b"-" { "." } else { "" }).join(OsStr::from_bytes(name));
    let bytes = Source::open(&path, watcher())?.reader().whole(limit)?;
    Ok(match text::is_utf16(&bytes) {
        // The byte order mark overrides the order that is named here.
        true => encoding_rs::UTF_16LE.decode(&bytes).0.into_owned().into_bytes(),
        false => bytes,
    })
}

fn warn(path: &OsStr, notices: &[Notice]) {
    let mut skipped = 0;
    for notice in notices {
        match notice.event {
            Event::Skipped(_) => skipped += 1,
            Event::BadIgnoreRule(_) => message::warn(Error::new(notice.to_string())),
            Event::Empty => message::warn(Error::at(path, "a pack would take no file from it")),
            _ => {}
        }
    }
    if skipped > 0 {
        let cause =
            format!("{} not counted, which a pack would skip", text::counted(skipped, "file"));
        message::warn(Error::at(path, cause).advise("ctx-pack --stats names them"));
    }
}
