//! `ctx-launch`.

mod flags;

use std::any::Any;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use base::system::stdin;
use base::{Error, Result, Source};
use launch::deliver::{Delivery, Handover};
use launch::options::{Descriptors, Options, Via};
use launch::plan::{Plan, Stdin};
use launch::planner::{self, Planner};
use launch::template::{self, Word};
use nix::errno::Errno;
use operand::Operand;
use operand::stored::Fetcher;
use serde_json::{Map, Value, json};

use self::flags::Given;
pub use self::flags::Launch;
use super::Tool;
use super::inputs::advise_packing;
use super::routing::{self, assignments, shell_line};
use crate::cli::flags::OutputFlag;
use crate::cli::{message, process, progress, status};

/// The sources of each context. The first context is the unnamed one, and may have none.
type Sources<'a> = Vec<(&'a str, Vec<Input>)>;

enum Input {
    Operand(Operand),
    Text { name: String, text: Vec<u8> },
}

impl Input {
    fn spelling(&self) -> OsString {
        match self {
            Self::Operand(operand) => operand.spelling(),
            Self::Text { name, .. } => format!("--text {name}=").into(),
        }
    }

    fn open(&self, fetcher: &Fetcher) -> Result<Source> {
        match self {
            Self::Operand(operand) => operand.open(fetcher),
            Self::Text { text, .. } => Ok(Source::from_bytes(self.spelling(), text.clone())),
        }
    }
}

impl Tool for Launch {
    const TROUBLE: u8 = status::LAUNCH_FAILED;

    fn words_for(remedy: &dyn Any) -> Option<String> {
        routing::remedy(remedy)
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
        let options = Options {
            via: self.via,
            probe: self.probe,
            private: self.private,
            descriptors: if self.dev_fd { Descriptors::DevFd } else { Descriptors::Proc },
            dry_run: self.dry_run,
            ..self.routing.options(&self.command)?
        };
        let fetcher = self.store.fetcher(options.limit);
        let mut sources = self.sources(&fetcher)?;
        let template = options.parse(&Vec::from_iter(sources.iter().map(|(name, _)| *name)))?;
        // With no unnamed source, `{}` is stdin.
        let is_needed = self.given.is_empty() || template::uses_in(&template.words, 0) > 0;
        let is_optional =
            sources[0].1.is_empty() && !is_needed && !template.is_certain() && !stdin::is_idle();
        if sources[0].1.is_empty() && is_needed || is_optional {
            sources[0].1.push(Input::Operand(Operand::Path("-".into())));
        }
        if template.is_certain() {
            self.match_sources(&sources, &template.words, false)?;
        }
        let exec = process::exec::prepare(Some(&self.command[0]), "ctx-launch")?;
        let mut planner = Planner::new(options, template, &exec)?;

        let inputs = open(&sources, &fetcher).map_err(advise_packing)?;
        let uses_stdin = inputs.iter().flatten().any(Source::is_stdin);
        planner.stdin = if uses_stdin || stdin::is_idle() { Stdin::Free } else { Stdin::Unknown };
        planner.stdin_is_optional = is_optional;
        let mut delivery = planner.read(inputs).map_err(routing::as_trouble)?;
        self.match_sources(&sources, &planner.line.words, is_optional)?;
        loop {
            let plan = planner.plan().map_err(routing::as_trouble)?;
            let Some(errno) = self.start(&plan, &mut delivery, &planner, uses_stdin)? else {
                return Ok(status::SUCCESS);
            };
            if errno != Errno::E2BIG || !plan.routes.contains(&Via::Inline) {
                return Err(exec.refusal(errno));
            }
            // The kernel counts something that we cannot see, so allow less than this attempt took.
            let used = planner.request().usage(&plan.words).total();
            planner.options.margin = exec.limits.total.saturating_sub(used) + 1;
        }
    }
}

impl Launch {
    fn sources(&self, fetcher: &Fetcher) -> Result<Sources<'_>> {
        let default = if self.default { Operand::default(fetcher)? } else { Vec::new() };
        let mut sources: Sources = vec![("", default.into_iter().map(Input::Operand).collect())];
        for given in &self.given {
            match given {
                Given::Context(typed) => {
                    let (name, source) = operand::split_name(typed, template::is_name);
                    let name = name.and_then(OsStr::to_str).unwrap_or_default();
                    for operand in Operand::parse(source) {
                        planner::group(&mut sources, name, Input::Operand(operand))?;
                    }
                }
                Given::Text(typed) => {
                    let mut parts = typed.as_bytes().splitn(2, |&byte| byte == b'=');
                    let name = parts.next().filter(|name| template::is_name(name));
                    let name = name.and_then(|name| str::from_utf8(name).ok());
                    let Some((name, text)) = name.zip(parts.next()) else {
                        return Err(Error::new("--text takes NAME=TEXT, or =TEXT for {}")
                            .advise("a name has letters, digits, _ and -"));
                    };
                    planner::group(
                        &mut sources,
                        name,
                        Input::Text { name: name.into(), text: text.into() },
                    )?;
                }
            }
        }
        Ok(sources)
    }

    /// Checks that each source has its placeholder. With `skips_unnamed`, only those with a name.
    fn match_sources(&self, sources: &Sources, words: &[Word], skips_unnamed: bool) -> Result<()> {
        for (context, (name, operands)) in sources.iter().enumerate().skip(skips_unnamed.into()) {
            let Some(first) = operands.first().map(Input::spelling) else { continue };
            let count = template::uses_in(words, context);
            if count == 0 && template::has_placeholder(words) {
                let error = Error::at(first, "no placeholder uses this source");
                return Err(match self.routing.mark {
                    Some(_) => {
                        error.advise("with -I there is only one placeholder, so drop the name")
                    }
                    None => error.advise(format_args!("add {{{name}}} to the command")),
                });
            }
            if self.via == Via::Fifo && count > 1 {
                return Err(Error::at(
                    first,
                    "a pipe can be read once, but several placeholders use it",
                )
                .advise("use --via file"));
            }
        }
        Ok(())
    }

    /// Becomes the command, or gives the kernel's refusal. A dry run gives nothing.
    fn start(
        &self,
        plan: &Plan,
        delivery: &mut Delivery,
        planner: &Planner,
        uses_stdin: bool,
    ) -> Result<Option<Errno>> {
        let handover = delivery.hand_over(plan)?;
        routing::warn_of(plan);
        if self.dry_run {
            let report = match self.json {
                true => as_json(plan, &handover, planner.line.profile.name.as_deref()),
                false => lines(plan, &handover).join("\n"),
            };
            OutputFlag { output: self.output.clone() }.put((report + "\n").as_bytes())?;
            return Ok(None);
        }
        if self.verbose {
            message::note(lines(plan, &handover).join("; "));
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

fn open(sources: &Sources, fetcher: &Fetcher) -> Result<Vec<Vec<Source>>> {
    let inputs = sources.iter().flat_map(|(_, inputs)| inputs);
    operand::check_read_once(inputs.filter_map(|input| match input {
        Input::Operand(operand) => Some(operand),
        Input::Text { .. } => None,
    }))?;
    sources
        .iter()
        .map(|(_, operands)| operands.iter().map(|it| it.open(fetcher)).collect())
        .collect()
}

fn routes(plan: &Plan) -> Vec<&'static str> {
    plan.routes.iter().map(|route| route.name()).collect()
}

/// The plan, for people.
fn lines(plan: &Plan, handover: &Handover) -> [String; 2] {
    let (variables, command) =
        (assignments(&handover.variables), shell_line(&handover.arguments, true));
    [
        format!("route: {}", routes(plan).join(", ")),
        format!("command: {}{}", variables.display(), command.display()),
    ]
}

/// The plan, for programs. Its fields are promised.
fn as_json(plan: &Plan, handover: &Handover, profile: Option<&str>) -> String {
    let Handover { arguments, variables, .. } = handover;
    let is_exact = arguments.iter().all(|argument| argument.to_str().is_ok())
        && variables.iter().all(|(_, path)| path.to_str().is_some());
    let command: Vec<_> = arguments.iter().map(|argument| argument.to_string_lossy()).collect();
    let environment: Map<String, Value> = variables
        .iter()
        .map(|(name, path)| (name.clone(), path.to_string_lossy().into()))
        .collect();
    json!({
        "command": command,
        "environment": environment,
        "exact": is_exact,
        "profile": profile,
        "routes": routes(plan),
        "stdin": plan.stdin.is_some(),
        "warnings": plan.warnings,
    })
    .to_string()
}
