//! Finding a cut with a built-in encoding, whose words have weights that add up.

use std::convert::Infallible;

use base::{MaxBytes, Result, Source};
use vocab::{UNIT, words};

use crate::built_in::BuiltIn;
use crate::cut::{Cut, End, first_window};
use crate::encoding::BYTES_PER_ESTIMATED_TOKEN;
use crate::stream;

/// Long parts are much quicker to weigh than their words, so the search narrows in these steps.
const PART_SIZES: [usize; 3] = [8192, 384, 1];

impl Cut for BuiltIn {
    fn fit(
        &mut self,
        end: End,
        text: &[u8],
        budget: u64,
        is_complete: bool,
    ) -> Result<Option<usize>> {
        let Some(core) = self.cores.first_mut() else {
            let size = budget.saturating_mul(BYTES_PER_ESTIMATED_TOKEN);
            return Ok(
                (is_complete || text.len() as u64 > size).then(|| end.take(text, size).len())
            );
        };
        let mut reach = first_window(budget);
        loop {
            let is_short = text.len() as u64 <= reach;
            let window = match end {
                _ if is_complete || !is_short => end.take(text, reach),
                // The farthest word may go on.
                End::Head => &text[..words::last_boundary(text, 1)],
                End::Tail => &text[words::next_boundary(text, 1)..],
            };
            match cut_within(core, end, window, budget.saturating_mul(UNIT)) {
                Some(size) => return Ok(Some(size)),
                None if is_short => return Ok(is_complete.then_some(text.len())),
                None => reach = reach.saturating_mul(2),
            }
        }
    }

    fn count_source(&mut self, start: &[u8], source: &mut Source, limit: MaxBytes) -> Result<u64> {
        stream::count(self, start, source, limit)
    }
}

/// How many bytes from `end` of `text` weigh at most `left`, or `None` if all of it does.
fn cut_within(core: &mut vocab::Counter, end: End, text: &[u8], mut left: u64) -> Option<usize> {
    let (mut size, mut too_heavy) = (0, text);
    for part_size in PART_SIZES {
        let mut parts: Vec<&[u8]> = words::parts(too_heavy, part_size).collect();
        if end == End::Tail {
            parts.reverse();
        }
        too_heavy = parts.into_iter().find(|part| {
            let rest = left.checked_sub(core.weigh(part));
            rest.inspect(|&rest| (size, left) = (size + part.len(), rest)).is_none()
        })?;
    }
    Some(size + cut_word(core, end, too_heavy, left))
}

/// Cuts between two of the word's own tokens where it can.
fn cut_word(core: &mut vocab::Counter, end: End, word: &[u8], left: u64) -> usize {
    let mut tokens = core.tokens(word);
    if end == End::Tail {
        tokens.reverse();
    }
    let (mut sizes, mut weight): (Vec<u64>, u64) = (vec![0], 0);
    for token in tokens {
        weight += token.weight;
        if weight > left {
            break;
        }
        sizes.push(sizes[sizes.len() - 1] + token.length as u64);
    }
    let Ok(size) = end.back_off(word, &sizes, |cut| Ok::<_, Infallible>(core.weigh(cut) <= left));
    size
}
