//! The account of one payload in one command line: what `argfit` reports.

use std::fmt::Write;

use base::text;

use super::plan::{Facts, Request};
use super::refusal::Obstacle;
use crate::exec::Usage;

const VARIABLES_SHOWN: usize = 5;

/// The fields are those of `argfit --json`.
#[derive(Debug, serde::Serialize)]
pub struct Account {
    pub verdict: &'static str,
    reason: Option<&'static str>,
    payload: u64,
    /// False where `payload` is only as much as was read.
    payload_exact: bool,
    max_payload: u64,
    /// The room for arguments and environment together, and what this command line takes of it.
    limit: u64,
    used: u64,
    margin: u64,
    string_limit: u64,
    longest_argument: u64,
    /// The limit that sets `max_payload`: `string` or `total`.
    binding: &'static str,
    usage: Usage,
    largest_variables: Vec<Variable>,
    #[serde(skip)]
    obstacle: Option<Obstacle>,
}

#[derive(Debug, serde::Serialize)]
struct Variable {
    name: String,
    bytes: usize,
}

/// The longest argument and the sum, if the payload had `size` bytes.
fn measure(request: &Request, size: u64) -> (u64, Usage) {
    let facts = [Some(Facts { size, ..Facts::default() })];
    let request = Request { facts: &facts, ..*request };
    let words = &request.line.words;
    (words.iter().map(|word| request.size(word)).max().unwrap_or(0), request.usage(words))
}

/// The largest payload that its size does not keep out of the arguments; 0 if there is none.
pub fn max_payload(request: &Request) -> u64 {
    let limits = request.exec.limits;
    let fits = |size: u64| {
        let (longest, usage) = measure(request, size);
        longest <= limits.string && usage.total().saturating_add(request.margin) <= limits.total
    };
    let (mut low, mut high) = (0, if request.line.slots.is_empty() { 0 } else { limits.string });
    while low < high {
        let middle = (low + high).div_ceil(2);
        (low, high) = if fits(middle) { (middle, high) } else { (low, middle - 1) };
    }
    low
}

impl Account {
    pub fn new(request: &Request, max_payload: u64, payload_exact: bool) -> Self {
        let limits = request.exec.limits;
        let payload = request.facts[0].map_or(0, |facts| facts.size);
        let (longest_argument, usage) = measure(request, payload);
        let obstacle = request.obstacle();
        let only_paths = request.line.slots.is_empty().then_some("path");
        let reason = obstacle.map(Obstacle::reason).or(only_paths);
        let is_string_bound = measure(request, max_payload + 1).0 > limits.string;
        Self {
            verdict: if reason.is_none() { "inline" } else { "file" },
            reason,
            payload,
            payload_exact,
            max_payload,
            limit: limits.total,
            used: usage.total(),
            margin: request.margin,
            string_limit: limits.string,
            longest_argument,
            binding: if is_string_bound { "string" } else { "total" },
            usage,
            largest_variables: largest_variables(request),
            obstacle,
        }
    }

    pub fn fits(&self) -> bool {
        self.reason.is_none()
    }

    /// The account for people.
    pub fn explain(&self) -> String {
        let why = match self.obstacle {
            Some(obstacle) => obstacle.to_string(),
            None if self.fits() => "the payload fits".into(),
            None => "the command asks for a path".into(),
        };
        let mut text = format!("{}: {why}\n\n", self.verdict);
        let names = self.largest_variables.iter().map(|it| it.name.chars().count() + 5);
        let width = names.fold(26, usize::max);
        let mut row = |label: &str, bytes: u64, remark: String| {
            let _ = writeln!(text, "{}", format!("{label:<width$}{bytes:>9}  {remark}").trim_end());
        };
        let of = |limit: u64, which: &str| {
            format!(
                "of {limit}{}",
                if self.binding == which { "  <- this limit binds" } else { "" }
            )
        };
        let at_least = if self.payload_exact { "" } else { "or more; the rest was not read" };
        row("payload", self.payload, at_least.into());
        row("largest that fits", self.max_payload, String::new());
        row("longest argument", self.longest_argument, of(self.string_limit, "string"));
        row("total", self.used.saturating_add(self.margin), of(self.limit, "total"));
        let parts = [
            ("  margin", self.margin),
            ("  program path", self.usage.program),
            ("  #! lines", self.usage.interpreter),
            ("  arguments", self.usage.arguments),
            ("  pointers", self.usage.pointers),
            ("  environment", self.usage.environment),
        ];
        for (label, bytes) in parts {
            row(label, bytes, String::new());
        }
        for variable in &self.largest_variables {
            row(&format!("    {} ", variable.name), variable.bytes as u64, String::new());
        }
        if let Some(obstacle) = self.obstacle {
            let _ = writeln!(text, "\nWay out: start it with ctx-launch. If that knows no route,");
            let _ = writeln!(text, "{}.", obstacle.way_out());
            if matches!(obstacle, Obstacle::Total { .. }) {
                text += "Or make room: unset large variables, or raise ulimit -s.\n";
            }
        }
        text
    }
}

/// Their names only: values may be secret.
fn largest_variables(request: &Request) -> Vec<Variable> {
    let mut entries: Vec<&[u8]> = request.exec.environment.iter().map(|it| it.as_bytes()).collect();
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.len()));
    let variable = |entry: &[u8]| Variable {
        name: text::abridged(&entry[..memchr::memchr(b'=', entry).unwrap_or(0)], 80),
        bytes: entry.len() + 1,
    };
    entries.into_iter().take(VARIABLES_SHOWN).map(variable).collect()
}
