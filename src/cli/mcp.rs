//! `ctx-mcp`.

use std::io::IsTerminal;
use std::path::PathBuf;

use base::Result;
use base::system::fd;
use base::{At, Count, Watcher};
use clap::ValueHint;
use mcp::{Roots, Settings};
use operand::stored::Fetcher;
use tokens::Counter;

use super::encoding::EncodingFlag;
use super::flags::{LimitFlag, StoreFlag};
use super::units::parse_count;
use super::{Tool, message, status};

const MORE: &str = "\
Examples:
  claude mcp add ctx -- ctx-mcp
  codex mcp add ctx -- ctx-mcp --budget 8k
  claude mcp add ctx -- ctx-mcp --no-pins ~/src/app ~/src/lib

Exit status:
  0  the client has closed the input
  2  trouble";

/// Let an agent ask for ranked context, over the Model Context Protocol on stdin and stdout
///
/// It offers the tools rank, pack, shrink and tokens, and the store's pins as resources. It only
/// reads, only below its roots, runs nothing that a client gives, and redacts secrets.
#[derive(clap::Parser, Debug)]
#[command(name = "ctx-mcp", version, after_help = MORE)]
pub struct Mcp {
    /// The directories that may be read
    #[arg(value_name = "ROOT", default_value = ".", value_hint = ValueHint::DirPath)]
    roots: Vec<PathBuf>,

    /// The tokens of an answer whose request names no budget (takes k and M) [default: what the
    /// client shows uncut]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    budget: Option<u64>,

    /// Do not offer the store's pins
    #[arg(long, conflicts_with = "store")]
    no_pins: bool,

    #[command(flatten)]
    encoding: EncodingFlag,

    #[command(flatten)]
    store: StoreFlag,

    #[command(flatten)]
    limit: LimitFlag,
}

impl Tool for Mcp {
    fn run(self) -> Result<u8> {
        let (roots, encoding, limit) =
            (Roots::new(&self.roots)?, self.encoding.get(), self.limit.max_bytes);
        // A tokenizer that cannot be read is for the user to hear of, not for the agent.
        Counter::new(encoding.clone()).count(b"a")?;
        let store = Fetcher { watcher: Watcher::default(), ..self.store.fetcher(limit) };
        let store = Some(store).filter(|_| !self.no_pins);
        let (input, output) = (fd::duplicate(0).at("stdin")?, fd::duplicate(1).at("stdout")?);
        if input.is_terminal() {
            message::note(
                "waiting for an MCP client; an agent starts this program itself (see --help)",
            );
        }
        mcp::serve(Settings { roots, budget: self.budget, encoding, limit, store }, input, output)?;
        Ok(status::SUCCESS)
    }
}
