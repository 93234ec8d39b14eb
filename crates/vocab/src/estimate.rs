//! Estimates of Claude's counts, for which Anthropic publishes no tokenizer.
//!
//! Each of o200k's pieces weighs the sum of the weights of its features. fit/fit.py fits those.

use crate::features;
use crate::groups::FEATURES;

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
    // No text is free, so that a budget bounds the length of what fits in it.
    sum.max(lengths.len() as i64) as u64
}
