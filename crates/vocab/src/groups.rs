//! The features of an estimate, and where each one's weight lies. After a change, run fit/fit.py.
//!
//! A word that is common in OpenAI's vocabularies tends to be cheap in Claude's, so most features
//! pair a rank with a length or a script.

/// A table of features, with a row and a column for each.
pub struct Group {
    start: usize,
    rows: usize,
    pub columns: usize,
}

impl Group {
    const fn then(&self, rows: usize, columns: usize) -> Self {
        Self { start: self.start + self.rows * self.columns, rows, columns }
    }

    /// The last row and the last column stand for all later ones.
    #[inline(always)]
    pub fn at(&self, row: usize, column: usize) -> usize {
        self.start + row.min(self.rows - 1) * self.columns + column.min(self.columns - 1)
    }

    #[inline(always)]
    pub fn hashed(&self, key: u64) -> usize {
        self.start + (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize % self.columns
    }
}

pub const RARITIES: usize = 16;
pub const SCRIPTS: usize = 13;
pub const CASES: usize = 3;
/// Symbols and white space in ASCII, and two more for digits and the other control characters.
pub const SYMBOLS: &[u8; 36] = b"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~ \t\n\r";
pub const SIGNS: usize = SYMBOLS.len() + 2;

/// A word's script and case, by what leads it: nothing, a space, or something else.
pub const WORD: Group = Group { start: 0, rows: SCRIPTS * CASES, columns: 3 };
/// The sign that leads a word, by the word's case.
pub const LEAD: Group = WORD.then(SIGNS, CASES);
/// A token's script, by its rarity.
pub const TOKEN: Group = LEAD.then(2 * SCRIPTS, RARITIES);
/// A token's script, by its length.
pub const TOKEN_LENGTH: Group = TOKEN.then(SCRIPTS, 24);
/// Each of o200k's commonest tokens.
pub const COMMON: Group = TOKEN_LENGTH.then(1, 4096);
/// An ASCII word's rarity in cl100k after a space and in small letters, by its length.
pub const PLAIN: Group = COMMON.then(RARITIES, 14);
/// The same rarity, by the word's case and what leads it.
pub const PLAIN_CASE: Group = PLAIN.then(RARITIES, 3 * CASES);
/// The word's rarity in cl100k in its own case and with nothing before it, by its length.
pub const BARE: Group = PLAIN_CASE.then(RARITIES, 14);
/// An ASCII word's case, by its length.
pub const CASE_LENGTH: Group = BARE.then(CASES, 14);
/// Two ASCII letters in a word that is not a common one. They tell languages apart.
pub const LETTERS: Group = CASE_LENGTH.then(27, 27);
/// A hash of three letters in a row, where the word's edges count as letters.
pub const TRIPLE: Group = LETTERS.then(1, 8192);
/// A sign, or a run of one.
pub const SIGN: Group = TRIPLE.then(1, SIGNS + 1);
/// Two signs in a row, or a sign at either end of a piece.
pub const SIGN_PAIR: Group = SIGN.then(SIGNS + 1, SIGNS + 1);
/// A run of one sign, by its length.
pub const RUN_LENGTH: Group = SIGN_PAIR.then(SIGNS, 34);
/// A run of one sign, by each power of two in its length, and last for each repeat.
pub const RUN_PART: Group = RUN_LENGTH.then(SIGNS, 8);
/// A repeat of a symbol beyond ASCII, and a hash of that symbol.
pub const REPEAT: Group = RUN_PART.then(1, 1);
pub const REPEAT_OF: Group = REPEAT.then(1, 509);
/// A hash of a character beyond ASCII that is a token of o200k.
pub const CHARACTER: Group = REPEAT_OF.then(1, 4096);
/// A block of 128 characters.
pub const BLOCK: Group = CHARACTER.then(1, 0x401);
/// A character's script, by its own rarity in o200k and in cl100k.
pub const CHARACTER_RARITY: Group = BLOCK.then(2 * SCRIPTS, RARITIES);

/// How many features there are.
pub const FEATURES: usize = CHARACTER_RARITY.then(0, 0).start;
