//! Paths of our own making, removed when they are dropped, or all at once when the process must end.

use std::ffi::{CString, OsStr};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

use nix::libc;
use nix::sys::signal::{SigSet, SigmaskHow, Signal};
use nix::sys::stat::{FileStat, lstat};

use crate::system::platform;

/// The signals at which a program should call [`remove_all`].
pub const ENDINGS: [Signal; 4] = [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGPIPE];

/// How the names of unfinished files start.
pub const PREFIX: &str = ".ctxpipe-";

#[derive(Clone, Debug)]
struct Entry {
    path: CString,
    made: FileStat,
}

/// A copy of each live entry, for a signal handler, which can take no lock. Whoever swaps a pointer
/// out owns it. A path that finds no slot free is still removed when it is dropped.
static SLOTS: [AtomicPtr<Entry>; 64] = [const { AtomicPtr::new(null_mut()) }; 64];

impl Entry {
    fn is_ours(&self) -> bool {
        let identity = |stat: &FileStat| (stat.st_dev, stat.st_ino);
        lstat(self.path.as_c_str()).is_ok_and(|now| identity(&now) == identity(&self.made))
    }

    fn is_dir(&self) -> bool {
        self.made.st_mode & libc::S_IFMT == libc::S_IFDIR
    }

    /// Makes only calls that are safe in a signal handler.
    fn remove(&self) {
        if self.is_ours() {
            let remove = if self.is_dir() { libc::rmdir } else { libc::unlink };
            // SAFETY: the path is a C string that outlives the call.
            unsafe { remove(self.path.as_ptr()) };
        }
    }
}

/// Removes all that we made, without allocating or freeing, for a process that is about to end.
pub fn remove_all() {
    // SAFETY: a slot holds null or a pointer from `Box::into_raw`, which the swap makes ours.
    let entries = SLOTS.each_ref().map(|slot| unsafe { slot.swap(null_mut(), SeqCst).as_ref() });
    // A directory can go only after what is in it.
    for is_dir in [false, true] {
        entries.iter().flatten().filter(|it| it.is_dir() == is_dir).for_each(|it| it.remove());
    }
}

/// An entry's place in `SLOTS`, which it leaves when this is dropped.
#[derive(Debug)]
struct Registration {
    slot: &'static AtomicPtr<Entry>,
    address: usize,
}

impl Registration {
    fn new(entry: &Entry) -> Option<Self> {
        let copy = Box::into_raw(Box::new(entry.clone()));
        let take = |slot: &&AtomicPtr<Entry>| {
            slot.compare_exchange(null_mut(), copy, SeqCst, SeqCst).is_ok()
        };
        let slot = SLOTS.iter().find(take);
        if slot.is_none() {
            // SAFETY: the pointer is from `Box::into_raw`, and no slot has taken it.
            drop(unsafe { Box::from_raw(copy) });
        }
        Some(Self { slot: slot?, address: copy.addr() })
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let if_ours = |held: *mut Entry| (held.addr() == self.address).then_some(null_mut());
        if let Ok(copy) = self.slot.fetch_update(SeqCst, SeqCst, if_ours) {
            // SAFETY: the pointer is from `Box::into_raw`, and taking it out has made it ours.
            drop(unsafe { Box::from_raw(copy) });
        }
    }
}

/// Runs `work` with the ending signals held back, so that none finds it half done.
pub fn undisturbed<T>(work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let before = SigSet::from_iter(ENDINGS).thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    let result = work();
    before.thread_set_mask()?;
    result
}

/// A file, FIFO or empty directory that we made. If another takes its place, that one is left alone.
#[derive(Debug)]
pub struct Created {
    entry: Entry,
    is_owned: bool,
    _registration: Option<Registration>,
    /// Keeps the inode number from being given to a successor.
    pin: Option<File>,
}

impl Created {
    /// Has `make` create `path`. `make` must fail if the path exists.
    pub fn new<T>(path: &Path, make: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<(Self, T)> {
        undisturbed(|| {
            let made = make(path)?;
            Ok((Self::adopt(path)?, made))
        })
    }

    fn adopt(path: &Path) -> io::Result<Self> {
        let entry = Entry { path: CString::new(path.as_os_str().as_bytes())?, made: lstat(path)? };
        let _registration = Registration::new(&entry);
        Ok(Self { entry, is_owned: true, _registration, pin: platform::pin_inode(path) })
    }

    /// As `new`, under a fresh random name in `dir` that starts with `prefix`.
    pub fn unique<T>(
        dir: &Path,
        prefix: &str,
        make: impl Fn(&Path) -> io::Result<T>,
    ) -> io::Result<(Self, T)> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(prefix).rand_bytes(10).disable_cleanup(true);
        Ok(builder.make_in(dir, |path| Self::new(path, &make))?.into_parts().0)
    }

    /// A new private directory in `dir`.
    pub fn dir_in(dir: &Path, prefix: &str) -> io::Result<Self> {
        let make = |path: &Path| std::fs::DirBuilder::new().mode(0o700).create(path);
        Ok(Self::unique(dir, prefix, make)?.0)
    }

    pub fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(self.entry.path.as_bytes()))
    }

    /// The descriptor that this holds open, if any.
    pub fn descriptor(&self) -> Option<RawFd> {
        self.pin.as_ref().map(File::as_raw_fd)
    }

    /// Renames it to `path`, where it stays.
    pub fn keep_as(self, path: &Path) -> io::Result<()> {
        std::fs::rename(self.path(), path)?;
        self.disown();
        Ok(())
    }

    /// Renames `fresh` over this path, and looks after that instead.
    pub fn replace_with(&mut self, fresh: Self) -> io::Result<()> {
        undisturbed(|| {
            if !self.entry.is_ours() {
                return Err(io::Error::new(ErrorKind::NotFound, "removed or replaced by another"));
            }
            fresh.keep_as(self.path())?;
            *self = Self::adopt(self.path())?;
            Ok(())
        })
    }

    /// Leaves the path to someone else, such as a forked child.
    pub fn disown(mut self) {
        self.is_owned = false;
    }
}

impl Drop for Created {
    fn drop(&mut self) {
        if self.is_owned {
            self.entry.remove();
        }
    }
}

/// The directory that holds `path`.
pub fn parent_of(path: &Path) -> PathBuf {
    path.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new(".")).to_owned()
}

/// A file that is written out of sight, and then replaces another in one step.
/// On Linux it has no name until then, so not even `kill -9` leaves it behind.
#[derive(Debug)]
pub struct Draft(Option<Created>);

impl Draft {
    /// The file is open for reading and writing.
    pub fn new_in(dir: &Path, mode: u32) -> io::Result<(Self, File)> {
        if let Some(file) = platform::unlinked_file_in(dir, mode) {
            return Ok((Self(None), file));
        }
        let open = |path: &Path| {
            File::options().read(true).write(true).create_new(true).mode(mode).open(path)
        };
        Created::unique(dir, PREFIX, open).map(|(named, file)| (Self(Some(named)), file))
    }

    /// Puts `file`, which came with this draft, at `path`.
    pub fn keep_as(self, file: &File, path: &Path) -> io::Result<()> {
        let named = match self.0 {
            Some(named) => named,
            // A link cannot replace a file; only a rename can.
            None => Created::unique(&parent_of(path), PREFIX, |it| platform::link(file, it))?.0,
        };
        named.keep_as(path)
    }
}
