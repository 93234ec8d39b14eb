//! Writes the vocabularies and the Unicode classes as tables that need no loading.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use regex_syntax::hir::{self, HirKind};
use tiktoken_rs::CoreBPE;

#[path = "src/layout.rs"]
mod layout;

use layout::{BLOCK, Key, NO_RANK, OFFSET_SHIFT, class};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=src/layout.rs");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    write_vocabulary(&out.join("o200k"), &tiktoken_rs::o200k_base().expect("o200k loads"));
    write_vocabulary(&out.join("cl100k"), &tiktoken_rs::cl100k_base().expect("cl100k loads"));
    write_classes(&out.join("classes"));
}

fn write(stem: &Path, extension: &str, bytes: &[u8]) {
    fs::write(stem.with_extension(extension), bytes).expect("OUT_DIR is writable");
}

fn write_vocabulary(stem: &Path, source: &CoreBPE) {
    // An unused rank lies between the ordinary tokens and the special ones.
    let tokens: Vec<Vec<u8>> = (0..).map_while(|rank| source.decode_bytes(&[rank]).ok()).collect();
    assert!(tokens.len() < NO_RANK as usize);
    let mut slots = vec![[0; 8]; 2 * tokens.len()];
    let mut pairs = vec![NO_RANK.to_le_bytes(); 1 << 16];
    let (mut text, mut filter) = (Vec::new(), vec![0; layout::FILTER_BITS / 8]);
    // In order of rank, so that the commonest tokens are found at the first try.
    for (rank, token) in (0u32..).zip(&tokens) {
        assert!(token.len() <= layout::LONGEST_TOKEN);
        if let [first, second] = token[..] {
            pairs[usize::from(u16::from_le_bytes([first, second]))] = rank.to_le_bytes();
            continue;
        }
        let key = Key::of(token, slots.len());
        filter[key.bit / 8] |= 1 << (key.bit % 8);
        let mut slot = key.mark | u64::from(rank);
        if token.len() > layout::INLINE {
            assert!(text.len() < 1 << (64 - OFFSET_SHIFT));
            slot |= (text.len() as u64) << OFFSET_SHIFT;
            text.extend_from_slice(token);
        }
        let mut at = key.home;
        while u64::from_le_bytes(slots[at]) != 0 {
            at = (at + 1) % slots.len();
        }
        slots[at] = slot.to_le_bytes();
    }
    write(stem, "slots", slots.as_flattened());
    write(stem, "pairs", pairs.as_flattened());
    write(stem, "filter", &filter);
    write(stem, "text", &text);
}

/// The classes come from the tables that tiktoken's own pattern uses.
fn write_classes(stem: &Path) {
    let mut classes = vec![class::OTHER; char::MAX as usize + 1];
    for (pattern, class) in [
        (r"[\p{Lu}\p{Lt}]", class::UPPER),
        (r"\p{Ll}", class::LOWER),
        (r"[\p{Lm}\p{Lo}]", class::CASELESS),
        (r"\p{M}", class::MARK),
        (r"\p{N}", class::NUMBER),
        (r"\s", class::SPACE),
        (r"[\r\n]", class::NEWLINE),
    ] {
        let parsed = regex_syntax::parse(pattern).expect("the pattern is valid");
        let HirKind::Class(hir::Class::Unicode(set)) = parsed.kind() else {
            panic!("{pattern} is not a class");
        };
        for range in set.ranges() {
            classes[range.start() as usize..=range.end() as usize].fill(class);
        }
    }
    let (mut index, mut blocks, mut known) = (Vec::new(), Vec::new(), HashMap::new());
    for block in classes.chunks(BLOCK) {
        index.push(*known.entry(block).or_insert_with(|| {
            blocks.extend_from_slice(block);
            u8::try_from(blocks.len() / BLOCK - 1).expect("at most 256 blocks differ")
        }));
    }
    write(stem, "index", &index);
    write(stem, "blocks", &blocks);
}
