//! Listing a remote's entries, and pulling them with their pins.

use base::{Error, Event, Kind, Result};
use hash::Digest;
use hashbrown::{HashMap, HashSet};
use store::request::{Entry, Request};
use store::{Moment, Name, Tag};

use crate::layout::catalog::Record;
use crate::local::{Local, Pins, Transfer};
use crate::pins::{Direction, Lease};
use crate::remote::Remote;

impl Remote {
    /// With no names, every pin. `force` moves pins that have been changed here.
    pub fn pull(&self, local: &mut Local, names: &[Name], force: bool) -> Result<Transfer> {
        self.retry(|| {
            let head = self.head_or_empty()?;
            let catalog = self.catalog(&head)?;
            let roots = match names {
                [] => head.pins.values().copied().collect(),
                _ => catalog.find(&self.name, &head.pins, names)?,
            };
            if roots.is_empty() {
                let error = Error::at(&self.name, "the remote has no pins");
                return Err(error.advise("name the entries to pull").of_kind(Kind::No).into());
            }
            let hashes = catalog.expand(&roots);
            let pulled: HashSet<&Digest> = hashes.iter().collect();
            let mut carried: Pins = head.pins.clone();
            carried.retain(|_, hash| pulled.contains(hash));
            let plan = |local: &mut Local| {
                let (seen, direction) = (&local.seen(head.id)?, Direction::Pull);
                let lease = Lease { direction, names, carried: &carried, seen, force };
                lease.plan(&self.name, &local.pins_like(&carried)?)
            };
            let mut planned = plan(local)?;
            let mut lacking: Vec<&Record> = Vec::new();
            for &hash in &hashes {
                let record = self.target(&catalog, hash)?;
                if !is_here(local, record)? {
                    lacking.push(record);
                }
            }
            if !lacking.is_empty() {
                self.take_in(local, &head, &lacking)?;
                // A pin may have been set during the download.
                planned = plan(local)?;
            }
            let moved = local.note_seen(head.id, planned.agreed, true)?;
            for pin in planned.behind {
                let note = format!("ctx:{} is newer here, and stays so", pin.as_str());
                self.watcher.tell(Event::Note(note));
            }
            for (name, &hash) in names.iter().zip(&roots) {
                if local.entry(hash.into())?.is_none() {
                    let cause =
                        "it has expired, and is served only with an entry that refers to it";
                    self.watcher.warn(Error::at(name.to_string(), cause));
                }
            }
            Ok(Transfer { ids: hashes.iter().map(|&hash| catalog.id(hash)).collect(), moved })
        })
    }

    /// As a store's `Request::List`.
    pub fn list(&self, names: &[Name], expand: bool, tag: Option<&Tag>) -> Result<Vec<Entry>> {
        self.retry(|| {
            let head = self.head_or_empty()?;
            let catalog = self.catalog(&head)?;
            let mut hashes = catalog.find(&self.name, &head.pins, names)?;
            if names.is_empty() {
                let live = catalog.live(&head.pins, Some(Moment::now()));
                hashes.extend(catalog.oldest_first().iter().map(|record| record.hash));
                hashes.retain(|hash| live.contains(hash));
            } else if expand {
                hashes = catalog.expand(&hashes);
            }
            let mut pins: HashMap<Digest, Vec<String>> = HashMap::new();
            for (pin, &hash) in &head.pins {
                pins.entry(hash).or_default().push(pin.as_str().into());
            }
            let mut entries = Vec::new();
            for hash in hashes {
                let record = self.target(&catalog, hash)?;
                if tag.is_none_or(|tag| record.tags.contains(tag)) {
                    entries.push(Entry {
                        id: catalog.id(hash),
                        hash,
                        size: record.size,
                        created: record.created,
                        expires: record.expires,
                        tags: record.tags.iter().map(|tag| tag.as_str().into()).collect(),
                        refs: record.refs.iter().map(|&target| catalog.id(target)).collect(),
                        pins: pins.get(&hash).cloned().unwrap_or_default(),
                        deduplicated: None,
                    });
                }
            }
            Ok(entries)
        })
    }
}

/// Whether the store has this entry undamaged, with all that the remote knows of it.
fn is_here(local: &mut Local, record: &Record) -> Result<bool> {
    let Some(entry) = local.entry(record.hash.into())? else { return Ok(false) };
    let refs: HashSet<&str> = entry.refs.iter().map(String::as_str).collect();
    let has_ref = |it: &Digest| refs.contains(&*it.id()) || refs.contains(&*format!("ctx:{it}"));
    let lives_as_long =
        entry.expires.is_none_or(|ours| record.expires.is_some_and(|it| it <= ours));
    Ok(lives_as_long
        && record.refs.iter().all(has_ref)
        && record.tags.iter().all(|tag| entry.tags.iter().any(|it| it == tag.as_str()))
        && local.store.receive(&Request::get(record.hash.into()), &mut |_| Ok(())).is_ok())
}
