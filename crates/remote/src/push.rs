//! Sending entries and pins to a remote.

use base::{At, Error, Event, Held, Kind, Result, text};
use hash::Digest;
use hashbrown::{HashMap, HashSet};
use store::{Name, PinName};

use crate::finder::{Finder, WINDOW};
use crate::layout::catalog::{self, Record};
use crate::layout::head::Head;
use crate::layout::index::{self, Opener};
use crate::layout::key::{Folder, Id, Key};
use crate::local::{BATCH, Local, Selection, Transfer};
use crate::objects::{Fault, Outcome, Remedy};
use crate::pins::{Direction, Lease, Plan, some_of};
use crate::remote::Remote;
use crate::screen;
use crate::upload::{PACK, Pack, Upload};

#[derive(Clone, Copy, Debug, Default)]
pub struct Push {
    /// With no names, also send the pins that the remote does not have.
    pub all: bool,
    /// Send content even if it has a secret.
    pub sends_secrets: bool,
    /// Move pins that others have moved.
    pub force: bool,
    /// Send everything again, to take the place of what is damaged.
    pub repair: bool,
}

/// Chunks that are looked up, and sent, together.
#[derive(Default)]
struct Window {
    chunks: Vec<Digest>,
    /// The frames of the pages, which the store does not have.
    pages: HashMap<Digest, Vec<u8>>,
}

struct Sender<'a, 'l> {
    local: &'a mut Local<'l>,
    finder: Finder<'a>,
    upload: Upload<'a>,
    /// How many bytes of indexes are worth reading to find what need not be sent.
    budget: u64,
}

impl Remote {
    /// With no names, the pins that the remote has already, since a store serves many projects.
    pub fn push(&self, local: &mut Local, names: &[Name], how: Push) -> Result<Transfer> {
        let head = self.head()?;
        let (selection, left) = match names {
            [] => self.select_pins(local, head.as_ref(), how.all)?,
            _ => (local.select(names.to_vec())?, None),
        };
        let (push, mut first) = (Id::random(), Some(head));
        let (remote, plan) = self.retry(|| {
            let head = first.take().map_or_else(|| self.head(), Ok)?;
            self.try_push(local, head, (names, &selection), how, push)
        })?;
        left.into_iter().for_each(|left| self.watcher.warn(left));
        let Plan { mut agreed, moved, behind } = plan;
        for pin in behind {
            let (pin, remote) = (pin.as_str(), text::name(&self.name));
            self.watcher.tell(Event::Note(format!("ctx:{pin} is newer in {remote}, and stays so")));
        }
        let noted = local.seen(remote).and_then(|seen| {
            agreed.retain(|pin, hash| seen.get(pin) != Some(hash));
            local.note_seen(remote, agreed, false)
        });
        if let Err(error) = noted {
            self.watcher.warn(error.advise("the push is done, but the next may ask for a pull"));
        }
        Ok(Transfer { ids: selection.ids, moved })
    }

    /// What a push with no names sends, and a message that names the pins that it leaves.
    fn select_pins(
        &self,
        local: &mut Local,
        head: Option<&Head>,
        all: bool,
    ) -> Result<(Selection, Option<Error>)> {
        let is_sent = |pin: &PinName| all || head.is_some_and(|head| head.pins.contains_key(pin));
        let (sent, left): (Vec<_>, Vec<_>) = local.pin_names()?.into_iter().partition(is_sent);
        let left = (!left.is_empty()).then(|| {
            let pins = some_of(left.iter().map(|pin| format!("ctx:{}", pin.as_str())).collect());
            Error::at(&self.name, format_args!("pins that the remote lacks are not pushed: {pins}"))
                .suggest(Remedy::PushAll)
        });
        if sent.is_empty() {
            let none = || Error::new("the store has no pins").advise("name the entries to push");
            return Err(left.unwrap_or_else(none).of_kind(Kind::No));
        }
        let mut selection = local.select(sent.into_iter().map(Name::Pin).collect())?;
        selection.pins.retain(|pin, _| is_sent(pin));
        Ok((selection, left))
    }

    fn try_push(
        &self,
        local: &mut Local,
        head: Option<Head>,
        (names, selection): (&[Name], &Selection),
        how: Push,
        push: Id,
    ) -> Outcome<(Id, Plan)> {
        let base = head.map_or_else(|| self.create(), Ok)?;
        let (seen, carried, direction) = (&local.seen(base.id)?, &selection.pins, Direction::Push);
        let lease = Lease { direction, names, carried, seen, force: how.force };
        let mut plan = lease.plan(&self.name, &base.pins)?;
        let (catalog, damaged) = match how.repair {
            true => self.sound_catalog(&base)?,
            false => (self.catalog(&base)?, Vec::new()),
        };

        let theirs = |hash: Digest| catalog.get(hash).filter(|_| !how.repair);
        let news = |ours: &Record| match theirs(ours.hash) {
            Some(old) => {
                Some(old.merged_with(&Record { pages: old.pages.clone(), ..ours.clone() }))
                    .filter(|merged| merged != old)
            }
            None => Some(ours.clone()),
        };
        let mut records: Vec<Record> = selection.records.iter().filter_map(news).collect();
        let is_set = |(pin, hash): (&PinName, &Digest)| base.pins.get(pin) == Some(hash);
        if records.is_empty() && plan.agreed.iter().all(is_set) {
            return Ok((base.id, plan));
        }

        if !how.sends_secrets {
            screen::push(local, &records, |hash| theirs(hash).is_none(), &plan.agreed)?;
        }

        let mut lacking: Vec<&mut Record> =
            records.iter_mut().filter(|record| theirs(record.hash).is_none()).collect();
        let size = lacking.iter().fold(0, |sum, record| record.size.saturating_add(sum));
        let budget = if how.repair { 0 } else { size.saturating_mul(4).saturating_add(1 << 20) };
        self.keep_reserve(&base, size)?;
        let (finder, upload) = (Finder::new(self, local.holder()?), Upload::new(self, push, &base));
        let mut sender = Sender { local, finder, upload, budget };
        sender.send_entries(&mut lacking)?;
        let mut upload = sender.upload;

        let put = || self.put_part(Folder::Catalogs, catalog::encode(&records)?);
        let part = (!records.is_empty()).then(put).transpose()?;
        let is_published = upload.commit(|head| {
            // Entries and chunks that were not sent may be gone. The packs are kept for the next try.
            if !head.keeps_content_of(&base) {
                head.trash.extend(part.iter().map(|part| Key(Folder::Catalogs, part.name)));
                return Ok(false);
            }
            plan = lease.plan(&self.name, &head.pins)?;
            head.pins.extend(plan.agreed.clone());
            head.catalogs.retain(|part| damaged.iter().all(|(name, _)| *name != part.name));
            head.catalogs.extend(part.clone());
            if !damaged.is_empty() {
                head.collections += 1;
            }
            Ok(true)
        })?;
        if !is_published {
            return Err(Fault::Overtaken);
        }
        for (_, error) in damaged {
            self.watcher.warn(error.advise("it is given up, so others should push again too"));
        }
        let _ = self.keep_reserve(&upload.head, 0);
        self.tidy(&upload.head);
        Ok((base.id, plan))
    }

    /// Takes a pin away. Its entry stays until it expires, or a collection drops what is unpinned.
    pub fn unpin(&self, pin: &PinName) -> Result<()> {
        self.retry(|| {
            let (head, name) = (self.head_or_empty()?, [Name::Pin(pin.clone())]);
            catalog::Catalog::default().find(&self.name, &head.pins, &name)?;
            let remove = |head: &mut Head| {
                head.pins.remove(pin);
                Ok(())
            };
            match self.commit(remove) {
                Err(fault) if fault.is_full() => self.with_reserve(|| self.commit(remove)),
                other => other,
            }
        })
        .map(drop)
    }
}

/// The `count` hashes from the `first`, a few at a time.
fn for_each_hash(
    hashes: &Held,
    (first, count): (u64, u64),
    mut each: impl FnMut(Digest, bool) -> Outcome<()>,
) -> Outcome<()> {
    const AT_ONCE: u64 = 4096;
    for start in (0..count).step_by(AT_ONCE as usize) {
        let mut bytes = vec![0; (count - start).min(AT_ONCE) as usize * 32];
        hashes.read_at(&mut bytes, (first + start) * 32)?;
        for (at, hash) in (start..).zip(index::hashes_in(&bytes)) {
            each(hash, at + 1 == count)?;
        }
    }
    Ok(())
}

impl Sender<'_, '_> {
    /// Sends what the remote lacks of these entries, and gives each its pages.
    fn send_entries(&mut self, records: &mut [&mut Record]) -> Outcome<()> {
        if records.is_empty() {
            return Ok(());
        }
        let (hashes, counts) = self.local.list_chunks(records)?;
        let (mut window, mut page, mut first) = (Window::default(), Vec::new(), 0);
        for (record, count) in records.iter_mut().zip(counts) {
            for_each_hash(&hashes, (first, count), |hash, is_last| {
                if window.chunks.len() == WINDOW {
                    self.send_window(std::mem::take(&mut window))?;
                    self.upload.checkpoint()?;
                }
                window.chunks.push(hash);
                if hash == record.hash {
                    return Ok(());
                }
                page.extend(hash.0);
                if is_last || index::ends_page(hash, page.len()) {
                    let (name, frame) = (Digest::of(&page), zstd::bulk::compress(&page, 1));
                    window.pages.insert(name, frame.at("a list of chunks")?);
                    record.pages.push(name);
                    page.clear();
                }
                Ok(())
            })?;
            first += count;
        }
        self.send_window(window)
    }

    fn send_window(&mut self, Window { mut chunks, mut pages }: Window) -> Outcome<()> {
        let mut lacking: HashSet<Digest> = chunks.iter().chain(pages.keys()).copied().collect();
        self.finder.find(&self.upload.head, &mut lacking, self.budget, |_, _| {})?;
        chunks.retain(|hash| lacking.remove(hash));
        pages.retain(|hash, _| lacking.remove(hash));
        let (mut batches, mut pages) = (chunks.chunks(BATCH), pages.into_iter());
        let mut next = || {
            let mut pack = Pack::default();
            pack.bytes.reserve(PACK + PACK / 4);
            while !pack.is_full() {
                if let Some(batch) = batches.next() {
                    self.local.get_chunks(batch, &mut pack)?;
                } else if let Some((hash, frame)) = pages.next() {
                    pack.add(hash, &frame);
                } else {
                    break;
                }
            }
            Ok((!pack.chunks.is_empty()).then_some(pack))
        };
        self.upload.send(std::iter::from_fn(|| next().transpose()), |pack| {
            let mut opener = Opener::default();
            let sound = pack.frames().filter(|&(hash, frame)| opener.is_sound(hash, frame));
            match sound.count() == pack.chunks.len() {
                true => Ok(()),
                false => {
                    Err(Error::new("content in the store is damaged, or has just been removed")
                        .suggest(store::Remedy::Verify)
                        .into())
                }
            }
        })
    }
}
