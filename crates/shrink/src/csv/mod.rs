//! Tables: the header, the row count, and the most telling rows, exactly as they were written.

mod layout;
mod rows;

use layout::Layout;
pub use layout::is_table;
use rows::{Row, Rows};

use crate::Warning;
use crate::input::Input;
use crate::job::Job;
use crate::marks::{self, Gaps};
use crate::sample::{self, Sample, Value};
use crate::stop::Stop;

pub fn shrink(job: &mut Job, input: &mut Input) -> Result<(), Stop> {
    if job.copy_if_it_fits(input)? {
        return Ok(());
    }
    let layout = Layout::of(input.held(), input.whole().is_none());
    let (mut header, mut header_rows) = (String::new(), 0);
    let mut sample = Sample::new(job.room());
    let mut found = |row: &Row| match row.text {
        _ if row.is_empty() => {}
        text if header_rows <= layout.titles => {
            header_rows += 1;
            header += text.unwrap_or("[1 row cut]");
            header.push('\n');
        }
        None => sample.count += 1,
        Some(text) => {
            let record = sample.record(text, job.query.see(text));
            sample.value(&record, 0, Value::Other(row.width() as u64));
            for (column, field) in row.fields().enumerate() {
                sample.value(&record, column + 1, value(field, layout.delimiter));
            }
        }
    };
    let mut rows = Rows::new(layout.delimiter);
    while let Some(block) = input.next_block()? {
        rows.feed(block, &mut found);
    }
    if let Some(line) = rows.finish(&mut found) {
        if input.whole().is_some() {
            return Err(Stop::NotOfKind(format!("a quote in line {line} is never closed")));
        }
        job.warnings.push(Warning::UnclosedQuote);
    }

    let ranking = sample.rank(&job.query);
    let ranked: Vec<(u64, &str)> = ranking.records.iter().map(|it| (it.index, &*it.text)).collect();
    let size = |text: &&str| text.len() + 1;
    let text = job.fullest(job.room(), header.len() + sample::most(&ranked, size), |bytes| {
        let mut out = header[..header.floor_char_boundary(bytes)].to_owned();
        if out.len() < header.len() {
            out += &(marks::count((header.len() - out.len()) as u64, "byte") + "\n");
        }
        let mut gaps = Gaps::new("row", sample.count);
        for (index, text) in sample::choose(&ranked, bytes.saturating_sub(header.len()), size) {
            out.extend(gaps.before(*index).map(|mark| mark + "\n"));
            out.extend([text, "\n"]);
        }
        out.extend(gaps.at_end().map(|mark| mark + "\n"));
        out
    })?;
    job.write_cut(text, header_rows as u64 + sample.count)?;
    Ok(())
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
