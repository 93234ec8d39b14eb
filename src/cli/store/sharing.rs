//! The commands of `ctx-store` that name a remote.

use std::any::Any;
use std::ffi::OsStr;
use std::time::Duration;

use base::{Error, Result};
use remote::{Address, Collect, Local, Patience, Push, Remedy, Remote, Settings, Transfer};
use store::request::Request;
use store::{Job, Moment, Name};

use super::command::Command;
use super::session::Session;
use crate::cli::message::{self, watcher};
use crate::cli::status;

const ASK_METADATA: &str = "CTX_AWS_METADATA";
const USUAL: Patience = Patience { stall: Duration::from_secs(20), retries: 5 };
/// A command that can run without the remote does not wait long for it.
const FOR_A_RESULT: Patience = Patience { stall: Duration::from_secs(5), retries: 1 };
const GRACE: Duration = Duration::from_secs(3600);

pub fn words_for(remedy: &dyn Any) -> Option<String> {
    Some(match remedy.downcast_ref::<Remedy>()? {
        Remedy::PullOrForce => "pull to take theirs, or push with --force to replace it".into(),
        Remedy::Repair => {
            "`ctx-store push --repair` mends it from a store that has the content".into()
        }
        Remedy::WaitLonger => "--timeout waits longer".into(),
        Remedy::AskMetadata => {
            format!("or set {ASK_METADATA}=1 to ask the cloud's metadata service")
        }
    })
}

fn open(address: &Address, usual: Patience, timeout: Option<Duration>) -> Result<Remote> {
    let asks_metadata = std::env::var_os(ASK_METADATA).is_some_and(|value| value == "1");
    let patience = Patience { stall: timeout.unwrap_or(usual.stall), ..usual };
    Remote::open(address, &Settings::new(std::env::vars_os(), asks_metadata), patience, watcher())
}

impl Session {
    pub(super) fn run_with_remote(mut self, command: Command) -> Result<u8> {
        let Some((name, timeout)) = command.remote() else { return self.run(command) };
        let address = Address::parse(name)?;
        let remote = || open(&address, USUAL, timeout);
        match command {
            Command::Push { remote: name, ids, force, repair, .. } => {
                self.check_is_no_entry(&address, &name.remote)?;
                let pushed = remote()?.push(&mut self.local(), &ids, Push { force, repair })?;
                self.report(pushed)?;
            }
            Command::Pull { ids, .. } => {
                let pulled = remote()?.pull(&mut self.local(), &ids)?;
                self.report(pulled)?;
            }
            Command::List { ids, expand, tag, json, .. } => {
                self.print_entries(&remote()?.list(&ids, expand, tag.as_ref())?, json)?;
            }
            Command::Unpin { name, .. } => remote()?.unpin(&name)?,
            Command::Gc { unpinned, dry_run, grace, .. } => {
                let (how, mut dropped) =
                    (Collect { unpinned, dry_run, grace: grace.unwrap_or(GRACE) }, Vec::new());
                let collected = remote()?.collect(how, &mut dropped);
                if collected.is_ok() || !dropped.is_empty() {
                    self.finish_with_dropped(dropped, dry_run)?;
                }
                return collected.map(|()| status::SUCCESS);
            }
            Command::Run { ttl, stdin, keys, command, .. } => {
                let job = self.job(&command, &keys, stdin, ttl)?;
                match self.replay_or_run_shared(&job, open(&address, FOR_A_RESULT, timeout))? {
                    status::SUCCESS => {}
                    failed => return Ok(failed),
                }
            }
            _ => unreachable!("they name no remote"),
        }
        self.finish()
    }

    fn local(&mut self) -> Local<'_> {
        Local { store: &mut *self.store, location: &self.location, limit: self.limit }
    }

    /// `push rules`, with the remote forgotten, would make a directory of that name and succeed.
    fn check_is_no_entry(&mut self, address: &Address, name: &OsStr) -> Result<()> {
        let is_new = matches!(address, Address::Directory(dir) if !dir.join("head").exists());
        let entry = name.to_str().and_then(|it| it.parse::<Name>().ok()).filter(|_| is_new);
        match entry.map(|it| self.store.receive(&Request::list(vec![it]), &mut |_| Ok(()))) {
            Some(Ok(())) => Err(Error::at(name, "this names an entry, and the remote comes first")
                .advise(format_args!("for a directory write ./{}", name.display()))),
            _ => Ok(()),
        }
    }

    fn report(&mut self, Transfer { ids, moved }: Transfer) -> Result<()> {
        moved.iter().map(super::report::moved).for_each(message::note);
        self.print(ids)
    }

    /// The remote is asked first, so that a team sees one answer. What it gives is not kept here,
    /// so a plain `run` never replays another's result.
    fn replay_or_run_shared(&mut self, job: &Job, remote: Result<Remote>) -> Result<u8> {
        let keys = job.keys()?;
        let (own, shared) = (keys.local()?, keys.shared()?);
        let remote = match remote.and_then(|it| Ok((it.recall(shared, job.ttl, job.limit)?, it))) {
            Ok((Some(output), _)) => return self.replay(&output),
            Ok((None, remote)) => Some(remote),
            Err(error) => {
                message::warn(error.advise("going on without the remote"));
                None
            }
        };
        let (status, output, created, expires) = match job.recall(own, &mut *self.store)? {
            Some((entry, output)) => {
                (self.replay(&output)?, Some(output), entry.created, entry.expires)
            }
            None => {
                let (status, output) = self.start(job, own)?;
                (status, output, Moment::now(), None)
            }
        };
        if let Some((remote, output)) = remote.zip(output) {
            let expires = job.ttl.map(|ttl| created.after(ttl)).or(expires);
            if let Err(error) = remote.remember(shared, &output, created, expires) {
                message::warn(error.advise("the result is not shared"));
            }
        }
        Ok(status)
    }
}
