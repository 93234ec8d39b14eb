//! Sources that lie in the store. The `ctx-store` program fetches them: linking SQLite into
//! `ctx-launch` would slow every start, whether or not it names one.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;

use base::sibling::Sibling;
use base::{Drain, Error, Event, Held, Kind, MaxBytes, Result, Source, Watcher, text};

pub const PROGRAM: &str = "ctx-store";

/// The first part of each request. The second is an id or a pin, and a third may name the store.
pub mod request {
    /// Answered by the content, in any number of parts.
    pub const GET: &[u8] = b"get";
    /// Answered by the entry's id.
    pub const FIND: &[u8] = b"find";
    /// Answered by the entry's id, and then those of all that it refers to.
    pub const EXPAND: &[u8] = b"expand";
}

#[derive(Clone, Debug)]
pub struct Fetcher {
    /// `None` for the user's own.
    pub store: Option<OsString>,
    pub limit: MaxBytes,
    pub watcher: Watcher,
}

/// A running `ctx-store`.
pub struct Connection<'a> {
    fetcher: &'a Fetcher,
    sibling: Sibling,
    /// The operand that errors are about.
    place: &'a OsStr,
}

impl Fetcher {
    /// For the requests that the operand `place` leads to.
    pub fn connect<'a>(&'a self, place: &'a OsStr) -> Result<Connection<'a>> {
        let sibling = Sibling::start(PROGRAM, "reading the store");
        let sibling = sibling.map_err(|error| Error::at(place, error))?;
        Ok(Connection { fetcher: self, sibling, place })
    }

    pub fn open(&self, name: &OsStr) -> Result<Source> {
        let mut held = Held::new(self.limit);
        self.connect(name)?.ask(request::GET, name, &mut |part| held.push(name, part))?;
        Source::unnamed(name, held.to_file()?)
    }

    pub fn has(&self, name: &OsStr) -> Result<bool> {
        match self.connect(name)?.ask(request::FIND, name, &mut |_| Ok(())) {
            Err(error) if error.is(ErrorKind::NotFound) => Ok(false),
            other => other.map(|()| true),
        }
    }
}

impl Connection<'_> {
    /// The id of the entry, and then those of all that it refers to.
    pub fn expand(&mut self, name: &OsStr) -> Result<Vec<OsString>> {
        let mut ids: Vec<OsString> = Vec::new();
        self.ask(request::EXPAND, name, &mut |id| {
            ids.push(OsStr::from_bytes(id).into());
            Ok(())
        })?;
        Ok(ids)
    }

    pub fn content(&mut self, name: &OsStr) -> Result<Vec<u8>> {
        let (mut content, limit) = (Vec::new(), self.fetcher.limit);
        self.ask(request::GET, name, &mut |part| {
            content.extend_from_slice(part);
            limit.check(name, content.len() as u64)
        })?;
        Ok(content)
    }

    fn ask(&mut self, request: &[u8], name: &OsStr, each: &mut Drain) -> Result<()> {
        let mut parts: Vec<&[u8]> = vec![request, name.as_bytes()];
        parts.extend(self.fetcher.store.as_deref().map(OsStr::as_bytes));
        let asked = self.sibling.ask(&parts, &mut |part| {
            self.fetcher.watcher.tell(Event::Progress(part.len()));
            each(part)
        });
        asked.map_err(|error| {
            let cause = error.to_string();
            let cause = cause.strip_prefix(&(text::name(self.place) + ": ")).unwrap_or(&cause);
            match error.kind() {
                // Whoever names a source expects it, so here its absence is no plain "no".
                Kind::No => Error::missing(self.place, cause),
                Kind::Other => Error::at(self.place, cause),
                _ => error,
            }
        })
    }
}
