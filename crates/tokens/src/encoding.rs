//! The ways to count.

pub(crate) const BYTES_PER_ESTIMATED_TOKEN: u64 = 4;
/// No token of either vocabulary is longer.
pub(crate) const LONGEST_TOKEN: u64 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    O200k,
    Cl100k,
    /// Bytes divided by 4, rounded up.
    Estimate,
}

impl Encoding {
    pub const ALL: [Self; 3] = [Self::O200k, Self::Cl100k, Self::Estimate];

    pub fn name(self) -> &'static str {
        match self {
            Self::O200k => "o200k",
            Self::Cl100k => "cl100k",
            Self::Estimate => "estimate",
        }
    }

    /// Loaded on first use, which is most of a usual run.
    pub(crate) fn tokenizer(self) -> Option<&'static bpe_openai::Tokenizer> {
        match self {
            Self::O200k => Some(bpe_openai::o200k_base()),
            Self::Cl100k => Some(bpe_openai::cl100k_base()),
            Self::Estimate => None,
        }
    }

    /// Starts loading the vocabulary while other work goes on.
    pub fn preload(self) {
        let _ = std::thread::Builder::new().spawn(move || self.tokenizer());
    }
}
