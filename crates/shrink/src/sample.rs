//! Choosing from a long list of records, in one pass and bounded memory: the first and the last,
//! those that bring a new field, and those with a rare or an extreme value.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::rc::Rc;

use hashbrown::{DefaultHashBuilder, HashMap, HashSet};

use crate::query::{Query, Words};

/// A field with more values than this has no rare ones: it holds names or measurements.
const MOST_VALUES: usize = 200;
const MOST_FIELDS: usize = 2000;
/// The bytes of the records that are held for a value or for a word of the question.
const MOST_HELD: usize = 24 << 20;

pub struct Record {
    pub index: u64,
    pub text: Box<str>,
}

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Empty,
    Number(f64),
    Text(&'a [u8]),
    /// Whatever else the format tells apart, by a number of its choice.
    Other(u64),
}

/// A count, and the first record that was counted.
struct Tally(u64, Rc<Record>);

#[derive(Default)]
struct Field {
    /// Empty values, numbers, texts and others.
    types: [Option<Tally>; 4],
    values: HashMap<u64, Tally>,
    has_many_values: bool,
    least: Option<(f64, Rc<Record>)>,
    most: Option<(f64, Rc<Record>)>,
}

pub struct Sample {
    pub count: u64,
    /// About how many bytes can be shown.
    room: usize,
    first: Vec<Rc<Record>>,
    last: VecDeque<Rc<Record>>,
    first_bytes: usize,
    last_bytes: usize,
    held_bytes: usize,
    fields: Vec<Field>,
    with_new_field: Vec<Rc<Record>>,
    asked_for: HashMap<Words, (usize, Vec<Rc<Record>>)>,
    hasher: DefaultHashBuilder,
}

/// The best first. The first `essential` of them show every field between them.
pub struct Ranking {
    pub records: Vec<Rc<Record>>,
    pub essential: usize,
}

fn size(record: &Record) -> usize {
    record.text.len() + 4
}

impl Sample {
    pub fn new(room: usize) -> Self {
        Self {
            count: 0,
            room,
            first: Vec::new(),
            last: VecDeque::new(),
            first_bytes: 0,
            last_bytes: 0,
            held_bytes: 0,
            fields: Vec::new(),
            with_new_field: Vec::new(),
            asked_for: HashMap::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }

    /// Adds a record. Its values follow, through `value`.
    pub fn record(&mut self, text: &str, words: Words) -> Rc<Record> {
        let record = Rc::new(Record { index: self.count, text: text.into() });
        self.count += 1;
        // Long records are shown shortened or not at all, so they use up no more than the room.
        let shown = |record: &Record| size(record).min(self.room / 4 + 1).max(size(record) / 64);
        if self.first_bytes <= 3 * self.room {
            self.first_bytes += shown(&record);
            self.first.push(record.clone());
        }
        self.last_bytes += shown(&record);
        self.last.push_back(record.clone());
        while self.last_bytes > 3 * self.room && self.last.len() > 1 {
            self.last_bytes -= self.last.pop_front().map_or(0, |old| shown(&old));
        }
        if words != 0 && self.held_bytes < MOST_HELD {
            let (bytes, records) = self.asked_for.entry(words).or_default();
            if *bytes <= 2 * self.room {
                *bytes += shown(&record);
                self.held_bytes += size(&record);
                records.push(record.clone());
            }
        }
        record
    }

    /// Fields are numbered from 0, in the order in which they first appear.
    pub fn value(&mut self, record: &Rc<Record>, field: usize, value: Value) {
        if field >= MOST_FIELDS {
            return;
        }
        // Whether one more record can be held. A record is counted once for all its values.
        let mut may_hold = || {
            let is_counted = Rc::strong_count(record) > 3;
            let may = is_counted || self.held_bytes < MOST_HELD;
            self.held_bytes += if may && !is_counted { size(record) } else { 0 };
            may
        };
        if field >= self.fields.len() {
            self.fields.resize_with(field + 1, Field::default);
            if self.with_new_field.last().is_none_or(|it| it.index != record.index) && may_hold() {
                self.with_new_field.push(record.clone());
            }
        }
        let field = &mut self.fields[field];
        let kind = match value {
            Value::Empty => 0,
            Value::Number(_) => 1,
            Value::Text(_) => 2,
            Value::Other(_) => 3,
        };
        match &mut field.types[kind] {
            Some(tally) => tally.0 += 1,
            none if may_hold() => *none = Some(Tally(1, record.clone())),
            _ => {}
        }
        if let Value::Number(number) = value
            && record.text.len() <= 64 << 10
        {
            if field.least.as_ref().is_none_or(|it| number < it.0) {
                field.least = Some((number, record.clone()));
            }
            if field.most.as_ref().is_none_or(|it| number > it.0) {
                field.most = Some((number, record.clone()));
            }
        }
        if field.has_many_values {
            return;
        }
        let hash = match value {
            Value::Empty => return,
            Value::Number(number) => number.to_bits(),
            Value::Text(text) => self.hasher.hash_one(text),
            Value::Other(code) => code,
        };
        if let Some(tally) = field.values.get_mut(&hash) {
            tally.0 += 1;
        } else if field.values.len() == MOST_VALUES {
            (field.values, field.has_many_values) = (HashMap::new(), true);
        } else if may_hold() {
            field.values.insert(hash, Tally(1, record.clone()));
        }
    }

    pub fn rank(&self, query: &Query) -> Ranking {
        let (mut records, mut seen) = (Vec::new(), HashSet::new());
        let mut add = |record: &Rc<Record>| {
            if seen.insert(record.index) {
                records.push(record.clone());
            }
            records.len()
        };
        let essential =
            self.first.iter().take(1).chain(&self.with_new_field).map(&mut add).max().unwrap_or(0);

        let mut ranked: Vec<(f32, &Rc<Record>)> = Vec::new();
        for (at, record) in self.first.iter().enumerate() {
            ranked.push((if at < 3 { 1.5 * at as f32 } else { 1000.0 + at as f32 }, record));
        }
        for (at, record) in self.last.iter().rev().enumerate() {
            ranked.push((if at < 2 { 2.0 * at as f32 } else { 1000.0 + 2.0 * at as f32 }, record));
        }
        for (&words, (_, records)) in &self.asked_for {
            let weight = query.weight(words);
            let place = |at: usize| (at as f32 + 1.0) * 0.01 / weight.powi(4) - weight;
            ranked.extend(
                records
                    .iter()
                    .enumerate()
                    .filter(|_| weight > 0.05)
                    .map(|(at, it)| (place(at), it)),
            );
        }
        self.fields.iter().for_each(|field| field.rank(&mut ranked));
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.index.cmp(&b.1.index)));
        ranked.into_iter().for_each(|(_, record)| _ = add(record));
        Ranking { records, essential }
    }
}

impl Field {
    /// Gives places to its notable records. Each field's best come before any field's tenth.
    fn rank<'a>(&'a self, ranked: &mut Vec<(f32, &'a Rc<Record>)>) {
        let total: u64 = self.types.iter().flatten().map(|tally| tally.0).sum();
        let is_rare = |tally: &Tally| tally.0 * 20 <= total;
        for tally in self.types.iter().flatten() {
            ranked.push((if is_rare(tally) { 0.5 } else { 3.0 }, &tally.1));
        }
        ranked.extend([&self.most, &self.least].into_iter().flatten().map(|it| (1.0, &it.1)));
        if self.values.len() as u64 * 3 > total {
            return;
        }
        let mut values: Vec<&Tally> = self.values.values().collect();
        values.sort_by_key(|tally| (tally.0, tally.1.index));
        let usual = total / values.len().max(1) as u64;
        for (at, tally) in values.into_iter().enumerate() {
            let place = if tally.0 * 4 <= usual { 0.4 + 0.2 * at as f32 } else { 4.0 + at as f32 };
            ranked.push((place, &tally.1));
        }
    }
}

/// The best records that fit in `bytes`, in the order of the input. `size` is a record's bytes.
pub fn choose<T>(ranked: &[(u64, T)], bytes: usize, size: impl Fn(&T) -> usize) -> Vec<&(u64, T)> {
    const MARK: usize = 18;
    let (mut chosen, mut indexes, mut used) = (Vec::new(), HashSet::new(), 0);
    for record @ (index, text) in ranked {
        let joins = [index.wrapping_sub(1), index + 1].iter().any(|it| indexes.contains(it));
        let cost = size(text) + if joins { 0 } else { MARK };
        if used + cost <= bytes {
            used += cost;
            indexes.insert(*index);
            chosen.push(record);
        } else if cost <= bytes / 4 {
            break;
        }
    }
    chosen.sort_by_key(|record| record.0);
    chosen
}

/// The size at which `choose` takes every record.
pub fn most<T>(ranked: &[(u64, T)], size: impl Fn(&T) -> usize) -> usize {
    ranked.iter().map(|record| size(&record.1) + 18).sum()
}
