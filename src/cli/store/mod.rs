//! `ctx-store`.

mod command;
mod run;
mod session;
mod sharing;
pub mod sibling;

use std::any::Any;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use base::{At, Error, Result};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::Signal;
use store::{Location, Mount, Remedy, Server, Service};

use self::command::Command;
use self::session::Session;
use super::Tool;
use crate::cli::flags::{LimitFlag, OutputFlag, StoreFlag};
use crate::cli::message::watcher;
use crate::cli::process::signals::{self, Stop};
use crate::cli::{progress, status};

const MORE: &str = "\
Examples:
  id=$(git diff | ctx-store add --tag review --ttl 7d); ctx-store get \"$id\"
  ctx-store pin rules \"$(ctx-store add AGENTS.md)\"; ctx-launch -c ctx:rules -- llm -s {} Hello
  git diff | ctx-store run -- llm Review
  ctx-store run --ttl 1h --key Cargo.lock -- cargo tree
  ctx-store gc --max-size 500M
  ctx-store export | ssh host ctx-store import
  ctx-store push s3://team/ctx rules; ssh ci ctx-store pull s3://team/ctx rules

Environment, for an s3:// remote:
  AWS_PROFILE                                                  a profile in ~/.aws
  AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN  or the keys themselves
  AWS_REGION, AWS_ENDPOINT_URL                                 where the bucket is
  CTX_AWS_METADATA=1                                           without keys, ask the cloud for some

Exit status:
  0  success
  1  not found; rm refused; verify found damage; gc stays above --max-size;
     push or pull refused, since a pin has moved or an entry has a secret
  2  trouble
  run ends as its command ends, with 126 or 127 if that cannot be started.";

/// Keep context by content id, so that you pipe it in once and refer to it later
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

impl Tool for Store {
    const AS_SIBLING: Option<fn() -> Result<()>> = Some(sibling::serve);

    fn words_for(remedy: &dyn Any) -> Option<String> {
        let Some(remedy) = remedy.downcast_ref() else { return sharing::words_for(remedy) };
        let words = match remedy {
            Remedy::Force => "--force removes it all the same",
            Remedy::Verify => "run `ctx-store verify`",
            Remedy::ListDamage => "`ctx-store verify` lists every damaged entry",
            Remedy::NameStore => "try --store FILE",
            Remedy::NameSocket => "try --socket PATH",
            Remedy::StartServer => "is your `ctx-store serve` running there?",
            Remedy::ServeFileOrMemory => "name a file with --store, or use --memory",
        };
        Some(words.into())
    }

    fn run(self) -> Result<u8> {
        let Self { command, store, limit: LimitFlag { max_bytes: limit }, output } = self;
        if store.store.as_ref().is_some_and(|it| it.is_empty()) {
            return Err(Error::new("--store is empty"));
        }
        let location = || Location::find(store.store.clone());
        match command {
            Command::Serve { socket, memory } => {
                let server = match memory {
                    true if store.store.is_some() => {
                        return Err(Error::new("--memory rules out --store"));
                    }
                    true => Server::in_memory(limit, watcher()),
                    false => Server::of(location()?, limit, watcher())?,
                };
                serve(server, socket, output).map(|()| status::SUCCESS)
            }
            Command::Mount { dir } => {
                let mount = Mount::new(location()?.open(limit, watcher()), &dir, limit, watcher())?;
                stopped_by_signal(|| mount.start())?.wait().map(|()| status::SUCCESS)
            }
            command => {
                if command.remote().is_some() {
                    // A server that hangs up must not end the process. A closed stdout still does.
                    signals::ignore(Signal::SIGPIPE);
                }
                let (location, target) = (location()?, output.output.clone());
                location
                    .check_is_apart(target.as_deref().unwrap_or("-".as_ref()), "/dev/stdout")?;
                let (store, output) = (location.open(limit, watcher()), output.open()?);
                let session = Session { location, store, limit, output };
                match command {
                    Command::Run(flags) => run::run(session, flags, target),
                    _ if command.remote().is_some() => sharing::run(session, command),
                    _ => session.run(command),
                }
            }
        }
    }
}

fn serve(server: Server, socket: Option<PathBuf>, output: OutputFlag) -> Result<()> {
    let socket = socket.map_or_else(store::default_socket, Ok)?;
    let address = std::path::absolute(&socket).at(&socket)?;
    // Each client takes several descriptors.
    if let Ok((_, most)) = getrlimit(Resource::RLIMIT_NOFILE) {
        let _ = setrlimit(Resource::RLIMIT_NOFILE, most, most);
    }
    let service = stopped_by_signal(|| server.start(&socket))?;
    output.put(&[b"unix:", address.as_os_str().as_bytes(), b"\n"].concat())?;
    service.wait()
}

fn stopped_by_signal(start: impl FnOnce() -> Result<Service>) -> Result<Service> {
    progress::stop();
    // First, so that the service's threads hold the signals back too.
    let signals = Stop::hold()?;
    let service = start()?;
    let stopper = service.stopper();
    signals.on_signal(move || stopper.stop())?;
    Ok(service)
}
