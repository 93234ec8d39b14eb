//! Telling a new kind of line from one more of a known kind. A line's template is its words, less
//! those that look like numbers, times or identifiers.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::signs::{Level, Signs};
use super::words::{Line, each_word, mix};

/// Past this many, only lines that look like trouble get a template, up to twice as many.
const MOST: usize = 100_000;
/// A family with more templates has a name where they differ.
const LARGE_FAMILY: u16 = 50;
const WORD_BITS: u32 = 20;

/// Hashes of a line's template, and of its family.
#[derive(Clone, Copy)]
pub struct Key {
    template: u64,
    family: u64,
}

impl Key {
    pub fn of(line: Line) -> Self {
        let (mut template, mut family, mut count) = (0, 0, 0);
        each_word(line, |word| {
            template = mix(template, word);
            family = if count < 3 { template } else { family };
            count += 1;
        });
        Self { template, family: mix(family, count) }
    }

    /// Lines with the same words differ if only some are errors, as with an HTTP status.
    pub fn at(self, level: Level) -> Self {
        Self { template: mix(self.template, level as u64), family: mix(self.family, level as u64) }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Seen {
    /// Past the end of `templates` for a line that found no room.
    pub template: u32,
    /// How many earlier lines had its template.
    pub before: u32,
    /// How many earlier templates had its first words and its length, and so may differ in a name.
    pub relatives: u16,
    /// How many of its words no earlier line had. Counted only for a new template with a time.
    pub new_words: u8,
}

pub struct Templates {
    /// By hash, indexes into the two lists.
    known: HashMap<u64, u32>,
    known_families: HashMap<u64, u32>,
    templates: Vec<Template>,
    families: Vec<Family>,
    /// A bit for each hash of a word. A clash only moves a score a little.
    words: Vec<u64>,
}

struct Template {
    lines: u64,
    family: u32,
    relatives: u16,
}

#[derive(Default)]
struct Family {
    lines: u64,
    templates: u16,
}

impl Default for Templates {
    fn default() -> Self {
        Self {
            known: HashMap::new(),
            known_families: HashMap::new(),
            templates: Vec::new(),
            families: Vec::new(),
            words: vec![0; (1 << WORD_BITS) / 64],
        }
    }
}

impl Templates {
    pub fn find(&self, key: &Key) -> Option<u32> {
        self.known.get(&key.template).copied()
    }

    pub fn see_again(&mut self, template: u32, times: u64) -> Seen {
        let Template { lines, family, relatives } = &mut self.templates[template as usize];
        let before = u32::try_from(*lines).unwrap_or(u32::MAX);
        *lines += times;
        self.families[*family as usize].lines += times;
        Seen { template, before, relatives: *relatives, new_words: 0 }
    }

    pub fn see_new(&mut self, key: Key, text: &str, signs: &Signs, times: u64) -> Seen {
        let new_words = if signs.has_time { self.learn_words(text.into()) } else { 0 };
        let mut seen = Seen { template: u32::MAX, before: 0, relatives: 0, new_words };
        let has_room =
            self.templates.len() < if signs.level >= Level::Trouble { 2 * MOST } else { MOST };
        let family = match self.known_families.entry(key.family) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(_) if !has_room => return seen,
            Entry::Vacant(new) => {
                self.families.push(Family::default());
                *new.insert(self.families.len() as u32 - 1)
            }
        };
        let Family { lines, templates } = &mut self.families[family as usize];
        *lines += times;
        seen.relatives = std::mem::replace(templates, templates.saturating_add(1));
        if has_room {
            seen.template = self.templates.len() as u32;
            self.templates.push(Template { lines: times, family, relatives: seen.relatives });
            self.known.insert(key.template, seen.template);
        }
        seen
    }

    pub fn count(&self) -> usize {
        self.templates.len()
    }

    /// How many lines so far were like this one. The first of a large family stands for all of it.
    pub fn total(&self, seen: &Seen) -> u64 {
        let Some(template) = self.templates.get(seen.template as usize) else { return 1 };
        let family = &self.families[template.family as usize];
        if seen.relatives == 0 && family.templates > LARGE_FAMILY {
            family.lines
        } else {
            template.lines
        }
    }

    /// How many lines so far had the template of this one.
    pub fn lines(&self, seen: &Seen) -> u32 {
        let lines = self.templates.get(seen.template as usize).map_or(1, |it| it.lines);
        u32::try_from(lines).unwrap_or(u32::MAX)
    }

    fn learn_words(&mut self, line: Line) -> u8 {
        let mut new: u8 = 0;
        each_word(line, |word| {
            let index = (mix(0, word) >> (64 - WORD_BITS)) as usize;
            let (bits, bit) = (&mut self.words[index / 64], 1 << (index % 64));
            new = new.saturating_add(u8::from(*bits & bit == 0));
            *bits |= bit;
        });
        new
    }
}

/// About log2(1 + count).
pub fn doublings(count: u32) -> f32 {
    (u32::BITS - count.leading_zeros()) as f32
}

pub fn hash(text: &str) -> u64 {
    Key::of(text.into()).template
}
