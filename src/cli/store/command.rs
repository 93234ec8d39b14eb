//! The commands of `ctx-store`, and their flags.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::time::Duration;

use clap::ValueHint;
use store::{Name, PinName, Tag, Ttl};

use crate::cli::units::{parse_duration, parse_size};

fn parse_ttl(text: &str) -> Result<Ttl, String> {
    parse_duration(text).map(Ttl::from)
}

fn parse_timeout(text: &str) -> Result<Duration, String> {
    Some(parse_duration(text)?).filter(|it| !it.is_zero()).ok_or("it must be more than 0".into())
}

// The structs here have plain comments, as clap would take a doc comment for the command's.

// `--remote`, for a command that otherwise works on the store.
#[derive(clap::Args, Debug)]
pub struct RemoteFlag {
    /// Work on this remote: s3://BUCKET/PREFIX, or a directory
    #[arg(long, value_name = "REMOTE", value_hint = ValueHint::DirPath)]
    pub remote: Option<OsString>,
    /// Give up when the remote is silent for this long [default: 20s; 5s for run]
    #[arg(long, value_name = "DURATION", value_parser = parse_timeout, requires = "remote")]
    pub timeout: Option<Duration>,
}

// The remote of `push` and `pull`.
#[derive(clap::Args, Debug)]
pub struct RemoteOperand {
    /// s3://BUCKET/PREFIX, or a directory
    #[arg(value_name = "REMOTE", value_hint = ValueHint::DirPath)]
    pub remote: OsString,
    /// Give up when the remote is silent for this long [default: 20s]
    #[arg(long, value_name = "DURATION", value_parser = parse_timeout)]
    timeout: Option<Duration>,
}

#[derive(clap::Args, Debug)]
pub struct Run {
    /// Keep a new result this long, and replay none that is older
    #[arg(long, value_name = "DURATION", value_parser = parse_ttl)]
    pub ttl: Option<Ttl>,
    /// Read stdin even if it is a terminal; a pipe or a file is always read
    #[arg(long)]
    pub stdin: bool,
    /// Make this file, directory, ctx:PIN or env:NAME part of the key too; may be repeated
    #[arg(long = "key", value_name = "SOURCE", value_hint = ValueHint::AnyPath)]
    pub keys: Vec<OsString>,
    #[command(flatten)]
    pub remote: RemoteFlag,
    /// Share results under this name [default: the address of git's origin, else the first commit,
    /// else the directory]
    #[arg(long, value_name = "NAME", requires = "remote",
        value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub project: Option<String>,
    /// Share a result even if it has a vendor's token or a private key
    #[arg(long, requires = "remote")]
    pub no_secret_check: bool,
    /// The command and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true,
        value_hint = ValueHint::CommandWithArguments)]
    pub command: Vec<OsString>,
}

#[derive(clap::Subcommand, Debug)]
#[command(defer = true)]
pub enum Command {
    /// Store each input, and print its id
    ///
    /// Adding the same bytes again merges their tags and references, keeps the later expiry, and
    /// heals any damage.
    Add {
        /// What to store [default: stdin]
        #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
        files: Vec<OsString>,
        /// Refer to this entry, which keeps it alive; may be repeated
        #[arg(long = "ref", value_name = "ID", value_delimiter = ',')]
        refs: Vec<Name>,
        /// Tag it; may be repeated
        #[arg(long = "tag", value_name = "TAG")]
        tags: Vec<Tag>,
        /// Let it expire after this long, as in 90s, 12h or 7d
        #[arg(long, value_name = "DURATION", value_parser = parse_ttl)]
        ttl: Option<Ttl>,
        /// Store a pipe's input even if it is empty or blank, as after a command that failed
        #[arg(long)]
        allow_empty: bool,
    },
    /// Print the content of entries, with a line of --- and blank lines between them
    Get {
        /// Ids or pins
        #[arg(value_name = "ID", required = true, value_delimiter = ',')]
        ids: Vec<Name>,
        /// Append what each refers to: depth first, once each, after a blank line
        #[arg(long)]
        expand: bool,
    },
    /// Print a line for each entry: id, size, created, expires, pins and tags, between tabs
    List {
        /// Only these [default: all, oldest first]
        #[arg(value_name = "ID", value_delimiter = ',')]
        ids: Vec<Name>,
        /// And what they refer to, in the order of get --expand
        #[arg(long, requires = "ids")]
        expand: bool,
        /// Only those with this tag
        #[arg(long)]
        tag: Option<Tag>,
        /// Print a JSON array, with hashes and references too
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        remote: RemoteFlag,
    },
    /// Print how much is stored, and what dedup and compression have saved
    Stats {
        /// Print a JSON object
        #[arg(long)]
        json: bool,
    },
    /// Give an entry a name, which works as ctx:NAME and keeps it alive
    Pin {
        /// The name; one that exists is moved
        name: PinName,
        /// The entry
        id: Name,
    },
    /// Take a name away
    Unpin {
        /// The pin
        name: PinName,
        #[command(flatten)]
        remote: RemoteFlag,
    },
    /// Remove entries; none, if one of them is pinned or referred to
    Rm {
        /// Ids or pins
        #[arg(value_name = "ID", required = true, value_delimiter = ',')]
        ids: Vec<Name>,
        /// Remove their pins and the references to them too, and pass over those that are not there
        #[arg(short, long)]
        force: bool,
    },
    /// Drop what has expired, print its ids, and give the disk space back
    ///
    /// Nothing is dropped that a pin or a kept entry refers to.
    Gc {
        /// Then drop the least recently used, until the store is no larger (takes k, M, G)
        #[arg(long, value_name = "SIZE", value_parser = parse_size, conflicts_with = "remote")]
        max_size: Option<u64>,
        /// Drop all that no pin reaches
        #[arg(long)]
        unpinned: bool,
        /// Print what would be dropped, and drop nothing
        #[arg(short = 'n', long)]
        dry_run: bool,
        #[command(flatten)]
        remote: RemoteFlag,
        /// Spare what an unfinished push has sent to the remote within this time [default: 1h; 0
        /// on a full disk]
        #[arg(long, value_name = "DURATION", value_parser = parse_duration, requires = "remote")]
        grace: Option<Duration>,
    },
    /// Check every chunk, and print the ids that damage touches
    Verify,
    /// Print entries, with all that they refer to and their metadata, as JSON Lines
    Export {
        /// Only these [default: all]
        #[arg(value_name = "ID", value_delimiter = ',')]
        ids: Vec<Name>,
    },
    /// Take in what export printed, whole or not at all, and print its ids
    Import {
        /// The stream [default: stdin]
        #[arg(value_hint = ValueHint::FilePath)]
        file: Option<OsString>,
        /// Move a pin that names another entry here; otherwise it stays, with a warning
        #[arg(long)]
        move_pins: bool,
    },
    /// Send entries to a remote, with their pins and all that they refer to, and print their ids
    ///
    /// Only what the remote lacks is sent. If someone else has moved one of the pins since this
    /// store last pushed or pulled it, nothing is pushed and the exit status is 1. The same
    /// holds if an entry has a vendor's token or a private key.
    Push {
        #[command(flatten)]
        remote: RemoteOperand,
        /// Ids or pins [default: the pins that the remote has already]
        #[arg(value_name = "ID", value_delimiter = ',')]
        ids: Vec<Name>,
        /// Send every pin of the store
        #[arg(long, conflicts_with = "ids")]
        all: bool,
        /// Send entries even if they have a vendor's token or a private key
        #[arg(long)]
        no_secret_check: bool,
        /// Move the remote's pins even if someone else has moved them
        #[arg(short, long)]
        force: bool,
        /// Send all of the content again, to mend damage on the remote
        #[arg(long)]
        repair: bool,
    },
    /// Fetch entries from a remote, with their pins and all that they refer to, and print their ids
    ///
    /// Everything is checked against its hash before it is kept. If you have moved one of the pins
    /// and not pushed it, nothing is pulled and the exit status is 1.
    Pull {
        #[command(flatten)]
        remote: RemoteOperand,
        /// Ids or pins [default: every pin of the remote]
        #[arg(value_name = "ID", value_delimiter = ',')]
        ids: Vec<Name>,
        /// Move the pins here even if you have moved them and not pushed that
        #[arg(short, long)]
        force: bool,
    },
    /// Run a command, or replay its stdout from the last time that it succeeded
    ///
    /// A result is kept under the command, the directory, piped input, the content of each file,
    /// directory and ctx: pin that an argument names, and the variables that choose a model or its
    /// endpoint. An empty result is not kept.
    ///
    /// With --remote the result is shared among the checkouts of one project. Whoever can write to
    /// the remote decides what is replayed. If it is down, the command runs.
    Run(Run),
    /// Serve the store by JSON-RPC 2.0 until INT or TERM; prints unix:PATH when it is ready
    Serve {
        /// Where to listen [default: $XDG_RUNTIME_DIR/ctxpipe/store.sock]
        #[arg(long, value_name = "PATH", value_hint = ValueHint::FilePath)]
        socket: Option<PathBuf>,
        /// Serve a new store that never touches the disk
        #[arg(long)]
        memory: bool,
    },
    /// Show the store as read-only files, DIR/ID and DIR/pins/NAME, until INT or TERM
    Mount {
        /// An empty directory
        #[arg(value_hint = ValueHint::DirPath)]
        dir: PathBuf,
    },
}

impl Command {
    /// The remote that it names, and its `--timeout`.
    pub fn remote(&self) -> Option<(&OsStr, Option<Duration>)> {
        match self {
            Self::Push { remote, .. } | Self::Pull { remote, .. } => {
                Some((&remote.remote, remote.timeout))
            }
            Self::List { remote, .. }
            | Self::Unpin { remote, .. }
            | Self::Gc { remote, .. }
            | Self::Run(Run { remote, .. }) => Some((remote.remote.as_deref()?, remote.timeout)),
            _ => None,
        }
    }
}
