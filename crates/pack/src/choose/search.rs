//! Finding the fullest text within a number of tokens.
//!
//! What to keep is planned in bytes, and only finished texts are counted. So a budget holds with
//! any counter, and nothing is counted that has no chance to go in.

use base::Result;

const USUAL_BYTES_PER_TOKEN: u64 = 4;
const MOST_ROUNDS: usize = 12;

/// After so many parts that do not fit, the room that is left is not worth filling.
pub const MOST_MISSES: usize = 32;

/// About how many bytes so many tokens are.
pub fn bytes_in(tokens: u64) -> usize {
    // The cap keeps multiples of this from overflowing.
    let bytes = tokens.saturating_mul(USUAL_BYTES_PER_TOKEN);
    usize::try_from(bytes).unwrap_or(usize::MAX).min(usize::MAX >> 10)
}

pub struct Attempt<T> {
    pub made: T,
    /// Of the finished text.
    pub tokens: u64,
    /// More room would add nothing.
    pub is_complete: bool,
}

/// The fullest of the attempts that have at most `budget` tokens. `attempt` is given a room in
/// bytes, which is never over `most`. Nothing, if even a room of 0 gives too much.
pub fn fullest<T>(
    budget: u64,
    most: usize,
    mut attempt: impl FnMut(usize) -> Result<Attempt<T>>,
) -> Result<Option<T>> {
    // The rooms that are still in question.
    let (mut low, mut high) = (0, most);
    let (mut room, mut best) = (bytes_in(budget).min(most), None::<Attempt<T>>);
    for round in 0..MOST_ROUNDS {
        let tried = attempt(room)?;
        let tokens = tried.tokens;
        if tokens <= budget {
            if tried.is_complete || budget - tokens <= budget / 200 {
                return Ok(Some(tried.made));
            }
            best = best.filter(|best| best.tokens > tokens).or(Some(tried));
            low = room + 1;
        } else if room == 0 {
            return Ok(None);
        } else {
            high = room - 1;
        }
        if low > high || best.is_some() && high - low < low / 200 {
            break;
        }
        // Proportion usually hits in a step or two. Halving ends the search where it does not.
        let scaled = (room as f64 * 0.998 * budget as f64 / tokens.max(1) as f64) as usize;
        room = match round < 4 && (low..=high).contains(&scaled) {
            true => scaled,
            false => low.midpoint(high).min(2 * low.max(room)),
        };
    }
    match best {
        Some(best) => Ok(Some(best.made)),
        None => Ok(Some(attempt(0)?).filter(|tried| tried.tokens <= budget).map(|it| it.made)),
    }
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
