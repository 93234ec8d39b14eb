//! `ctx-launch`.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use clap::ValueHint;
use nix::errno::Errno;

use super::routing::Routing;
use super::{Tool, advise_packing};
use crate::exec::Exec;
use crate::handoff::deliver::{Contexts, Delivery, Descriptors, shell_line};
use crate::handoff::plan::{Facts, Plan, Request, Via};
use crate::handoff::probe;
use crate::handoff::slot::CommandLine;
use crate::handoff::template::{self, Word};
use crate::io::output::OutputFlag;
use crate::io::{Error, Result, message, progress, status, stdin};
use crate::operand::stored::{Fetcher, StoreFlag};
use crate::operand::{self, Input, Operand};

const MORE: &str = "\
Placeholders:
  {}, {NAME}           the text if it fits; else the command is rewritten to take it another way
  {file}, {NAME.file}  a path that holds the text
  {{}}                 a literal {}
  With no placeholder, the context goes to the command's stdin.

Examples:
  ctx-launch -c rules.md -- claude --append-system-prompt {} -p 'Review the last commit'
  git diff | ctx-launch -c rules=rules.md -- llm -s {rules} 'Review: {}'
  ctx-launch -c big.md --file-flag --prompt-file -- tool --prompt {}
  ctx-launch -c big.md --via stdin -- ssh host llm {}

Exit status:
  125  ctx-launch failed
  126  the command cannot be run
  127  the command was not found
  Otherwise it ends as the command ends.";

/// Start a command with context of any size in it
///
/// The text goes in the argument if it fits, and otherwise by a route that the command is known
/// to take. ctx-launch then becomes the command, so the process id, signals, terminal and exit
/// status are the command's own, and nothing is left on disk.
#[derive(clap::Parser, Debug)]
#[command(name = "ctx-launch", version, after_help = MORE)]
pub struct Launch {
    /// A file, -, /dev/fd/N, env:VARIABLE or ctx:ID. Sources of one name are joined by a blank line;
    /// with no unnamed source, {} is stdin
    #[arg(short, long, value_name = "[NAME=]SOURCE", value_hint = ValueHint::FilePath)]
    context: Vec<OsString>,

    /// Put the default context first in {}: the first of $CTX_CONTEXT and $CTX_CONTEXT_*,
    /// .ctx/context here or above, $XDG_CONFIG_HOME/ctxpipe/context, the store's default pin
    #[arg(long)]
    default: bool,

    #[command(flatten)]
    store: StoreFlag,

    /// The route
    #[arg(long, value_name = "ROUTE", value_enum, default_value = "auto")]
    via: Via,

    #[command(flatten)]
    routing: Routing,

    /// Run COMMAND --help (for 5 s at most) to see whether it has FLAG-file
    #[arg(long)]
    probe: bool,

    /// Never put the text in an argument, where ps shows it
    #[arg(long)]
    private: bool,

    /// Name descriptors /dev/fd/N, for a command that detaches or enters a sandbox
    #[arg(long)]
    dev_fd: bool,

    /// Print the route and the command, and start nothing
    #[arg(long)]
    dry_run: bool,

    /// Print the route and the command on stderr, and go on
    #[arg(short, long)]
    verbose: bool,

    /// Write what --dry-run prints to FILE
    #[arg(short, long, value_name = "FILE", requires = "dry_run", value_hint = ValueHint::FilePath)]
    output: Option<OsString>,

    /// The command and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true,
        value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

/// The sources of each context. The first context is the unnamed one, and may have none.
type Sources<'a> = Vec<(&'a str, Vec<Operand>)>;

impl Tool for Launch {
    const TROUBLE: u8 = status::LAUNCH_FAILED;

    fn prepare(&mut self, _: &clap::ArgMatches) -> Result<()> {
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
        let words = Routing::parse(&self.command, &names)?;
        let has_placeholder = self.match_sources(&mut sources, &words)?;
        let exec = Exec::prepare(Some(&self.command[0]))?;
        let mut line = self.routing.command_line(words)?;

        let inputs = open(&sources, &self.fetcher()).map_err(advise_packing)?;
        let uses_stdin = inputs.iter().flatten().any(Input::is_stdin);
        let stdin_is_free = uses_stdin || stdin::is_idle();
        if !has_placeholder && !stdin_is_free && self.via != Via::Stdin {
            check_nothing_is_lost()?;
        }
        let (contexts, facts) = self.read(inputs, &exec, &line)?;
        let descriptors = if self.dev_fd { Descriptors::DevFd } else { Descriptors::Proc };
        let (limit, cache) = (self.routing.limit, self.routing.cache());
        let mut delivery = Delivery::new(contexts, descriptors, limit, cache, self.dry_run);

        let (mut margin, mut probed) = (self.routing.margin, false);
        loop {
            let (via, private) = (self.via, self.private);
            let request = Request {
                line: &line,
                exec: &exec,
                facts: &facts,
                via,
                margin,
                private,
                stdin_is_free,
                probed,
            };
            if self.probe && !probed && could_use_file_flag(&request) {
                probe::probe(&mut line, self.program_words())?;
                probed = true;
                continue;
            }
            let plan = request.plan()?;
            let Some(errno) = self.start(&plan, &mut delivery, &exec, uses_stdin)? else {
                return Ok(status::SUCCESS);
            };
            if errno != Errno::E2BIG || !plan.routes.contains(&Via::Inline) {
                return Err(exec.refusal(errno));
            }
            // The kernel counts something that we cannot see, so allow less than this attempt took.
            margin = exec.limits.total.saturating_sub(request.usage(&plan.words).total()) + 1;
        }
    }
}

impl Launch {
    fn fetcher(&self) -> Fetcher {
        Fetcher { flag: self.store.clone(), limit: self.routing.limit }
    }

    fn sources(&self) -> Result<Sources<'_>> {
        let is_name = |name: &[u8]| {
            let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
            name.iter().all(is_plain)
        };
        let mut sources: Sources =
            vec![("", if self.default { Operand::default(&self.fetcher())? } else { Vec::new() })];
        for operand in &self.context {
            let (name, source) = operand::split_name(operand, is_name);
            let name = name.and_then(OsStr::to_str).unwrap_or_default();
            match sources.iter_mut().find(|(known, _)| *known == name) {
                _ if name == "file" => {
                    return Err(Error::at(operand, "{file} is taken").advise("choose another name"));
                }
                Some((_, same_name)) => same_name.extend(Operand::parse(source)),
                None => sources.push((name, Operand::parse(source))),
            }
        }
        Ok(sources)
    }

    /// Holds the sources against the placeholders, and says whether there are any of those.
    fn match_sources(&self, sources: &mut Sources, words: &[Word]) -> Result<bool> {
        let uses = |context: usize| words.iter().map(|word| template::uses(word, context)).sum();
        let uses: Vec<usize> = (0..sources.len()).map(uses).collect();
        let has_placeholder = uses.iter().any(|&count| count > 0);
        if sources[0].1.is_empty() && (uses[0] > 0 || self.context.is_empty()) {
            sources[0].1.push(Operand::Path("-".into()));
        }
        for ((name, operands), count) in sources.iter().zip(uses) {
            let Some(first) = operands.first().map(Operand::spelling) else { continue };
            if has_placeholder && count == 0 {
                return Err(Error::at(first, "no placeholder uses this source")
                    .advise(format_args!("add {{{name}}} to the command")));
            }
            if self.via == Via::Fifo && count > 1 {
                return Err(Error::at(
                    first,
                    "a pipe can be read once, but several placeholders use it",
                )
                .advise("use --via file"));
            }
        }
        Ok(has_placeholder)
    }

    fn read(
        &self,
        inputs: Vec<Vec<Input>>,
        exec: &Exec,
        line: &CommandLine,
    ) -> Result<(Contexts, Vec<Option<Facts>>)> {
        let reading = self.routing.reading();
        let inputs = inputs.into_iter().map(|inputs| (!inputs.is_empty()).then_some(inputs));
        if self.via == Via::Fifo {
            let started = inputs.map(|inputs| inputs.map(|it| reading.start(it)).transpose());
            let streams: Vec<Option<Vec<Input>>> = started.collect::<Result<_>>()?;
            let facts =
                streams.iter().map(|stream| stream.as_ref().map(|_| Facts::default())).collect();
            return Ok((Contexts::Streams(streams), facts));
        }
        let (mut contexts, mut facts) = (Vec::new(), Vec::new());
        for inputs in inputs {
            let context = inputs.map(|inputs| reading.hold(inputs)).transpose()?;
            let found = context.as_ref().map(|it| it.facts(exec.limits.string, &line.profile));
            facts.push(found.transpose()?);
            contexts.push(context);
        }
        Ok((Contexts::Held(contexts), facts))
    }

    /// The words that start the program itself: behind a wrapper, up to the profile's name.
    fn program_words(&self) -> &[OsString] {
        let is_program = |word: &OsString| {
            self.routing.profile.as_ref().is_some_and(|name| Path::new(word).ends_with(name))
        };
        &self.command[..=self.command.iter().position(is_program).unwrap_or(0)]
    }

    /// Becomes the command, or gives the kernel's refusal. A dry run gives nothing.
    fn start(
        &self,
        plan: &Plan,
        delivery: &mut Delivery,
        exec: &Exec,
        uses_stdin: bool,
    ) -> Result<Option<Errno>> {
        let input = plan.stdin.as_ref().map(|pieces| delivery.open(pieces)).transpose()?;
        let arguments = delivery.arguments(plan)?;
        if self.dry_run || self.verbose {
            let routes: Vec<&str> = plan.routes.iter().map(|route| route.name()).collect();
            let (routes, command) = (routes.join(", "), shell_line(&arguments, true));
            if self.dry_run {
                let report = format!("route: {routes}\ncommand: {}\n", command.display());
                OutputFlag { output: self.output.clone() }.put(report.as_bytes())?;
                return Ok(None);
            }
            message::note(format_args!("route: {routes}; command: {}", command.display()));
        }
        match input {
            Some(input) => stdin::replace(&input)?,
            None if uses_stdin => stdin::replace_with_terminal()?,
            None => {}
        }
        progress::stop();
        Ok(Some(exec.replace_process(&arguments)))
    }
}

fn could_use_file_flag(request: &Request) -> bool {
    match request.via {
        Via::Auto => request.obstacle().is_some(),
        Via::File | Via::Fifo => !request.line.slots.is_empty(),
        Via::Inline | Via::Stdin => false,
    }
}

fn open(sources: &Sources, fetcher: &Fetcher) -> Result<Vec<Vec<Input>>> {
    operand::check_read_once(sources.iter().flat_map(|(_, operands)| operands))?;
    sources
        .iter()
        .map(|(_, operands)| operands.iter().map(|it| it.open(fetcher)).collect())
        .collect()
}

/// With no placeholder the context takes the command's stdin, though something else is there.
fn check_nothing_is_lost() -> Result<()> {
    let way_out = "add it with -c -, or give it up with </dev/null or --via stdin";
    match stdin::has_input() {
        Some(true) => {
            return Err(Error::new("the context would replace the input on stdin").advise(way_out));
        }
        None => {
            message::warn(format_args!("any input still to come on stdin is not used; {way_out}"))
        }
        Some(false) => {}
    }
    Ok(())
}
