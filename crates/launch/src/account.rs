//! The account of one payload in one command line.

use base::text;

use crate::exec::Usage;
use crate::plan::{Facts, Request};
use crate::refusal::Obstacle;

const VARIABLES_SHOWN: usize = 5;

/// Its JSON form is promised to users.
#[derive(Debug, serde::Serialize)]
pub struct Account {
    pub verdict: &'static str,
    pub reason: Option<&'static str>,
    pub payload: u64,
    /// False where `payload` is only as much as was read.
    pub payload_exact: bool,
    pub max_payload: u64,
    /// The room for arguments and environment together, and what this command line takes of it.
    pub limit: u64,
    pub used: u64,
    pub margin: u64,
    pub string_limit: u64,
    pub longest_argument: u64,
    /// The limit that sets `max_payload`: `string` or `total`.
    pub binding: &'static str,
    pub usage: Usage,
    pub largest_variables: Vec<Variable>,
    #[serde(skip)]
    pub obstacle: Option<Obstacle>,
}

#[derive(Debug, serde::Serialize)]
pub struct Variable {
    pub name: String,
    pub bytes: usize,
}

/// The longest argument and the sum, if the payload had `size` bytes.
fn measure(request: &Request, size: u64) -> (u64, Usage) {
    let facts = [Some(Facts { size, ..request.facts[0].unwrap_or_default() })];
    let request = Request { facts: &facts, ..*request };
    let words = &request.line.words;
    (words.iter().map(|word| request.size(word)).max().unwrap_or(0), request.usage(words))
}

/// The largest payload that its size does not keep out of the arguments; 0 if there is none.
pub fn max_payload(request: &Request) -> u64 {
    let limits = request.exec.limits;
    let fits = |size: u64| {
        let (longest, usage) = measure(request, size);
        longest <= limits.string
            && usage.total().saturating_add(request.options.margin) <= limits.total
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
        let reason = obstacle.map(|it| it.explained().0).or(only_paths);
        let is_string_bound = measure(request, max_payload + 1).0 > limits.string;
        Self {
            verdict: if reason.is_none() { "inline" } else { "file" },
            reason,
            payload,
            payload_exact,
            max_payload,
            limit: limits.total,
            used: usage.total(),
            margin: request.options.margin,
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
