//! Tables: the header, the row count, and the most telling rows, as they were written.
//! Only a row that would take most of the budget is cut within.

mod layout;
mod rows;

use std::borrow::Cow;

use layout::Layout;
pub use layout::is_table;
use rows::{Row, Rows};

use crate::Warning;
use crate::input::{Input, Stop};
use crate::job::Job;
use crate::sample::{self, Ranking, Sample, Value};
use format::marks::Gaps;

/// No shorter row is cut within.
const LONG_ROW: usize = 120;

pub fn shrink(job: &mut Job, input: &mut Input) -> Result<(), Stop> {
    if job.copy_if_it_fits(input)? {
        return Ok(());
    }
    let mut tables = Vec::new();
    if is_workbook(input.held()) {
        input.hold(usize::MAX)?;
        for (mark, text) in sheets(input.held()) {
            let mut table = Table::new(mark, Layout::of_sheet(text), job);
            table.read(text, false, job);
            table.read("", true, job);
            tables.push(table);
        }
    } else {
        let mut table = Table::new("", Layout::of(input.held(), input.whole().is_none()), job);
        while let Some(block) = input.next_block()? {
            table.read(block, false, job);
        }
        if let Some(line) = table.read("", true, job) {
            if input.whole().is_some() {
                return Err(Stop::NotOfKind(format!("a quote in line {line} is never closed")));
            }
            job.warnings.push(Warning::UnclosedQuote);
        }
        tables.push(table);
    }

    let rankings: Vec<Ranking> = tables.iter().map(|it| it.sample.rank(&job.query)).collect();
    // Each table gets the same room, and a short one leaves some of it to the others.
    let most = tables.iter().map(|table| 3 * table.bytes + 20 * table.sample.count as usize);
    let found = job.fullest(job.room() / tables.len(), most.max().unwrap_or(0), |bytes| {
        tables.iter().zip(&rankings).map(|(table, ranking)| table.write(ranking, bytes)).collect()
    })?;
    if found.is_none() && tables.len() > 1 {
        return Err(Stop::NotOfKind("the budget cannot hold the heads of all its sheets".into()));
    }
    let lines = tables.iter().map(|table| table.headers.len() as u64 + table.sample.count);
    Ok(job.write_cut(found, lines.sum())?)
}

/// Whether a text is a converted workbook, in which each sheet is CSV under a mark.
pub fn is_workbook(start: &str) -> bool {
    start.starts_with("[sheet 1: ")
}

/// The mark and the table of each sheet.
fn sheets(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    (2..).map_while(move |next| {
        let end = text.find(&format!("\n[sheet {next}: ")).map_or(text.len(), |at| at + 1);
        let sheet;
        (sheet, text) = text.split_at(end);
        Some(sheet.split_at(sheet.split_inclusive('\n').next()?.len()))
    })
}

struct Table {
    mark: String,
    layout: Layout,
    rows: Rows,
    /// The titles, and then the names of the columns.
    headers: Vec<String>,
    sample: Sample,
    bytes: usize,
}

impl Table {
    fn new(mark: &str, layout: Layout, job: &Job) -> Self {
        let (rows, sample) = (Rows::new(layout.dialect), Sample::new(job.room()));
        Self { mark: mark.to_owned(), layout, rows, headers: Vec::new(), sample, bytes: 0 }
    }

    /// At the end, gives the line of a quote that was never closed.
    fn read(&mut self, text: &str, is_end: bool, job: &mut Job) -> Option<u64> {
        let Self { layout, headers, sample, .. } = self;
        let mut found = |row: &Row| match row.text {
            _ if row.is_empty() => {}
            text if headers.len() <= layout.titles => {
                headers.push(text.unwrap_or("[1 row cut]").into())
            }
            None => sample.count += 1,
            Some(text) => {
                let record = sample.record(text, job.query.see(text));
                sample.value(&record, 0, Value::Other(row.width() as u64));
                for (column, field) in row.fields().enumerate() {
                    sample.value(&record, column + 1, value(field, layout.dialect.delimiter));
                }
            }
        };
        self.bytes += text.len();
        self.rows.feed(text, &mut found);
        if is_end { self.rows.finish(&mut found) } else { None }
    }

    fn write<'a>(&'a self, ranking: &'a Ranking, bytes: usize) -> String {
        let within = |row: &'a str, longest: usize, share| match row.len() > longest.max(LONG_ROW) {
            true => Cow::from(self.layout.dialect.shortened(row, share)),
            false => Cow::from(row),
        };
        let mut out = self.mark.clone();
        self.headers
            .iter()
            .for_each(|row| out.extend([&within(row, bytes * 2 / 3, bytes / 2), "\n"]));
        let room = bytes.saturating_sub(out.len());
        let share = (room / self.sample.count.clamp(1, 3) as usize).saturating_sub(LONG_ROW / 2);
        let ranked: Vec<_> = ranking
            .records
            .iter()
            .map(|it| (it.index, within(&it.text, room / 2, share)))
            .collect();
        let mut gaps = Gaps::new("row", self.sample.count);
        for (index, text) in sample::choose(&ranked, room, |text| text.len() + 1) {
            out.extend(gaps.before(*index).map(|mark| mark + "\n"));
            out.extend([text, "\n"]);
        }
        out.extend(gaps.at_end().map(|mark| mark + "\n"));
        out
    }
}

fn value(field: &[u8], delimiter: u8) -> Value<'_> {
    if field.is_empty() {
        return Value::Empty;
    }
    number(field, delimiter).map_or(Value::Text(field), Value::Number)
}

/// Reads numbers as spreadsheets write them too: `$1,200.50`, `1.200,50 €`, `12%`. They only rank
/// rows, so a doubtful `1,200` can change which row is shown, and never what it says.
fn number(field: &[u8], delimiter: u8) -> Option<f64> {
    if field.len() > 32 || field[0].is_ascii_alphabetic() {
        return None;
    }
    let text = std::str::from_utf8(field).ok()?;
    if let Ok(number) = text.parse::<f64>() {
        return number.is_finite().then_some(number);
    }
    let is_ornament = |it: char| "$€£¥%' \u{a0}\u{202f}".contains(it);
    if !text.chars().enumerate().all(|(at, it)| {
        it.is_ascii_digit() || ".,".contains(it) || it == '-' && at < 2 || is_ornament(it)
    }) {
        return None;
    }
    let mut bare = text.replace(is_ornament, "");
    let has_decimal_comma = bare.rfind([',', '.']).is_some_and(|at| {
        bare[at..].starts_with(',')
            && (delimiter == b';' || bare.len() - at != 4 || bare.contains('.'))
    });
    bare = if has_decimal_comma {
        bare.replace('.', "").replace(',', ".")
    } else {
        bare.replace(',', "")
    };
    bare.parse().ok()
}
