//! Serving a named pipe.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::fd::RawFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use base::output::created;
use base::output::created::Created;
use base::system::platform;
use base::{At, Error, Held, Kind, Result, Source, Watcher};
use nix::sys::stat::Mode;

use crate::relay::Relay;

/// How often a FIFO that is waited on is looked at, to see that it is still there.
const GLANCE: Duration = Duration::from_millis(200);
/// How long the other end may take to show, if it opened the FIFO and removed it at once.
const GRACE: Duration = Duration::from_millis(500);

/// A FIFO to write to. What we made of it is removed when this is dropped.
#[derive(Debug)]
pub struct Fifo {
    path: PathBuf,
    /// `None` for a FIFO that was there already. Dropped before its directory.
    made: Option<Created>,
    dir: Option<Created>,
}

impl Fifo {
    /// A new FIFO in a new private directory.
    pub fn private() -> Result<Self> {
        let temp = std::env::temp_dir();
        let dir = std::path::absolute(&temp).and_then(|temp| Created::dir_in(&temp, "ctx-fifo-"));
        let dir = dir.at(temp)?;
        let fifo = Self::at(&dir.path().join("context"))?;
        Ok(Self { dir: Some(dir), ..fifo })
    }

    /// The FIFO at `path`, made if nothing is there.
    pub fn at(path: &Path) -> Result<Self> {
        let made = match Created::new(path, make) {
            Ok((made, ())) => Some(made),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                require_fifo(path, fs::metadata(path))?;
                None
            }
            Err(error) => return Err(Error::system(path, error)),
        };
        Ok(Self { path: path.to_owned(), made, dir: None })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_ours(&self) -> bool {
        self.made.is_some()
    }

    /// The descriptors that this holds open.
    pub fn descriptors(&self) -> impl Iterator<Item = RawFd> {
        [&self.made, &self.dir].into_iter().flatten().filter_map(Created::descriptor)
    }

    /// Leaves the removal to the process that was forked to serve it.
    pub fn disown(self) {
        [self.made, self.dir].into_iter().flatten().for_each(Created::disown);
    }

    /// Passes `source` to one reader, at that reader's pace.
    pub fn stream(self, source: &mut Source, timeout: Option<Duration>) -> Result<()> {
        let pipe = open(&self.path, End::Writing, timeout)?;
        self.serve_last(&pipe, |relay| relay.stream(source))
    }

    /// Gives all of `content` to each of `readers` in turn.
    pub fn serve(mut self, content: &Held, readers: u64, timeout: Option<Duration>) -> Result<()> {
        let fill = |relay: &Relay| content.for_each_block(|block| relay.write(block));
        for _ in 1..readers {
            let pipe = open(&self.path, End::Writing, timeout)?;
            // If we closed this FIFO and opened it again, a reader that had not yet seen the end
            // would get a second copy.
            self.renew().at(&self.path)?;
            Relay::run(&pipe, fill)?;
        }
        let pipe = open(&self.path, End::Writing, timeout)?;
        self.serve_last(&pipe, fill)
    }

    /// The path goes before `pipe` closes: a reader that has seen the end finds nothing left.
    fn serve_last(self, pipe: &File, fill: impl FnOnce(&Relay) -> Result<()>) -> Result<()> {
        Relay::run(pipe, fill)
    }

    fn renew(&mut self) -> io::Result<()> {
        let (fresh, ()) = Created::unique(&created::parent_of(&self.path), created::PREFIX, make)?;
        self.made.as_mut().map_or(Ok(()), |made| made.replace_with(fresh))
    }
}

/// The reading end of the FIFO at `path`.
pub fn open_for_reading(
    path: &Path,
    timeout: Option<Duration>,
    watcher: &Watcher,
) -> Result<Source> {
    if Source::descriptor_of(path.as_os_str()).is_some() {
        let source = Source::open(path, watcher)?;
        source.file().map_or(Ok(()), |file| require_fifo(path, file.metadata()))?;
        return Ok(source);
    }
    // A writer that was started just before may not have made it yet.
    let start = Instant::now();
    while let (Some(timeout), Ok(false)) = (timeout, path.try_exists()) {
        if start.elapsed() >= timeout {
            return Err(timed_out(path, End::Reading, timeout));
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    require_fifo(path, fs::metadata(path))?;
    Source::from_file(path, open(path, End::Reading, timeout)?)
}

fn make(path: &Path) -> io::Result<()> {
    nix::unistd::mkfifo(path, Mode::S_IRUSR | Mode::S_IWUSR)?;
    fs::set_permissions(path, fs::Permissions::from_mode(0o600)) // whatever the umask
}

fn require_fifo(path: &Path, metadata: io::Result<fs::Metadata>) -> Result<()> {
    match metadata.at(path)?.file_type().is_fifo() {
        true => Ok(()),
        false => Err(Error::at(path, "not a FIFO")),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Reading,
    Writing,
}

impl End {
    fn other(self) -> &'static str {
        if self == Self::Writing { "reader" } else { "writer" }
    }
}

/// Waits for the other end. Neither a time limit nor the FIFO's removal ends an `open`, so a
/// thread waits in it.
fn open(path: &Path, end: End, timeout: Option<Duration>) -> Result<File> {
    // A FIFO that is only renamed can still be opened, so its links are counted where they can be.
    let pin = fs::canonicalize(path).ok().and_then(|path| platform::pin_inode(&path));
    let is_removed = || match &pin {
        Some(pin) => pin.metadata().is_ok_and(|metadata| metadata.nlink() == 0),
        None => matches!(path.try_exists(), Ok(false)),
    };
    let (owned, (sender, receiver)) = (path.to_owned(), mpsc::channel());
    let open =
        move || File::options().read(end == End::Reading).write(end == End::Writing).open(owned);
    let opener = std::thread::Builder::new().spawn(move || sender.send(open())).at(path)?;
    let start = Instant::now();
    let file = loop {
        let left = timeout.map_or(GLANCE, |timeout| timeout.saturating_sub(start.elapsed()));
        match (receiver.recv_timeout(left.min(GLANCE)), timeout) {
            (Ok(file), _) => break file,
            (Err(_), Some(timeout)) if start.elapsed() >= timeout => {
                return Err(timed_out(path, end, timeout));
            }
            (Err(_), _) if is_removed() => {
                let cause = format!("the FIFO was removed before a {} came", end.other());
                break receiver.recv_timeout(GRACE).map_err(|_| Error::at(path, cause))?;
            }
            (Err(_), _) => {}
        }
    };
    // It must not be there to take a signal that this thread holds back.
    let _ = opener.join();
    let file = file.at(path)?;
    require_fifo(path, file.metadata())?;
    Ok(file)
}

fn timed_out(path: &Path, end: End, timeout: Duration) -> Error {
    let other = end.other();
    let waited = humantime::format_duration(timeout);
    Error::at(path, format_args!("timed out: no {other} came in {waited}")).of_kind(Kind::No)
}
