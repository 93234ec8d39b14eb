//! Ordering files by their relevance to a question, as `ctx-rank` does.
//!
//! ```
//! let ranking = ctxpipe::rank::rank("Where is parse_duration defined?", ["src"], 3)?;
//! let best = &ranking.files[0];
//! assert_eq!(best.path, std::path::Path::new("src/cli/units.rs"));
//! assert!(best.reasons.contains(&"defines parse_duration".to_owned()));
//! # Ok::<(), ctxpipe::Error>(())
//! ```

use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use ::pack::survey::survey;
use ::pack::{Options, Screen};
use ::rank::{Query, Ranked};
use base::{Kind, Watcher};

use crate::{Error, Warning};

/// The answer to a question.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ranking {
    /// Best first. It is empty if nothing matches.
    pub files: Vec<File>,
    /// What could not be ranked.
    pub warnings: Vec<Warning>,
}

/// A file that matches.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct File {
    /// It starts with the path that was given.
    pub path: PathBuf,
    /// Its share of the relevance. The shares of all matching files add up to 1.
    pub score: f32,
    /// Up to five ranges to read, best first. Lines count from 1.
    pub lines: Vec<RangeInclusive<usize>>,
    /// Phrases for people to read, whose wording may change.
    pub reasons: Vec<String>,
}

/// Gives the best `most` of the files at or below `paths`, which are found as for a pack.
///
/// The question may be a sentence, an issue, a traceback or a diff, of up to 4 MiB. It fails if a
/// file cannot be read.
pub fn rank(
    question: &str,
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
    most: usize,
) -> Result<Ranking, Error> {
    let too_long = |why| Error::new(base::Error::at("the question", why).of_kind(Kind::TooLarge));
    let query = Query::new(question).map_err(too_long)?;
    let wanted: Vec<_> = paths.into_iter().map(|it| crate::pack::wanted(it.as_ref())).collect();
    // No content is given out.
    let (options, mut notices) =
        (Options { screen: Screen::Off, ..Options::default() }, Vec::new());
    let survey = survey(&wanted, &options, &query, &Watcher::default(), &mut notices);
    let survey = survey.map_err(Error::new)?;
    let file = |ranked: Ranked| File {
        path: OsStr::from_bytes(survey.name(ranked.file)).into(),
        score: ranked.score,
        lines: ranked.best_spans().iter().map(|span| span.lines.clone()).collect(),
        reasons: ranked.reasons.iter().map(ToString::to_string).collect(),
    };
    let files = survey.ranking().explained().take(most).map(file).collect();
    Ok(Ranking { files, warnings: notices.iter().map(Warning::new).collect() })
}
