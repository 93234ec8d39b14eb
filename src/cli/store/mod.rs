//! `ctx-store`.

mod session;
mod sibling;

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use base::{At, Error, Result};
use clap::ValueHint;

use self::session::Session;
use super::Tool;
use crate::cli::flags::{LimitFlag, OutputFlag, StoreFlag};
use crate::cli::status;
use crate::cli::units::parse_size;
use crate::store::name::{Name, PinName, Tag};
use crate::store::server::{self, Server};
use crate::store::time::Ttl;
use crate::store::{Location, mount};

const MORE: &str = "\
Examples:
  id=$(git diff | ctx-store add --tag review --ttl 7d); ctx-store get \"$id\"
  ctx-store pin rules \"$(ctx-store add AGENTS.md)\"; ctx-launch -c ctx:rules -- llm -s {} Hello
  ctx-store run --ttl 1h --key Cargo.lock -- cargo tree
  ctx-store gc --max-size 500M
  ctx-store export | ssh host ctx-store import

Exit status:
  0  success
  1  not found; rm refused; verify found damage; gc stays above --max-size
  2  trouble
  run ends as its command ends, with 126 or 127 if that cannot be started.";

/// Keep context by content id, so that it is piped in once and named ever after
///
/// An id is ctx: and the first 16 hex digits of the content's SHA-256. Wherever one is taken, so
/// is any unambiguous start of the hash with 6 digits or more, and a pin's name. Similar contents
/// share their space, reads are verified, and a printed id survives a crash.
#[derive(clap::Parser, Debug)]
#[command(name = "ctx-store", version, after_help = MORE, arg_required_else_help = false)]
#[command(mut_args = |arg| arg.global(true).help_heading("Options for every command"))]
#[command(disable_help_subcommand = true)]
pub struct Store {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    store: StoreFlag,

    #[command(flatten)]
    limit: LimitFlag,

    #[command(flatten)]
    output: OutputFlag,
}

#[derive(clap::Subcommand, Debug)]
#[command(defer = true)]
enum Command {
    /// Store each input, and print its id
    ///
    /// Adding the same bytes again merges tags and references, never shortens a life, and heals
    /// any damage to them.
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
        #[arg(long, value_name = "DURATION")]
        ttl: Option<Ttl>,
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
        #[arg(long, value_name = "SIZE", value_parser = parse_size)]
        max_size: Option<u64>,
        /// Drop all that no pin reaches
        #[arg(long)]
        unpinned: bool,
        /// Print what would be dropped, and drop nothing
        #[arg(short = 'n', long)]
        dry_run: bool,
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
    },
    /// Run a command, or replay its stdout from the last time that it succeeded
    ///
    /// A result is kept under the command, the directory, the key files and, with --stdin, the
    /// input. The environment and stderr are not part of it.
    Run {
        /// Keep a new result this long, and replay none that is older
        #[arg(long, value_name = "DURATION")]
        ttl: Option<Ttl>,
        /// Give the command stdin, and make that part of the key; otherwise it gets /dev/null
        #[arg(long)]
        stdin: bool,
        /// Make this file's content part of the key; may be repeated
        #[arg(long = "key", value_name = "FILE", value_hint = ValueHint::FilePath)]
        keys: Vec<OsString>,
        /// The command and its arguments
        #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true,
            value_hint = ValueHint::CommandWithArguments)]
        command: Vec<OsString>,
    },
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

impl Tool for Store {
    const AS_SIBLING: Option<fn() -> Result<()>> = Some(sibling::serve);

    fn prepare(&mut self, _: &clap::ArgMatches) -> Result<()> {
        match matches!(self.command, Command::Serve { memory: true, .. })
            && self.store.store.is_some()
        {
            true => Err(Error::new("--memory rules out --store")),
            false => Ok(()),
        }
    }

    fn run(self) -> Result<u8> {
        let Self { command, store, limit: LimitFlag { max_bytes: limit }, output } = self;
        let location = || Location::find(store.store.clone());
        match command {
            Command::Serve { socket, memory } => {
                let server =
                    if memory { Server::in_memory(limit) } else { Server::of(location()?, limit)? };
                let socket = socket.map_or_else(server::default_socket, Ok)?;
                let address = std::path::absolute(&socket).at(&socket)?;
                let address = [b"unix:", address.as_os_str().as_bytes(), b"\n"].concat();
                server.run(&socket, || output.put(&address)).map(|()| status::SUCCESS)
            }
            Command::Mount { dir } => {
                mount::mount(location()?.open(limit), &dir, limit).map(|()| status::SUCCESS)
            }
            command => {
                let location = location()?;
                location.check_is_apart(
                    output.output.as_deref().unwrap_or("-".as_ref()),
                    "/dev/stdout",
                )?;
                let (store, output) = (location.open(limit), output.open()?);
                Session { location, store, limit, output }.run(command)
            }
        }
    }
}
