//! Applying the edits and files in a model's reply, as `ctx-unpack` does.
//!
//! ```
//! # let (project, state) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! # // SAFETY: no other thread is running.
//! # unsafe { std::env::set_var("XDG_STATE_HOME", state.path()) };
//! let file = project.path().join("a.py");
//! std::fs::write(&file, "x = 1\ny = 1\n")?;
//!
//! let into = ctxpipe::unpack::Directory::new(project.path());
//! let reply = "a.py\n<<<<<<< SEARCH\nx = 1\n=======\nx = 2\n>>>>>>> REPLACE\n";
//! assert_eq!(into.apply(reply)?.paths, [std::path::Path::new("a.py")]);
//! assert_eq!(std::fs::read_to_string(&file)?, "x = 2\ny = 1\n");
//!
//! into.undo()?;
//! assert_eq!(std::fs::read_to_string(&file)?, "x = 1\ny = 1\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::SystemTime;

use ::unpack::{History, Options, Plan, Refusal, Since};
use base::{Event, Kind, Reader, Watch, Watcher};

use crate::{Error, Warning};

const PLACE: &str = "the reply";

/// Where a reply is to go. Make it before you ask the model: a whole text does not replace a file that
/// has changed since then.
#[derive(Clone, Debug)]
#[must_use]
pub struct Directory {
    root: PathBuf,
    options: Options,
}

/// What a reply changes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Changes {
    /// The files that are written or deleted, by their paths below the directory.
    pub paths: Vec<PathBuf>,
    /// A patch of them all, which `git apply` takes.
    pub patch: Vec<u8>,
    /// The parts of the reply that are left out.
    pub warnings: Vec<Warning>,
}

impl Directory {
    /// Nothing is ever written outside `root`, or into `.git`.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        let since = Some(Since::Waiting(SystemTime::now()));
        Self { root: root.into(), options: Options { since, ..Options::default() } }
    }

    /// Takes a whole text even if it lacks much of its file, or the file is newer or holds credentials.
    pub fn force(mut self) -> Self {
        self.options.force = true;
        self
    }

    /// What [`apply`](Self::apply) would change. Nothing is written.
    ///
    /// ```
    /// let reply = "Cargo.toml\n<<<<<<< SEARCH\nname = \"other\"\n=======\n>>>>>>> REPLACE\n";
    /// let error = ctxpipe::unpack::Directory::new(".").preview(reply).unwrap_err();
    /// assert_eq!(error.kind(), ctxpipe::ErrorKind::Refused);
    /// assert!(error.details().contains("Cargo.toml"));
    /// ```
    pub fn preview(&self, reply: impl AsRef<[u8]>) -> Result<Changes, Error> {
        self.plan(reply.as_ref()).map(|(plan, warnings)| Changes::of(&plan, warnings))
    }

    /// Writes all of the reply, or nothing. It is refused if it has no file, if an edit has no place or
    /// several, or if a text would lose lines; [`Error::details`] then says why.
    ///
    /// The old bytes are kept under `$XDG_STATE_HOME`, where `ctx-unpack --undo` finds them too.
    pub fn apply(&self, reply: impl AsRef<[u8]>) -> Result<Changes, Error> {
        let (plan, warnings) = self.plan(reply.as_ref())?;
        History::of_user().and_then(|history| history.apply(&plan)).map_err(Error::new)?;
        Ok(Changes::of(&plan, warnings))
    }

    /// Takes back the last reply that was written here, unless its files have changed since.
    pub fn undo(&self) -> Result<Changes, Error> {
        let plan = History::of_user().and_then(|history| history.undo(&self.root));
        Ok(Changes::of(&plan.map_err(Error::new)?, Vec::new()))
    }

    fn plan(&self, reply: &[u8]) -> Result<(Plan, Vec<Warning>), Error> {
        let (place, limit) = (OsStr::new(PLACE), self.options.limit);
        let text = Reader::of_bytes(place, reply).text().whole(limit).map_err(Error::new)?;
        let reply = ::unpack::read(place, &text, limit).map_err(|it| refused(vec![it.into()]))?;
        reply.check_has_files(place).map_err(|error| refused(vec![error.into()]))?;
        let (tell, told) = mpsc::channel();
        let watcher = Watcher::new(Arc::new(Collector(tell)));
        let plan = ::unpack::plan(&reply.files, &self.root, self.options, &watcher);
        let left_out = reply.skipped_warnings().into_iter().chain(reply.unnamed_warning(place));
        Ok((plan.map_err(refused)?, left_out.chain(told.try_iter()).map(Warning::new).collect()))
    }
}

fn refused(refusals: Vec<Refusal>) -> Error {
    let details = refusals.iter().map(|it| format!("{}\n{}", it.error, it.excerpt)).collect();
    let first = refusals.into_iter().next().map(|it| it.error);
    let first = first.unwrap_or_else(|| base::Error::at(PLACE, "it is refused"));
    let is_kept = matches!(first.kind(), Kind::System | Kind::TooLarge);
    Error::new(if is_kept { first } else { first.of_kind(Kind::No) }).with_details(details)
}

impl Changes {
    fn of(plan: &Plan, warnings: Vec<Warning>) -> Self {
        let paths = plan.changes.iter().map(|it| OsStr::from_bytes(&it.path).into()).collect();
        Self { paths, patch: ::unpack::patch(plan), warnings }
    }
}

struct Collector(mpsc::Sender<base::Error>);

impl Watch for Collector {
    fn on(&self, event: Event) {
        if let Event::Warning(warning) = event {
            let _ = self.0.send(warning);
        }
    }
}
