//! Estimates of Claude's counts, for which Anthropic publishes no tokenizer.
//!
//! Each of o200k's pieces weighs the sum of the weights of its features. After a change to the
//! features, run fit/fit.py to fit the weights again.

use crate::groups::*;
use crate::layout::class::{NEWLINE, NUMBER, OTHER, SPACE};
use crate::layout::{LONGEST_TOKEN, NO_RANK};
use crate::merge::Merger;
use crate::pattern::Pattern;
use crate::tables::{CL100K, O200K, class_of};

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

/// The weight of a piece whose o200k tokens have these lengths.
pub fn weigh(weights: &Weights, piece: &str, lengths: &[u8]) -> u64 {
    let mut sum = 0;
    of_piece(piece, lengths, &mut |feature| sum += i64::from(weights[feature]));
    // No token is free or longer than o200k's longest, so a text's size can rule it out of a budget.
    let least = (piece.len() as u64 * UNIT).div_ceil(LONGEST_TOKEN as u64);
    (sum.max(lengths.len() as i64) as u64).max(least)
}

/// Every feature of `text`, as often as it occurs, for the fit.
pub fn features_of(text: &str) -> Vec<usize> {
    let (mut merger, mut features) = (Merger::new(&O200K), Vec::new());
    for piece in Pattern::O200k.pieces(text, true) {
        of_piece(piece, merger.split(piece.as_bytes()), &mut |feature| features.push(feature));
    }
    features
}

/// Finds the features of a piece whose o200k tokens have these lengths.
fn of_piece(piece: &str, lengths: &[u8], add: &mut impl FnMut(usize)) {
    let is_letter = |c: char| c.is_ascii_alphabetic() || script_of(c) > SYMBOL;
    let start = piece.char_indices().take(2).find(|&(_, c)| is_letter(c));
    let (lead, word) = piece.split_at(start.map_or(piece.len(), |(at, _)| at));
    let is_ascii = piece.is_ascii();
    let script = match word.chars().find(|c| !c.is_ascii()) {
        Some(c) => script_of(c),
        None if !word.is_empty() => ASCII_WORD,
        None if has_run(piece) => RUN,
        None if is_ascii => ASCII_SIGN,
        None => SYMBOL,
    };
    let mut rest = piece.as_bytes();
    for &length in lengths {
        let token = rest.split_off(..usize::from(length)).unwrap_or_default();
        let rank = O200K.rank(token);
        add(TOKEN.at(2 * script + usize::from(lengths.len() > 1), rarity(rank)));
        add(TOKEN_LENGTH.at(script, token.len()));
        if (rank as usize) < COMMON.columns {
            add(COMMON.at(0, rank as usize));
        }
    }
    if word.is_empty() {
        return of_signs(lead, add);
    }
    of_word(lead, word, script, add);
    if !is_ascii {
        piece.chars().filter(|c| !c.is_ascii()).for_each(|c| of_character(c, add));
    }
}

/// Whether a character comes five times in a row.
fn has_run(piece: &str) -> bool {
    let (mut last, mut length) = ('\0', 0);
    piece.chars().any(|c| {
        (last, length) = (c, if c == last { length + 1 } else { 1 });
        length == 5
    })
}

fn of_word(lead: &str, word: &str, script: usize, add: &mut impl FnMut(usize)) {
    let case = word.chars().take(CASES - 1).take_while(|c| c.is_uppercase()).count();
    let led_by = usize::from(!lead.is_empty()) + usize::from(!lead.is_empty() && lead != " ");
    add(WORD.at(script * CASES + case, led_by));
    if let [sign] = *lead.as_bytes() {
        add(LEAD.at(sign_of(sign), case));
    }
    if script != HAN && script != HANGUL {
        // After a space a capital is the same word. Elsewhere it is often inside a name.
        let is_folded = case == 1 && led_by == 1;
        let mut letters = word.chars().map(|c| if is_folded { c.to_ascii_lowercase() } else { c });
        let mut triple = letters.next().map_or(0, u64::from);
        for c in letters.chain([' ']) {
            triple = (triple << 21 | u64::from(c)) & (u64::MAX >> 1);
            add(TRIPLE.hashed(triple));
        }
    }
    if script == ASCII_WORD {
        let mut plain = [b' '; 24];
        let plain = plain.get_mut(..=word.len()).map_or(NO_RANK, |plain| {
            plain[1..].copy_from_slice(word.as_bytes());
            plain.make_ascii_lowercase();
            CL100K.rank(plain)
        });
        add(PLAIN.at(rarity(plain), word.len() - 1));
        add(PLAIN_CASE.at(rarity(plain), 3 * case + led_by));
        add(BARE.at(rarity(CL100K.rank(word.as_bytes())), word.len() - 1));
        add(CASE_LENGTH.at(case, word.len() - 1));
        if plain < 8192 && case < 2 {
            return;
        }
    }
    if script == ASCII_WORD || script == LATIN {
        let letter = |byte: u8| usize::from((byte | 0x20).wrapping_sub(b'a'));
        for &[first, second] in word.as_bytes().array_windows() {
            add(LETTERS.at(letter(first), letter(second)));
        }
    }
}

fn of_signs(signs: &str, add: &mut impl FnMut(usize)) {
    let (mut last, mut rest) = (SIGNS, signs);
    while let Some(c) = rest.chars().next() {
        let after = rest.trim_start_matches(c);
        let length = (rest.len() - after.len()) / c.len_utf8();
        let sign = if c.is_ascii() { sign_of(c as u8) } else { SIGNS };
        add(SIGN.at(0, sign));
        add(SIGN_PAIR.at(last, sign));
        (last, rest) = (sign, after);
        if c.is_ascii_digit() {
            // 77 is no cheaper than 78.
            for _ in 1..length {
                add(SIGN.at(0, sign));
                add(SIGN_PAIR.at(sign, sign));
            }
        } else if c.is_ascii() {
            of_run(sign, length, add);
        } else {
            of_character(c, add);
            for _ in 1..length {
                add(REPEAT.at(0, 0));
                add(REPEAT_OF.hashed(c.into()));
            }
        }
    }
    add(SIGN_PAIR.at(last, SIGNS));
}

/// Vocabularies have runs whose lengths are powers of two, and often many short ones.
fn of_run(sign: usize, length: usize, add: &mut impl FnMut(usize)) {
    if length > 1 {
        add(RUN_LENGTH.at(sign, length));
        (0..length / 64).for_each(|_| add(RUN_PART.at(sign, 6)));
        (0..6).filter(|bit| length >> bit & 1 == 1).for_each(|bit| add(RUN_PART.at(sign, bit)));
        (1..length).for_each(|_| add(RUN_PART.at(sign, 7)));
    }
}

fn of_character(c: char, add: &mut impl FnMut(usize)) {
    add(BLOCK.at(0, c as usize / 128));
    let (mut bytes, script) = ([0; 4], script_of(c));
    let bytes = c.encode_utf8(&mut bytes).as_bytes();
    let rank = O200K.rank(bytes);
    if rank != NO_RANK {
        add(CHARACTER.hashed(c.into()));
    }
    add(CHARACTER_RARITY.at(2 * script, rarity(rank)));
    add(CHARACTER_RARITY.at(2 * script + 1, rarity(CL100K.rank(bytes))));
}

/// Two steps for each doubling of the rank. The last is for what is not a token.
fn rarity(rank: u32) -> usize {
    match u64::from(rank >> 10) {
        _ if rank == NO_RANK => RARITIES - 1,
        0 => 0,
        steps => ((steps * steps).ilog2() as usize).clamp(1, RARITIES - 2),
    }
}

fn sign_of(byte: u8) -> usize {
    static SIGN_OF: [u8; 256] = {
        let (mut signs, mut at) = ([SIGNS as u8 - 1; 256], 0);
        while at < SYMBOLS.len() {
            signs[SYMBOLS[at] as usize] = at as u8;
            signs[b'0' as usize + at % 10] = SIGNS as u8 - 2;
            at += 1;
        }
        signs
    };
    SIGN_OF[usize::from(byte)].into()
}

const ASCII_SIGN: usize = 0;
const SYMBOL: usize = 1;
const ASCII_WORD: usize = 2;
const LATIN: usize = 3;
const HAN: usize = 9;
const HANGUL: usize = 10;
const RUN: usize = 12;

fn script_of(c: char) -> usize {
    match c as u32 {
        _ if class_of(c) & (NEWLINE | NUMBER | OTHER | SPACE) != 0 => SYMBOL,
        ..0x370 | 0x1e00..0x1f00 => LATIN,
        0x370..0x400 => 4,   // Greek
        0x400..0x530 => 5,   // Cyrillic
        0x590..0x700 => 6,   // Hebrew and Arabic
        0x900..0xe00 => 7,   // the scripts of India
        0x3040..0x3100 => 8, // kana
        0x4e00..0xa000 => HAN,
        0xac00..0xd7b0 => HANGUL,
        _ => 11,
    }
}
