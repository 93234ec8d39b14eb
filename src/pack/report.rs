//! Overviews of a pack: the table of `--stats` and the tree of `--tree`.

use std::fmt::Write;

use tokens::Counter;

use super::budget::{self, Fitted};
use super::format::Format;
use super::{Body, Section, Size, names};

const BAR: u64 = 20;

/// The rows of sections that have no text show what they stand for, and are not in the total.
pub fn stats(pack: &Fitted, format: Format, counter: &mut Counter, bytes: u64) -> String {
    let costs = budget::costs(&pack.sections, format, counter);
    let total: u64 = costs.iter().map(|cost| cost.written).sum();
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
    // The last section only counts the unnamed, and each of those gets a row in its place.
    let named = &pack.sections[..pack.sections.len() - usize::from(!pack.unnamed.is_empty())];
    let all = || named.iter().chain(&pack.unnamed);
    for (index, (section, name)) in all().zip(names::listed(all())).enumerate() {
        match &section.body {
            Body::Skipped(_) => row(section.absent, None, false, &(name + " (skipped)")),
            Body::SameAs(_) => row(section.absent, None, false, &(name + " (a repeat)")),
            Body::Text(text) => {
                let (bytes, tokens) = (text.len() as u64, costs[index].text);
                let original = section.original.as_ref();
                let saved = original.map(|original| counter.count(original) as i64 - tokens as i64);
                row(size(bytes, tokens), saved, true, &name);
                other_bytes -= bytes;
                other_tokens = other_tokens.saturating_sub(tokens);
                all_saved = saved.map(|saved| saved + all_saved.unwrap_or(0)).or(all_saved);
            }
        }
    }
    row(size(other_bytes, other_tokens), None, true, "(delimiters)");
    row(size(bytes, total), all_saved, true, "total");
    table
}

fn or_dash(number: Option<impl ToString>) -> String {
    number.map_or("-".into(), |number| number.to_string())
}

/// A section that shows the names as a tree. Indentation takes fewer tokens than drawn lines.
pub fn tree(sections: &[Section]) -> Section {
    let names = names::listed(sections);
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
