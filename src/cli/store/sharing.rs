//! The commands of `ctx-store` that work on a remote.

use std::any::Any;
use std::ffi::OsStr;
use std::time::Duration;

use base::{Error, Result};
use remote::{Address, Collect, Local, Patience, Push, Remedy, Remote, Settings, Transfer};
use store::Name;
use store::request::Request;

use super::command::Command;
use super::session::Session;
use crate::cli::message::watcher;
use crate::cli::status;

const PATIENCE: Patience = Patience { stall: Duration::from_secs(20), retries: 5 };

pub fn words_for(remedy: &dyn Any) -> Option<String> {
    let words = match remedy.downcast_ref()? {
        Remedy::PullOrForce => "`pull --force` takes theirs, and `push --force` replaces it",
        Remedy::PushOrForce => "push it, or take the remote's with `pull --force`",
        Remedy::PushAll => "name those to push, or give --all",
        Remedy::SendSecret => "--no-secret-check sends it all the same",
        Remedy::Repair => "`ctx-store push --repair` mends it from a store that has the content",
        Remedy::WaitLonger => "--timeout waits longer",
        Remedy::AskMetadata => "or set CTX_AWS_METADATA=1 to ask the cloud's metadata service",
    };
    Some(words.into())
}

pub fn open(address: &Address, usual: Patience, timeout: Option<Duration>) -> Result<Remote> {
    let asks_metadata = std::env::var_os("CTX_AWS_METADATA").is_some_and(|value| value == "1");
    let patience = Patience { stall: timeout.unwrap_or(usual.stall), ..usual };
    Remote::open(address, &Settings::new(std::env::vars_os(), asks_metadata), patience, watcher())
}

pub fn run(mut session: Session, command: Command) -> Result<u8> {
    let Some((name, timeout)) = command.remote() else { return session.run(command) };
    let address = Address::parse(name)?;
    let remote = open(&address, PATIENCE, timeout)?;
    let Session { store, location, limit, .. } = &mut session;
    let mut local = Local { store: &mut **store, location, limit: *limit };
    match command {
        Command::Push { remote: name, ids, all, no_secret_check, force, repair } => {
            check_is_no_entry(&mut local, &address, &name.remote)?;
            let how = Push { all, sends_secrets: no_secret_check, force, repair };
            let Transfer { ids, moved } = remote.push(&mut local, &ids, how)?;
            session.print_transfer(ids, &moved)?;
        }
        Command::Pull { ids, force, .. } => {
            let Transfer { ids, moved } = remote.pull(&mut local, &ids, force)?;
            session.print_transfer(ids, &moved)?;
        }
        Command::List { ids, expand, tag, json, .. } => {
            session.print_entries(&remote.list(&ids, expand, tag.as_ref())?, json)?;
        }
        Command::Unpin { name, .. } => remote.unpin(&name)?,
        Command::Gc { unpinned, dry_run, grace, .. } => {
            let mut dropped = Vec::new();
            let collected = remote.collect(Collect { unpinned, dry_run, grace }, &mut dropped);
            if collected.is_ok() || !dropped.is_empty() {
                session.finish_with_dropped(dropped, dry_run)?;
            }
            return collected.map(|()| status::SUCCESS);
        }
        _ => unreachable!("they name no remote"),
    }
    session.finish()
}

/// `push rules`, with the remote forgotten, would make a directory of that name and succeed.
fn check_is_no_entry(local: &mut Local, address: &Address, name: &OsStr) -> Result<()> {
    let is_new = matches!(address, Address::Directory(dir) if !dir.join("head").exists());
    let entry = name.to_str().and_then(|it| it.parse::<Name>().ok()).filter(|_| is_new);
    match entry.map(|it| local.store.receive(&Request::list(vec![it]), &mut |_| Ok(()))) {
        Some(Ok(())) => Err(Error::at(name, "this names an entry, and the remote comes first")
            .advise(format_args!("for a directory write ./{}", name.display()))),
        _ => Ok(()),
    }
}
