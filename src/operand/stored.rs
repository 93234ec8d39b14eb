//! Sources that lie in the store. The `ctx-store` program fetches them: linking SQLite into
//! `ctx-launch` would slow every start, whether or not it names one.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::process::Stdio;

use crate::io::{At, Error, Held, MaxBytes, Result, Source, dirs, status};

/// What `ctx-store get` puts between the entries that it is asked for.
pub const BETWEEN_ENTRIES: &[u8] = b"\n\n---\n\n";
const PROGRAM: &str = "ctx-store";
/// Far fewer ids than fit a command line.
const IDS_AT_ONCE: usize = 1000;

/// The `--store` flag.
#[derive(clap::Args, Clone, Debug)]
pub struct StoreFlag {
    /// The store: a database file, or unix:PATH for a server
    /// [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]
    #[arg(long, value_name = "STORE", value_hint = clap::ValueHint::FilePath)]
    pub store: Option<OsString>,
}

#[derive(Clone, Debug)]
pub struct Fetcher {
    pub flag: StoreFlag,
    pub limit: MaxBytes,
}

#[derive(Debug, serde::Deserialize)]
pub struct Listed {
    pub id: String,
    size: usize,
}

impl Fetcher {
    /// What `ctx-store WORDS` prints. Its message becomes an error at `place`.
    fn output<'a>(
        &self,
        place: &OsStr,
        words: impl IntoIterator<Item = &'a OsStr>,
    ) -> Result<Held> {
        let mut command = dirs::sibling(PROGRAM);
        command.args(
            self.flag.store.iter().map(|it| OsString::from_iter([OsStr::new("--store="), it])),
        );
        command.args(words).stdin(Stdio::null()).stderr(Stdio::piped());
        let (mut stdout, child) = Source::from_command(place, &mut command).map_err(|error| {
            match error.is(ErrorKind::NotFound) {
                true => {
                    Error::at(place, format_args!("reading the store needs the program {PROGRAM}"))
                        .advise("install it beside this one, or on PATH")
                }
                false => error,
            }
        })?;
        let held = Held::read(&mut stdout, self.limit);
        drop(stdout);
        let ended = child.wait_with_output().at(place)?;
        if held.is_err() || ended.status.success() {
            return held;
        }
        let said = String::from_utf8_lossy(&ended.stderr);
        let cause: &str = said.trim_end().trim_start_matches("ctx-store: ");
        let cause = cause.strip_prefix(&format!("{}: ", place.display())).unwrap_or(cause);
        Err(match ended.status.code() {
            Some(code) if code == i32::from(status::NO) => Error::missing(place, cause),
            Some(_) => Error::at(place, cause),
            None => Error::at(place, format_args!("{PROGRAM} failed ({})", ended.status)),
        })
    }

    fn bytes<'a>(
        &self,
        place: &OsStr,
        words: impl IntoIterator<Item = &'a OsStr>,
    ) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.output(place, words)?.for_each_block(|block| {
            bytes.extend_from_slice(block);
            Ok(())
        })?;
        Ok(bytes)
    }

    pub fn open(&self, name: &OsStr) -> Result<Source> {
        Source::unnamed(name, self.output(name, ["get".as_ref(), name])?.to_file()?)
    }

    pub fn has(&self, name: &OsStr) -> Result<bool> {
        match self.output(name, ["list".as_ref(), name]) {
            Err(error) if error.is(ErrorKind::NotFound) => Ok(false),
            other => other.map(|_| true),
        }
    }

    /// The entry, and then all that it refers to.
    pub fn expand(&self, name: &OsStr) -> Result<Vec<Listed>> {
        let words = ["list", "--json", "--expand"].map(OsStr::new).into_iter().chain([name]);
        serde_json::from_slice(&self.bytes(name, words)?).at(name)
    }

    /// The content of each of `entries`, which `name` led to.
    pub fn contents(&self, name: &OsStr, entries: &[Listed]) -> Result<Vec<Vec<u8>>> {
        let mut contents = Vec::new();
        for some in entries.chunks(IDS_AT_ONCE) {
            let ids = some.iter().map(|entry| OsStr::new(&entry.id));
            let joined = self.bytes(name, [OsStr::new("get")].into_iter().chain(ids))?;
            let mut start = 0;
            for Listed { id, size } in some {
                let content = joined.get(start..).and_then(|rest| rest.get(..*size));
                contents.push(
                    content.ok_or_else(|| Error::at(id, "changed while it was read"))?.into(),
                );
                start += size + BETWEEN_ENTRIES.len();
            }
        }
        Ok(contents)
    }
}
