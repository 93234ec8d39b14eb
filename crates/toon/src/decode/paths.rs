//! The key lists of earlier objects, as a trie.
//!
//! Most objects have the keys of an earlier one, and that had no repeat. So a key that follows the
//! same keys as last time is new to its object, and one comparison shows that.

use super::keys::{KeySet, Keys};
use crate::lanes::{Lanes, PADDING, WIDTH, block};

/// Once the trie is this large it learns no more, since the keys may all be data.
const MOST_STEPS: usize = 2048;
/// How many keys are remembered behind the same keys.
const MOST_FORKS: usize = 32;
/// An object with more keys than this is taken for a map.
const MOST_KEYS: usize = 64;

/// A number of a step. Step 0 is the start of every object, and stands for "none" in a link.
type Step = u16;

#[derive(Clone, Copy)]
struct Node {
    name: [u8; PADDING],
    length: u8,
    parent: Step,
    /// Guesses: the next key, and the first key of an object in this key's value.
    next: Step,
    inner: Step,
    /// The keys that have followed this one are a chain.
    first_child: Step,
    sibling: Step,
}

/// One object's keys so far.
#[derive(Clone, Copy)]
pub struct Path {
    /// `None` once it has left the trie. From then on its keys are in `set`.
    last: Option<Step>,
    guess: Step,
    /// The step whose value holds this object.
    outer: Step,
    set: KeySet,
}

pub struct Paths {
    nodes: Vec<Node>,
    keys: Keys,
}

impl Default for Paths {
    fn default() -> Self {
        Self { nodes: vec![Node::new(0, &[], 0)], keys: Keys::default() }
    }
}

impl Node {
    fn new(parent: Step, key: &[u8], sibling: Step) -> Self {
        let mut name = [0; PADDING];
        name[..key.len()].copy_from_slice(key);
        Self { name, length: key.len() as u8, parent, next: 0, inner: 0, first_child: 0, sibling }
    }

    /// Whether `text` starts with its key.
    #[inline(always)]
    fn starts(&self, lanes: impl Lanes, text: &[u8; PADDING]) -> bool {
        let common = lanes.same(block(text, 0), block(&self.name, 0)).trailing_ones() as usize;
        common >= self.length.into() || common == WIDTH && text.starts_with(self.key())
    }

    fn key(&self) -> &[u8] {
        &self.name[..self.length.into()]
    }
}

impl Paths {
    /// For a container that is the value at hand of `outer`.
    #[inline(always)]
    pub fn open(&self, outer: Option<&Path>) -> Path {
        let outer = outer.map_or(0, |it| it.last.filter(|&last| last != 0).unwrap_or(it.outer));
        let guess = self.nodes[usize::from(outer)].inner;
        Path { last: Some(0), guess, outer, set: self.keys.open() }
    }

    #[inline(always)]
    pub fn close(&mut self, path: &Path) {
        if path.last.is_none() {
            self.keys.close(path.set);
        }
    }

    /// Adds `text[start..end]` to the innermost object. False if it was there.
    #[inline(always)]
    pub fn insert(
        &mut self,
        lanes: impl Lanes,
        path: &mut Path,
        text: &[u8],
        start: usize,
        end: usize,
    ) -> bool {
        let (node, length) = (&self.nodes[usize::from(path.guess)], end - start);
        if path.guess != 0
            && length == node.length.into()
            && let Some(key) = text[start..].first_chunk::<PADDING>()
            && node.starts(lanes, key)
        {
            (path.last, path.guess) = (Some(path.guess), node.next);
            return true;
        }
        self.insert_unforeseen(path, text, start, end)
    }

    #[inline(never)]
    fn insert_unforeseen(
        &mut self,
        path: &mut Path,
        text: &[u8],
        start: usize,
        end: usize,
    ) -> bool {
        if let Some(last) = path.last {
            if let Some(step) = self.step(last, &text[start..end]) {
                match last {
                    0 => self.nodes[usize::from(path.outer)].inner = step,
                    _ => self.nodes[usize::from(last)].next = step,
                }
                (path.last, path.guess) = (Some(step), self.nodes[usize::from(step)].next);
                return true;
            }
            (path.last, path.guess, path.set) = (None, 0, self.keys.open());
            for (_, node) in chain(&self.nodes, last, |node| node.parent) {
                self.keys.insert(path.set, &node.name, 0, node.length.into());
            }
        }
        self.keys.insert(path.set, text, start, end)
    }

    /// The step of `key` behind `last`. `None` if it is a repeat, or is not worth remembering.
    fn step(&mut self, last: Step, key: &[u8]) -> Option<Step> {
        let (first_child, mut forks) = (self.nodes[usize::from(last)].first_child, 0);
        for (step, child) in chain(&self.nodes, first_child, |node| node.sibling) {
            if child.key() == key {
                return Some(step);
            }
            forks += 1;
        }
        if key.len() > PADDING || forks >= MOST_FORKS || self.nodes.len() >= MOST_STEPS {
            return None;
        }
        let mut earlier = chain(&self.nodes, last, |node| node.parent);
        if earlier.by_ref().take(MOST_KEYS).any(|(_, it)| it.key() == key)
            || earlier.next().is_some()
        {
            return None;
        }
        drop(earlier);
        let step = self.nodes.len() as Step;
        self.nodes.push(Node::new(last, key, first_child));
        self.nodes[usize::from(last)].first_child = step;
        Some(step)
    }
}

/// The steps from `first` on, each found by `link` in the one before.
fn chain(
    nodes: &[Node],
    first: Step,
    link: fn(&Node) -> Step,
) -> impl Iterator<Item = (Step, &Node)> {
    let at = |step: Step| (step != 0).then(|| (step, &nodes[usize::from(step)]));
    std::iter::successors(at(first), move |(_, node)| at(link(node)))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::lanes::Portable;

    #[test]
    fn repeats_are_those_that_a_plain_set_for_each_object_finds() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (choices, most_keys, strays) in [(4, 5, 2), (12, 12, 9), (60, 8, 1), (300, 150, 200)] {
            let mut paths = Paths::default();
            let mut open = vec![(paths.open(None), HashSet::new())];
            for _ in 0..30_000 {
                match rng.usize(..2 * most_keys) {
                    0 => open.push((paths.open(open.last().map(|it| &it.0)), HashSet::new())),
                    1 | 2 if open.len() > 1 => paths.close(&open.pop().unwrap().0),
                    _ => {}
                }
                // Most objects have the same keys. Long ones differ only at their end.
                let (path, plain) = open.last_mut().unwrap();
                let choice =
                    if rng.usize(..strays) == 0 { rng.usize(..choices) } else { plain.len() };
                let start = "x".repeat(if choice == 40 { 70 } else { [0, 0, 31, 40][choice % 4] });
                let key = if choice == 0 { String::new() } else { format!("{start}{choice}") };
                let after: String = (0..rng.usize(..200)).map(|_| rng.digit(10)).collect();
                let text = format!(" {key}{after}");
                let is_new = paths.insert(Portable, path, text.as_bytes(), 1, 1 + key.len());
                assert_eq!(is_new, plain.insert(key));
            }
        }
    }
}
