//! The values in a JSON record, as the fields that a `Sample` counts.

use std::hash::BuildHasher;
use std::rc::Rc;

use hashbrown::{DefaultHashBuilder, HashMap};

use super::tree::Node;
use crate::sample::{Record, Sample, Value};

/// An object with more keys is a table of entries, whose keys are data.
pub const MOST_KEYS: usize = 100;
const MOST_PATHS: usize = 4000;

/// Gives each path of keys a number. All the items of an array have one path.
#[derive(Default)]
pub struct Fields {
    numbers: HashMap<(usize, u64), usize>,
    hasher: DefaultHashBuilder,
}

impl Fields {
    pub fn tell(&mut self, sample: &mut Sample, record: &Rc<Record>, node: &Node) {
        self.walk(sample, record, node, 0);
    }

    fn walk(&mut self, sample: &mut Sample, record: &Rc<Record>, node: &Node, field: usize) {
        let is_record = node.first() == b'{' && node.members().len() <= MOST_KEYS;
        let value = match node.first() {
            b'n' => Value::Empty,
            b'"' if node.text.len() == 2 => Value::Empty,
            b'"' => Value::Text(node.text.as_bytes()),
            // The set of keys is the value, so an object that lacks one is rare.
            b'{' if is_record => Value::Other(
                node.members().iter().fold(0, |sum, [key, _]| sum ^ self.hasher.hash_one(key.text)),
            ),
            b'{' | b'[' => Value::Other(u64::from(node.children.is_empty())),
            first @ (b't' | b'f') => Value::Other(first.into()),
            _ => node.text.parse().map_or(Value::Empty, Value::Number),
        };
        sample.value(record, field, value);

        let step = if node.first() == b'{' { 2 } else { 1 };
        // A record that is a short array is a row, and each place in it is a column.
        let is_row = field == 0 && step == 1 && node.children.len() <= MOST_KEYS;
        for (at, member) in node.children.chunks(step).enumerate() {
            let place = if is_row { at as u64 } else { 0 };
            let key = if is_record { self.hasher.hash_one(member[0].text) } else { place };
            let next = self.numbers.len() + 1;
            if next < MOST_PATHS || self.numbers.contains_key(&(field, key)) {
                let inner = *self.numbers.entry((field, key)).or_insert(next);
                self.walk(sample, record, &member[step - 1], inner);
            }
        }
    }
}
