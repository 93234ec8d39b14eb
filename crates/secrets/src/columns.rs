//! Secrets in a table, where the name of a column says what stands under it.

use std::ops::Range;

use bstr::ByteSlice;

use crate::names::{Class, Tie, Value, class};
use crate::secret::{Secret, run, window};

/// Of a longer row only the start is read.
const LONGEST_ROW: usize = 8192;
/// How many columns of secrets a table may have.
const MOST: usize = 8;
/// A converted workbook has this before each sheet's number.
const SHEET: &str = "[sheet ";

/// What is known of a text from the part that a stream has left behind.
#[derive(Clone, Copy)]
pub struct Table {
    is_start: bool,
    has_sheets: bool,
    header: Option<Header>,
}

impl Table {
    pub const START: Self = Self { is_start: true, has_sheets: false, header: None };

    pub fn secrets(self, text: &[u8], found: &mut Vec<Secret>) {
        let mut parts = self.parts(text).peekable();
        while let Some((start, table)) = parts.next() {
            let end = parts.peek().map_or(text.len(), |next| next.0);
            table.header.iter().for_each(|header| header.read(&text[..end], start, found));
        }
    }

    /// For the text that is left once `length` bytes have gone.
    pub fn at(self, text: &[u8], length: usize) -> Self {
        self.parts(text).take_while(|part| part.0 < length).last().map_or(self, |part| part.1)
    }

    /// Where each table starts: the text itself, and each sheet of a workbook.
    fn parts(mut self, text: &[u8]) -> impl Iterator<Item = (usize, Self)> {
        let mut first = 0;
        if std::mem::take(&mut self.is_start) {
            let start = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
            first = text.len() - start.len();
            self.has_sheets = start.starts_with(SHEET.as_bytes());
            self.header = Header::of(start);
        }
        let marks = self.has_sheets.then(|| text.find_iter(SHEET)).into_iter().flatten();
        let marks = marks.filter(move |&at| at == first || text[..at].ends_with(b"\n"));
        let sheet =
            move |at| (at, Self { header: Header::of(&text[next_line(text, at)..]), ..self });
        [(0, self)].into_iter().chain(marks.map(sheet))
    }
}

fn next_line(text: &[u8], at: usize) -> usize {
    text[at..].find_byte(b'\n').map_or(text.len(), |end| at + end + 1)
}

#[derive(Clone, Copy)]
struct Header {
    delimiter: u8,
    width: usize,
    columns: [Option<(usize, Class, Tie)>; MOST],
}

impl Header {
    /// If the first line of `text` is a row of names, and some are those of secrets.
    fn of(text: &[u8]) -> Option<Self> {
        let text = window(text, 0, 2 * LONGEST_ROW);
        let line = &text[..text.find_byte(b'\n')?];
        let delimiter = line[memchr::memchr3(b',', b';', b'\t', line)?];
        let (mut fields, mut columns) = (Vec::new(), [None; MOST]);
        row(line, 0, delimiter, &mut fields);
        let (width, names) = (fields.len(), fields.iter().map(|it| line[it.clone()].trim_ascii()));
        // Prose and code have spaces both after their commas and between them.
        let not_in_names = if line.contains_str([delimiter, b' ']) { "={}<> " } else { "={}<>" };
        let is_name = |name: &[u8]| name.len() <= 60 && name.find_byteset(not_in_names).is_none();
        if !names.clone().all(is_name) || names.clone().filter(|it| !it.is_empty()).count() < 2 {
            return None;
        }
        let secret = |(at, name): (usize, &[u8])| match class(name, b"", None)? {
            // It may as well say whether a test passed.
            Class::Password if name.eq_ignore_ascii_case(b"pass") => {
                Some((at, Class::Password, Tie::Assigned))
            }
            class @ (Class::Password | Class::Secret | Class::Key(_)) => {
                Some((at, class, Tie::Literal))
            }
            _ => None,
        };
        let secrets = names.enumerate().filter_map(secret);
        columns.iter_mut().zip(secrets).for_each(|(place, column)| *place = Some(column));
        columns[0].map(|_| Self { delimiter, width, columns })
    }

    /// Reads the rows after the line at `start`. What lacks the header's width is no row, so the
    /// search finds its step wherever it starts.
    fn read(&self, text: &[u8], start: usize, found: &mut Vec<Secret>) {
        let (mut at, mut fields) = (next_line(text, start), Vec::new());
        while at < text.len() {
            let end = row(window(text, 0, at + LONGEST_ROW), at, self.delimiter, &mut fields);
            if fields.len() == self.width || end == at + LONGEST_ROW {
                for &(column, class, tie) in self.columns.iter().flatten() {
                    let Some(span) = fields.get(column).cloned() else { continue };
                    let value = Value {
                        text: &text[span.clone()],
                        tie,
                        is_quoted: true,
                        is_after_space: false,
                    };
                    let kind = (span.len() >= 6).then(|| class.judge(b"", value)).flatten();
                    found.extend(kind.map(|kind| Secret { kind, span }));
                }
                at = end;
            }
            at = next_line(text, at);
        }
    }
}

/// Gives the fields of the row at `at` without their quotes, and where it ends.
fn row(text: &[u8], mut at: usize, delimiter: u8, fields: &mut Vec<Range<usize>>) -> usize {
    fields.clear();
    loop {
        at += run(&text[at..], |byte| byte == b' ');
        let quoted = closing_quote(text, at).map(|close| at + 1..close);
        let from = quoted.as_ref().map_or(at, |field| field.end);
        let end = from + run(&text[from..], |byte| byte != delimiter && byte != b'\n');
        fields.push(quoted.unwrap_or(at..at + text[at..end].trim_ascii_end().len()));
        if text.get(end) != Some(&delimiter) {
            return end;
        }
        at = end + 1;
    }
}

fn closing_quote(text: &[u8], open: usize) -> Option<usize> {
    let mut at = open;
    text.get(at).filter(|&&byte| byte == b'"')?;
    loop {
        at += 1 + text[at + 1..].find_byte(b'"')?;
        if text.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 1;
    }
}
