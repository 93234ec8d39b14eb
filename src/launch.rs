//! Starting a command with context of any size in it, by the same plan as `ctx-launch`.
//!
//! ```
//! use ctxpipe::launch::{Context, Launch};
//!
//! let mut command = Launch::new(["echo", "Review: {}"])
//!     .context(Context::bytes("a small change"))
//!     .command()?;
//! assert_eq!(command.output()?.stdout, b"Review: a small change\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::ffi::OsString;
use std::fs::File;
use std::path::PathBuf;
use std::process::Command;

use base::{At, MaxBytes, Source};
use launch::options::{self, MARGIN, Options};
use launch::spawn;

use crate::Error;

/// A command with placeholders, and the contexts that fill them.
///
/// | Placeholder | Becomes |
/// |---|---|
/// | `{}`, `{NAME}` | the text if it fits; else the command is rewritten to take it another way |
/// | `{file}`, `{NAME.file}` | a path that holds the text |
/// | `{{}}` | a literal `{}` |
///
/// `{}` may stand once. In a string of a JSON argument, the text is escaped.
/// With no placeholder, the contexts go to the command's stdin. Placeholders are looked for in
/// every argument and in no context, so pass text that you did not write as a context.
#[derive(Clone, Debug)]
#[must_use]
pub struct Launch {
    options: Options,
    keep_stdin: bool,
    contexts: Vec<Context>,
}

/// Text for a command. Contexts of the same name are joined by a blank line.
#[derive(Clone, Debug)]
#[must_use]
pub struct Context {
    name: String,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    Bytes(Vec<u8>),
    File(PathBuf),
}

/// How the text of `{}` and `{NAME}` gets to the command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Via {
    /// By a route that means the same and that `ps` does not show, else in the argument if it
    /// fits, else by the first route that the command is known to take.
    #[default]
    Auto,
    /// In the argument.
    Inline,
    /// As a path: the file's own, or `/dev/fd/N` for a file that has no name.
    File,
    /// On stdin, the only route that crosses `sudo`, `ssh` and `docker exec`.
    Stdin,
}

/// What is done about secrets in the contexts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Secrets {
    /// A vendor's token or a private key is refused.
    Fail,
    /// Each secret gives way to a mark.
    Redact,
    /// The command gets the exact bytes.
    Unchecked,
}

impl Context {
    /// These bytes, for `{}` and `{file}`.
    pub fn bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: String::new(), content: Content::Bytes(bytes.into()) }
    }

    /// The content of a file, for `{}` and `{file}`. The command may be given the file itself, so
    /// leave it as it is until the command has read it.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { name: String::new(), content: Content::File(path.into()) }
    }

    /// Makes it the context of `{NAME}` and `{NAME.file}`. A name is made of ASCII letters, digits,
    /// `_` and `-`, and is not `file`.
    ///
    /// ```
    /// # use ctxpipe::launch::{Context, Launch};
    /// let mut command = Launch::new(["cat", "{rules.file}"])
    ///     .context(Context::bytes("Be brief.").named("rules"))
    ///     .command()?;
    /// assert_eq!(command.output()?.stdout, b"Be brief.");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    fn open(&mut self) -> base::Result<(&str, Source)> {
        let source = match &mut self.content {
            Content::Bytes(bytes) => {
                Source::from_bytes(format!("{{{}}}", self.name), std::mem::take(bytes))
            }
            Content::File(path) => Source::from_file(&*path, File::open(&*path).at(&*path)?)?,
        };
        Ok((&self.name, source))
    }
}

impl Launch {
    /// `command` is the program and then its arguments. The program is looked for in `PATH`.
    pub fn new(command: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        let command = command.into_iter().map(Into::into).collect();
        let limit = MaxBytes::UNLIMITED;
        let options = Options { command, limit, margin: MARGIN, ..Options::default() };
        Self { options, keep_stdin: false, contexts: Vec::new() }
    }

    /// Adds a context.
    pub fn context(mut self, context: Context) -> Self {
        self.contexts.push(context);
        self
    }

    /// Chooses the route.
    pub fn via(mut self, via: Via) -> Self {
        self.options.via = match via {
            Via::Auto => options::Via::Auto,
            Via::Inline => options::Via::Inline,
            Via::File => options::Via::File,
            Via::Stdin => options::Via::Stdin,
        };
        self
    }

    /// Says that the command's flag `twin` takes a path where `flag` takes text.
    ///
    /// ```
    /// # use ctxpipe::launch::{Context, Launch};
    /// let command = Launch::new(["echo", "--prompt", "{}"])
    ///     .file_flag("--prompt", "--prompt-file")
    ///     .context(Context::bytes(vec![b'x'; 8 << 20]))
    ///     .command()?;
    /// assert_eq!(command.get_args().next().unwrap(), "--prompt-file");
    /// # Ok::<(), ctxpipe::Error>(())
    /// ```
    pub fn file_flag(mut self, flag: &str, twin: &str) -> Self {
        self.options.file_flags.push(format!("{flag}={twin}"));
        self
    }

    /// Uses this program's known routes, as behind `sudo` or `docker`. By default the command's name
    /// chooses among the built-in profiles and those in the user's `profiles.toml`.
    pub fn profile(mut self, name: impl Into<String>) -> Self {
        self.options.profile = Some(name.into());
        self
    }

    /// Never puts the text in an argument, where `ps` shows it.
    pub fn private(mut self, private: bool) -> Self {
        self.options.private = private;
        self
    }

    /// Never puts the text on stdin. Set this if you will call [`Command::stdin`], which would
    /// otherwise replace a context that went there.
    pub fn keep_stdin(mut self, keep: bool) -> Self {
        self.keep_stdin = keep;
        self
    }

    /// Chooses what is done about secrets. The default is [`Secrets::Fail`] for a known program
    /// that sends text to a service, and [`Secrets::Unchecked`] for any other.
    pub fn secrets(mut self, secrets: Secrets) -> Self {
        self.options.secrets = Some(match secrets {
            Secrets::Fail => options::Secrets::Fail,
            Secrets::Redact => options::Secrets::Redact,
            Secrets::Unchecked => options::Secrets::Unchecked,
        });
        self
    }

    /// Accepts a blank context, or a pack with no content, which otherwise is an error.
    pub fn allow_empty(mut self, allow: bool) -> Self {
        self.options.allow_empty = allow;
        self
    }

    /// Keeps this many bytes free for arguments and variables that are added later. The default
    /// is 2048.
    pub fn margin(mut self, bytes: u64) -> Self {
        self.options.margin = bytes;
        self
    }

    /// Reads the contexts, chooses their routes, and gives a command that is ready to spawn.
    ///
    /// The command owns the descriptors that its routes need, and no other child of this process
    /// inherits them, whichever thread starts it. It may be dropped once it is spawned, or spawned
    /// again after the child has ended. A wrapper that closes descriptors, as `sudo` does, needs
    /// [`Via::Stdin`].
    ///
    /// # Errors
    /// The kind is [`Refused`](crate::ErrorKind::Refused) if no route is open or a context holds
    /// a secret, and
    /// [`Command`](crate::ErrorKind::Command) if the program is not found. It is also an error if
    /// a context cannot be read or is empty, or if contexts and placeholders do not match.
    pub fn command(mut self) -> Result<Command, Error> {
        let sources: base::Result<_> = self.contexts.iter_mut().map(Context::open).collect();
        sources
            .and_then(|sources| spawn::command(self.options, self.keep_stdin, sources))
            .map_err(Error::new)
    }
}
