//! Each kind through the crate's one function, with a counter whose parts do not add up.

mod code;
mod csv;
mod detect;
mod diff;
mod html;
mod json;
mod log;
mod mutated;
mod notebook;
mod terminal;
mod text;

use std::path::Path;

use base::{Count, Reader};
use ctxpipe_shrink::{Kind, Options, Report};

struct ByWords;

/// Like a real tokenizer, it charges by the word, and more for digits and punctuation.
fn tokens(text: &str) -> u64 {
    let class = |it: &u8| (it.is_ascii_alphabetic() || *it == b' ', it.is_ascii_digit());
    let runs = text.as_bytes().chunk_by(|a, b| class(a) == class(b) && (*b != b' ' || *a == b' '));
    runs.map(|run| run.len().div_ceil(if class(&run[0]).0 { 7 } else { 3 }) as u64).sum()
}

impl Count for ByWords {
    fn count(&mut self, text: &[u8]) -> base::Result<u64> {
        Ok(tokens(&String::from_utf8_lossy(text)))
    }

    fn adds_up(&self) -> bool {
        false
    }
}

/// Checks what is promised of every call.
fn run(options: Options, input: &[u8]) -> (String, Report) {
    run_if_text(options, input).unwrap()
}

fn run_if_text(options: Options, input: &[u8]) -> base::Result<(String, Report)> {
    let (reader, mut output) = (Reader::of_bytes("input".as_ref(), input), Vec::new());
    let mut drain = |more: &[u8]| {
        output.extend(more);
        Ok(())
    };
    let report = ctxpipe_shrink::shrink(&options, reader, &mut drain, &mut ByWords)?;
    let output = String::from_utf8(output).unwrap();
    let count = tokens(&output);
    assert!(options.budget.is_none_or(|budget| count <= budget), "{count} tokens for {options:?}");
    assert!(
        count <= tokens(&String::from_utf8_lossy(input)) || report.secrets.count > 0,
        "more tokens than the input: {output}"
    );
    assert_eq!(
        (report.input_bytes, report.output_bytes),
        (String::from_utf8_lossy(input).len() as u64, output.len() as u64)
    );
    assert!(report.output_tokens.is_none_or(|it| it == count));
    assert!(options.budget.is_some() || !report.cut);
    Ok((output, report))
}

fn options(kind: Kind, budget: impl Into<Option<u64>>) -> Options<'static> {
    Options { kind: Some(kind), budget: budget.into(), ..Options::default() }
}

fn shrunk(kind: Kind, budget: impl Into<Option<u64>>, input: &str) -> String {
    let (output, report) = run(options(kind, budget), input.as_bytes());
    assert_eq!((report.kind, report.warnings), (kind, vec![]));
    output
}

fn asked(kind: Kind, budget: u64, query: &str, input: &str) -> String {
    run(Options { query: Some(query), ..options(kind, budget) }, input.as_bytes()).0
}

/// The warning for an input that is not of its kind, and so comes out as text.
fn refusal(kind: Kind, budget: impl Into<Option<u64>>, input: &str) -> String {
    let budget = budget.into();
    let (output, report) = run(options(kind, budget), input.as_bytes());
    assert_eq!((report.kind, output), (Kind::Text, shrunk(Kind::Text, budget, input)));
    report.warnings[0].to_string()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|at| line(at) + "\n").collect()
}

/// A different word, with no digit, for each number.
fn word(number: usize) -> String {
    number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'k')).collect()
}

#[track_caller]
fn assert_has(output: &str, parts: &[&str]) {
    for part in parts {
        assert!(output.contains(part), "no {part:?} in:\n{output}");
    }
}

#[track_caller]
fn assert_lacks(output: &str, parts: &[&str]) {
    for part in parts {
        assert!(!output.contains(part), "{part:?} is in:\n{output}");
    }
}

/// Every line of the input is in its place in the output, or within the numbers of a mark.
#[track_caller]
fn assert_accounted_for(input: &str, output: &str) {
    let (input, mut next): (Vec<&str>, usize) = (input.lines().collect(), 0);
    for line in output.lines() {
        let numbers = line.strip_prefix("[line").and_then(|it| it.strip_suffix(" cut]"));
        if let Some(numbers) = numbers.map(|it| it.trim_start_matches(['s', ' '])) {
            let (first, last) = numbers.split_once('-').unwrap_or((numbers, numbers));
            assert_eq!(first.parse(), Ok(next + 1), "{output}");
            next = last.parse().unwrap();
        } else if !line.ends_with(" like it]") {
            assert_eq!(line, input[next]);
            next += 1;
        }
    }
    assert_eq!(next, input.len());
}
