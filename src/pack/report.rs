//! Overviews of a pack: the table of `--stats` and the tree of `--tree`.

use std::fmt::Write;

use super::format::Format;
use super::{Body, Section, budget, names};
use crate::tokens::Counter;

const BAR: u64 = 20;

pub fn stats(sections: &[Section], format: Format, counter: &mut Counter, bytes: u64) -> String {
    let costs = budget::costs(sections, format, counter);
    let total: u64 = costs.iter().map(|cost| cost.written).sum();
    let mut table =
        format!("{:>10} {:>9} {:>8}  {:<25}  section\n", "bytes", "tokens", "saved", "share");
    let mut row = |bytes: u64, tokens: u64, saved: Option<i64>, label: &str| {
        let saved = saved.map_or("-".into(), |saved| saved.to_string());
        let share = |scale: u64| (tokens * scale + total / 2) / total.max(1);
        let bar = "█".repeat(share(BAR) as usize);
        let _ = writeln!(
            table,
            "{bytes:>10} {tokens:>9} {saved:>8}  {bar:<20} {:>3}%  {label}",
            share(100)
        );
    };
    let (mut other_bytes, mut other_tokens, mut all_saved) = (bytes, total, None);
    for (section, cost) in sections.iter().zip(costs) {
        let saved = section
            .original
            .as_ref()
            .map(|original| counter.count(original) as i64 - cost.text as i64);
        let remark = match section.body {
            Body::Text(_) => "",
            Body::Skipped(_) => " (skipped)",
            Body::SameAs(_) => " (a repeat)",
        };
        row(
            section.text().len() as u64,
            cost.text,
            saved,
            &(names::listed(&section.name) + remark),
        );
        other_bytes -= section.text().len() as u64;
        other_tokens = other_tokens.saturating_sub(cost.text);
        all_saved = saved.map(|saved| saved + all_saved.unwrap_or(0)).or(all_saved);
    }
    row(other_bytes, other_tokens, None, "(delimiters)");
    row(bytes, total, all_saved, "total");
    table
}

/// A section that shows the names as a tree. Indentation takes fewer tokens than drawn lines.
pub fn tree(sections: &[Section]) -> Section {
    let names: Vec<String> = sections.iter().map(|section| names::listed(&section.name)).collect();
    let mut paths: Vec<Vec<&str>> =
        names.iter().map(|name| name.split_inclusive('/').collect()).collect();
    paths.sort();
    let (mut text, mut before): (String, &[&str]) = (String::new(), &[]);
    for path in &paths {
        let shared = path.iter().zip(before).take_while(|(ours, theirs)| ours == theirs).count();
        for (depth, part) in path.iter().enumerate().skip(shared) {
            let _ = writeln!(text, "{:1$}{part}", "", 2 * depth.min(100));
        }
        before = path;
    }
    Section::new("(tree)", Body::text(text.into_bytes()))
}
