//! Merging files, directories and texts into one document, as `ctx-pack` does.
//!
//! ```
//! use ctxpipe::pack::{Builder, Format};
//!
//! let pack = Builder::new().text("task", "Fix the parser.\n").format(Format::Xml).build()?;
//! assert_eq!(pack.bytes(), b"<document path=\"task\">\nFix the parser.\n</document>\n");
//! # Ok::<(), ctxpipe::Error>(())
//! ```

use std::path::Path;

use ::pack::{Options, Wanted};
use base::Watcher;
use operand::Operand;

use crate::Error;
pub use crate::Warning;
use crate::tokens::Encoding;

/// What a section looks like.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `<!-- SECTION: NAME -->`, the content, `<!-- /SECTION: NAME -->`.
    #[default]
    Sections,
    /// `<document path="NAME">`.
    Xml,
    /// A heading, and a fence longer than any inside.
    Markdown,
    /// `=== NAME ===`.
    Plain,
    /// JSON Lines with `name`, `sha256`, `bytes` and `text`.
    Json,
}

/// The form in which a model is to give its changes. `ctx-unpack` reads each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reply {
    /// SEARCH/REPLACE blocks.
    Edits,
    /// A unified diff.
    Diff,
    /// Whole files.
    Files,
}

/// The sources of a pack, in order, and how to write it.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Builder {
    wanted: Vec<Wanted>,
    options: Options,
    encoding: Encoding,
}

impl Builder {
    /// With no source and no budget.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, or the files of a directory that are neither hidden nor ignored.
    ///
    /// A binary file leaves only a marker. In every source, each secret is replaced with
    /// `[REDACTED: kind]`. Both give a warning.
    ///
    /// ```
    /// let pack = ctxpipe::pack::Builder::new().path("Cargo.toml").build()?;
    /// assert!(pack.bytes().starts_with(b"<!-- SECTION: Cargo.toml -->\n"));
    /// # Ok::<(), ctxpipe::Error>(())
    /// ```
    pub fn path(mut self, path: impl AsRef<Path>) -> Self {
        self.wanted.push(wanted(path.as_ref()));
        self
    }

    /// Adds a section called `name`. The text is checked as a named file is.
    pub fn text(mut self, name: impl Into<String>, text: impl Into<Vec<u8>>) -> Self {
        self.wanted.push(Wanted::Text { name: name.into().into(), text: text.into().into() });
        self
    }

    /// Sets what a section looks like.
    pub fn format(mut self, format: Format) -> Self {
        self.options.format = match format {
            Format::Sections => ::pack::Format::Sections,
            Format::Xml => ::pack::Format::Xml,
            Format::Markdown => ::pack::Format::Markdown,
            Format::Plain => ::pack::Format::Plain,
            Format::Json => ::pack::Format::Json,
        };
        self
    }

    /// Keeps the whole pack within `tokens`, by ranking, shrinking and cutting. Texts and named files
    /// have the first claim, and each of them that is shortened or left out gives a warning.
    ///
    /// ```
    /// use ctxpipe::pack::Builder;
    /// use ctxpipe::tokens::{Counter, Encoding};
    ///
    /// let log: String = (0..500).map(|step| format!("step {step} failed\n")).collect();
    /// let sources = Builder::new().text("task", "Why?\n").text("log", log);
    /// let pack = sources.budget(100).encoding(Encoding::Cl100k).build()?;
    /// assert!(Counter::new(Encoding::Cl100k).count(pack.bytes()) <= 100);
    /// assert!(pack.warnings()[0].to_string().starts_with("log: shortened"));
    /// # Ok::<(), ctxpipe::Error>(())
    /// ```
    pub fn budget(mut self, tokens: u64) -> Self {
        self.options.budget = Some(tokens);
        self
    }

    /// Lifts the budget, also that of 32,000 tokens which a question has by default.
    pub fn no_budget(mut self) -> Self {
        (self.options.budget, self.options.is_unlimited) = (None, true);
        self
    }

    /// Fills the budget with whole sources in the order in which they were added, and cuts none.
    pub fn in_given_order(mut self) -> Self {
        self.options.order = ::pack::Order::Given;
        self
    }

    /// Fills the budget with what matters to `question`: whole files, excerpts, outlines and a tree
    /// of the rest. Texts and named files come first, and are cut to fit rather than left out. The
    /// question itself is not added, and may have up to 4 MiB.
    ///
    /// ```
    /// let sources = ctxpipe::pack::Builder::new().path("src").budget(2000);
    /// let pack = sources.query("Where is parse_duration defined?").build()?;
    /// assert!(pack.bytes().starts_with(b"<!-- SECTION: src/cli/units.rs -->\n"));
    /// # Ok::<(), ctxpipe::Error>(())
    /// ```
    pub fn query(mut self, question: impl Into<String>) -> Self {
        (self.options.query, self.options.ask) = (Some(question.into()), false);
        self
    }

    /// As [`query`](Self::query), and also puts the question last in the pack. It is never cut.
    ///
    /// ```
    /// use ctxpipe::pack::{Builder, Format, Reply};
    ///
    /// let sources = Builder::new().text("a.py", "x = 1\n").format(Format::Plain);
    /// let pack = sources.ask("Make x 2.").reply(Reply::Edits).build()?;
    /// assert!(pack.bytes().ends_with(b"=== (question) ===\nMake x 2.\n"));
    /// # Ok::<(), ctxpipe::Error>(())
    /// ```
    pub fn ask(mut self, question: impl Into<String>) -> Self {
        (self.options.query, self.options.ask) = (Some(question.into()), true);
        self
    }

    /// Fills the budget with the definitions of `name`, such as `Cart.total`, and then its uses.
    pub fn symbol(mut self, name: impl Into<String>) -> Self {
        self.options.symbols.push(name.into());
        self
    }

    /// Leaves out the lines that an `earlier` pack held, unless they have changed since.
    pub fn seen(mut self, earlier: impl Into<Vec<u8>>) -> Self {
        self.options.seen.push(("an earlier pack".into(), earlier.into().into()));
        self
    }

    /// Adds a few lines that tell the model the form to answer in.
    pub fn reply(mut self, form: Reply) -> Self {
        self.options.reply = Some(match form {
            Reply::Edits => ::pack::Reply::Edits,
            Reply::Diff => ::pack::Reply::Diff,
            Reply::Files => ::pack::Reply::Files,
        });
        self
    }

    /// Sets how the budget is counted.
    pub fn encoding(mut self, encoding: Encoding) -> Self {
        self.encoding = encoding;
        self
    }

    /// Reads the sources, anew at each call.
    ///
    /// It fails if one cannot be read, if more than 1 GiB would have to be held, or if the budget is
    /// too small even to say what is left out.
    ///
    /// ```
    /// let error = ctxpipe::pack::Builder::new().path("no/such/file").build().unwrap_err();
    /// assert_eq!(error.kind(), ctxpipe::ErrorKind::Io);
    /// ```
    pub fn build(&self) -> Result<Pack, Error> {
        let (mut counter, mut notices) = (self.encoding.counter(), Vec::new());
        let watcher = Watcher::default();
        let pack = ::pack::pack(&self.wanted, &self.options, &mut counter, &watcher, &mut notices);
        Ok(Pack {
            bytes: ::pack::render_to_vec(&pack.map_err(Error::new)?),
            warnings: notices.iter().map(Warning::new).collect(),
        })
    }
}

pub(crate) fn wanted(path: &Path) -> Wanted {
    // Here `-` is a file's name, and not stdin.
    let path = if path.as_os_str() == "-" { Path::new("./-") } else { path };
    Wanted::Operand { name: None, operand: Operand::Path(path.into()) }
}

/// A finished pack.
#[derive(Clone, Debug)]
pub struct Pack {
    bytes: Vec<u8>,
    warnings: Vec<Warning>,
}

impl Pack {
    /// The document. It is UTF-8.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The document, without a copy.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// All that was left out, or that went in and perhaps should not have.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
