//! Sending packs, and committing the indexes that make them count.

use std::sync::{Mutex, PoisonError};

use hash::Digest;
use hashbrown::HashSet;
use store::Moment;

use crate::layout::head::{Head, Unfinished};
use crate::layout::index::{self, Table};
use crate::layout::key::{Folder, Id, Key};
use crate::objects::{Fault, Outcome};
use crate::overlap;
use crate::remote::Remote;

/// A pack is closed when it has this size.
pub const PACK: usize = 8 << 20;
/// An index is committed after this much, which is about what a killed push has to send again.
const CHECKPOINT: u64 = 64 << 20;

/// Frames, end to end.
#[derive(Default)]
pub struct Pack {
    pub bytes: Vec<u8>,
    pub chunks: Vec<(Digest, u32)>,
}

impl Pack {
    pub fn add(&mut self, hash: Digest, frame: &[u8]) {
        self.bytes.extend_from_slice(frame);
        self.chunks.push((hash, frame.len() as u32));
    }

    pub fn is_full(&self) -> bool {
        self.bytes.len() >= PACK
    }

    pub fn frames(&self) -> impl Iterator<Item = (Digest, &[u8])> {
        self.chunks.iter().scan(&self.bytes[..], |rest, &(hash, length)| {
            Some((hash, rest.split_off(..length as usize)?))
        })
    }
}

pub struct Upload<'a> {
    remote: &'a Remote,
    push: Id,
    /// The newest that is known. Its `sweeps` is that of the upload's start.
    pub head: Head,
    /// Packs that are there, and that no committed index names yet.
    sent: Vec<Table>,
}

impl<'a> Upload<'a> {
    pub fn new(remote: &'a Remote, push: Id, head: &Head) -> Self {
        Self { remote, push, head: head.clone(), sent: Vec::new() }
    }

    /// Sends each of `packs` that passes `check`, which runs beside the uploads.
    pub fn send(
        &mut self,
        packs: impl Iterator<Item = Outcome<Pack>>,
        check: impl Fn(&Pack) -> Outcome<()> + Sync,
    ) -> Outcome<()> {
        let (remote, begun) = (self.remote, Mutex::new(Vec::new()));
        remote.prepare_to_write()?;
        let put = |pack: Pack| {
            check(&pack)?;
            let name = Id::random();
            begun.lock().unwrap_or_else(PoisonError::into_inner).push(name);
            remote.objects.put(&Key(Folder::Packs, name).to_string(), pack.bytes.into())?;
            Ok(Table { pack: name, chunks: pack.chunks })
        };
        let mut committed = HashSet::new();
        let outcome = overlap::in_order(overlap::LARGE, packs, put, |table| {
            self.sent.push(table);
            match self.sent.iter().map(Table::size).sum::<u64>() >= CHECKPOINT {
                true => {
                    committed.extend(self.sent.iter().map(|table| table.pack));
                    self.checkpoint()
                }
                false => Ok(()),
            }
        });
        if outcome.as_ref().is_err_and(Fault::is_full) {
            // No head will ever name these packs, and they would keep the disk full.
            let begun = begun.into_inner().unwrap_or_else(PoisonError::into_inner);
            let packs = begun.into_iter().filter(|pack| !committed.contains(pack));
            let _ = remote.delete(&packs.map(|pack| Key(Folder::Packs, pack)).collect::<Vec<_>>());
        }
        outcome
    }

    /// Commits what has been sent, so that a rerun or a later window finds it.
    pub fn checkpoint(&mut self) -> Outcome<()> {
        if self.sent.is_empty() { Ok(()) } else { self.commit(|_| Ok(false)).map(drop) }
    }

    /// Commits what has been sent together with `change`, which says whether the work is finished.
    /// Until it is, a collection spares the packs although no entry needs them.
    pub fn commit(&mut self, mut change: impl FnMut(&mut Head) -> Outcome<bool>) -> Outcome<bool> {
        let sent = std::mem::take(&mut self.sent);
        let put = || self.remote.put_part(Folder::Indexes, index::encode(&sent));
        let mut part = (!sent.is_empty()).then(put).transpose()?;
        let (mark, mut is_finished) = (Unfinished { push: self.push, at: Moment::now() }, false);
        part.iter_mut().for_each(|part| part.unfinished = Some(mark));
        let head = self.remote.commit(|head| {
            if !head.keeps_uploads_since(&self.head) {
                return Err(Fault::Overtaken);
            }
            head.indexes.extend(part.clone());
            is_finished = change(head)?;
            for part in &mut head.indexes {
                if part.unfinished.is_some_and(|it| it.push == self.push) {
                    part.unfinished = (!is_finished).then_some(mark);
                }
            }
            Ok(())
        })?;
        // After a lost answer this is a later head, and packs that are under way may have been swept.
        if !is_finished && !head.keeps_uploads_since(&self.head) {
            return Err(Fault::Overtaken);
        }
        self.head = head;
        Ok(is_finished)
    }
}
