//! `ctx-launch`.

mod planner;
mod sources;

use std::ffi::OsString;

use base::system::stdin;
use base::{Error, Result, Source};
use clap::ValueHint;
use nix::errno::Errno;

use self::planner::{Planner, Stdin};
use super::Tool;
use super::inputs::advise_packing;
use super::routing::Routing;
use crate::cli::flags::{OutputFlag, StoreFlag};
use crate::cli::{message, progress, status};
use crate::exec::Exec;
use crate::handoff::deliver::{Delivery, Descriptors, shell_line};
use crate::handoff::plan::{Facts, Plan, Via};
use crate::handoff::template::{self, Piece};

const MORE: &str = "\
Placeholders:
  {}, {NAME}           the text if it fits; else the command is rewritten to take it another way
  {file}, {NAME.file}  a path that holds the text
  {{}}                 a literal {}
  With no placeholder, the context goes to the command's stdin.
  A JSON argument that the text would break stays as typed. With -I MARK, only MARK is replaced.

Examples:
  ctx-launch -c rules.md -- claude --append-system-prompt {} -p 'Review the last commit'
  git diff | ctx-launch -c rules=rules.md -- llm -s {rules} 'Review: {}'
  ctx-launch -c big.md --file-flag --prompt-file -- tool --prompt {}
  ctx-launch -c rules.md -I @@ -- llm -s @@ 'Why does d = {} fail?'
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
        let parsed = self.routing.parse(&self.command, &names)?;
        let stdin_is_optional = self.add_stdin(&mut sources, &parsed);
        if parsed.is_certain() {
            self.match_sources(&sources, &parsed.words, false)?;
        }
        let exec = Exec::prepare(Some(&self.command[0]))?;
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
        let mut delivery = Delivery::new(contexts, descriptors, limit, cache, self.dry_run);
        loop {
            let mut plan = planner.decide(|request| request.plan())?;
            if returns_stdin {
                plan.stdin = Some(vec![Piece::Text(0)]);
            }
            let Some(errno) = self.start(&plan, &mut delivery, &exec, uses_stdin)? else {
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
            Some(input) => crate::cli::process::replace_stdin(&input)?,
            None if uses_stdin => crate::cli::process::replace_stdin_with_terminal()?,
            None => {}
        }
        progress::stop();
        Ok(Some(exec.replace_process(&arguments)))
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
