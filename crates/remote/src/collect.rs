//! Dropping from a remote what no pin or live entry reaches.
//!
//! It goes in three steps, and the remote is sound wherever they are cut off: copy what is needed
//! out of packs that also hold garbage, commit a head without the garbage, and delete it.

use std::time::Duration;

use base::Result;
use hashbrown::HashSet;
use store::room;

use crate::download::Wanted;
use crate::layout::catalog;
use crate::layout::head::{Head, Part};
use crate::layout::index::{self, Table};
use crate::layout::key::{Folder, Id, Key};
use crate::objects::{Fault, Outcome};
use crate::remote::Remote;
use crate::survey::{Survey, is_older};
use crate::upload::{PACK, Pack, Upload};

/// Each push leaves a pack, and a pull makes a request for each. So many small ones are joined.
const SMALL_PACK: u64 = 256 << 10;
const MOST_SMALL_PACKS: usize = 8;
const ALL: usize = usize::MAX;
const GRACE: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug)]
pub struct Collect {
    pub unpinned: bool,
    pub dry_run: bool,
    /// How long the uploads of an unfinished push are spared. Safety does not depend on it.
    /// By default it is an hour, and nothing on a full disk.
    pub grace: Option<Duration>,
}

impl Remote {
    /// Gives `dropped` the id of each entry and result as soon as it is gone.
    pub fn collect(&self, how: Collect, dropped: &mut Vec<String>) -> Result<()> {
        let Some(head) = self.head()? else { return self.objects.check_exists() };
        let folders = Folder::ALL.map(Folder::name).into_iter().chain(["", crate::results::FOLDER]);
        folders.filter(|_| !how.dry_run).try_for_each(|folder| self.objects.drop_drafts(folder))?;
        if how.dry_run || self.objects.room() > 2 * PACK as u64 {
            match self.collect_entries(how, ALL, dropped) {
                Err(error) if room::is_full(&error) => {}
                Err(error) => return Err(error),
                Ok(_) => return self.collect_results(how.unpinned, how.dry_run, dropped),
            }
        }
        self.with_reserve(|| self.collect_on_full_disk(&head, how, dropped))
    }

    /// First what needs no write, then the packs that are all garbage, and then the others in rounds,
    /// each of which makes room for a larger one.
    fn collect_on_full_disk(
        &self,
        head: &Head,
        how: Collect,
        dropped: &mut Vec<String>,
    ) -> Result<()> {
        let how = Collect { grace: how.grace.or(Some(Duration::ZERO)), ..how };
        self.delete(&head.trash)?;
        self.collect_results(how.unpinned, false, dropped)?;
        let mut packs = 0;
        loop {
            packs = match self.collect_entries(how, packs, dropped) {
                Ok(false) if packs > 0 => return Ok(()),
                Ok(_) => (2 * packs).max(1),
                Err(error) if !room::is_full(&error) => return Err(error),
                Err(_) if packs > 1 => 1,
                Err(error) if packs == 1 => {
                    return Err(error.advise(
                        "the rest of the garbage shares its packs with content that stays, which \
                         must be copied first: free 10 MiB on that disk, or unpin more, and run \
                         this again",
                    ));
                }
                Err(error) => {
                    let parts = head.catalogs.iter().chain(&head.indexes).map(|part| part.size);
                    return Err(error.advise(format_args!(
                        "a new list of entries must be written before anything is deleted: free \
                         {} KiB on that disk, and run this again",
                        64 + ((parts.sum::<u64>() + 2 * head.encode().len() as u64) >> 10)
                    )));
                }
            };
        }
    }

    /// Copies what is needed out of at most `packs` packs, drops the garbage, and says whether
    /// anything was copied.
    fn collect_entries(
        &self,
        how: Collect,
        packs: usize,
        dropped: &mut Vec<String>,
    ) -> Result<bool> {
        let (grace, mut has_repacked) = (how.grace.unwrap_or(GRACE), false);
        let trash = self.retry(|| {
            let mut survey = Survey::take(self, self.head_or_empty()?, how.unpinned, grace)?;
            if !how.dry_run
                && !has_repacked
                && let Some(head) = self.repack(&survey, packs)?
            {
                has_repacked = true;
                survey = Survey::take(self, head, how.unpinned, grace)?;
            }
            let trash = if how.dry_run { Vec::new() } else { self.drop_garbage(&survey, grace)? };
            dropped.extend(survey.entries().1.iter().map(|record| survey.catalog.id(record.hash)));
            Ok(trash)
        })?;
        self.empty_trash(&trash).map(|()| has_repacked)
    }

    /// This only adds newer copies, as a push might, so it conflicts with no other writer.
    fn repack(&self, survey: &Survey, most: usize) -> Outcome<Option<Head>> {
        let settled = survey.indexes.iter().filter(|index| !index.is_spared);
        let tables: Vec<&Table> = settled.flat_map(|it| it.tables.iter().flatten()).collect();
        let is_small = |table: &Table| table.size() < SMALL_PACK;
        let joins =
            most == ALL && tables.iter().filter(|table| is_small(table)).count() > MOST_SMALL_PACKS;
        let to_move = |table: &&Table| {
            let needed = survey.needed_in(table);
            let moves = needed.len() < table.chunks.len() || (joins && is_small(table));
            (moves && !needed.is_empty()).then_some(needed)
        };
        let size_of = |span: &[Wanted]| span.iter().map(|it| it.0.length as usize).sum::<usize>();
        let mut spans: Vec<Vec<Wanted>> = tables.iter().filter_map(to_move).collect();
        if most < spans.len() {
            spans.sort_by_cached_key(|span| size_of(span));
        }
        let mut spans = spans.into_iter().take(most).peekable();
        if spans.peek().is_none() {
            return Ok(None);
        }
        let mut next = || {
            let (mut wanted, mut size, mut pack) = (Vec::<Wanted>::new(), 0, Pack::default());
            while let Some(span) = spans.next_if(|_| size < PACK) {
                size += size_of(&span);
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
        self.retry(|| self.commit(forget)).map(drop)
    }
}
