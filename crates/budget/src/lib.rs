//! The search for the fullest text within a number of tokens, and the writer of excerpts.
//!
//! Only finished texts are counted, so a budget holds with any counter. This crate is internal.

mod excerpt;

use base::{Count, Result};
pub use excerpt::{Kept, Lines, MARK_BYTES, Run};

/// About how many bytes so many tokens are. Only a counter decides what fits.
pub fn bytes_in(tokens: u64) -> usize {
    // The cap keeps multiples of this from overflowing.
    usize::try_from(tokens.saturating_mul(4)).unwrap_or(usize::MAX).min(usize::MAX >> 10)
}

/// The tokens of `text`, if they are at most `most`. Of a much longer text only the start is counted.
pub fn count_up_to(text: &[u8], most: u64, counter: &mut dyn Count) -> Result<Option<u64>> {
    if counter.fewest_in(text.len() as u64) > most {
        return Ok(None);
    }
    // A word that is cut short can have a few more tokens than it has whole.
    let clearly_over = most.saturating_add(64);
    let mut length = 2 * bytes_in(clearly_over);
    while length < text.len() / 2 {
        if counter.count(&text[..length])? > clearly_over {
            return Ok(None);
        }
        length *= 2;
    }
    Ok(Some(counter.count(text)?).filter(|&tokens| tokens <= most))
}

pub struct Attempt<T> {
    pub made: T,
    /// Of the finished text.
    pub tokens: u64,
    /// A larger size would add nothing, so the search may end.
    pub is_complete: bool,
}

/// The fullest attempt that has at most `budget` tokens, or nothing if even size 0 has more.
///
/// `attempt` is given sizes up to `most`, starting at `guess`. They may be in any unit, such as bytes
/// or rows, as long as a larger size gives a longer text.
pub fn fullest<T>(
    budget: u64,
    guess: usize,
    most: usize,
    mut attempt: impl FnMut(usize) -> Result<Attempt<T>>,
) -> Result<Option<T>> {
    // The sizes that are still in question.
    let (mut low, mut high) = (0, most);
    let (mut size, mut best) = (guess.min(most), None::<Attempt<T>>);
    for round in 0.. {
        let tried = attempt(size)?;
        let tokens = tried.tokens;
        if tokens <= budget {
            if tried.is_complete || size == high || budget - tokens <= budget / 200 {
                return Ok(Some(tried.made));
            }
            (best, low) = (best.filter(|best| best.tokens > tokens).or(Some(tried)), size + 1);
        } else if size == low {
            break;
        } else {
            high = size - 1;
        }
        if best.is_some() && high - low < low / 200 {
            break;
        }
        // Proportion usually hits in a step or two. Halving ends the search where it does not.
        let scale = (0.998 * budget as f64 / tokens.max(1) as f64).min(8.0);
        let next = match round {
            0..3 => (size as f64 * scale) as usize,
            _ => low.midpoint(high).min(low.saturating_mul(2).max(size / 2)),
        };
        size = next.clamp(low, high);
    }
    Ok(best.map(|best| best.made))
}

/// The highest limit on each of `sizes` that keeps their sum within `total`.
pub fn fair_share(mut sizes: Vec<u64>, mut total: u64) -> u64 {
    sizes.sort_unstable();
    for (index, &size) in sizes.iter().enumerate() {
        let share = total / (sizes.len() - index) as u64;
        if size > share {
            return share;
        }
        total -= size;
    }
    u64::MAX
}
