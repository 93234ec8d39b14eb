//! A secret that one place gives away is one in every other place too, as where `set -x` prints
//! `TOKEN=…` and then `[ -z … ]`.

use std::collections::HashSet;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::secret::{Kind, Secret, is_alphanumeric};
use crate::values;

/// So many of one text are searched for. With more, building the search takes seconds.
const MOST: usize = 4096;
/// How many a stream remembers from one window to the next. So few are searched for with SIMD.
const REMEMBERED: usize = 64;

/// The secrets that were found last.
#[derive(Default)]
pub struct Known {
    values: Vec<(Vec<u8>, Kind)>,
    /// For `values`, until they change. Most windows of a stream bring no new one.
    search: Option<AhoCorasick>,
}

impl Known {
    /// Adds to `found` every other place in `text` where one of them, or a known one, stands.
    pub fn add_repeats(&mut self, text: &[u8], found: &mut Vec<Secret>) {
        let mut seen: HashSet<&[u8]> = self.values.iter().map(|(value, _)| &**value).collect();
        let values = found.iter().map(|it| (&text[it.span.clone()], it.kind));
        let new: Vec<(Vec<u8>, Kind)> = values
            .filter(|(value, _)| is_distinctive(value) && seen.insert(value))
            .take(MOST)
            .map(|(value, kind)| (value.to_vec(), kind))
            .collect();
        if !new.is_empty() {
            self.values.extend(new);
            self.search = None;
        }
        if self.search.is_none() && !self.values.is_empty() {
            let mut builder = AhoCorasick::builder();
            let values = self.values.iter().map(|(value, _)| value);
            self.search = builder.match_kind(MatchKind::LeftmostLongest).build(values).ok();
        }
        if let Some(search) = &self.search {
            let is_in_word = |at: usize| text.get(at).is_some_and(|&it| is_alphanumeric(it));
            // A long one is no part of a word by chance, so it may follow `-p` or `\n`.
            let repeats = search.find_iter(text).filter(|it| {
                it.len() >= 12 || !is_in_word(it.start().wrapping_sub(1)) && !is_in_word(it.end())
            });
            let kind = |it: &aho_corasick::Match| self.values[it.pattern().as_usize()].1;
            found.extend(repeats.map(|it| Secret { kind: kind(&it), span: it.range() }));
        }
        if self.values.len() > REMEMBERED {
            self.values.drain(..self.values.len() - REMEMBERED);
            self.search = None;
        }
    }
}

/// A password that is a plain word or a number stands for other things too.
fn is_distinctive(value: &[u8]) -> bool {
    let is_mixed = values::has_both_cases(value);
    (8..=128).contains(&value.len())
        && (is_mixed || value.iter().any(u8::is_ascii_digit))
        && (values::is_random(value) || is_mixed && values::is_chosen(value))
}
