//! Rows of a table, each with its fields and with its text as it was written.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use format::marks;

/// A longer row is counted, and not held.
const LONGEST_ROW: usize = 4 << 20;

#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: u8,
    /// Whether `"` encloses a field. Between tabs it is mostly a character like any other.
    pub has_quotes: bool,
}

impl Dialect {
    /// A row in about `bytes`: its longest fields lose their ends, and then its last fields go.
    pub fn shortened(self, row: &str, bytes: usize) -> String {
        const SHORTEST: usize = 40;
        let delimiter = char::from(self.delimiter);
        let (mut is_quoted, mut is_in_quotes, mut is_first) = (false, false, true);
        let fields: Vec<&str> = row
            .split(|it| {
                if std::mem::take(&mut is_first) {
                    is_quoted = self.has_quotes && it == '"';
                }
                is_in_quotes ^= is_quoted && it == '"';
                is_first = it == delimiter && !is_in_quotes;
                is_first
            })
            .collect();
        // The short fields leave their room to the long ones.
        let lengths = fields.iter().map(|field| field.len() as u64 + 1).collect();
        let longest = budget::fair_share(lengths, bytes as u64).max(SHORTEST as u64) as usize;
        let mut out = String::new();
        for (at, field) in fields.iter().enumerate() {
            out.extend((at > 0).then_some(delimiter));
            if out.len() > bytes && at > 0 {
                return out + &marks::count((fields.len() - at) as u64, "field");
            }
            if field.len() <= longest {
                out += field;
                continue;
            }
            let quote = if self.has_quotes && field.starts_with('"') { "\"" } else { "" };
            let start =
                field[..field.floor_char_boundary(longest - SHORTEST / 2)].trim_end_matches('"');
            let cut = field.len() - start.len() - quote.len();
            out.extend([
                if start.is_empty() { quote } else { start },
                &marks::count(cut as u64, "byte"),
                quote,
            ]);
        }
        out
    }
}

pub struct Rows {
    reader: Reader,
    text: String,
    values: Vec<u8>,
    ends: Vec<usize>,
    values_used: usize,
    ends_used: usize,
    is_too_long: bool,
}

pub struct Row<'a> {
    /// Without its line ending. `None` for one that is too long to hold.
    pub text: Option<&'a str>,
    values: &'a [u8],
    ends: &'a [usize],
}

impl Row<'_> {
    pub fn fields(&self) -> impl Iterator<Item = &[u8]> {
        let starts = std::iter::once(&0).chain(self.ends);
        starts.zip(self.ends).map(|(&start, &end)| self.values[start..end].trim_ascii())
    }

    pub fn width(&self) -> usize {
        self.ends.len()
    }

    /// As spreadsheets save a row with nothing in it: `,,,`.
    pub fn is_empty(&self) -> bool {
        self.text.is_some() && self.values.trim_ascii().is_empty()
    }
}

impl Rows {
    pub fn new(Dialect { delimiter, has_quotes }: Dialect) -> Self {
        Self {
            reader: ReaderBuilder::new().delimiter(delimiter).quoting(has_quotes).build(),
            text: String::new(),
            values: vec![0; 1024],
            ends: vec![0; 64],
            values_used: 0,
            ends_used: 0,
            is_too_long: false,
        }
    }

    pub fn feed(&mut self, mut text: &str, found: &mut dyn FnMut(&Row)) {
        // How much of `text` the reader has had. It may stop within a character.
        let mut read = 0;
        while read < text.len() {
            let (has_ended, length) = self.read(&text.as_bytes()[read..]);
            read += length;
            if has_ended {
                self.text.push_str(&text[..read]);
                self.end_row(found);
                (text, read) = (&text[read..], 0);
            }
        }
        self.text.push_str(text);
        if self.text.len() > LONGEST_ROW {
            self.is_too_long = true;
            self.text.clear();
        }
    }

    /// Returns the line of a quote that was never closed, if there is one.
    pub fn finish(&mut self, found: &mut dyn FnMut(&Row)) -> Option<u64> {
        let inner_lines = self.text.trim_ascii_start().matches('\n').count() as u64;
        let line = self.reader.line() - inner_lines;
        // Only within quotes does a line feed fail to end a row.
        let has_row = !self.text.trim_matches(['\r', '\n']).is_empty() || self.is_too_long;
        let has_ended = loop {
            // The reader takes nothing while it waits for a larger buffer.
            match self.read(b"\n") {
                (false, 0) => {}
                (has_ended, _) => break has_ended,
            }
        };
        if has_ended {
            self.end_row(found);
        } else if has_row {
            self.is_too_long = true;
            self.end_row(found);
            return Some(line);
        }
        None
    }

    /// Whether a row ended, and how many bytes were read.
    fn read(&mut self, bytes: &[u8]) -> (bool, usize) {
        let (values, ends) =
            (&mut self.values[self.values_used..], &mut self.ends[self.ends_used..]);
        let (result, read, values, ends) = self.reader.read_record(bytes, values, ends);
        self.values_used += values;
        self.ends_used += ends;
        match result {
            ReadRecordResult::OutputFull if self.values.len() < LONGEST_ROW => {
                self.values.resize(2 * self.values.len(), 0)
            }
            ReadRecordResult::OutputEndsFull if self.ends.len() < LONGEST_ROW / 8 => {
                self.ends.resize(2 * self.ends.len(), 0)
            }
            ReadRecordResult::OutputFull | ReadRecordResult::OutputEndsFull => {
                (self.values_used, self.ends_used, self.is_too_long) = (0, 0, true);
            }
            _ => {}
        }
        (result == ReadRecordResult::Record, read)
    }

    fn end_row(&mut self, found: &mut dyn FnMut(&Row)) {
        found(&match self.is_too_long {
            true => Row { text: None, values: &[], ends: &[] },
            false => Row {
                text: Some(self.text.trim_matches(['\r', '\n'])),
                values: &self.values[..self.values_used],
                ends: &self.ends[..self.ends_used],
            },
        });
        self.text.clear();
        (self.values_used, self.ends_used, self.is_too_long) = (0, 0, false);
    }
}
