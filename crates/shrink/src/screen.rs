//! The secret check. It sees the text after colours and entities are gone, since those can split a
//! secret, and before anything is cut, since half a secret would not be found.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use base::{Error, Result};
use secrets::{Findings, Redactor};

use crate::terminal::{Row, Show};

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
    /// The rows of a log that the redactor still holds, without their text.
    rows: VecDeque<Row>,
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

    /// Notes a row of a log, whose text is to be given to `show_rows`.
    pub fn add_row(&mut self, row: &Row, text: &mut String) {
        *text += &row.text;
        if !std::mem::replace(&mut self.is_in_row, !row.text.ends_with('\n')) {
            self.rows.push_back(Row { text: String::new(), ..*row });
        }
    }

    /// Shows the rows that are ready. `rest` holds the start of one that is not, between calls.
    pub fn show_rows(
        &mut self,
        text: &str,
        is_last: bool,
        rest: &mut String,
        show: &mut Show,
    ) -> Result<()> {
        self.push(text, is_last, rest)?;
        let (mut row, mut shown) = (Row::default(), 0);
        for line in rest.split_inclusive('\n') {
            let is_whole = line.ends_with('\n');
            let Some(next) = self.rows.front() else { break };
            if !is_whole && !is_last && line.len() < crate::terminal::LONGEST_ROW {
                break;
            }
            row = Row { text: row.text, repeats: if is_whole { next.repeats } else { 0 }, ..*next };
            line.clone_into(&mut row.text);
            show(&row);
            shown += line.len();
            if is_whole {
                self.rows.pop_front();
                self.rows_shown += 1;
            }
        }
        rest.drain(..shown);
        Ok(())
    }
}
