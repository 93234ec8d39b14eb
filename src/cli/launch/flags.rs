//! The flags of `ctx-launch`.

use std::ffi::OsString;

use clap::ValueHint;
use clap::builder::{EnumValueParser, TypedValueParser};
use launch::options::Via;

use crate::cli::flags::StoreFlag;
use crate::cli::routing::Routing;

const MORE: &str = "\
Placeholders:
  {}, {NAME}           the text if it fits; else the command is rewritten to take it another way
  {file}, {NAME.file}  a path that holds the text
  {{}}                 a literal {}
  With no placeholder, the context goes to the command's stdin.
  In a string of a JSON argument, the text is escaped. With -I MARK, only MARK is replaced.

Examples:
  ctx-launch -c rules.md -- claude --append-system-prompt {} -p 'Review the last commit'
  git diff | ctx-launch -c rules=rules.md -- llm -s {rules} 'Review: {}'
  ctx-launch -c README.md --text q='Why {}?' -- aider -m 'Question: {q} Text: {}'
  ctx-launch -c big.md --file-flag --prompt-file -- tool --prompt {}
  ctx-launch -c rules.md -I @@ -- llm -s @@ 'Why does d = {} fail?'
  ctx-launch -c big.md --via stdin -- ssh host llm {}

Exit status:
  125  ctx-launch failed
  126  the command cannot be run
  127  the command was not found
  Otherwise it ends as the command ends.";

/// Start a command with context of any size in it
///
/// The text goes by a route that the command is known to take, or in the argument if it fits. A
/// token or a private key is refused where it would go to a service. ctx-launch then becomes the command, so the process id, signals, terminal and exit
/// status are the command's own, and nothing is left on disk.
#[derive(clap::Parser, Debug)]
#[command(name = "ctx-launch", version, after_help = MORE)]
pub struct Launch {
    /// A file, -, /dev/fd/N, env:VARIABLE or ctx:ID. Sources of one name are joined by a blank line;
    /// with no unnamed source, {} is stdin
    #[arg(short, long, value_name = "[NAME=]SOURCE", value_hint = ValueHint::FilePath)]
    pub(super) context: Vec<OsString>,

    /// A source that is TEXT itself, for {NAME}; =TEXT is for {}
    #[arg(long, value_name = "NAME=TEXT", allow_hyphen_values = true)]
    pub(super) text: Vec<OsString>,

    /// What -c and --text name, in the order in which they were given.
    #[arg(skip)]
    pub(super) given: Vec<Given>,

    /// Put the default context first in {}: the first of $CTX_CONTEXT and $CTX_CONTEXT_*,
    /// .ctx/context here or above, $XDG_CONFIG_HOME/ctxpipe/context, the store's default pin
    #[arg(long)]
    pub(super) default: bool,

    #[command(flatten)]
    pub(super) store: StoreFlag,

    /// The route
    #[arg(long, value_name = "ROUTE", default_value = "auto",
        value_parser = EnumValueParser::<Route>::new().map(Via::from))]
    pub(super) via: Via,

    #[command(flatten)]
    pub(super) routing: Routing,

    /// Run COMMAND --help (for 5 s at most) to see whether it has FLAG-file
    #[arg(long)]
    pub(super) probe: bool,

    /// Never put the text in an argument, where ps shows it
    #[arg(long)]
    pub(super) private: bool,

    /// Name descriptors /dev/fd/N, for a command that detaches or enters a sandbox
    #[arg(long)]
    pub(super) dev_fd: bool,

    /// Print the route and the command, and start nothing
    #[arg(long)]
    pub(super) dry_run: bool,

    /// With --dry-run, print the plan as JSON, with every argument whole
    #[arg(long, requires = "dry_run")]
    pub(super) json: bool,

    /// Print the route and the command on stderr, and go on
    #[arg(short, long)]
    pub(super) verbose: bool,

    /// Write what --dry-run prints to FILE
    #[arg(short, long, value_name = "FILE", requires = "dry_run", value_hint = ValueHint::FilePath)]
    pub(super) output: Option<OsString>,

    /// The command and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true,
        value_hint = ValueHint::CommandWithArguments)]
    pub(super) command: Vec<OsString>,
}

#[derive(Debug)]
pub(super) enum Given {
    Context(OsString),
    Text(OsString),
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Route {
    /// A route that means the same and that ps does not show; else inline if it fits; else the first
    /// route that the command is known to take
    Auto,
    /// In the argument
    Inline,
    /// A path: the source's own, a sealed in-memory file, or with --persist a cached copy
    File,
    /// The path of a pipe, for endless sources
    Fifo,
    /// On standard input; the only route that crosses sudo, ssh and docker exec
    Stdin,
}

impl From<Route> for Via {
    fn from(route: Route) -> Self {
        match route {
            Route::Auto => Self::Auto,
            Route::Inline => Self::Inline,
            Route::File => Self::File,
            Route::Fifo => Self::Fifo,
            Route::Stdin => Self::Stdin,
        }
    }
}
