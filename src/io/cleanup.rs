//! Paths of our own making, removed when they are dropped and when a signal ends the process.

use std::ffi::{CString, OsStr, c_int};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::SeqCst};

use nix::libc;
use nix::sys::signal::{self, SigHandler, SigSet, SigmaskHow, Signal};
use nix::sys::stat::{FileStat, lstat};

use super::{At, platform};

const ENDINGS: [Signal; 4] = [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGPIPE];

/// How the names of unfinished files start.
pub const PREFIX: &str = ".ctxpipe-";

/// A link in the list that the signal handler walks. It is never freed, so the walk needs no lock.
#[derive(Debug)]
struct Entry {
    path: CString,
    made: FileStat,
    live: AtomicBool,
    older: AtomicPtr<Entry>,
}

static NEWEST: AtomicPtr<Entry> = AtomicPtr::new(std::ptr::null_mut());

impl Entry {
    fn is_ours(&self) -> bool {
        let identity = |stat: &FileStat| (stat.st_dev, stat.st_ino);
        self.live.load(SeqCst)
            && lstat(self.path.as_c_str()).is_ok_and(|now| identity(&now) == identity(&self.made))
    }

    /// Makes only calls that are safe in a signal handler.
    fn remove(&self) {
        if self.is_ours() {
            let is_dir = self.made.st_mode & libc::S_IFMT == libc::S_IFDIR;
            let remove = if is_dir { libc::rmdir } else { libc::unlink };
            // SAFETY: the path is a C string that outlives the call.
            unsafe { remove(self.path.as_ptr()) };
        }
        self.live.store(false, SeqCst);
    }
}

/// Removes all that we made, without allocating, for a process that is about to end.
pub fn remove_all() {
    let mut next = NEWEST.load(SeqCst);
    // SAFETY: the list holds only null and pointers to leaked entries.
    while let Some(entry) = unsafe { next.as_ref() } {
        entry.remove();
        next = entry.older.load(SeqCst);
    }
}

extern "C" fn remove_all_and_end(signal: c_int) {
    remove_all();
    // SAFETY: both calls are safe in a handler. The signal is delivered when the handler returns.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

fn install_handlers() {
    for ending in ENDINGS {
        // SAFETY: the handler makes only async-signal-safe calls.
        let before = unsafe { signal::signal(ending, SigHandler::Handler(remove_all_and_end)) };
        if matches!(before, Ok(SigHandler::SigIgn)) {
            ignore(ending); // as `nohup` asked
        }
    }
}

/// Has a write past `ulimit -f` fail with an error, in place of ending the process without a word.
/// Unlike an ignored signal, a handled one is back to its default in a command that we start.
pub fn report_file_size_limit() {
    extern "C" fn nothing(_: c_int) {}
    // SAFETY: the handler does nothing.
    let before = unsafe { signal::signal(Signal::SIGXFSZ, SigHandler::Handler(nothing)) };
    if matches!(before, Ok(SigHandler::SigIgn)) {
        ignore(Signal::SIGXFSZ);
    }
}

pub fn ignore(signal: Signal) {
    // SAFETY: ignoring a signal runs no code of ours.
    let _ = unsafe { signal::signal(signal, SigHandler::SigIgn) };
}

/// Ends the process as a closed pipe ends any filter: without a word, by SIGPIPE.
pub fn end_by_closed_pipe() {
    let _ = SigSet::from(Signal::SIGPIPE).thread_unblock();
    remove_all_and_end(libc::SIGPIPE);
}

/// Runs `work` with the ending signals held back, so that none finds it half done.
fn undisturbed<T>(work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let before = SigSet::from_iter(ENDINGS).thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    let result = work();
    before.thread_set_mask()?;
    result
}

/// A file, FIFO or empty directory that we made. If another takes its place, that one is left alone.
#[derive(Debug)]
pub struct Created {
    entry: &'static Entry,
    /// Keeps the inode number from being given to a successor.
    pin: Option<File>,
}

impl Created {
    /// Has `make` create `path`. `make` must fail if the path exists.
    pub fn new<T>(path: &Path, make: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<(Self, T)> {
        undisturbed(|| {
            static HANDLERS: Once = Once::new();
            HANDLERS.call_once(install_handlers);
            let made = make(path)?;
            Ok((Self::adopt(path)?, made))
        })
    }

    fn adopt(path: &Path) -> io::Result<Self> {
        let entry: &'static Entry = Box::leak(Box::new(Entry {
            path: CString::new(path.as_os_str().as_bytes())?,
            made: lstat(path)?,
            live: AtomicBool::new(true),
            older: AtomicPtr::default(),
        }));
        NEWEST.update(SeqCst, SeqCst, |older| {
            entry.older.store(older, SeqCst);
            std::ptr::from_ref(entry).cast_mut()
        });
        Ok(Self { entry, pin: platform::pin_inode(path) })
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
    pub fn disown(self) {
        self.entry.live.store(false, SeqCst);
    }
}

impl Drop for Created {
    fn drop(&mut self) {
        self.entry.remove();
    }
}

/// The directory that holds `path`.
pub fn parent_of(path: &Path) -> PathBuf {
    path.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new(".")).to_owned()
}

/// The signals that ask a service to stop, held back so that it can do so in order.
pub struct Stop(SigSet);

impl Stop {
    /// There must be only one thread: those that are started later hold the signals back too.
    pub fn hold() -> super::Result<Self> {
        let mut signals = SigSet::from(Signal::SIGINT) | Signal::SIGTERM;
        // SAFETY: neither disposition runs code of ours.
        match unsafe { signal::signal(Signal::SIGHUP, SigHandler::SigDfl) } {
            Ok(SigHandler::SigIgn) => ignore(Signal::SIGHUP), // as `nohup` asked
            _ => signals.add(Signal::SIGHUP),
        }
        ignore(Signal::SIGPIPE);
        signals.thread_block().at("signals").map(|()| Self(signals))
    }

    /// Has a thread call `stop` at the first signal. A second one ends the process at once.
    pub fn on_signal(self, stop: impl FnOnce() + Send + 'static) -> super::Result<()> {
        let wait = move || {
            let _ = self.0.wait();
            stop();
            let _ = self.0.thread_unblock();
            loop {
                std::thread::park();
            }
        };
        std::thread::Builder::new()
            .spawn(wait)
            .map(drop::<std::thread::JoinHandle<()>>)
            .at("signals")
    }
}
