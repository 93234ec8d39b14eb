//! Estimates of Claude's counts, for which Anthropic publishes no tokenizer.
//!
//! Each of o200k's pieces weighs the sum of the weights of its features. fit/fit.py fits those.

use crate::features;
use crate::groups::FEATURES;
use crate::layout::LONGEST_TOKEN;

/// The weight of one token. An estimate gives a word a fraction of a token.
pub const UNIT: u64 = 64;

/// In `UNIT`s to the token.
pub type Weights = [i16; FEATURES];

pub static CLAUDE: Weights = include!("../weights/claude.txt");
pub static CLAUDE_3: Weights = include!("../weights/claude-3.txt");

/// The share of a budget that is kept back, in percent: what 99% of the files in fit.py's margin
/// set need, rounded up.
const MARGIN: u64 = 7;

pub fn allowance(budget: u64) -> u64 {
    let kept_back = (u128::from(budget) * u128::from(MARGIN)).div_ceil(100) as u64;
    (budget - kept_back).max(budget.min(1))
}

/// Of a piece whose o200k tokens have these lengths.
pub fn weigh(weights: &Weights, piece: &str, lengths: &[u8]) -> u64 {
    let mut sum = 0;
    features::of_piece(piece, lengths, &mut |feature| sum += i64::from(weights[feature]));
    // No token is free or longer than o200k's longest, so a text's size can rule it out of a budget.
    let least = (piece.len() as u64 * UNIT).div_ceil(LONGEST_TOKEN as u64);
    (sum.max(lengths.len() as i64) as u64).max(least)
}
