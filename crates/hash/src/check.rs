//! Verifying a check list, with the reports and the verdict of `sha256sum --check`.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;

use base::{Error, MaxBytes, Output, Result, Source, Watcher};

use crate::line::{self, Parser};
use crate::{Digest, sums};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verbosity {
    /// Only the exit status, and errors in reading.
    Status,
    /// Only failures.
    Quiet,
    Normal,
    /// Also each malformed line.
    Warn,
}

#[derive(Debug)]
pub struct Checker {
    pub verbosity: Verbosity,
    pub strict: bool,
    pub ignore_missing: bool,
    /// The longest line.
    pub limit: MaxBytes,
    pub parser: Parser,
    pub watcher: Watcher,
}

#[derive(Debug, Default)]
struct Tally {
    lines: u64,
    well_formed: u64,
    malformed: u64,
    unreadable: u64,
    mismatched: u64,
    matched: u64,
}

impl Checker {
    /// Whether the list passes.
    pub fn check(&mut self, list: &mut Source, output: &mut Output) -> Result<bool> {
        let (name, is_stdin) = (list.name().to_owned(), list.is_stdin());
        let mut tally = Tally::default();
        let mut pending: Vec<u8> = Vec::new();
        list.for_each_block(|block| {
            let whole = memchr::memrchr(b'\n', block).map_or(0, |newline| newline + 1);
            if whole > 0 {
                pending.extend_from_slice(&block[..whole]);
                self.check_lines(&pending, &name, is_stdin, &mut tally, output)?;
                pending.clear();
            }
            pending.extend_from_slice(&block[whole..]);
            self.limit.check(&name, pending.len() as u64)
        })?;
        self.check_lines(&pending, &name, is_stdin, &mut tally, output)?;
        Ok(self.conclude(&name, &tally))
    }

    fn check_lines(
        &mut self,
        lines: &[u8],
        list: &OsStr,
        is_stdin: bool,
        tally: &mut Tally,
        output: &mut Output,
    ) -> Result<()> {
        let mut entries: Vec<(Digest, Vec<u8>)> = Vec::new();
        for line in lines.split_inclusive(|&byte| byte == b'\n') {
            tally.lines += 1;
            let line = line.strip_suffix(b"\n").unwrap_or(line);
            let line = line.strip_suffix(b"\r").unwrap_or(line);
            if line.is_empty() || line.starts_with(b"#") {
                continue;
            }
            match self.parser.parse(line).filter(|(_, name)| !(is_stdin && name == b"-")) {
                Some(entry) => entries.push(entry),
                None => self.note_malformed(line, list, tally),
            }
        }
        tally.well_formed += entries.len() as u64;
        let names: Vec<&OsStr> = entries.iter().map(|(_, name)| OsStr::from_bytes(name)).collect();
        sums::for_each_digest(&names, &self.watcher, |index, found| {
            let (expected, name) = &entries[index];
            let (count, verdict, least): (&mut u64, &[u8], Verbosity) = match found {
                Ok(found) if found == *expected => (&mut tally.matched, b"OK", Verbosity::Normal),
                Ok(_) => (&mut tally.mismatched, b"FAILED", Verbosity::Quiet),
                Err(error) if self.ignore_missing && error.is(ErrorKind::NotFound) => return Ok(()),
                Err(error) => {
                    self.watcher.fail(error);
                    (&mut tally.unreadable, b"FAILED open or read", Verbosity::Quiet)
                }
            };
            *count += 1;
            if self.verbosity < least {
                return Ok(());
            }
            let shown = match name.contains(&b'\n') {
                true => [b"\\", &line::escape(name)[..]].concat(),
                false => name.clone(),
            };
            output.write(&[&shown, &b": "[..], verdict, b"\n"].concat())
        })
    }

    fn note_malformed(&self, line: &[u8], list: &OsStr, tally: &mut Tally) {
        tally.malformed += 1;
        if tally.lines == 1
            && self.verbosity > Verbosity::Status
            && let Some((encoding, _)) = encoding_rs::Encoding::for_bom(line)
        {
            let cause = format_args!("starts with a {} byte order mark (BOM)", encoding.name());
            self.watcher.warn(Error::at(list, cause).advise("save it as UTF-8 without one"));
        }
        if self.verbosity == Verbosity::Warn {
            let cause = format_args!("{}: improperly formatted SHA256 checksum line", tally.lines);
            self.watcher.fail(Error::at(list, cause));
        }
    }

    fn conclude(&self, list: &OsStr, tally: &Tally) -> bool {
        if tally.well_formed == 0 {
            self.watcher.fail(Error::at(list, "no properly formatted checksum lines found"));
        } else if self.verbosity > Verbosity::Status {
            let faults = [
                (tally.malformed, "line is", "lines are", "improperly formatted"),
                (tally.unreadable, "listed file", "listed files", "could not be read"),
                (tally.mismatched, "computed checksum", "computed checksums", "did NOT match"),
            ];
            for (count, one, many, fault) in faults.into_iter().filter(|fault| fault.0 > 0) {
                let subject = if count == 1 { one } else { many };
                self.watcher.fail(Error::new(format!("WARNING: {count} {subject} {fault}")));
            }
            if self.ignore_missing && tally.matched == 0 {
                self.watcher.fail(Error::at(list, "no file was verified"));
            }
        }
        tally.matched > 0
            && tally.mismatched + tally.unreadable == 0
            && !(self.strict && tally.malformed > 0)
    }
}
