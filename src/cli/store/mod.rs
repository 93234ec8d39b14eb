//! `ctx-store`.

mod command;
mod handover;
mod options;
mod report;
mod services;
mod session;
mod sharing;
mod sibling;

use std::any::Any;
use std::ffi::OsString;

use base::{Error, Result};
use nix::sys::signal::Signal;
use store::{Mount, Remedy, Server};

use self::command::Command;
use self::options::locate;
use self::session::Session;
use super::Tool;
use crate::cli::flags::{LimitFlag, OutputFlag, StoreFlag};
use crate::cli::message::watcher;
use crate::cli::process::signals;
use crate::cli::status;

const MORE: &str = "\
Examples:
  id=$(git diff | ctx-store add --tag review --ttl 7d); ctx-store get \"$id\"
  ctx-store pin rules \"$(ctx-store add AGENTS.md)\"; ctx-launch -c ctx:rules -- llm -s {} Hello
  ctx-store run --ttl 1h --key Cargo.lock -- cargo tree
  ctx-store gc --max-size 500M
  ctx-store export | ssh host ctx-store import
  ctx-store push s3://team/ctx rules; ssh ci ctx-store pull s3://team/ctx rules

Environment, for an s3:// remote:
  AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN  the keys
  AWS_REGION, AWS_ENDPOINT_URL                                 where the bucket is
  CTX_AWS_METADATA=1                                           without keys, ask the cloud for some

Exit status:
  0  success
  1  not found; rm refused; verify found damage; gc stays above --max-size;
     push refused, as someone else has moved a pin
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

    /// The command line again, if it names a remote.
    #[arg(skip)]
    words: Vec<OsString>,
}

impl Tool for Store {
    const AS_SIBLING: Option<fn() -> Result<()>> = Some(sibling::serve);

    fn words_for(remedy: &dyn Any) -> Option<String> {
        remedy.downcast_ref::<Remedy>().map(|&remedy| options::words_for(remedy).into())
    }

    fn prepare(&mut self, matches: &clap::ArgMatches) -> Result<()> {
        if self.command.remote().is_some() {
            self.words = handover::words(<Self as clap::CommandFactory>::command(), matches);
        }
        self.check()
    }

    fn run(self) -> Result<u8> {
        match self.command.remote() {
            Some(_) => Err(handover::exec(&self.words)),
            None => self.run_by(Session::run),
        }
    }
}

// `ctx-store-remote`. Only this type reaches the code for remotes, so only it has that linked in.
#[derive(clap::Parser, Debug)]
#[command(name = "ctx-store", version)]
pub struct WithRemotes {
    #[command(flatten)]
    store: Store,
}

impl Tool for WithRemotes {
    fn words_for(remedy: &dyn Any) -> Option<String> {
        Store::words_for(remedy).or_else(|| sharing::words_for(remedy))
    }

    fn prepare(&mut self, _: &clap::ArgMatches) -> Result<()> {
        self.store.check()
    }

    fn run(self) -> Result<u8> {
        // A server that hangs up must not end the process. A closed stdout still does, by its error.
        signals::ignore(Signal::SIGPIPE);
        self.store.run_by(Session::run_with_remote)
    }
}

impl Store {
    fn check(&self) -> Result<()> {
        match matches!(self.command, Command::Serve { memory: true, .. })
            && self.store.store.is_some()
        {
            true => Err(Error::new("--memory rules out --store")),
            false => Ok(()),
        }
    }

    fn run_by(self, run: fn(Session, Command) -> Result<u8>) -> Result<u8> {
        let Self { command, store, limit: LimitFlag { max_bytes: limit }, output, .. } = self;
        let location = || locate(store.store.clone());
        match command {
            Command::Serve { socket, memory } => {
                let server = match memory {
                    true => Server::in_memory(limit, watcher()),
                    false => Server::of(location()?, limit, watcher())?,
                };
                services::serve(server, socket, output).map(|()| status::SUCCESS)
            }
            Command::Mount { dir } => {
                let mount = Mount::new(location()?.open(limit, watcher()), &dir, limit, watcher())?;
                services::mount(mount).map(|()| status::SUCCESS)
            }
            command => {
                let location = location()?;
                location.check_is_apart(
                    output.output.as_deref().unwrap_or("-".as_ref()),
                    "/dev/stdout",
                )?;
                let (store, output) = (location.open(limit, watcher()), output.open()?);
                run(Session { location, store, limit, output }, command)
            }
        }
    }
}
