//! `ctx-mcp`.

use std::io::IsTerminal;
use std::path::PathBuf;

use base::system::fd;
use base::{At, Count, Error, Result, Watcher};
use clap::{FromArgMatches, ValueHint};
use mcp::{Roots, Settings};
use operand::stored::Fetcher;
use sources::WalkOptions;
use tokens::{Choice, Counter};

use super::encoding::EncodingFlag;
use super::flags::{LimitFlag, StoreFlag};
use super::units::parse_count;
use super::{Tool, message, settings, status, tool};

const MORE: &str = "\
Examples:
  claude mcp add ctx -- ctx-mcp
  codex mcp add ctx -- ctx-mcp --budget 8k
  claude mcp add ctx -- ctx-mcp --pins ~/src/app ~/src/lib

Exit status:
  0  the client has closed the input
  2  trouble";

/// Let an agent ask for ranked context, over the Model Context Protocol on stdin and stdout
///
/// It offers the tools rank, pack, shrink and tokens. It only reads, only below its roots, runs
/// nothing that a client gives, and redacts secrets.
#[derive(clap::Parser, Debug)]
#[command(name = "ctx-mcp", version, after_help = MORE)]
pub struct Mcp {
    /// The directories that may be read [default: those that the client announces, else the working
    /// directory, but never a home directory or /]
    #[arg(value_name = "ROOT", value_hint = ValueHint::DirPath)]
    roots: Vec<PathBuf>,

    /// The tokens of an answer whose request names no budget (takes k and M) [default: what the
    /// client shows uncut]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    budget: Option<u64>,

    /// Of directories, take only the files that match, unless a request has patterns of its own
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,

    /// Leave what matches out of every directory that is read
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,

    /// Offer the store's pins, which are those of all your projects, as resources
    #[arg(long, overrides_with = "no_pins")]
    pins: bool,

    /// Do not offer them, whatever the settings say
    #[arg(long)]
    no_pins: bool,

    #[arg(skip)]
    reads_settings: bool,

    #[command(flatten)]
    encoding: EncodingFlag,

    #[command(flatten)]
    store: StoreFlag,

    #[command(flatten)]
    limit: LimitFlag,
}

impl Mcp {
    fn patterns(&self) -> WalkOptions {
        WalkOptions {
            include: self.include.clone(),
            exclude: self.exclude.clone(),
            ..WalkOptions::default()
        }
    }
}

/// Those that the settings give in the working directory.
fn patterns_here() -> Result<WalkOptions> {
    let parsed = settings::parse(&mut tool::command::<Mcp>(), &["ctx-mcp".as_ref()])?;
    let tool = parsed.and_then(|matches| Mcp::from_arg_matches(&matches));
    tool.map(|it| it.patterns()).map_err(|error| Error::new(settings::one_line(&error)))
}

impl Tool for Mcp {
    fn prepare(&mut self, matches: &clap::ArgMatches) -> Result<()> {
        self.reads_settings = !matches.get_flag("no-config");
        Ok(())
    }

    fn run(self) -> Result<u8> {
        let roots = (!self.roots.is_empty()).then(|| Roots::new(&self.roots)).transpose()?;
        let (mut encoding, limit) = (self.encoding.get(), self.limit.max_bytes);
        // The server moves to the client's root.
        if let Choice::File(path) = &mut encoding {
            *path = std::path::absolute(&*path).at(&*path)?;
        }
        // A tokenizer that cannot be read is for the user to hear of, not for the agent.
        Counter::new(encoding.clone()).count(b"a")?;
        let store = Fetcher { watcher: Watcher::default(), ..self.store.fetcher(limit) };
        let settings = Settings {
            roots,
            options: pack::Options {
                sources: sources::Options { walk: self.patterns(), limit, ..Default::default() },
                budget: self.budget,
                ..Default::default()
            },
            move_to: |dir| std::env::set_current_dir(dir).at(dir),
            patterns_here: if self.reads_settings {
                patterns_here
            } else {
                || Ok(WalkOptions::default())
            },
            encoding,
            pins: self.pins.then_some(store),
        };
        let (input, output) = (fd::duplicate(0).at("stdin")?, fd::duplicate(1).at("stdout")?);
        if input.is_terminal() {
            message::note(
                "waiting for an MCP client; an agent starts this program itself (see --help)",
            );
        }
        mcp::serve(settings, input, output)?;
        Ok(status::SUCCESS)
    }
}
