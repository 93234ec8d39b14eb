//! What must hold when any input is shrunk. Its first two bytes choose the options.

use base::{Count, Reader};
use serde::de::IgnoredAny;
pub use shrink::Kind;
use shrink::Options;

/// Quick, and like a real tokenizer in that the counts of a text's parts need not add up.
struct ByRuns;

fn tokens(text: &[u8]) -> u64 {
    let runs = text.chunk_by(|a, b| a.is_ascii_alphabetic() == b.is_ascii_alphabetic());
    runs.map(|run| run.len().div_ceil(if run[0].is_ascii_alphabetic() { 6 } else { 2 }) as u64)
        .sum()
}

impl Count for ByRuns {
    fn count(&mut self, text: &[u8]) -> base::Result<u64> {
        Ok(tokens(text))
    }

    fn adds_up(&self) -> bool {
        false
    }
}

/// The output is UTF-8, fits, and has no more tokens than the input. JSON that is cut stays JSON.
/// With no `kinds`, the kind is detected.
pub fn check(kinds: &[Kind], data: &[u8]) {
    let Some((&[bits, size], input)) = data.split_first_chunk() else { return };
    let options = Options {
        kind: kinds.get(usize::from(bits >> 4) % kinds.len().max(1)).copied(),
        name: (bits & 8 != 0).then_some("a.py".as_ref()),
        budget: (bits & 3 != 0).then_some(u64::from(size) << (bits & 3) >> 1),
        query: (bits & 4 != 0).then_some("error é 12"),
    };
    let reader = || Reader::of_bytes("input".as_ref(), input);
    let mut output = Vec::new();
    let mut drain = |more: &[u8]| {
        output.extend(more);
        Ok(())
    };
    let Ok(report) = shrink::shrink(&options, reader(), &mut drain, &mut ByRuns) else {
        // It is not text.
        return;
    };

    let output = String::from_utf8(output).unwrap();
    let count = tokens(output.as_bytes());
    assert!(options.budget.is_none_or(|budget| count <= budget));
    if let (Ok(text), 0) = (str::from_utf8(input), report.secrets.count) {
        assert!(count <= tokens(text.as_bytes()) || report.input_bytes != text.len() as u64);
    }
    assert!(options.budget.is_some() || !report.cut);
    if report.cut && report.warnings.is_empty() {
        let values = match report.kind {
            Kind::Json => vec![output.as_str()],
            Kind::Jsonl => output.lines().collect(),
            _ => Vec::new(),
        };
        values.iter().for_each(|value| _ = serde_json::from_str::<IgnoredAny>(value).unwrap());
    }
}
