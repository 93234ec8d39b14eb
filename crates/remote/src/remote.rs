//! Reading a remote's head and parts, and committing a new head.

use std::ffi::OsString;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use base::{Error, Result, Watcher};
use bytes::Bytes;
use hash::Digest;

use crate::address::Address;
use crate::fault::{Fault, Outcome, Remedy};
use crate::layout::catalog::{self, Catalog, Record};
use crate::layout::head::{HEAD, Head, Part, REMEMBERED};
use crate::layout::key::{Folder, Id, Key};
use crate::objects::{Bucket, Directory, Objects, Patience, Settings, Version};
use crate::overlap;

/// How often a commit may lose its race, and how often work is planned again.
const TRIES: u32 = 100;

pub struct Remote {
    pub(crate) name: OsString,
    pub(crate) objects: Box<dyn Objects>,
    pub(crate) watcher: Watcher,
    is_prepared: AtomicBool,
}

/// Waits for a random time that grows with the tries, so that writers who have collided part.
fn back_off(tries: u32) {
    let most = 2u128 << tries.min(7);
    std::thread::sleep(Duration::from_millis((Id::random().0 % most) as u64));
}

impl Remote {
    /// Nothing is touched before the first request.
    pub fn open(
        address: &Address,
        settings: &Settings,
        patience: Patience,
        watcher: &Watcher,
    ) -> Result<Self> {
        let name = address.name();
        let objects: Box<dyn Objects> = match address {
            Address::Bucket { bucket, prefix } => {
                Box::new(Bucket::new(name.clone(), (bucket, prefix), settings, patience, watcher)?)
            }
            Address::Directory(root) => {
                Box::new(Directory { root: root.clone(), patience, watcher: watcher.clone() })
            }
        };
        Ok(Self { name, objects, watcher: watcher.clone(), is_prepared: false.into() })
    }

    fn read_head(&self) -> Result<Option<(Head, Version)>> {
        let found = self.objects.get_with_version(HEAD)?;
        found.map(|(bytes, version)| Ok((Head::decode(&self.name, &bytes)?, version))).transpose()
    }

    /// `None` if nothing has been pushed here.
    pub(crate) fn head(&self) -> Result<Option<Head>> {
        Ok(self.read_head()?.map(|(head, _)| head))
    }

    /// For a reader, to whom a place that is not there is an error and an empty one is not.
    pub(crate) fn head_or_empty(&self) -> Result<Head> {
        self.head()?.map_or_else(|| self.objects.check_exists().map(|()| Head::empty()), Ok)
    }

    pub(crate) fn head_or_create(&self) -> Outcome<Head> {
        if let Some(head) = self.head()? {
            return Ok(head);
        }
        self.prepare_to_write()?;
        let head = Head::empty();
        self.objects.put_if(HEAD, head.encode().into(), None)?.map(|_| head).ok_or(Fault::Overtaken)
    }

    pub(crate) fn prepare_to_write(&self) -> Result<()> {
        if !self.is_prepared.load(Ordering::Relaxed) {
            self.objects.prepare_to_write()?;
            self.is_prepared.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    fn too_busy(&self) -> Error {
        Error::at(&self.name, format_args!("other writers came in between {TRIES} times"))
            .advise("try again")
    }

    /// Starts `work` anew for as long as it is overtaken.
    pub(crate) fn persist<T>(&self, mut work: impl FnMut() -> Outcome<T>) -> Result<T> {
        for tries in 0..TRIES {
            match work() {
                Ok(done) => return Ok(done),
                Err(Fault::Overtaken) => back_off(tries),
                Err(Fault::Damage(error)) => return Err(error.suggest(Remedy::Repair)),
                Err(Fault::Other(error)) => return Err(error),
            }
        }
        Err(self.too_busy())
    }

    /// Applies `change` to the newest head exactly once, and gives a head that has the result.
    /// `change` is called again whenever another writer was quicker.
    pub(crate) fn commit(&self, mut change: impl FnMut(&mut Head) -> Outcome<()>) -> Outcome<Head> {
        self.prepare_to_write()?;
        let (commit, mut tried_as) = (Id::random(), None::<u64>);
        for tries in 0..TRIES {
            let (mut head, version) = self.read_head()?.ok_or(Fault::Overtaken)?;
            if head.commits.contains(&commit) {
                return Ok(head);
            }
            // The head no longer tells whether that try was refused, or only its answer was lost.
            if tried_as
                .is_some_and(|serial| head.serial.saturating_sub(serial) >= REMEMBERED as u64)
            {
                return Err(Fault::Overtaken);
            }
            change(&mut head)?;
            head.serial = head.serial.wrapping_add(1);
            head.commits.insert(0, commit);
            head.commits.truncate(REMEMBERED);
            if self.objects.put_if(HEAD, head.encode().into(), Some(&version))?.is_some() {
                return Ok(head);
            }
            tried_as = Some(head.serial);
            back_off(tries);
        }
        Err(self.too_busy().into())
    }

    pub(crate) fn damage(&self, key: Key, cause: &str) -> Error {
        Error::at(Path::new(&self.name).join(key.to_string()), cause)
    }

    pub(crate) fn put_part(&self, folder: Folder, bytes: Vec<u8>) -> Result<Part> {
        self.prepare_to_write()?;
        let (name, size, sha256) = (Id::random(), bytes.len() as u64, Digest::of(&bytes));
        self.objects.put(&Key(folder, name).to_string(), bytes.into())?;
        Ok(Part { name, size, sha256, unfinished: None })
    }

    pub(crate) fn get_part(&self, folder: Folder, part: &Part) -> Outcome<Bytes> {
        let key = Key(folder, part.name);
        match self.objects.get(&key.to_string())? {
            Some(bytes) if Digest::of(&bytes) == part.sha256 => Ok(bytes),
            Some(_) => Err(Fault::Damage(self.damage(key, "the object is damaged"))),
            None if self.head()?.is_some_and(|head| head.parts().any(|it| it == key)) => {
                Err(Fault::Damage(self.damage(key, "the object is missing")))
            }
            None => Err(Fault::Overtaken),
        }
    }

    /// Reads a part, and gives damage as a value, for callers who can do without the part.
    pub(crate) fn decode_part<T>(
        &self,
        folder: Folder,
        part: &Part,
        decode: fn(&[u8]) -> Option<T>,
    ) -> Outcome<Result<T>> {
        let garbled = || self.damage(Key(folder, part.name), "the object is damaged");
        match self.get_part(folder, part) {
            Err(Fault::Damage(error)) => Ok(Err(error)),
            other => Ok(decode(&other?).ok_or_else(garbled)),
        }
    }

    /// The entries of `head`, and the catalogs that cannot be read.
    pub(crate) fn sound_catalog(&self, head: &Head) -> Outcome<(Catalog, Vec<(Id, Error)>)> {
        let (mut catalog, mut damaged) = (Catalog::default(), Vec::new());
        overlap::in_order(
            overlap::SMALL,
            head.catalogs.iter().map(Ok),
            |part| Ok((part.name, self.decode_part(Folder::Catalogs, part, catalog::decode)?)),
            |(name, records): (Id, Result<Vec<Record>>)| {
                match records {
                    Ok(records) => records.into_iter().for_each(|record| catalog.add(record)),
                    Err(error) => damaged.push((name, error)),
                }
                Ok(())
            },
        )?;
        Ok((catalog, damaged))
    }

    pub(crate) fn catalog(&self, head: &Head) -> Outcome<Catalog> {
        let (catalog, mut damaged) = self.sound_catalog(head)?;
        damaged.pop().map_or(Ok(catalog), |(_, error)| Err(Fault::Damage(error)))
    }

    /// The record of an entry that a pin or a reference points to, and so must be there.
    pub(crate) fn target<'a>(&self, catalog: &'a Catalog, hash: Digest) -> Outcome<&'a Record> {
        let lost = || Error::at(&self.name, format_args!("the entry {} is lost", hash.id()));
        catalog.get(hash).ok_or_else(|| Fault::Damage(lost()))
    }

    pub(crate) fn delete(&self, keys: &[Key]) -> Result<()> {
        self.objects.delete(&keys.iter().map(Key::to_string).collect::<Vec<String>>())
    }
}
