//! The built-in ways to count.

pub(crate) const BYTES_PER_ESTIMATED_TOKEN: u64 = 4;
/// No token of either vocabulary is longer.
pub(crate) const LONGEST_TOKEN: u64 = vocab::LONGEST_TOKEN as u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    O200k,
    Cl100k,
    /// An estimate for Claude models from 4.7 on.
    Claude,
    /// An estimate for Claude models 3 to 4.6.
    Claude3,
    /// Bytes divided by 4, rounded up.
    Estimate,
}

impl Encoding {
    pub const ALL: [Self; 5] =
        [Self::O200k, Self::Cl100k, Self::Claude, Self::Claude3, Self::Estimate];

    pub fn name(self) -> &'static str {
        match self {
            Self::O200k => "o200k",
            Self::Cl100k => "cl100k",
            Self::Claude => "claude",
            Self::Claude3 => "claude-3",
            Self::Estimate => "estimate",
        }
    }

    pub(crate) fn vocabulary(self) -> Option<vocab::Encoding> {
        match self {
            Self::O200k => Some(vocab::Encoding::O200k),
            Self::Cl100k => Some(vocab::Encoding::Cl100k),
            Self::Claude => Some(vocab::Encoding::Claude),
            Self::Claude3 => Some(vocab::Encoding::Claude3),
            Self::Estimate => None,
        }
    }

    /// The highest count to allow when the model's own count must stay within `budget`.
    pub fn allowance(self, budget: u64) -> u64 {
        self.vocabulary().map_or(budget, |vocabulary| vocabulary.allowance(budget))
    }

    /// No text of `size` bytes has fewer tokens.
    pub fn fewest_in(self, size: u64) -> u64 {
        size.div_ceil(match self {
            Self::O200k | Self::Cl100k | Self::Claude | Self::Claude3 => LONGEST_TOKEN,
            Self::Estimate => BYTES_PER_ESTIMATED_TOKEN,
        })
    }
}
