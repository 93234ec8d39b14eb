//! Dropping from a remote what no pin or live entry reaches.
//!
//! It goes in three steps, and the remote is sound wherever they are cut off: copy what is needed
//! out of packs that also hold garbage, commit a head without the garbage, and delete it.

use std::time::Duration;

use base::Result;
use hashbrown::HashSet;

use crate::download::Wanted;
use crate::fault::{Fault, Outcome};
use crate::layout::catalog;
use crate::layout::head::{Head, Part};
use crate::layout::index::{self, Table};
use crate::layout::key::{Folder, Id, Key};
use crate::remote::Remote;
use crate::survey::{Survey, is_older};
use crate::upload::{Pack, Upload};

/// Each push leaves a pack, and a pull makes a request for each. So many small ones are joined.
const SMALL_PACK: u64 = 256 << 10;
const MOST_SMALL_PACKS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Collect {
    pub unpinned: bool,
    pub dry_run: bool,
    /// How long the uploads of an unfinished push are spared. Safety does not rest on it.
    pub grace: Duration,
}

impl Remote {
    /// Gives `dropped` the id of each entry and result as soon as it is gone.
    pub fn collect(&self, how: Collect, dropped: &mut Vec<String>) -> Result<()> {
        let mut has_repacked = false;
        let trash = self.persist(|| {
            let Some(head) = self.head()? else {
                return Ok(self.objects.check_exists().map(|()| None)?);
            };
            let mut survey = Survey::take(self, head, how.unpinned, how.grace)?;
            if !how.dry_run && !has_repacked {
                let repacked = self.repack(&survey)?;
                has_repacked = true;
                if let Some(head) = repacked {
                    survey = Survey::take(self, head, how.unpinned, how.grace)?;
                }
            }
            let trash =
                if how.dry_run { Vec::new() } else { self.drop_garbage(&survey, how.grace)? };
            dropped.extend(survey.entries().1.iter().map(|record| survey.catalog.id(record.hash)));
            Ok(Some(trash))
        })?;
        let Some(trash) = trash else { return Ok(()) };
        self.empty_trash(&trash)?;
        self.collect_results(how.unpinned, how.dry_run, dropped)?;
        let folders = Folder::ALL.map(Folder::name).into_iter().chain(["", crate::results::FOLDER]);
        folders.filter(|_| !how.dry_run).try_for_each(|folder| self.objects.drop_drafts(folder))
    }

    /// This only adds newer copies, as a push might, so it conflicts with no other writer.
    fn repack(&self, survey: &Survey) -> Outcome<Option<Head>> {
        let settled = survey.indexes.iter().filter(|index| !index.is_spared);
        let tables: Vec<&Table> = settled.flat_map(|it| it.tables.iter().flatten()).collect();
        let is_small = |table: &Table| table.size() < SMALL_PACK;
        let joins = tables.iter().filter(|table| is_small(table)).count() > MOST_SMALL_PACKS;
        let to_move = |table: &&Table| {
            let needed = survey.needed_in(table);
            let moves = needed.len() < table.chunks.len() || (joins && is_small(table));
            (moves && !needed.is_empty()).then_some(needed)
        };
        let mut spans = tables.iter().filter_map(to_move).peekable();
        if spans.peek().is_none() {
            return Ok(None);
        }
        let mut next = || {
            let (mut wanted, mut size, mut pack) = (Vec::<Wanted>::new(), 0, Pack::default());
            while let Some(span) = spans.next_if(|_| size < crate::upload::PACK) {
                size += span.iter().map(|(place, _)| place.length as usize).sum::<usize>();
                wanted.extend(span);
            }
            self.download(&survey.head, wanted, |hash, frame| {
                pack.add(hash, frame);
                Ok(())
            })?;
            Ok((size > 0).then_some(pack))
        };
        let mut upload = Upload::new(self, Id::random(), &survey.head);
        upload.send(std::iter::from_fn(|| next().transpose()), |_| Ok(()))?;
        upload.commit(|_| Ok(true))?;
        Ok(Some(upload.head))
    }

    /// Objects that are older than `grace`, and that the head does not name: a killed push left them.
    fn strays(&self, survey: &Survey, grace: Duration) -> Result<Vec<Key>> {
        let tables = survey.indexes.iter().flat_map(|index| index.tables.iter().flatten());
        let packs = tables.map(|table| Key(Folder::Packs, table.pack));
        let named: HashSet<Key> =
            packs.chain(survey.head.parts()).chain(survey.head.trash.iter().copied()).collect();
        let mut strays = Vec::new();
        for folder in Folder::ALL {
            let old =
                self.objects.list(folder.name())?.into_iter().filter(|it| is_older(it.1, grace));
            let keys = old.filter_map(|(name, _)| Some(Key(folder, Id::parse(&name)?)));
            strays.extend(keys.filter(|key| !named.contains(key)));
        }
        Ok(strays)
    }

    /// The indexes without the packs that nothing needs. Those packs are added to `garbage`.
    fn prune(&self, survey: &Survey, garbage: &mut Vec<Key>) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        for index in &survey.indexes {
            let stays = |table: &Table| index.is_spared || !survey.needed_in(table).is_empty();
            let (kept, gone): (Vec<Table>, Vec<Table>) =
                index.tables.iter().flatten().cloned().partition(stays);
            if gone.is_empty() && !kept.is_empty() {
                let unfinished = index.part.unfinished.filter(|_| index.is_spared);
                parts.push(Part { unfinished, ..index.part.clone() });
                continue;
            }
            garbage.push(Key(Folder::Indexes, index.part.name));
            garbage.extend(gone.iter().map(|table| Key(Folder::Packs, table.pack)));
            if !kept.is_empty() {
                parts.push(self.put_part(Folder::Indexes, index::encode(&kept))?);
            }
        }
        Ok(parts)
    }

    /// Commits a head without the garbage, and gives its trash.
    fn drop_garbage(&self, survey: &Survey, grace: Duration) -> Outcome<Vec<Key>> {
        let (base, (live, dead)) = (&survey.head, survey.entries());
        let (strays, mut garbage) = (self.strays(survey, grace)?, Vec::new());
        let mut next = Head { indexes: self.prune(survey, &mut garbage)?, ..base.clone() };
        if !dead.is_empty() {
            garbage.extend(base.catalogs.iter().map(|part| Key(Folder::Catalogs, part.name)));
            next.catalogs.clear();
            for records in live.chunks(50_000) {
                let bytes = catalog::encode(records.iter().copied())?;
                next.catalogs.push(self.put_part(Folder::Catalogs, bytes)?);
            }
        }
        if garbage.is_empty() && strays.is_empty() && next.indexes == base.indexes {
            return Ok(next.trash);
        }
        let mut is_stale = false;
        let committed = self.commit(|head| {
            is_stale = !head.keeps_uploads_since(base)
                || (&head.pins, &head.catalogs, &head.indexes)
                    != (&base.pins, &base.catalogs, &base.indexes);
            if is_stale {
                return Err(Fault::Overtaken);
            }
            (head.catalogs, head.indexes) = (next.catalogs.clone(), next.indexes.clone());
            head.collections += u64::from(!garbage.is_empty());
            head.sweeps += u64::from(!strays.is_empty());
            head.trash.extend(garbage.iter().chain(&strays));
            Ok(())
        });
        if is_stale {
            let old: HashSet<Key> = base.parts().collect();
            self.delete(&next.parts().filter(|key| !old.contains(key)).collect::<Vec<Key>>())?;
        }
        Ok(committed?.trash)
    }

    fn empty_trash(&self, trash: &[Key]) -> Result<()> {
        if trash.is_empty() {
            return Ok(());
        }
        self.delete(trash)?;
        let deleted: HashSet<&Key> = trash.iter().collect();
        let forget = |head: &mut Head| {
            head.trash.retain(|key| !deleted.contains(key));
            Ok(())
        };
        self.persist(|| self.commit(forget)).map(drop)
    }
}
