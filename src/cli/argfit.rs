//! `argfit`.

use std::any::Any;
use std::ffi::OsString;
use std::fmt::Write;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use base::{At, Result, text};
use clap::{ArgGroup, ValueHint};
use launch::account::{Account, max_payload};

use launch::json;
use launch::options::{Descriptors, Options};
use launch::pattern::Sightings;
use launch::plan::Facts;
use launch::planner::Planner;
use launch::refusal::Obstacle;

use super::Tool;
use super::inputs::open_or_stdin;
use super::routing::{self, Routing, shell_line};
use crate::cli::flags::OutputFlag;
use crate::cli::units::parse_size;
use crate::cli::{process, status};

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
        routing::remedy(remedy)
    }

    fn run(self) -> Result<u8> {
        let descriptors = Descriptors::Unavailable;
        let options = Options { descriptors, ..self.routing.options(&self.command)? };
        let template = options.parse(&[""])?;
        let exec = process::exec::prepare(self.command.first().map(OsString::as_os_str), "argfit")
            .map_err(|error| error.of_kind(base::Kind::Other))?;
        let mut planner = Planner::new(options, template, &exec)?;
        if self.emit {
            self.output.put(&self.working_command(planner).map_err(routing::as_trouble)?)?;
            return Ok(status::SUCCESS);
        }
        // Whether a JSON argument takes the payload depends on the payload.
        let reads_first = !planner.template.is_certain() && !self.max && self.size.is_none();
        let head = reads_first.then(|| self.head(exec.limits.string)).transpose()?;
        planner.settle(&|_| {
            let Head { bytes, size } = head.as_ref()?;
            Some(json::starting_with(&bytes[..], *size == Some(bytes.len() as u64)))
        })?;
        let max = max_payload(&planner.request());
        if self.max {
            self.output.put(format!("{max}\n").as_bytes())?;
            return Ok(status::SUCCESS);
        }

        let Head { bytes, size } = match self.size {
            Some(_) => Head { bytes: Vec::new(), size: self.size },
            None => head.map_or_else(|| self.head(max), Ok)?,
        };
        let read = bytes.len() as u64;
        // Of a payload that is too large, the size is the reason, whatever else is wrong with it.
        let text = if read <= max { &bytes[..] } else { b"" };
        let mut facts = Facts::new(text, size.unwrap_or(read));
        if planner.line.escapes(0) {
            facts.escapes = (json::escaped("payload".as_ref(), text)?.len() - text.len()) as u64;
        }
        planner.facts = vec![Some(facts)];
        planner.sightings =
            vec![Sightings::of(&planner.line.patterns(0), ".".as_ref(), &text.to_vec().into())?];
        let account = Account::new(&planner.request(), max, size.is_some());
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
    /// Reads one byte more than `max`, at most.
    fn head(&self, max: u64) -> Result<Head> {
        let mut source = open_or_stdin(self.file.as_deref())?;
        let hint = source.size_hint();
        let bytes = source.take(max as usize + 1)?;
        let read = bytes.len() as u64;
        Ok(Head {
            bytes,
            size: if read <= max { Some(read) } else { hint.filter(|&size| size >= read) },
        })
    }

    fn working_command(&self, mut planner: Planner) -> Result<Vec<u8>> {
        let mut delivery = planner.read(vec![vec![open_or_stdin(self.file.as_deref())?]])?;
        let plan = planner.plan()?;
        routing::warn_of(&plan);
        let mut line = routing::assignments(&delivery.variables(&plan)?).into_vec();
        line.extend(shell_line(&delivery.arguments(&plan)?, false).into_vec());
        if let Some(stdin) = &plan.stdin {
            line.extend(b" < ");
            line.extend(text::shell_quoted(delivery.path(stdin, false)?.as_os_str().as_bytes()));
        }
        line.push(b'\n');
        Ok(line)
    }
}

/// The account for people.
fn explain(account: &Account) -> String {
    let why = match account.obstacle {
        Some(obstacle) => obstacle.explained().1,
        None if account.fits() => "the payload fits".into(),
        None => "the command asks for a path".into(),
    };
    let mut text = format!("{}: {why}\n\n", account.verdict);
    let names = account.largest_variables.iter().map(|it| it.name.chars().count() + 5);
    let width = names.fold(26, usize::max);
    let mut row = |label: &str, bytes: u64, remark: String| {
        let _ = writeln!(text, "{}", format!("{label:<width$}{bytes:>9}  {remark}").trim_end());
    };
    let of = |limit: u64, which: &str| {
        format!("of {limit}{}", if account.binding == which { "  <- this limit binds" } else { "" })
    };
    let at_least = if account.payload_exact { "" } else { "or more; the rest was not read" };
    row("payload", account.payload, at_least.into());
    row("largest that fits", account.max_payload, String::new());
    row("longest argument", account.longest_argument, of(account.string_limit, "string"));
    row("total", account.used.saturating_add(account.margin), of(account.limit, "total"));
    let parts = [
        ("  margin", account.margin),
        ("  program path", account.usage.program),
        ("  #! lines", account.usage.interpreter),
        ("  arguments", account.usage.arguments),
        ("  pointers", account.usage.pointers),
        ("  environment", account.usage.environment),
    ];
    for (label, bytes) in parts {
        row(label, bytes, String::new());
    }
    for variable in &account.largest_variables {
        row(&format!("    {} ", variable.name), variable.bytes as u64, String::new());
    }
    if let Some(obstacle) = account.obstacle {
        let _ = writeln!(text, "\nWay out: start it with ctx-launch. If that knows no route,");
        let _ = writeln!(text, "{}.", routing::way_around(obstacle));
        if matches!(obstacle, Obstacle::Total { .. }) {
            text += "Or make room: unset large variables, or raise ulimit -s.\n";
        }
    }
    text
}
