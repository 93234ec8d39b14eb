//! The secret check. It sees the text after colours and entities are gone, since those can split a
//! secret, and before anything is cut, since half a secret would not be found.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use base::{Error, Result};
use secrets::{Findings, Redactor};

use crate::terminal::{LONGEST_ROW, Origin, Row};

/// What to do with a secret.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Secrets {
    #[default]
    Redact,
    Refuse,
    Keep,
}

/// Checks one text, whole or as a stream.
pub struct Screen {
    secrets: Secrets,
    place: OsString,
    path: Option<PathBuf>,
    redactor: Option<Redactor>,
    pub findings: Findings,
    /// The rows of a log that the redactor still holds.
    rows: VecDeque<Origin>,
    /// What it has given back of the first of those.
    row_start: String,
    rows_shown: usize,
    is_in_row: bool,
    bytes: Vec<u8>,
}

impl Screen {
    pub fn new(secrets: Secrets, place: &OsStr, path: Option<&Path>) -> Self {
        Self {
            secrets,
            place: place.to_owned(),
            path: path.map(Path::to_owned),
            redactor: (secrets != Secrets::Keep).then(|| Redactor::new(path)),
            findings: Findings::default(),
            rows: VecDeque::new(),
            row_start: String::new(),
            rows_shown: 0,
            is_in_row: false,
            bytes: Vec::new(),
        }
    }

    /// Whether `text` may be written in the place of what was checked.
    pub fn allows(&self, text: &str) -> bool {
        self.secrets == Secrets::Keep
            || self.findings.count == 0
                && secrets::redact(self.path.as_deref(), text.as_bytes()).is_none()
    }

    /// Takes the next part of the text, and appends to `out` what is ready.
    pub fn push(&mut self, text: &str, is_last: bool, out: &mut String) -> Result<()> {
        let Some(redactor) = &mut self.redactor else {
            *out += text;
            return Ok(());
        };
        redactor.feed(text.as_bytes(), &mut self.bytes);
        let findings = match is_last {
            true => self.redactor.take().map(|it| it.finish(&mut self.bytes)).unwrap_or_default(),
            false => redactor.findings().clone(),
        };
        // A row has the number of the line that wrote it.
        for mut finding in findings.first.into_iter().skip(self.findings.first.len()) {
            let row = self.rows.get((finding.line - 1).saturating_sub(self.rows_shown));
            finding.line = row.map_or(finding.line, |row| row.line as usize);
            self.findings.first.push(finding);
        }
        self.findings.count = findings.count;
        if let (Secrets::Refuse, Some(first)) = (self.secrets, self.findings.first.first()) {
            return Err(
                Error::at(&self.place, format_args!("holds {first}")).of_kind(base::Kind::No)
            );
        }
        // The redactor may stop within a character.
        let last = self.bytes.iter().rposition(|byte| byte & 0xc0 != 0x80).filter(|_| !is_last);
        let ready = last.unwrap_or(self.bytes.len());
        match simdutf8::basic::from_utf8(&self.bytes[..ready]) {
            Ok(text) => *out += text,
            Err(_) => *out += &String::from_utf8_lossy(&self.bytes[..ready]),
        }
        self.bytes.drain(..ready);
        Ok(())
    }

    /// Checks texts that are the whole lines of one document, each in its place.
    pub fn parts<'a>(&mut self, parts: impl Iterator<Item = &'a mut String>) -> Result<()> {
        let (parts, mut out): (Vec<&mut String>, _) = (parts.collect(), String::new());
        self.push(&parts.iter().map(|part| part.as_str()).collect::<String>(), true, &mut out)?;
        if self.findings.count > 0 {
            let mut lines = out.split_inclusive('\n');
            for part in parts {
                *part = lines.by_ref().take(part.split_inclusive('\n').count()).collect();
            }
        }
        Ok(())
    }

    /// Notes a row of a log, whose text is to be given to `take_rows`.
    pub fn add_row(&mut self, row: &Row, text: &mut String) {
        *text += &row.text;
        if !std::mem::replace(&mut self.is_in_row, !row.text.ends_with('\n')) {
            self.rows.push_back(Origin::of(row));
        }
    }

    /// Takes the text of more rows, and gives the rows that are ready.
    pub fn take_rows(&mut self, text: &str, is_last: bool) -> Result<Rows> {
        let mut rows = Rows { text: std::mem::take(&mut self.row_start), ends: Vec::new() };
        self.push(text, is_last, &mut rows.text)?;
        let ends = memchr::memchr_iter(b'\n', rows.text.as_bytes()).map(|at| at + 1);
        rows.ends.extend(ends.zip(std::iter::from_fn(|| self.rows.pop_front())));
        self.rows_shown += rows.ends.len();
        let end = rows.ends.last().map_or(0, |row| row.0);
        match self.rows.front() {
            Some(&next) if rows.text.len() - end >= if is_last { 1 } else { LONGEST_ROW } => {
                rows.ends.push((rows.text.len(), Origin { repeats: 0, ..next }))
            }
            _ => self.row_start = rows.text.split_off(end),
        }
        Ok(rows)
    }
}

/// Rows of a log that have been checked.
pub struct Rows {
    text: String,
    ends: Vec<(usize, Origin)>,
}

impl Rows {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Each with its line feed, unless more of it follows.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Origin)> {
        let mut start = 0;
        let text = move |end| &self.text[std::mem::replace(&mut start, end)..end];
        self.ends.iter().map(|row| row.0).map(text).zip(self.ends.iter().map(|row| &row.1))
    }
}
