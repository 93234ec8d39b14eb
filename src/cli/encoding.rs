//! `--encoding`.

use tokens::Encoding;

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum Name {
    /// GPT-4o and later
    #[value(alias = "o200k_base")]
    O200k,
    /// GPT-4 and GPT-3.5
    #[value(alias = "cl100k_base")]
    Cl100k,
    /// An estimate for Claude from 4.7 on
    Claude,
    /// An estimate for Claude 3 to 4.6
    #[value(name = "claude-3")]
    Claude3,
    /// Bytes divided by 4, rounded up
    Estimate,
}

#[derive(clap::Args, Clone, Copy, Debug)]
pub struct EncodingFlag {
    /// How tokens are counted
    #[arg(long, value_enum, default_value = "o200k")]
    encoding: Name,
}

impl EncodingFlag {
    pub fn get(self) -> Encoding {
        match self.encoding {
            Name::O200k => Encoding::O200k,
            Name::Cl100k => Encoding::Cl100k,
            Name::Claude => Encoding::Claude,
            Name::Claude3 => Encoding::Claude3,
            Name::Estimate => Encoding::Estimate,
        }
    }
}
