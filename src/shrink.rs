//! Writing a log, a table, a notebook, a page or a document in fewer tokens, as `ctx-shrink` does.
//!
//! ```
//! use ctxpipe::shrink::Shrinker;
//!
//! let steps = |from: u32| (from..from + 500).map(|n| format!("Compiling part{n}\n"));
//! let log: String = steps(0).chain(["error: no method `len`\n".into()]).chain(steps(500)).collect();
//! let shrunk = Shrinker::new().budget(60).shrink(log.as_bytes())?;
//! assert!(shrunk.is_cut && shrunk.text.contains("error: no method `len`\n"));
//! # Ok::<(), ctxpipe::Error>(())
//! ```

use std::io::Read;
use std::path::PathBuf;

use ::shrink::Options;
use base::{Count, Kind, Reader};

use crate::tokens::Encoding;
use crate::{Error, Warning};

/// How to shrink. With no budget, only what tells a model nothing is removed.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Shrinker {
    budget: Option<u64>,
    query: Option<String>,
    name: Option<PathBuf>,
    encoding: Encoding,
}

/// The shorter form.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shrunk {
    /// Each cut is marked in place, and each secret is replaced with `[REDACTED: kind]`.
    pub text: String,
    /// Whether the budget has cost it anything.
    pub is_cut: bool,
    /// What was redacted, or could not be read as its kind.
    pub warnings: Vec<Warning>,
}

impl Shrinker {
    /// With no budget.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps the text within `tokens`.
    pub fn budget(mut self, tokens: u64) -> Self {
        self.budget = Some(tokens);
        self
    }

    /// Under a budget, prefers the parts that hold the words of `question`.
    pub fn query(mut self, question: impl Into<String>) -> Self {
        self.query = Some(question.into());
        self
    }

    /// The file's name, which tells its kind better than its content does. It is not opened.
    pub fn name(mut self, name: impl Into<PathBuf>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Sets how the budget is counted.
    pub fn encoding(mut self, encoding: Encoding) -> Self {
        self.encoding = encoding;
        self
    }

    /// Reads `input`, which may be compressed or a document. Logs and tables are not held whole.
    ///
    /// It fails if `input` gives no text, or if the budget has room for nothing.
    ///
    /// ```
    /// let error = ctxpipe::shrink::Shrinker::new().shrink(&b"\0\0\0\x01"[..]).unwrap_err();
    /// assert!(error.to_string().contains("binary"));
    /// ```
    pub fn shrink(&self, input: impl Read) -> Result<Shrunk, Error> {
        let place = self.name.as_deref().map_or("the input".as_ref(), |name| name.as_os_str());
        let input = convert::text(Reader::new(place, input, None), None, self.name.as_deref());
        let (input, mut counter) = (input.map_err(Error::new)?, self.encoding.counter());
        let options = Options {
            kind: None,
            name: input.name.as_deref(),
            budget: self.budget.map(|tokens| counter.allowance(tokens)),
            query: self.query.as_deref(),
        };
        let mut text = Vec::new();
        let mut keep = |bytes: &[u8]| {
            text.extend_from_slice(bytes);
            Ok(())
        };
        let report = ::shrink::shrink(&options, input.reader, &mut keep, &mut counter);
        let report = report.map_err(Error::new)?;
        if let Some(why) = report.warnings.iter().find(|it| **it == ::shrink::Warning::NothingFits)
        {
            return Err(Error::new(base::Error::at(place, why).of_kind(Kind::No)));
        }
        let redacted = (report.secrets.count > 0).then(|| format!("redacted {}", report.secrets));
        let warnings = redacted.iter().map(Warning::new);
        let warnings = warnings.chain(report.warnings.iter().map(Warning::new)).collect();
        Ok(Shrunk { text: String::from_utf8_lossy(&text).into(), is_cut: report.cut, warnings })
    }
}
