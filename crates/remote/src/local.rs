//! The store's side of a push or a pull.

use std::collections::BTreeMap;

use base::{Error, Held, MaxBytes, Result};
use hash::Digest;
use hashbrown::{HashMap, HashSet};
use store::request::{Entry, Lengths, Moved, Request};
use store::{Location, Name, PinName, Store};

use crate::layout::catalog::Record;
use crate::layout::key::Id;
use crate::upload::Pack;

/// How many chunks one request asks the store for.
pub const BATCH: usize = 128;

pub type Pins = BTreeMap<PinName, Digest>;

pub struct Local<'a> {
    pub store: &'a mut dyn Store,
    pub location: &'a Location,
    pub limit: MaxBytes,
}

/// What a push or a pull has done.
#[derive(Debug, Default)]
pub struct Transfer {
    /// The entries that both sides now have.
    pub ids: Vec<String>,
    pub moved: Vec<Moved>,
}

/// What a push is to carry. The records have no pages yet.
pub struct Selection {
    pub ids: Vec<String>,
    pub records: Vec<Record>,
    pub pins: Pins,
}

fn garbled(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("the store's answer makes no sense: {cause}"))
}

impl Local<'_> {
    pub(crate) fn holder(&self) -> Result<Held> {
        self.location.holder(self.limit)
    }

    /// The names of all the store's pins.
    pub(crate) fn pin_names(&mut self) -> Result<Vec<PinName>> {
        let all: Vec<Entry> = self.store.ask(&Request::list(Vec::new()))?;
        all.iter().flat_map(|entry| &entry.pins).map(|pin| pin.parse().map_err(garbled)).collect()
    }

    /// Where those of `pins` that the store has point to here.
    pub(crate) fn pins_like(&mut self, pins: &Pins) -> Result<Pins> {
        let mut found = Pins::new();
        for pin in pins.keys() {
            found.extend(self.entry(Name::Pin(pin.clone()))?.map(|it| (pin.clone(), it.hash)));
        }
        Ok(found)
    }

    /// The entries of these names, and all that they refer to.
    pub(crate) fn select(&mut self, ids: Vec<Name>) -> Result<Selection> {
        let mut entries: Vec<Entry> =
            self.store.ask(&Request::List { ids, expand: true, tag: None })?;
        let mut seen = HashSet::new();
        entries.retain(|entry| seen.insert(entry.hash));
        let hashes: HashMap<&str, Digest> = entries.iter().map(|it| (&*it.id, it.hash)).collect();
        let (mut records, mut pins) = (Vec::new(), Pins::new());
        for entry in &entries {
            let &Entry { hash, size, created, expires, .. } = entry;
            let refs = entry.refs.iter().map(|id| hashes.get(&**id).copied().ok_or(id));
            let refs = refs.collect::<Result<_, _>>().map_err(garbled)?;
            let tags = entry.tags.iter().map(|tag| tag.parse().map_err(garbled));
            let tags = tags.collect::<Result<_>>()?;
            records.push(Record { hash, size, created, expires, tags, refs, pages: Vec::new() });
            for name in &entry.pins {
                pins.insert(name.parse().map_err(garbled)?, hash);
            }
        }
        Ok(Selection { ids: entries.iter().map(|entry| entry.id.clone()).collect(), records, pins })
    }

    /// The entry of this name, if it is served.
    pub(crate) fn entry(&mut self, name: Name) -> Result<Option<Entry>> {
        match self.store.ask::<Vec<Entry>>(&Request::list(vec![name])) {
            Err(error) if error.kind() == base::Kind::No => Ok(None),
            other => Ok(other?.pop()),
        }
    }

    /// The hashes of the entries' chunks, end to end, and how many each entry has.
    pub(crate) fn list_chunks(&mut self, entries: &[&mut Record]) -> Result<(Held, Vec<u64>)> {
        let (ids, mut hashes) = (entries.iter().map(|it| it.hash.into()).collect(), self.holder()?);
        let Lengths { lengths } = (self.store).fetch(&Request::ListChunks { ids }, &mut |it| {
            hashes.push("the chunks".as_ref(), it)
        })?;
        match lengths.len() == entries.len() && lengths.iter().sum::<u64>() * 32 == hashes.size() {
            true => Ok((hashes, lengths)),
            false => Err(garbled("the chunks do not add up")),
        }
    }

    /// Adds the frames of `hashes` to `pack`, unchecked. Those that the store lacks are empty.
    pub(crate) fn get_chunks(&mut self, hashes: &[Digest], pack: &mut Pack) -> Result<()> {
        let request = Request::GetChunks { hashes: hashes.to_vec() };
        let Lengths { lengths } = self.store.fetch(&request, &mut |bytes| {
            pack.bytes.extend_from_slice(bytes);
            Ok(())
        })?;
        pack.chunks.extend(hashes.iter().copied().zip(lengths.iter().map(|&it| it as u32)));
        if lengths.len() == hashes.len() { Ok(()) } else { Err(garbled("chunks are left out")) }
    }

    /// Where the remote's pins stood when this store last pushed or pulled them.
    pub(crate) fn seen(&mut self, remote: Id) -> Result<Pins> {
        self.store.ask(&Request::Seen { remote: remote.into() })
    }

    pub(crate) fn note_seen(
        &mut self,
        remote: Id,
        pins: Pins,
        move_pins: bool,
    ) -> Result<Vec<Moved>> {
        match pins.is_empty() {
            true => Ok(Vec::new()),
            false => self.store.ask(&Request::NoteSeen { remote: remote.into(), pins, move_pins }),
        }
    }
}
