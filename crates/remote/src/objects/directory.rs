//! Objects as the files of a directory.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use base::output::Draft;
use base::output::created::{PREFIX, parent_of};
use base::system::disk;
use base::{At, Error, Event, Result, Watcher};
use bytes::Bytes;
use hash::Digest;
use store::room;

use super::interface::{Objects, Patience, Version};
use crate::layout::LARGEST_OBJECT;
use crate::objects::interface::Remedy;

/// Held from the comparison of a conditional write until its rename.
const LOCK: &str = "lock";
/// Filler, which is deleted to make room for a new head on a full disk.
const RESERVE: &str = "reserve";
/// No write takes this long.
const ABANDONED: Duration = Duration::from_secs(3600);

pub struct Directory {
    pub root: PathBuf,
    pub patience: Patience,
    pub watcher: Watcher,
}

fn if_there<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn version_of(content: &[u8]) -> Version {
    Version(Digest::of(content).to_string())
}

/// Makes `dir` so that it outlasts a power cut.
fn create(dir: &Path) -> io::Result<()> {
    if dir.is_dir() {
        return Ok(());
    }
    fs::create_dir_all(dir)?;
    disk::sync_all(&File::open(parent_of(dir))?)
}

fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    let dir = parent_of(path);
    create(&dir)?;
    let (draft, mut file) = Draft::new_in(&dir, 0o666)?;
    file.write_all(content)?;
    disk::sync_all(&file)?;
    draft.keep_as(&file, path)?;
    disk::sync_all(&File::open(dir)?)
}

impl Directory {
    /// The system lets go of it when the process ends, however that comes.
    fn lock(&self) -> Result<File> {
        let (path, start) = (self.root.join(LOCK), Instant::now());
        let file =
            File::options().write(true).create(true).truncate(false).open(&path).at(&path)?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::Error(error)) => return Err(Error::system(path, error)),
                Err(TryLockError::WouldBlock) if start.elapsed() > self.patience.stall => {
                    let cause = format_args!("still locked after {:?}", self.patience.stall);
                    return Err(Error::at(path, cause).suggest(Remedy::WaitLonger));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(2)),
            }
        }
    }
}

impl Objects for Directory {
    fn get(&self, key: &str) -> Result<Option<Bytes>> {
        self.get_range(key, 0..LARGEST_OBJECT as u64)
    }

    fn get_with_version(&self, key: &str) -> Result<Option<(Bytes, Version)>> {
        Ok(self.get(key)?.map(|content| (content.clone(), version_of(&content))))
    }

    fn get_range(&self, key: &str, range: Range<u64>) -> Result<Option<Bytes>> {
        let path = self.root.join(key);
        let read = |mut file: File| {
            let length = range.end.min(file.metadata()?.len()).saturating_sub(range.start);
            let mut content = Vec::with_capacity(length as usize);
            file.seek(SeekFrom::Start(range.start))?;
            self.watcher.tell(Event::Progress(file.take(length).read_to_end(&mut content)?));
            Ok(Bytes::from(content))
        };
        if_there(File::open(&path).and_then(read)).at(&path)
    }

    fn put(&self, key: &str, content: Bytes) -> Result<()> {
        let path = self.root.join(key);
        write(&path, &content).at(&path)?;
        self.watcher.tell(Event::Progress(content.len()));
        Ok(())
    }

    fn put_if(&self, key: &str, content: Bytes, over: Option<&Version>) -> Result<Option<Version>> {
        let _lock = self.lock()?;
        let found = self.get_with_version(key)?;
        if found.as_ref().map(|(_, version)| &version.0) != over.map(|version| &version.0) {
            return Ok(None);
        }
        let version = version_of(&content);
        self.put(key, content).map(|()| Some(version))
    }

    fn list(&self, folder: &str) -> Result<Vec<(String, SystemTime)>> {
        let (dir, mut found) = (self.root.join(folder), Vec::new());
        for file in if_there(fs::read_dir(&dir)).at(&dir)?.into_iter().flatten() {
            let file = file.at(&dir)?;
            let time = if_there(file.metadata().and_then(|it| it.modified())).at(file.path())?;
            found.extend(file.file_name().into_string().ok().zip(time));
        }
        Ok(found)
    }

    fn delete(&self, keys: &[String]) -> Result<()> {
        let mut paths = keys.iter().map(|key| self.root.join(key));
        paths.try_for_each(|path| if_there(fs::remove_file(&path)).map(drop).at(&path))
    }

    fn check_exists(&self) -> Result<()> {
        fs::metadata(&self.root).map(drop).at(&self.root)
    }

    fn prepare_to_write(&self) -> Result<()> {
        create(&self.root).at(&self.root)
    }

    fn room(&self) -> u64 {
        room::free(&self.root)
    }

    fn reserve(&self, bytes: u64) -> Result<()> {
        room::fill(&self.root.join(RESERVE), bytes, 0o666).at(&self.root)
    }

    fn release(&self) {
        let _ = fs::remove_file(self.root.join(RESERVE));
    }

    fn drop_drafts(&self, folder: &str) -> Result<()> {
        for (name, time) in self.list(folder)? {
            if name.starts_with(PREFIX) && time.elapsed().is_ok_and(|age| age > ABANDONED) {
                let path = self.root.join(folder).join(name);
                if_there(fs::remove_file(&path)).at(&path)?;
            }
        }
        Ok(())
    }
}
