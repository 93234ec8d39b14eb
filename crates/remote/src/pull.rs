//! Bringing a store's entries and pins up to a remote's.

use base::{Error, Kind, Result};
use hash::Digest;
use hashbrown::HashSet;
use store::Name;
use store::request::Request;

use crate::layout::catalog::Record;
use crate::local::{Local, Pins, Transfer};
use crate::remote::Remote;

impl Remote {
    /// With no names, every pin.
    pub fn pull(&self, local: &mut Local, names: &[Name]) -> Result<Transfer> {
        self.persist(|| {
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
            let mut lacking: Vec<&Record> = Vec::new();
            for &hash in &hashes {
                let record = self.target(&catalog, hash)?;
                if !is_here(local, record)? {
                    lacking.push(record);
                }
            }
            if !lacking.is_empty() {
                self.take_in(local, &head, &lacking)?;
            }
            let pulled: HashSet<&Digest> = hashes.iter().collect();
            let pins: Pins = head.pins.into_iter().filter(|it| pulled.contains(&it.1)).collect();
            let moved = local.note_seen(head.id, pins, true)?;
            for (name, &hash) in names.iter().zip(&roots) {
                if local.entry(hash)?.is_none() {
                    let cause =
                        "it has expired, and is served only with an entry that refers to it";
                    self.watcher.warn(Error::at(name.to_string(), cause));
                }
            }
            Ok(Transfer { ids: hashes.iter().map(|&hash| catalog.id(hash)).collect(), moved })
        })
    }
}

/// Whether the store has this entry undamaged, with all that the remote knows of it.
fn is_here(local: &mut Local, record: &Record) -> Result<bool> {
    let Some(entry) = local.entry(record.hash)? else { return Ok(false) };
    let refs: HashSet<&str> = entry.refs.iter().map(String::as_str).collect();
    let has_ref = |it: &Digest| refs.contains(&*it.id()) || refs.contains(&*format!("ctx:{it}"));
    let lives_as_long =
        entry.expires.is_none_or(|ours| record.expires.is_some_and(|it| it <= ours));
    Ok(lives_as_long
        && record.refs.iter().all(has_ref)
        && record.tags.iter().all(|tag| entry.tags.iter().any(|it| it == tag.as_str()))
        && local.store.receive(&Request::get(record.hash.into()), &mut |_| Ok(())).is_ok())
}
