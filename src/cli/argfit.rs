//! `argfit`.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use clap::{ArgGroup, ValueHint};

use super::routing::Routing;
use super::{Tool, open_or_stdin};
use crate::exec::Exec;
use crate::handoff::account::{Account, max_payload};
use crate::handoff::deliver::{Contexts, Delivery, Descriptors, shell_line};
use crate::handoff::plan::{Facts, Request, Via};
use crate::handoff::template::{self, Piece};
use crate::io::limit::parse_size;
use crate::io::output::OutputFlag;
use crate::io::{At, Result, Source, status, text};
use crate::operand::Input;

const MORE: &str = "\
Examples:
  argfit -q big.md -- tool --prompt {} && echo 'fits inline'
  argfit --max -- claude -p
  argfit --explain big.md -- claude --append-system-prompt {}
  git diff | argfit --emit --persist -- claude -p Review --append-system-prompt {} | sh

Exit status:
  0  inline; or --max or --emit printed its answer
  1  file
  2  trouble";

/// Say whether a payload can go into a command line
///
/// Prints "inline" or "file", by the kernel's own sum and by the plan that ctx-launch would make.
/// {} marks the payload's place in the command; without it, the payload is a last argument.
/// A pipe is consumed, as far as the answer needs, so pipelines use --emit.
#[derive(clap::Parser, Debug)]
#[command(name = "argfit", version, after_help = MORE)]
#[command(group = ArgGroup::new("form").args(["max", "explain", "json", "emit", "quiet"]))]
pub struct Argfit {
    /// The payload [default: stdin]
    #[arg(value_hint = ValueHint::FilePath)]
    file: Option<OsString>,

    /// Ask about a payload of this size, and read no input (takes k, M, G)
    #[arg(long, value_name = "N", value_parser = parse_size, conflicts_with_all = ["file", "emit"])]
    size: Option<u64>,

    /// Print the largest payload that fits, and read no input
    #[arg(long)]
    max: bool,

    /// Print the account for people: each limit, what uses it, and the way out
    #[arg(long)]
    explain: bool,

    /// Print the account as JSON
    #[arg(long)]
    json: bool,

    /// Print the command that works, quoted for sh or eval
    #[arg(long, requires = "command")]
    emit: bool,

    /// Print nothing; the exit status is the answer
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    routing: Routing,

    #[command(flatten)]
    output: OutputFlag,

    /// The command and its arguments
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Tool for Argfit {
    fn run(self) -> Result<u8> {
        let mut words = Routing::parse(&self.command, &[""])?;
        if words.iter().all(|word| template::literal(word).is_some()) {
            words.push(vec![Piece::Text(0)]);
        }
        let exec = Exec::prepare(self.command.first().map(OsString::as_os_str))
            .map_err(|error| error.with_status(status::TROUBLE))?;
        let request = Request {
            line: &self.routing.command_line(words)?,
            exec: &exec,
            facts: &[None],
            via: Via::Auto,
            margin: self.routing.margin,
            private: false,
            // An emitted command is run elsewhere, and shows its redirection.
            stdin_is_free: true,
            probed: false,
        };
        if self.emit {
            self.output.put(&self.working_command(request)?)?;
            return Ok(status::SUCCESS);
        }
        let max = max_payload(&request);
        if self.max {
            self.output.put(format!("{max}\n").as_bytes())?;
            return Ok(status::SUCCESS);
        }

        let (facts, is_exact) = self.measure(max)?;
        let account = Account::new(&Request { facts: &[Some(facts)], ..request }, max, is_exact);
        if self.json {
            self.output.put((serde_json::to_string(&account).at("account")? + "\n").as_bytes())?;
        } else if self.explain {
            self.output.put(account.explain().as_bytes())?;
        } else if !self.quiet {
            self.output.put(format!("{}\n", account.verdict).as_bytes())?;
        }
        Ok(if account.fits() { status::SUCCESS } else { status::NO })
    }
}

impl Argfit {
    fn open(&self) -> Result<Source> {
        open_or_stdin(self.file.as_deref())
    }

    /// Reads one byte more than fits, at most. Also says whether the size is exact.
    fn measure(&self, max: u64) -> Result<(Facts, bool)> {
        if let Some(size) = self.size {
            return Ok((Facts::new(b"", size), true));
        }
        let mut source = self.open()?;
        let hint = source.size_hint();
        let head = source.take(max as usize + 1)?;
        let read = head.len() as u64;
        let exact = if read <= max { Some(read) } else { hint.filter(|&size| size >= read) };
        // Of a payload that is too large, the size is the reason, whatever else is wrong with it.
        let head = if read <= max { &head[..] } else { b"" };
        Ok((Facts::new(head, exact.unwrap_or(read)), exact.is_some()))
    }

    fn working_command(&self, request: Request) -> Result<Vec<u8>> {
        let context = self.routing.reading().hold(vec![Input::Source(self.open()?)])?;
        let facts = [Some(context.facts(request.exec.limits.string, &request.line.profile)?)];
        let plan = Request { facts: &facts, ..request }.plan()?;

        let contexts = Contexts::Held(vec![Some(context)]);
        let (limit, cache) = (self.routing.limit, self.routing.cache());
        let mut delivery = Delivery::new(contexts, Descriptors::Unavailable, limit, cache, false);
        let mut line = shell_line(&delivery.arguments(&plan)?, false).into_vec();
        if let Some(stdin) = &plan.stdin {
            line.extend(b" < ");
            line.extend(text::shell_quoted(delivery.path(stdin, false)?.as_os_str().as_bytes()));
        }
        line.push(b'\n');
        Ok(line)
    }
}
