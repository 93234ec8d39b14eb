//! Reading one whole version of a file that another process may be rewriting in place.

use std::io::Seek;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, Instant};

use crate::io::{At, Error, Held, MaxBytes, Result, Source, platform};

/// A file that is open for writing but has not changed for this long, such as a log, is taken.
const IDLE: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(1);

pub fn take(source: &mut Source, limit: MaxBytes) -> Result<Held> {
    if source.lasting_path().is_none() {
        return Held::read(source, limit);
    }
    let version = |source: &Source| {
        let now = source.file().metadata().at(source.name())?;
        Ok::<_, Error>((now.len(), now.mtime(), now.mtime_nsec()))
    };
    let start = Instant::now();
    let (mut seen, mut seen_since) = (version(source)?, start);
    loop {
        let is_idle = seen_since.elapsed() >= IDLE;
        // Between a writer's truncation and its first write, the file looks settled and is not.
        let is_settled = |source: &Source| is_idle || !platform::is_open_for_writing(source.file());
        if is_settled(source) {
            let held = Held::read(source, limit)?;
            if is_settled(source) && version(source)? == seen {
                return Ok(held);
            }
            source.file().rewind().at(source.name())?;
        }
        if start.elapsed() > PATIENCE {
            return Err(Error::at(source.name(), "keeps changing while it is read")
                .advise("pipe it in to take it as it comes"));
        }
        std::thread::sleep(PAUSE);
        let now = version(source)?;
        if now != seen {
            (seen, seen_since) = (now, Instant::now());
        }
    }
}
