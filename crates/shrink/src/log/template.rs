//! Telling a new kind of line from one more of a known kind. A line's template is its words, less
//! those that look like numbers, times or identifiers.

use hashbrown::HashMap;

use super::signs::{Level, Signs};

/// Past this many, only lines that look like trouble get a template, up to twice as many.
const MOST: usize = 100_000;
const FAMILY_BITS: u32 = 14;
const WORD_BITS: u32 = 20;

#[derive(Clone, Copy)]
pub struct Seen {
    /// Past the end of `totals` for a line that found no room.
    template: u32,
    /// How many earlier lines had its template.
    pub before: u32,
    /// How many earlier templates had its first words and its length, and so may differ in a name.
    pub relatives: u16,
    /// How many of its words no earlier line had. Counted only for a new template with a time.
    pub new_words: u8,
}

pub struct Templates {
    /// A template's index in `totals`, and its relatives.
    known: HashMap<u64, (u32, u16)>,
    totals: Vec<u64>,
    /// These two are indexed by hash. A clash only moves a score a little.
    families: Vec<u16>,
    words: Vec<u64>,
}

impl Default for Templates {
    fn default() -> Self {
        Self {
            known: HashMap::new(),
            totals: Vec::new(),
            families: vec![0; 1 << FAMILY_BITS],
            words: vec![0; (1 << WORD_BITS) / 64],
        }
    }
}

impl Templates {
    pub fn see(&mut self, text: &str, signs: &Signs, times: u64) -> Seen {
        let (mut hash, mut family, mut count) = (signs.level as u64, 0, 0);
        each_word(text, |word| {
            hash = mix(hash, word);
            family = if count < 3 { hash } else { family };
            count += 1;
        });
        if let Some(&(template, relatives)) = self.known.get(&hash) {
            let total = &mut self.totals[template as usize];
            let before = u32::try_from(*total).unwrap_or(u32::MAX);
            *total += times;
            return Seen { template, before, relatives, new_words: 0 };
        }

        let size = &mut self.families[(mix(family, count) >> (64 - FAMILY_BITS)) as usize];
        let relatives = std::mem::replace(size, size.saturating_add(1));
        let new_words = if signs.has_time { self.learn_words(text) } else { 0 };
        let mut template = u32::MAX;
        if self.totals.len() < if signs.level >= Level::Trouble { 2 * MOST } else { MOST } {
            template = self.totals.len() as u32;
            self.totals.push(times);
            self.known.insert(hash, (template, relatives));
        }
        Seen { template, before: 0, relatives, new_words }
    }

    /// How many lines so far had the same template.
    pub fn total(&self, seen: &Seen) -> u64 {
        self.totals.get(seen.template as usize).copied().unwrap_or(1)
    }

    fn learn_words(&mut self, text: &str) -> u8 {
        let mut new: u8 = 0;
        each_word(text, |word| {
            let index = (mix(0, word) >> (64 - WORD_BITS)) as usize;
            let (bits, bit) = (&mut self.words[index / 64], 1 << (index % 64));
            new = new.saturating_add(u8::from(*bits & bit == 0));
            *bits |= bit;
        });
        new
    }
}

pub fn hash(text: &str) -> u64 {
    let mut hash = 0;
    each_word(text, |word| hash = mix(hash, word));
    hash
}

fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

const HEX_LETTER: u8 = 1;
const LETTER: u8 = 2;
const DIGIT: u8 = 4;
const CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'f' | b'A'..=b'F' => HEX_LETTER,
            b'g'..=b'z' | b'G'..=b'Z' | 0x80.. => LETTER,
            b'0'..=b'9' => DIGIT,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Gives a hash of each word that has no digit and is not all hexadecimal letters.
fn each_word(text: &str, mut found: impl FnMut(u64)) {
    let (mut word, mut classes) = (0u64, 0);
    for &byte in text.as_bytes() {
        let class = CLASSES[usize::from(byte)];
        if class != 0 {
            word = word.rotate_left(7) ^ u64::from(byte);
            classes |= class;
            continue;
        }
        if classes & (LETTER | DIGIT) == LETTER {
            found(word);
        }
        (word, classes) = (0, 0);
    }
    if classes & (LETTER | DIGIT) == LETTER {
        found(word);
    }
}
