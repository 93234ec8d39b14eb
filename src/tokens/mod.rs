//! Counting and cutting text by tokens, with the counts of OpenAI's tiktoken.
//!
//! Bytes that are not UTF-8 count as U+FFFD, which is what a client would send for them.

mod count;
mod cut;
pub mod piped;
mod words;

pub use count::Counter;
pub use cut::Splitter;

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// GPT-4o and later
    #[value(alias = "o200k_base")]
    O200k,
    /// GPT-4 and GPT-3.5
    #[value(alias = "cl100k_base")]
    Cl100k,
    /// Bytes divided by 4, rounded up
    Estimate,
}

/// The `--encoding` flag.
#[derive(clap::Args, Clone, Copy, Debug)]
pub struct EncodingFlag {
    /// How tokens are counted
    #[arg(long, value_enum, default_value = "o200k")]
    pub encoding: Encoding,
}

const BYTES_PER_ESTIMATED_TOKEN: u64 = 4;

impl Encoding {
    /// Loaded on first use, which is most of a usual run.
    fn tokenizer(self) -> Option<&'static bpe_openai::Tokenizer> {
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
