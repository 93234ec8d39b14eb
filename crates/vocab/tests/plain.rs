//! Byte-pair encoding as it is defined, with no regard for speed.

use std::collections::HashMap;

use fancy_regex::Regex;
use tiktoken_rs::CoreBPE;

pub const O200K_PATTERN: &str = tiktoken_rs::O200K_BASE_PAT_STR;
pub const CL100K_PATTERN: &str = concat!(
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+",
    r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s",
);

pub struct Plain {
    pattern: Regex,
    pub ranks: HashMap<Vec<u8>, u32>,
}

impl Plain {
    pub fn new(pattern: &str, vocabulary: &CoreBPE) -> Self {
        let ranks = (0..).map_while(|rank| Some((vocabulary.decode_bytes(&[rank]).ok()?, rank)));
        Self { pattern: Regex::new(pattern).unwrap(), ranks: ranks.collect() }
    }

    pub fn lengths(&self, text: &str) -> Vec<usize> {
        let pieces = self.pattern.find_iter(text).map(|piece| piece.unwrap().as_str());
        pieces.flat_map(|piece| self.merge(piece.as_bytes())).collect()
    }

    fn merge(&self, piece: &[u8]) -> Vec<usize> {
        let mut cuts: Vec<usize> = (0..=piece.len()).collect();
        while let Some((_, at)) = (1..cuts.len() - 1)
            .filter_map(|at| Some((self.ranks.get(&piece[cuts[at - 1]..cuts[at + 1]])?, at)))
            .min()
        {
            cuts.remove(at);
        }
        cuts.windows(2).map(|ends| ends[1] - ends[0]).collect()
    }
}
