//! Reading one whole version of a file that another process may be rewriting in place.

use std::io::Seek;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, Instant};

use base::system::platform;
use base::{At, Error, Held, MaxBytes, Result, Source};

/// A file that is open for writing but has not changed for this long, such as a log, is taken.
const IDLE: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(1);

pub fn take(source: &mut Source, limit: MaxBytes) -> Result<Held> {
    let Some(file) = source.file().filter(|_| source.lasting_path().is_some()) else {
        return Held::read(source, limit);
    };
    let mut file = &file.try_clone().at(source.name())?;
    let version = move |source: &Source| {
        let now = file.metadata().at(source.name())?;
        Ok::<_, Error>((now.len(), now.mtime(), now.mtime_nsec()))
    };
    let start = Instant::now();
    let (mut seen, mut seen_since) = (version(source)?, start);
    loop {
        let is_idle = seen_since.elapsed() >= IDLE;
        // Between a writer's truncation and its first write, the file looks settled and is not.
        let is_settled = || is_idle || !platform::is_open_for_writing(file);
        if is_settled() {
            let held = Held::read(source, limit)?;
            if is_settled() && version(source)? == seen {
                return Ok(held);
            }
            file.rewind().at(source.name())?;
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
