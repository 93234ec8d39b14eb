//! Planning for `ctx-launch`, which asks the command and stdin only when the answer matters.

use std::ffi::OsString;

use base::system::stdin;
use base::{Error, Result};
use launch::exec::Exec;
use launch::pattern::Sightings;
use launch::plan::{Facts, Request, Via};
use launch::probe;
use launch::refusal::{Closed, Obstacle, Refusal};
use launch::slot::CommandLine;

use crate::cli::routing::wording;

/// What a `Request` is made of, as it becomes known.
pub struct Planner<'a> {
    pub command: &'a [OsString],
    pub line: CommandLine,
    pub exec: &'a Exec,
    pub facts: Vec<Option<Facts>>,
    pub sightings: Vec<Sightings>,
    pub via: Via,
    pub margin: u64,
    pub private: bool,
    pub stdin: Stdin,
    pub may_probe: bool,
    pub probed: bool,
}

/// What would be lost if the command's stdin were replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stdin {
    Free,
    /// Not looked at yet, since that can take a moment.
    Unknown,
    /// Open, with no input so far.
    Silent,
    InUse,
}

impl Planner<'_> {
    pub fn request(&self) -> Request<'_> {
        Request {
            line: &self.line,
            exec: self.exec,
            facts: &self.facts,
            sightings: &self.sightings,
            via: self.via,
            margin: self.margin,
            private: self.private,
            stdin_is_free: self.stdin == Stdin::Free,
            probed: self.probed,
        }
    }

    pub fn decide<T>(&mut self, ask: impl Fn(&Request) -> Result<T, Refusal>) -> Result<T> {
        if self.may_probe && !self.probed && could_use_file_flag(&self.request()) {
            // A word that only seems to name the program may be a script, which would be run.
            let is_sure = self.line.profile.suspected_at.is_none();
            let program = &self.command[..=if is_sure { self.line.program } else { 0 }];
            probe::probe(&mut self.line, program)?;
            self.probed = true;
        }
        match (ask(&self.request()), self.stdin) {
            (Err(Refusal::NoRoute(_, Some(_))), Stdin::Unknown) => {
                self.stdin = match stdin::has_input() {
                    Some(true) => Stdin::InUse,
                    Some(false) => Stdin::Free,
                    None => Stdin::Silent,
                };
                self.decide(ask)
            }
            (Err(Refusal::NoRoute(obstacle, Some(Closed::StdinInUse))), Stdin::Silent) => {
                let obstacle = wording::obstacle(obstacle);
                Err(Error::new(format!("{obstacle}, and stdin is open, though silent so far"))
                    .advise("if no input will come there, use --via stdin or </dev/null")
                    .advise("if some will, add it with -c -"))
            }
            (Err(refusal @ Refusal::NoRoute(Obstacle::Shell, None)), _) => {
                Err(wording::refusal(refusal).advise("if no shell is started, use --via inline"))
            }
            (answer, _) => answer.map_err(wording::refusal),
        }
    }
}

fn could_use_file_flag(request: &Request) -> bool {
    match request.via {
        Via::Auto => request.obstacle().is_some(),
        Via::File | Via::Fifo => !request.line.slots.is_empty(),
        Via::Inline | Via::Stdin => false,
    }
}
