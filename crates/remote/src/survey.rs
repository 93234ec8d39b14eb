//! What a remote holds under one head, and which of it is still needed.

use std::time::{Duration, SystemTime};

use hash::Digest;
use hashbrown::{HashMap, HashSet};
use store::Moment;

use crate::download::Wanted;
use crate::layout::catalog::{Catalog, Record};
use crate::layout::head::{Head, Part};
use crate::layout::index::{self, Opener, Place, Table};
use crate::layout::key::Folder;
use crate::objects::Outcome;
use crate::overlap;
use crate::remote::Remote;

pub struct Index {
    pub part: Part,
    /// `None` if it cannot be read. No live entry needs it then, or the survey would have failed.
    pub tables: Option<Vec<Table>>,
    /// Whether a push may be about to add the entries that need it.
    pub is_spared: bool,
}

pub struct Survey {
    pub head: Head,
    pub catalog: Catalog,
    pub live: HashSet<Digest>,
    pub indexes: Vec<Index>,
    /// The newest place of each chunk that a live entry needs.
    needed: HashMap<Digest, Place>,
}

pub fn is_older(time: SystemTime, age: Duration) -> bool {
    time.elapsed().unwrap_or_default() >= age
}

impl Survey {
    pub fn take(remote: &Remote, head: Head, unpinned: bool, grace: Duration) -> Outcome<Self> {
        let catalog = remote.catalog(&head)?;
        let live = catalog.live(&head.pins, (!unpinned).then(Moment::now));
        let mut indexes: Vec<Index> = Vec::new();
        let read = |part: &Part| {
            let tables = remote.decode_part(Folder::Indexes, part, index::decode)?;
            let tables = tables.map_err(|error| remote.watcher.warn(error)).ok();
            let is_recent = part.unfinished.is_some_and(|it| !is_older(it.at.time(), grace));
            Ok(Index { part: part.clone(), is_spared: is_recent && tables.is_some(), tables })
        };
        overlap::in_order(overlap::SMALL, head.indexes.iter().map(Ok), read, |index| {
            indexes.push(index);
            Ok(())
        })?;
        let tables = indexes.iter().flat_map(|index| index.tables.iter().flatten());
        let mut places: HashMap<Digest, Place> = tables.flat_map(Table::places).collect();
        let place = |hash: Digest| places.get(&hash).copied().ok_or_else(|| remote.lost_chunks());

        let (mut needed, mut pages) = (HashSet::new(), HashSet::<Digest>::new());
        for &hash in &live {
            let record = remote.target(&catalog, hash)?;
            needed.extend(record.single_chunk());
            pages.extend(&record.pages);
        }
        let wanted = pages.iter().map(|&page| Ok((place(page)?, page))).collect::<Outcome<_>>()?;
        let mut opener = Opener::default();
        remote.download(&head, wanted, |page, frame| {
            needed.insert(page);
            needed.extend(index::hashes_in(opener.open(frame).unwrap_or_default()));
            Ok(())
        })?;
        needed.iter().try_for_each(|&hash| place(hash).map(drop))?;
        places.retain(|hash, _| needed.contains(hash));
        Ok(Self { head, catalog, live, indexes, needed: places })
    }

    /// The chunks of this pack that must stay, here or in another.
    pub fn needed_in(&self, table: &Table) -> Vec<Wanted> {
        let needed = table.places().filter(|(hash, place)| self.needed.get(hash) == Some(place));
        needed.map(|(hash, place)| (place, hash)).collect()
    }

    /// The live entries and the others, each oldest first.
    pub fn entries(&self) -> (Vec<&Record>, Vec<&Record>) {
        self.catalog.oldest_first().into_iter().partition(|it| self.live.contains(&it.hash))
    }
}
