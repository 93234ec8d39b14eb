//! Opening a remote, reading its head and parts, and committing a new head.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use base::{Error, Result, Watcher};
use bytes::Bytes;
use hash::Digest;
use store::room;

use crate::layout::catalog::{self, Catalog, Record};
use crate::layout::head::{HEAD, Head, Part, REMEMBERED};
use crate::layout::key::{Folder, Id, Key};
use crate::objects::{
    Bucket, Directory, Fault, Objects, Outcome, Patience, Remedy, Settings, Version,
};
use crate::overlap;

/// How often a commit may lose its race, and how often work is planned again.
const TRIES: u32 = 100;
/// A few blocks of a disk, for the files' own overhead.
const SMALLEST_RESERVE: u64 = 32 << 10;

#[derive(Clone, Debug)]
pub enum Address {
    Bucket { bucket: String, prefix: String },
    Directory(PathBuf),
}

impl Address {
    /// `s3://BUCKET/PREFIX`, or a path.
    pub fn parse(text: &OsStr) -> Result<Self> {
        let lossy = text.to_string_lossy();
        let url = lossy.split_once("://").filter(|(scheme, _)| !scheme.contains('/'));
        let rest = match url {
            None if text.is_empty() => return Err(Error::new("the name of the remote is empty")),
            None if !lossy.starts_with("s3:") => return Ok(Self::Directory(text.into())),
            Some(("s3", rest)) if text.to_str().is_some() => rest,
            // The text is not shown, as a URL may hold a password.
            _ => return Err(Error::new("a remote is s3://BUCKET/PREFIX, or a directory's path")),
        };
        let (bucket, prefix) = rest.split_once('/').unwrap_or((rest, ""));
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
        if !bucket.starts_with(|c: char| c.is_ascii_alphanumeric()) || !bucket.chars().all(is_plain)
        {
            return Err(Error::new("a bucket's name has letters, digits, dots and hyphens"));
        }
        let prefix = prefix.trim_end_matches('/');
        if prefix.starts_with('/') || object_store::path::Path::parse(prefix).is_err() {
            return Err(Error::at(text, "a part of the prefix is empty, . or .., or is not text"));
        }
        Ok(Self::Bucket { bucket: bucket.into(), prefix: prefix.into() })
    }

    /// What messages call it.
    pub fn name(&self) -> OsString {
        match self {
            Self::Bucket { bucket, prefix } if prefix.is_empty() => format!("s3://{bucket}").into(),
            Self::Bucket { bucket, prefix } => format!("s3://{bucket}/{prefix}").into(),
            Self::Directory(path) => path.into(),
        }
    }
}

pub struct Remote {
    pub(crate) name: OsString,
    pub(crate) objects: Box<dyn Objects>,
    pub(crate) watcher: Watcher,
    is_prepared: AtomicBool,
}

/// Waits for a random time that grows with the tries, so that writers do not collide again.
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

    /// For reading: a missing directory is an error, and an empty one is an empty remote.
    pub(crate) fn head_or_empty(&self) -> Result<Head> {
        self.head()?.map_or_else(|| self.objects.check_exists().map(|()| Head::empty()), Ok)
    }

    /// Writes the first head, unless another writer has.
    pub(crate) fn create(&self) -> Outcome<Head> {
        self.prepare_to_write()?;
        let head = Head::empty();
        self.objects.put_if(HEAD, head.encode().into(), None)?.map(|_| head).ok_or(Fault::Overtaken)
    }

    /// Sets aside what a collection may have to write before it can delete anything: a new head,
    /// catalogs and indexes. `coming` bytes of content are about to be added.
    pub(crate) fn keep_reserve(&self, head: &Head, coming: u64) -> Result<()> {
        let parts: u64 = head.catalogs.iter().chain(&head.indexes).map(|part| part.size).sum();
        // The indexes take about 1/200 of the content's size.
        match room::needs_reserve(parts.saturating_mul(200), self.objects.room()) {
            true => self.objects.reserve(
                SMALLEST_RESERVE
                    + parts
                    + 2 * head.encode().len() as u64
                    + (coming / 200).min(1 << 20),
            ),
            false => Ok(()),
        }
    }

    /// Gives `work` the room of the reserve, which is made again afterwards.
    pub(crate) fn with_reserve<T>(&self, work: impl FnOnce() -> T) -> T {
        self.objects.release();
        let outcome = work();
        let _ = self.head().map(|head| head.map(|head| self.keep_reserve(&head, 0)));
        outcome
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

    /// Runs `work` again whenever another writer has overtaken it.
    pub(crate) fn retry<T>(&self, mut work: impl FnMut() -> Outcome<T>) -> Result<T> {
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
