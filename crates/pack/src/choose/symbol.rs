//! The definitions of a name, and then its uses.

use base::{Error, Kind, Result};
use bstr::ByteSlice;
use document::Role;
use syntax::words::{is_word, trailing_word};

use super::source::{Lead, Source};

/// So many lines are shown on each side of a use.
const AROUND_USE: usize = 2;

/// Gives leads to the files that have `symbol`, which may be qualified as `Option.get_help` is.
pub fn lead_to(symbol: &str, sources: &mut [Source]) -> Result<()> {
    let word = Some(trailing_word(symbol.as_bytes()).1).filter(|word| !word.is_empty());
    let (word, mut is_found) = (word.unwrap_or(symbol.as_bytes()), false);
    let owner = trailing_word(symbol.as_bytes()).0.trim_end_with(|c| ".:#".contains(c));
    for source in
        sources.iter_mut().filter(|it| it.is_verbatim() && it.item.origin.path().is_some())
    {
        let text = source.text();
        let is_whole = |&at: &usize| {
            !text[..at].last().into_iter().chain(text.get(at + word.len())).any(|&it| is_word(it))
        };
        let uses: Vec<usize> = text.find_iter(word).filter(is_whole).collect();
        if uses.is_empty() {
            continue;
        }
        let weight = match source.role {
            Role::Source => 1.0,
            _ if source.is_worth_reading() => 0.02,
            _ => 0.002,
        };
        let (structure, lines, mut leads) = (source.structure(), source.lines(), Vec::new());
        for definition in structure.find(symbol) {
            // All the signatures come first. A definition that does not fit is given block by block.
            let own = &definition.lines;
            let blocks = structure
                .blocks
                .iter()
                .map(|it| it.lines.start.max(own.start)..it.lines.end.min(own.end));
            let all = blocks.filter(|run| !run.is_empty()).map(|run| (run, weight));
            let all = all.chain([(definition.signature.clone(), 10.0 * weight)]);
            leads.extend(all.map(|(lines, score)| Lead { lines, score, is_urgent: true }));
        }
        // A file that never names the class may well use another method of this name.
        let weight = if text.contains_str(owner) { weight } else { weight / 5.0 };
        for (nth, line) in uses.into_iter().map(|at| lines.line_at(at)).enumerate() {
            if !structure.import_lines.iter().any(|run| run.contains(&line)) {
                let lines =
                    line.saturating_sub(AROUND_USE)..lines.count().min(line + AROUND_USE + 1);
                // Each file gets its first use before one file gets many.
                leads.push(Lead { lines, score: weight / (1 + nth) as f32, is_urgent: false });
            }
        }
        is_found |= !leads.is_empty();
        source.leads.extend(leads);
    }
    let absent = || Error::at(symbol, "no source defines or uses this name").of_kind(Kind::No);
    is_found.then_some(()).ok_or_else(absent)
}
