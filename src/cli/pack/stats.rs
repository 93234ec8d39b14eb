//! What `--stats` prints.

use std::fmt::Write;

use pack::Size;
use pack::report::{Row, Stats};
use serde::Serialize;

const BAR: u64 = 20;

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
pub enum Layout {
    /// A row for each section
    Table,
    /// One line of JSON
    Json,
}

impl Layout {
    /// `bytes` is the size of the whole pack. JSON has the `warnings` in it.
    pub fn of(self, stats: &Stats, bytes: u64, warnings: &[String]) -> String {
        match self {
            Self::Table => table(stats, bytes),
            Self::Json => as_json(stats, bytes, warnings),
        }
    }
}

#[derive(Serialize)]
struct Report<'a> {
    bytes: u64,
    tokens: u64,
    sections: Vec<Section<'a>>,
    warnings: &'a [String],
}

#[derive(Serialize)]
struct Section<'a> {
    name: &'a str,
    level: &'static str,
    bytes: Option<u64>,
    tokens: Option<u64>,
    saved: Option<i64>,
    reason: Option<&'a str>,
}

fn as_json(stats: &Stats, bytes: u64, warnings: &[String]) -> String {
    let sections = stats.rows.iter().map(|row| Section {
        name: &row.name,
        level: row.level,
        bytes: row.size.bytes,
        tokens: row.size.tokens,
        saved: row.saved,
        reason: row.reason.as_deref(),
    });
    let report = Report { bytes, tokens: stats.tokens, sections: sections.collect(), warnings };
    serde_json::to_string(&report).expect("strings and integers always serialize") + "\n"
}

/// The rows of sections that have no text show what they stand for, and are not in the total.
fn table(stats: &Stats, bytes: u64) -> String {
    let total = stats.tokens;
    let mut table =
        format!("{:>10} {:>9} {:>8}  {:<25}  section\n", "bytes", "tokens", "saved", "share");
    let mut row = |size: Size, saved: Option<i64>, is_in: bool, label: &str| {
        let [bytes, tokens, saved] = [or_dash(size.bytes), or_dash(size.tokens), or_dash(saved)];
        let taken = size.tokens.filter(|_| is_in).unwrap_or(0);
        let share = |scale: u64| (taken * scale + total / 2) / total.max(1);
        let bar = "█".repeat(share(BAR) as usize);
        let _ = writeln!(
            table,
            "{bytes:>10} {tokens:>9} {saved:>8}  {bar:<20} {:>3}%  {label}",
            share(100)
        );
    };
    let size = |bytes: u64, tokens: u64| Size { bytes: Some(bytes), tokens: Some(tokens) };
    let (mut other_bytes, mut other_tokens, mut all_saved) = (bytes, total, None);
    for Row { name, level, size, saved, .. } in &stats.rows {
        if *level == "skipped" {
            row(*size, None, false, &format!("{name} (skipped)"));
        } else if *level == "repeat" {
            row(*size, None, false, &format!("{name} (a repeat)"));
        } else {
            let remark = format!(" ({level})");
            let remark = if *level == "whole" { "" } else { &remark };
            row(*size, *saved, true, &format!("{name}{remark}"));
            other_bytes -= size.bytes.unwrap_or(0);
            other_tokens = other_tokens.saturating_sub(size.tokens.unwrap_or(0));
            all_saved = saved.map(|saved| saved + all_saved.unwrap_or(0)).or(all_saved);
        }
    }
    row(size(other_bytes, other_tokens), None, true, "(delimiters)");
    row(size(bytes, total), all_saved, true, "total");
    table
}

fn or_dash(number: Option<impl ToString>) -> String {
    number.map_or("-".into(), |number| number.to_string())
}
