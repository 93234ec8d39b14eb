//! `argfit`.

use std::any::Any;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use base::{At, Result, Source, text};
use clap::{ArgGroup, ValueHint};
use launch::account::{Account, max_payload};
use launch::context::Contexts;
use launch::deliver::{Delivery, Descriptors, no_path};
use launch::exec::Exec;
use launch::json::{self, Template};
use launch::pattern::Sightings;
use launch::plan::{Facts, Request, Via};
use launch::slot::CommandLine;
use launch::template::{self, Piece, Word};

use super::Tool;
use super::inputs::open_or_stdin;
use super::routing::Routing;
use super::routing::explain::explain;
use super::routing::wording::{self, shell_line};
use crate::cli::flags::OutputFlag;
use crate::cli::units::parse_size;
use crate::cli::{message, process, status};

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

/// The start of the payload, and its whole size where that is known.
struct Head {
    bytes: Vec<u8>,
    size: Option<u64>,
}

impl Tool for Argfit {
    fn words_for(remedy: &dyn Any) -> Option<String> {
        wording::remedy(remedy)
    }

    fn run(self) -> Result<u8> {
        let parsed = self.routing.parse(&self.command, &[""])?;
        let exec = process::exec::prepare(self.command.first().map(OsString::as_os_str), "argfit")
            .map_err(|error| error.of_kind(base::Kind::Other))?;
        if self.emit {
            self.output.put(&self.working_command(&parsed, &exec)?)?;
            return Ok(status::SUCCESS);
        }
        // Whether a JSON argument takes the payload depends on the payload.
        let reads_first = !parsed.is_certain() && !self.max && self.size.is_none();
        let head = reads_first.then(|| self.head(exec.limits.string)).transpose()?;
        let words = parsed.settled(&|_| {
            let Head { bytes, size } = head.as_ref()?;
            let is_whole = *size == Some(bytes.len() as u64);
            Some(if is_whole { Box::new(&bytes[..]) } else { json::starting_with(bytes) })
        });
        let line = self.command_line(&parsed, words)?;
        let request = self.request(&line, &exec);
        let max = max_payload(&request);
        if self.max {
            self.output.put(format!("{max}\n").as_bytes())?;
            return Ok(status::SUCCESS);
        }

        let (facts, sightings, is_exact) = self.measure(head, max, &line)?;
        let request = Request { sightings: &[sightings], ..request };
        let account = Account::new(&Request { facts: &[Some(facts)], ..request }, max, is_exact);
        if self.json {
            self.output.put((serde_json::to_string(&account).at("account")? + "\n").as_bytes())?;
        } else if self.explain {
            self.output.put(explain(&account).as_bytes())?;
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

    fn command_line(&self, parsed: &Template, mut words: Vec<Word>) -> Result<CommandLine> {
        if !self.quiet {
            self.routing.warn_of_braces(parsed, &words);
        }
        if !template::has_placeholder(&words) {
            words.push(vec![Piece::Text(0)]);
        }
        self.routing.command_line(words)
    }

    fn request<'a>(&self, line: &'a CommandLine, exec: &'a Exec) -> Request<'a> {
        Request {
            line,
            exec,
            facts: &[None],
            sightings: &[],
            via: Via::Auto,
            margin: self.routing.margin,
            private: false,
            // An emitted command is run elsewhere, and shows its redirection.
            stdin_is_free: true,
            probed: false,
        }
    }

    /// Reads one byte more than `max`, at most.
    fn head(&self, max: u64) -> Result<Head> {
        let mut source = self.open()?;
        let hint = source.size_hint();
        let bytes = source.take(max as usize + 1)?;
        let read = bytes.len() as u64;
        Ok(Head {
            bytes,
            size: if read <= max { Some(read) } else { hint.filter(|&size| size >= read) },
        })
    }

    /// Also says whether the size is exact.
    fn measure(
        &self,
        head: Option<Head>,
        max: u64,
        line: &CommandLine,
    ) -> Result<(Facts, Sightings, bool)> {
        if let Some(size) = self.size {
            return Ok((Facts::new(b"", size), Sightings::default(), true));
        }
        let Head { bytes, size } = head.map_or_else(|| self.head(max), Ok)?;
        let read = bytes.len() as u64;
        // Of a payload that is too large, the size is the reason, whatever else is wrong with it.
        let head = if read <= max { &bytes[..] } else { b"" };
        let sightings = Sightings::of(&line.patterns(0), || head).at("payload")?;
        Ok((Facts::new(head, size.unwrap_or(read)), sightings, size.is_some()))
    }

    fn working_command(&self, parsed: &Template, exec: &Exec) -> Result<Vec<u8>> {
        let (early, can_refuse_early) = match parsed.is_certain() {
            true => (self.command_line(parsed, parsed.words.clone())?, true),
            false => self.routing.early_line(parsed)?,
        };
        let mut watch = |facts: Facts| {
            let request = Request { facts: &[Some(facts)], ..self.request(&early, exec) };
            if !can_refuse_early {
                return Ok(());
            }
            request.check_so_far().map_err(wording::refusal)?;
            // What is read piece by piece has no path of its own.
            let has_no_path = facts.is_partial && self.routing.persist.is_none();
            if has_no_path && request.obstacle().is_some() { Err(no_path(None)) } else { Ok(()) }
        };
        let inputs = vec![self.open()?];
        let context = self.routing.reading(&early.profile).hold(inputs, &mut watch)?;
        let line = match parsed.is_certain() {
            true => early,
            false => {
                self.command_line(parsed, parsed.settled(&|_| Some(Box::new(context.text()))))?
            }
        };
        let facts = [Some(context.facts(exec.limits.string, &line.profile)?)];
        let contexts = Contexts::Held(vec![Some(context)]);
        let sightings = &contexts.sightings(&line)?;
        let plan = Request { facts: &facts, sightings, ..self.request(&line, exec) }
            .plan()
            .map_err(wording::refusal)?;
        self.routing.warn_of(&plan);

        let (limit, cache) = (self.routing.limit.max_bytes, self.routing.cache());
        let mut delivery = Delivery::new(
            contexts,
            Descriptors::Unavailable,
            limit,
            cache,
            false,
            message::watcher(),
        );
        let mut line = wording::assignments(&delivery.variables(&plan)?).into_vec();
        line.extend(shell_line(&delivery.arguments(&plan)?, false).into_vec());
        if let Some(stdin) = &plan.stdin {
            line.extend(b" < ");
            line.extend(text::shell_quoted(delivery.path(stdin, false)?.as_os_str().as_bytes()));
        }
        line.push(b'\n');
        Ok(line)
    }
}
