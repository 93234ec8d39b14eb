//! `ctx-launch`.

mod flags;
mod planner;
mod report;
mod sources;

use std::any::Any;
use std::borrow::Cow;
use std::collections::BTreeMap;

use base::system::stdin;
use base::{Error, Result, Source};
use launch::deliver::{Delivery, Descriptors, Handover};
use launch::plan::{Facts, Plan, Via};
use launch::template::{self, Piece};
use nix::errno::Errno;

use self::flags::Given;
pub use self::flags::Launch;
use self::planner::{Planner, Stdin};
use super::Tool;
use super::inputs::advise_packing;
use super::routing::wording;
use crate::cli::flags::OutputFlag;
use crate::cli::{message, process, progress, status};

impl Tool for Launch {
    const TROUBLE: u8 = status::LAUNCH_FAILED;

    fn words_for(remedy: &dyn Any) -> Option<String> {
        wording::remedy(remedy)
    }

    fn prepare(&mut self, matches: &clap::ArgMatches) -> Result<()> {
        let places = |id: &str| matches.indices_of(id).into_iter().flatten();
        let contexts = places("context").zip(self.context.drain(..).map(Given::Context));
        let texts = places("text").zip(self.text.drain(..).map(Given::Text));
        self.given = contexts.chain(texts).collect::<BTreeMap<_, _>>().into_values().collect();
        if self.private && self.via == Via::Inline {
            return Err(Error::new("--private rules out --via inline"));
        }
        if self.routing.persist.is_some() && self.via == Via::Fifo {
            return Err(Error::new("--persist cannot keep what --via fifo streams"));
        }
        Ok(())
    }

    fn run(self) -> Result<u8> {
        let mut sources = self.sources()?;
        let names: Vec<&str> = sources.iter().map(|(name, _)| *name).collect();
        let parsed = self.routing.parse(&self.command, &names)?;
        let stdin_is_optional = self.add_stdin(&mut sources, &parsed);
        if parsed.is_certain() {
            self.match_sources(&sources, &parsed.words, false)?;
        }
        let exec = process::exec::prepare(Some(&self.command[0]), "ctx-launch")?;
        let (line, can_refuse_early) = self.routing.early_line(&parsed)?;

        let inputs = sources::open(&sources, &self.fetcher()).map_err(advise_packing)?;
        let uses_stdin = inputs.iter().flatten().any(Source::is_stdin);
        let stdin_is_free = uses_stdin || stdin::is_idle();
        let may_lose_input = !stdin_is_free && self.via != Via::Stdin;
        let had_placeholder = template::has_placeholder(&parsed.words);
        if !had_placeholder && may_lose_input {
            check_nothing_is_lost()?;
        }
        let mut planner = Planner {
            command: &self.command,
            line,
            exec: &exec,
            facts: inputs.iter().map(|inputs| inputs.first().map(|_| Facts::default())).collect(),
            sightings: Vec::new(),
            via: self.via,
            margin: self.routing.margin,
            private: self.private,
            stdin: if stdin_is_free { Stdin::Free } else { Stdin::Unknown },
            may_probe: self.probe,
            probed: false,
        };
        let contexts = self.read(inputs, &mut planner, can_refuse_early, stdin_is_optional)?;

        let returns_stdin =
            self.settle(&parsed, &sources, &contexts, &mut planner, stdin_is_optional)?;
        if had_placeholder && !template::has_placeholder(&planner.line.words) && may_lose_input {
            check_nothing_is_lost()?;
        }

        let descriptors = if self.dev_fd { Descriptors::DevFd } else { Descriptors::Proc };
        let (limit, cache) = (self.routing.limit.max_bytes, self.routing.cache());
        let mut delivery =
            Delivery::new(contexts, descriptors, limit, cache, self.dry_run, message::watcher());
        loop {
            let mut plan = planner.decide(|request| request.plan())?;
            if returns_stdin {
                plan.stdin = Some(vec![Piece::Text(0)]);
            }
            let Some(errno) = self.start(&plan, &mut delivery, &planner, uses_stdin)? else {
                return Ok(status::SUCCESS);
            };
            if errno != Errno::E2BIG || !plan.routes.contains(&Via::Inline) {
                return Err(exec.refusal(errno));
            }
            // The kernel counts something that we cannot see, so allow less than this attempt took.
            let used = planner.request().usage(&plan.words).total();
            planner.margin = exec.limits.total.saturating_sub(used) + 1;
        }
    }
}

impl Launch {
    /// Becomes the command, or gives the kernel's refusal. A dry run gives nothing.
    fn start(
        &self,
        plan: &Plan,
        delivery: &mut Delivery,
        planner: &Planner,
        uses_stdin: bool,
    ) -> Result<Option<Errno>> {
        let handover = delivery.hand_over(plan)?;
        self.routing.warn_of(plan);
        if self.dry_run {
            let report = match self.json {
                true => report::json(plan, &handover, planner.line.profile.name.as_deref()),
                false => report::lines(plan, &handover).join("\n"),
            };
            OutputFlag { output: self.output.clone() }.put((report + "\n").as_bytes())?;
            return Ok(None);
        }
        if self.verbose {
            message::note(report::lines(plan, &handover).join("; "));
        }
        let Handover { arguments, stdin, variables, descriptors, feeders, temporaries } = handover;
        let mut exec = Cow::Borrowed(planner.exec);
        variables.iter().for_each(|(name, path)| exec.to_mut().set_variable(name, path));
        for feeder in feeders {
            // SAFETY: ctx-launch starts no thread.
            unsafe { process::exec::feed_in_background(feeder) }?;
        }
        for temporary in temporaries {
            // SAFETY: as above.
            unsafe { process::exec::remove_in_background(temporary) }?;
        }
        descriptors.into_iter().try_for_each(process::exec::keep_open)?;
        match stdin {
            Some(input) => process::replace_stdin(&input)?,
            None if uses_stdin => process::replace_stdin_with_terminal()?,
            None => {}
        }
        progress::stop();
        Ok(Some(process::exec::replace_process(&exec, &arguments)))
    }
}

/// With no placeholder the context takes the command's stdin, though something else is there.
fn check_nothing_is_lost() -> Result<()> {
    let way_out = "add it with -c -, or give it up with </dev/null or --via stdin";
    match stdin::has_input() {
        Some(true) => {
            return Err(Error::new("the context would replace the input on stdin").advise(way_out));
        }
        None => message::warn(Error::new(format!(
            "any input still to come on stdin is not used; {way_out}"
        ))),
        Some(false) => {}
    }
    Ok(())
}
