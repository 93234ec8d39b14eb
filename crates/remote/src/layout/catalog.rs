//! The entries of a remote: JSON Lines under zstd. Catalogs can be joined end to end.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::Read;

use base::{At, Error, Kind, Result, text};
use hash::Digest;
use hashbrown::HashSet;
use serde::{Deserialize, Serialize};
use store::{Moment, Name, PinName, Tag};

use super::head::line;

/// Room for millions of entries.
const LARGEST: u64 = 1 << 30;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub hash: Digest,
    pub size: u64,
    pub created: Moment,
    pub expires: Option<Moment>,
    pub tags: Vec<Tag>,
    pub refs: Vec<Digest>,
    /// The chunks that list its chunks. An entry with no pages is one chunk, or is empty.
    pub pages: Vec<Digest>,
}

fn merged<T: Clone + Eq + std::hash::Hash>(old: &[T], new: &[T]) -> Vec<T> {
    let mut seen = HashSet::new();
    old.iter().chain(new).filter(|&item| seen.insert(item)).cloned().collect()
}

impl Record {
    /// As when the same content is added to a store again.
    pub fn merged_with(&self, newer: &Self) -> Self {
        Self {
            created: self.created.min(newer.created),
            expires: self.expires.zip(newer.expires).map(|(old, new)| old.max(new)),
            tags: merged(&self.tags, &newer.tags),
            refs: merged(&self.refs, &newer.refs),
            ..newer.clone()
        }
    }

    /// Its only chunk, if it has no need of pages.
    pub fn single_chunk(&self) -> Option<Digest> {
        (self.pages.is_empty() && self.size > 0).then_some(self.hash)
    }
}

pub fn encode<'a>(records: impl IntoIterator<Item = &'a Record>) -> Result<Vec<u8>> {
    let lines: Vec<u8> = records.into_iter().flat_map(line).collect();
    zstd::bulk::compress(&lines, 1).at("the catalog")
}

pub fn decode(bytes: &[u8]) -> Option<Vec<Record>> {
    let mut lines = Vec::new();
    zstd::Decoder::with_buffer(bytes).ok()?.take(LARGEST).read_to_end(&mut lines).ok()?;
    serde_json::Deserializer::from_slice(&lines).into_iter().collect::<Result<_, _>>().ok()
}

/// All the catalogs of a remote together.
#[derive(Default)]
pub struct Catalog(BTreeMap<[u8; 32], Record>);

impl Catalog {
    pub fn add(&mut self, record: Record) {
        let merged = self.get(record.hash).map(|old| old.merged_with(&record));
        self.0.insert(record.hash.0, merged.unwrap_or(record));
    }

    pub fn get(&self, hash: Digest) -> Option<&Record> {
        self.0.get(&hash.0)
    }

    pub fn oldest_first(&self) -> Vec<&Record> {
        let mut records: Vec<&Record> = self.0.values().collect();
        records.sort_by_key(|record| record.created);
        records
    }

    /// Two at most of the entries whose hash starts with `digits`.
    fn starting(&self, digits: &str) -> Vec<Digest> {
        let Some(first) = Digest::from_hex(format!("{digits:0<64}").as_bytes()) else {
            return Vec::new();
        };
        let next = self.0.range(first.0..).take(2).map(|(_, record)| record.hash);
        next.filter(|hash| hash.to_string().starts_with(digits)).collect()
    }

    /// The usual id, or all of the hash if another entry has the same.
    pub fn id(&self, hash: Digest) -> String {
        if self.starting(&hash.short(16)).len() > 1 { format!("ctx:{hash}") } else { hash.id() }
    }

    /// `roots`, each followed by what it refers to: depth first, and once each.
    pub fn expand(&self, roots: &[Digest]) -> Vec<Digest> {
        let mut seen: HashSet<Digest> = HashSet::new();
        let roots: Vec<Digest> = roots.iter().copied().filter(|&it| seen.insert(it)).collect();
        let refs = |hash| self.get(hash).into_iter().flat_map(|it| it.refs.iter().rev().copied());
        let mut reached = Vec::new();
        for root in roots {
            reached.push(root);
            let mut waiting: Vec<Digest> = refs(root).collect();
            while let Some(hash) = waiting.pop() {
                if seen.insert(hash) {
                    reached.push(hash);
                    waiting.extend(refs(hash));
                }
            }
        }
        reached
    }

    /// What the pins reach, and with `now` also what the entries reach that have not expired.
    pub fn live(&self, pins: &BTreeMap<PinName, Digest>, now: Option<Moment>) -> HashSet<Digest> {
        let is_root = |it: &&Record| now.is_some_and(|now| it.expires.is_none_or(|end| end > now));
        let unexpired = self.0.values().filter(is_root).map(|record| record.hash);
        let roots: Vec<Digest> = unexpired.chain(pins.values().copied()).collect();
        self.expand(&roots).into_iter().collect()
    }

    /// The entries of these names, unless one has expired.
    pub fn find(
        &self,
        place: &OsStr,
        pins: &BTreeMap<PinName, Digest>,
        names: &[Name],
    ) -> Result<Vec<Digest>> {
        let live = self.live(pins, Some(Moment::now()));
        let find = |name: &Name| {
            let found = match name {
                Name::Pin(pin) => Vec::from_iter(pins.get(pin).copied()),
                Name::Digits(digits) => self.starting(digits),
            };
            match found[..] {
                [hash] if live.contains(&hash) => Ok(hash),
                [one, other] => {
                    let (one, other) = (self.id(one), self.id(other));
                    let cause = format_args!("ambiguous: it starts both {one} and {other}");
                    Err(Error::at(name.to_string(), cause).advise("give more digits"))
                }
                _ => {
                    let cause = format_args!("not in {}", text::name(place));
                    Err(Error::at(name.to_string(), cause).of_kind(Kind::No))
                }
            }
        };
        names.iter().map(find).collect()
    }
}
