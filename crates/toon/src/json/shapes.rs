//! The key lists of objects, each worked out once.
//!
//! Most objects have the keys of an earlier one. So the keys read so far are a path in a trie, and
//! each step remembers what followed it last time: the usual key costs one comparison, together with
//! its comma, colon and white space, and is never unescaped, hashed, checked for repeats or quoted
//! again.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use crate::fault::Fault;
use crate::lanes::{Lanes, PADDING, WIDTH, block};
use crate::options::ParseOptions;
use crate::quoting::{self, Escapes};

/// A key's TOON form, as a span of `Shapes::names`. Equal keys have equal spans.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub start: u32,
    pub end: u32,
}

pub struct Shapes {
    pub names: Vec<u8>,
    /// The keys of shape `n` lie between `bounds[n]` and `bounds[n + 1]`. Shape 0 has none.
    bounds: Vec<u32>,
    keys: Vec<Key>,
    /// Some object has a key twice.
    pub has_repeats: bool,
}

impl Shapes {
    #[inline(always)]
    pub fn keys(&self, shape: usize) -> &[Key] {
        &self.keys[self.bounds[shape] as usize..self.bounds[shape + 1] as usize]
    }

    pub fn name(&self, key: Key) -> &[u8] {
        &self.names[key.start as usize..key.end as usize]
    }
}

/// A number of a step. Step 0 is the start of every object, and stands for "none" in a guess.
pub type Step = u32;
const UNKNOWN: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct TrieNode {
    parent: Step,
    /// The key as it was first spelled in the input, with its quotes.
    start: u32,
    length: u32,
    /// Guesses: the next key, and the first key of an object in this key's value.
    next: Step,
    inner: Step,
    /// Where the text from this key's value to that of `next` was last seen, such as `, "id": `.
    gap_start: u32,
    gap_length: u32,
    /// Of an object that ends here.
    shape: u32,
    is_stripped: bool,
    has_repeats: bool,
    /// Its children are in `Trie::forks`. Otherwise `next` is the only one.
    is_fork: bool,
}

pub struct Trie<'a> {
    /// As much as has arrived.
    pub text: &'a [u8],
    options: &'a ParseOptions<'a>,
    nodes: Vec<TrieNode>,
    forks: HashTable<Step>,
    known_keys: HashTable<Key>,
    /// For a shape's path that repeats a key: which member gives each key its value.
    winners: HashMap<Step, Vec<u32>>,
    hasher: DefaultHashBuilder,
    plain: Vec<u8>,
    shapes: Shapes,
}

impl<'a> Trie<'a> {
    pub fn new(text: &'a [u8], options: &'a ParseOptions<'a>) -> Self {
        Self {
            text,
            options,
            nodes: vec![TrieNode { is_fork: true, ..TrieNode::default() }],
            forks: HashTable::new(),
            known_keys: HashTable::new(),
            winners: HashMap::new(),
            hasher: DefaultHashBuilder::default(),
            plain: Vec::new(),
            shapes: Shapes {
                names: Vec::new(),
                bounds: vec![0, 0],
                keys: Vec::new(),
                has_repeats: false,
            },
        }
    }

    /// If the text at `at`, behind the value of `from`, leads to the next value just as it did last
    /// time: the step of that value's key, and where that text ends.
    #[inline(always)]
    pub fn guess_gap(&self, lanes: impl Lanes, from: Step, at: usize) -> Option<(Step, usize)> {
        let node = &self.nodes[from as usize];
        let (start, length) = (node.gap_start as usize, node.gap_length as usize);
        (length > 0 && lanes.common_length(self.text, start, at) >= length)
            .then_some((node.next, at + length))
    }

    /// To be called whenever a key has been read after that of `from`.
    #[inline(always)]
    pub fn note_gap(&mut self, from: Step, start: usize, end: usize) {
        let node = &mut self.nodes[from as usize];
        (node.gap_start, node.gap_length) = (start as u32, (end - start) as u32);
    }

    /// If the guessed key is at `at`: its step, and where it ends.
    /// `outer` is the step whose value holds this object.
    #[inline(always)]
    pub fn guess(
        &self,
        lanes: impl Lanes,
        outer: Step,
        from: Step,
        at: usize,
    ) -> Option<(Step, usize)> {
        let step = if from == 0 {
            self.nodes[outer as usize].inner
        } else {
            self.nodes[from as usize].next
        };
        let node = &self.nodes[step as usize];
        let (start, length) = (node.start as usize, node.length as usize);
        let is_there = match length {
            0 => false,
            1..=WIDTH => {
                lanes.same(block(self.text, start), block(self.text, at)).trailing_ones() as usize
                    >= length
            }
            // A byte must have arrived behind it too.
            _ => self.text[at..self.text.len() - 1].starts_with(&self.text[start..start + length]),
        };
        is_there.then_some((step, at + length))
    }

    /// The step for the key between `start` and `end`, which becomes the next guess.
    pub fn step(
        &mut self,
        outer: Step,
        from: Step,
        start: usize,
        end: usize,
    ) -> Result<Step, Fault> {
        let Self { text, nodes, forks, hasher, plain, options, .. } = self;
        let edge = |nodes: &[TrieNode], step: Step| {
            let node = &nodes[step as usize];
            (node.parent, &text[node.start as usize..][..node.length as usize])
        };
        let hash = |nodes: &[TrieNode], step: Step| hasher.hash_one(edge(nodes, step));
        let parent = nodes[from as usize];
        if !parent.is_fork && parent.next != 0 {
            forks.insert_unique(hash(nodes, parent.next), parent.next, |&it| hash(nodes, it));
            nodes[from as usize].is_fork = true;
        }
        let wanted = (from, &text[start..end]);
        let fork_hash = nodes[from as usize].is_fork.then(|| hasher.hash_one(wanted));
        let step =
            match fork_hash.and_then(|hash| forks.find(hash, |&it| edge(nodes, it) == wanted)) {
                Some(&known) => known,
                None => {
                    let is_stripped = !options.strip_keys.is_empty() && {
                        quoting::unquote(text, start, Escapes::Json, plain)?;
                        options.strip_keys.iter().any(|key| key.as_bytes() == plain)
                    };
                    let (start, length) = (start as u32, (end - start) as u32);
                    let step = nodes.len() as Step;
                    // A new key's value is most likely like its neighbour's, as in a map of records.
                    let (inner, shape) = (parent.inner, UNKNOWN);
                    nodes.push(TrieNode {
                        parent: from,
                        start,
                        length,
                        inner,
                        shape,
                        is_stripped,
                        ..TrieNode::default()
                    });
                    if let Some(fork_hash) = fork_hash {
                        forks.insert_unique(fork_hash, step, |&it| hash(nodes, it));
                    }
                    step
                }
            };
        match from {
            0 => nodes[outer as usize].inner = step,
            _ => nodes[from as usize].next = step,
        }
        Ok(step)
    }

    #[inline(always)]
    pub fn is_stripped(&self, step: Step) -> bool {
        self.nodes[step as usize].is_stripped
    }

    /// The shape of an object whose last key is `step`. If it repeats a key, also which member
    /// gives each key its value.
    #[inline(always)]
    pub fn shape(&mut self, step: Step) -> Result<(usize, Option<&[u32]>), Fault> {
        if self.nodes[step as usize].shape == UNKNOWN {
            self.work_out_shape(step)?;
        }
        let node = &self.nodes[step as usize];
        Ok((node.shape as usize, node.has_repeats.then(|| &self.winners[&step][..])))
    }

    fn work_out_shape(&mut self, last: Step) -> Result<(), Fault> {
        let first_key = self.shapes.keys.len();
        let names_before = self.shapes.names.len() as u32;
        // Keys that are new with this shape cannot repeat one another unless one is found again.
        let mut may_repeat = false;
        let mut step = last;
        while step != 0 {
            let node = self.nodes[step as usize];
            if !node.is_stripped {
                let known = self.known_keys.len();
                let key = self.key_at(node.start as usize)?;
                may_repeat |= key.start < names_before || known == self.known_keys.len();
                self.shapes.keys.push(key);
            }
            step = node.parent;
        }
        self.shapes.keys[first_key..].reverse();
        if may_repeat && has_repeats(&self.shapes.keys[first_key..]) {
            let winners = drop_repeats(&mut self.shapes.keys, first_key);
            self.winners.insert(last, winners);
            self.nodes[last as usize].has_repeats = true;
            self.shapes.has_repeats = true;
        }
        self.nodes[last as usize].shape = self.shapes.bounds.len() as u32 - 1;
        self.shapes.bounds.push(self.shapes.keys.len() as u32);
        Ok(())
    }

    fn key_at(&mut self, quote: usize) -> Result<Key, Fault> {
        let Self { text, known_keys, hasher, plain, shapes, options, .. } = self;
        quoting::unquote(text, quote, Escapes::Json, plain)?;
        let start = shapes.names.len();
        if quoting::is_bare_key(plain) {
            shapes.names.extend_from_slice(plain);
        } else {
            quoting::quote(plain, Escapes::Toon(options.dialect.spec), |piece| {
                shapes.names.extend_from_slice(piece)
            });
        }
        let end = u32::try_from(shapes.names.len())
            .map_err(|_| Fault::new(quote, "more than 4 GiB of keys"))?;
        let fresh = Key { start: start as u32, end };
        let hash = |key: &Key| hasher.hash_one(shapes.name(*key));
        let is_same = |key: &Key| shapes.name(*key) == shapes.name(fresh);
        let key = *known_keys.entry(hash(&fresh), is_same, hash).or_insert(fresh).get();
        if key != fresh {
            shapes.names.truncate(start);
        }
        Ok(key)
    }

    pub fn finish(mut self) -> Shapes {
        self.shapes.names.extend([0; PADDING]);
        self.shapes
    }
}

fn has_repeats(keys: &[Key]) -> bool {
    let mut starts: Vec<u32> = keys.iter().map(|key| key.start).collect();
    starts.sort_unstable();
    starts.windows(2).any(|pair| pair[0] == pair[1])
}

/// A repeated key keeps its first place and its last value, as in JavaScript.
fn drop_repeats(keys: &mut Vec<Key>, first_key: usize) -> Vec<u32> {
    let mut places: HashMap<Key, usize> = HashMap::new();
    let mut winners: Vec<u32> = Vec::new();
    for (member, key) in (0..).zip(keys.split_off(first_key)) {
        let place = *places.entry(key).or_insert_with(|| {
            keys.push(key);
            winners.push(0);
            winners.len() - 1
        });
        winners[place] = member;
    }
    winners
}
