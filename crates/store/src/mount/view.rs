//! What a mount shows: a file for each id, and `pins/NAME`.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, UNIX_EPOCH};

use base::{Error, Held, Kind, MaxBytes, Result, Watcher};
use fuser::{
    Errno, FileAttr, FileHandle, FileType, Filesystem, FopenFlags, Generation, INodeNo, LockOwner,
    OpenFlags, ReplyAttr, ReplyData, ReplyDirectory, ReplyEmpty, ReplyEntry, ReplyOpen,
    Request as Call,
};
use hash::Digest;
use hashbrown::HashMap;
use nix::unistd::{getegid, geteuid};

use crate::name::Name;
use crate::request::{Entry, Request};
use crate::store::Store;

const PINS: INodeNo = INodeNo(2);
const FIRST_FILE: u64 = 3;
/// A name may come to mean other content, or none, at any time. What a file holds never changes.
const NAMES_LAST: Duration = Duration::ZERO;
const FILES_LAST: Duration = Duration::from_secs(60);

pub struct View(Mutex<State>);

struct State {
    store: Box<dyn Store>,
    limit: MaxBytes,
    watcher: Watcher,
    /// By inode number, from `FIRST_FILE`.
    files: Vec<(Digest, FileAttr)>,
    inodes: HashMap<Digest, usize>,
    open: HashMap<u64, Opened>,
    handles: u64,
}

enum Opened {
    /// A copy that has been checked against its hash.
    Content(File),
    /// As it was when it was opened, so that offsets into it hold.
    Listing(Vec<(String, FileAttr)>),
}

fn attributes(ino: INodeNo, entry: Option<&Entry>) -> FileAttr {
    let (size, time) = entry.map_or((0, UNIX_EPOCH), |entry| (entry.size, entry.created.time()));
    let (kind, perm) =
        if entry.is_some() { (FileType::RegularFile, 0o400) } else { (FileType::Directory, 0o500) };
    let (uid, gid, blocks) = (geteuid().as_raw(), getegid().as_raw(), size.div_ceil(512));
    let (atime, mtime, ctime, crtime) = (time, time, time, time);
    let (nlink, rdev, flags, blksize) = (1, 0, 0, 128 << 10);
    FileAttr {
        ino,
        size,
        blocks,
        atime,
        mtime,
        ctime,
        crtime,
        kind,
        perm,
        nlink,
        uid,
        gid,
        rdev,
        flags,
        blksize,
    }
}

impl State {
    /// The kernel takes only a number, so the watcher is told the cause.
    fn errno(&self, error: Error) -> Errno {
        if error.kind() == Kind::No {
            return Errno::ENOENT;
        }
        self.watcher.fail(error);
        Errno::EIO
    }

    fn file_for(&mut self, entry: &Entry) -> FileAttr {
        let index = *self.inodes.entry(entry.hash).or_insert(self.files.len());
        if index == self.files.len() {
            self.files
                .push((entry.hash, attributes(INodeNo(FIRST_FILE + index as u64), Some(entry))));
        }
        self.files[index].1
    }

    fn file_at(&self, ino: INodeNo) -> Option<(Digest, FileAttr)> {
        self.files.get(ino.0.checked_sub(FIRST_FILE)? as usize).copied()
    }

    fn lookup(&mut self, parent: INodeNo, name: &OsStr) -> Result<FileAttr, Errno> {
        let name = match (parent, name.to_str().and_then(|name| name.parse().ok())) {
            (INodeNo::ROOT, _) if name == "pins" => return Ok(attributes(PINS, None)),
            (INodeNo::ROOT, Some(name @ Name::Digits(_))) | (PINS, Some(name @ Name::Pin(_))) => {
                name
            }
            _ => return Err(Errno::ENOENT),
        };
        let [entry]: [Entry; 1] =
            self.store.ask(&Request::list(vec![name])).map_err(|error| self.errno(error))?;
        Ok(self.file_for(&entry))
    }

    fn listing(&mut self, dir: INodeNo) -> Result<Opened> {
        let mut dirs = vec![(".", dir), ("..", INodeNo::ROOT)];
        dirs.extend((dir != PINS).then_some(("pins", PINS)));
        let mut listing: Vec<(String, FileAttr)> =
            dirs.into_iter().map(|(name, ino)| (name.into(), attributes(ino, None))).collect();
        for entry in self.store.ask::<Vec<Entry>>(&Request::list(Vec::new()))? {
            let file = self.file_for(&entry);
            let names = if dir == PINS { entry.pins } else { vec![entry.id] };
            listing.extend(names.into_iter().map(|name| (name, file)));
        }
        Ok(Opened::Listing(listing))
    }

    fn content(&mut self, hash: Digest, size: u64) -> Result<Opened> {
        let (mut copy, id) = (Held::new(self.limit), hash.id());
        self.limit.check(&id, size)?;
        self.store
            .receive(&Request::get(hash.into()), &mut |bytes| copy.push(id.as_ref(), bytes))?;
        copy.to_file().map(Opened::Content)
    }

    fn open(&mut self, ino: INodeNo, reply: ReplyOpen) {
        let opened = match self.file_at(ino) {
            Some((hash, file)) => self.content(hash, file.size),
            None => self.listing(ino),
        };
        match opened {
            Ok(opened) => {
                self.handles += 1;
                self.open.insert(self.handles, opened);
                reply.opened(FileHandle(self.handles), FopenFlags::empty());
            }
            Err(error) => reply.error(self.errno(error)),
        }
    }
}

impl View {
    pub fn new(store: Box<dyn Store>, limit: MaxBytes, watcher: Watcher) -> Self {
        let (files, inodes, open) = Default::default();
        Self(Mutex::new(State { store, limit, watcher, files, inodes, open, handles: 0 }))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn close(&self, handle: FileHandle, reply: ReplyEmpty) {
        self.state().open.remove(&handle.0);
        reply.ok();
    }
}

impl Filesystem for View {
    fn lookup(&self, _: &Call, parent: INodeNo, name: &OsStr, reply: ReplyEntry) {
        match self.state().lookup(parent, name) {
            Ok(file) => reply.entry(&NAMES_LAST, &file, Generation(0)),
            Err(errno) => reply.error(errno),
        }
    }

    fn getattr(&self, _: &Call, ino: INodeNo, _: Option<FileHandle>, reply: ReplyAttr) {
        let file = self.state().file_at(ino);
        reply.attr(&FILES_LAST, &file.map_or_else(|| attributes(ino, None), |(_, file)| file));
    }

    fn open(&self, _: &Call, ino: INodeNo, _: OpenFlags, _: bool, reply: ReplyOpen) {
        self.state().open(ino, reply);
    }

    fn opendir(&self, _: &Call, ino: INodeNo, _: OpenFlags, reply: ReplyOpen) {
        self.state().open(ino, reply);
    }

    fn read(
        &self,
        _: &Call,
        _: INodeNo,
        handle: FileHandle,
        offset: u64,
        size: u32,
        _: OpenFlags,
        _: Option<LockOwner>,
        reply: ReplyData,
    ) {
        let (state, mut bytes) = (self.state(), vec![0; size as usize]);
        let Some(Opened::Content(copy)) = state.open.get(&handle.0) else {
            return reply.error(Errno::EBADF);
        };
        match copy.read_at(&mut bytes, offset) {
            Ok(count) => reply.data(&bytes[..count]),
            Err(error) => reply.error(error.into()),
        }
    }

    fn readdir(
        &self,
        _: &Call,
        _: INodeNo,
        handle: FileHandle,
        offset: u64,
        mut reply: ReplyDirectory,
    ) {
        if let Some(Opened::Listing(listing)) = self.state().open.get(&handle.0) {
            for (next, (name, file)) in (offset + 1..).zip(listing.iter().skip(offset as usize)) {
                if reply.add(file.ino, next, file.kind, name) {
                    break;
                }
            }
        }
        reply.ok();
    }

    fn release(
        &self,
        _: &Call,
        _: INodeNo,
        handle: FileHandle,
        _: OpenFlags,
        _: Option<LockOwner>,
        _: bool,
        reply: ReplyEmpty,
    ) {
        self.close(handle, reply);
    }

    fn releasedir(
        &self,
        _: &Call,
        _: INodeNo,
        handle: FileHandle,
        _: OpenFlags,
        reply: ReplyEmpty,
    ) {
        self.close(handle, reply);
    }
}
