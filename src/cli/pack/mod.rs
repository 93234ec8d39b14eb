//! `ctx-pack`.

pub(super) mod flags;
mod help;
mod parts;
mod relevance;
pub(super) mod sources;
mod stats;
pub(super) mod warnings;

use std::any::Any;
use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use base::system::fd;
use base::{Error, Identity, Result};
use clap::{ArgGroup, ArgMatches, ValueHint};
use operand::Operand;
use operand::stored::Fetcher;
use pack::{JsonOptions, Notice, Options, Remedy, Screen, Wanted, report};
use tokens::Counter;

use self::flags::{Format, Secrets, parse_label};
use self::parts::PartFlags;
use self::relevance::RelevanceFlags;
use self::sources::{SourceFlags, WalkFlags};
use super::Tool;
use super::inputs::open_or_stdin;
use crate::cli::encoding::EncodingFlag;
use crate::cli::flags::{LimitFlag, OutputFlag, StoreFlag};
use crate::cli::message::watcher;
use crate::cli::{progress, status};

const FEW_EXAMPLES: &str = "\
Examples:
  ctx-pack . --ask 'How are retries set?' | ctx-launch -- claude -p
  ctx-pack . --run tests=pytest --ask 'Fix it.' --reply edits
  ctx-pack . --changed main --ask 'Review this.'

--help shows all the flags.";

const MORE: &str = "\
Examples:
  ctx-pack src rules=AGENTS.md --exec 'diff=git diff' | ctx-launch -- claude -p {}
  ctx-pack . --ask 'Why does URLField raise ValueError?'
  ctx-pack . --run tests=pytest --ask 'Fix it.' --reply edits --budget 50k
  ctx-pack . --changed main --budget 50k --line-numbers
  ctx-pack --toon --strip-key _comment config/*.json --stats
  git ls-files -z | ctx-pack -0 --files-from - --budget 100000 --format xml
  ctx-pack docs -o context.md --depfile context.d
  ctx-pack --extract docs/intro.md context.md

Exit status:
  0  success, even if --budget left something out
  1  --extract found no such section, --budget or --split leaves room for nothing, what --require
     names cannot go in whole, or --secrets fail found one
  2  trouble";

/// Merge files, directories, variables and commands' output into one document
///
/// The same inputs give the same bytes, and nothing is written until every source has been read.
/// No content can forge the end of its section, and --extract gives each back exactly.
#[derive(clap::Parser, Debug)]
#[command(name = "ctx-pack", version, args_override_self = true)]
#[command(after_help = FEW_EXAMPLES, after_long_help = MORE)]
#[command(group = ArgGroup::new("json").args(["toon", "cheapest"]).multiple(true))]
#[command(group = ArgGroup::new("unpack").args(["extract", "list"]).conflicts_with_all([
    "files_from", "env", "exec", "diff", "default", "json", "dedup", "stats", "tree", "depfile",
    "secrets", "input_encoding", "run", "changed", "require", "line_numbers", "tree_only",
]))]
pub struct Pack {
    #[command(flatten)]
    from: SourceFlags,

    /// Take the first of: --env, .ctx/context here or above, $XDG_CONFIG_HOME/ctxpipe/context,
    /// the store's default pin
    #[arg(long)]
    default: bool,

    /// After each ctx: source, take what it refers to: depth first, once each
    #[arg(long)]
    expand: bool,

    #[command(flatten)]
    store: StoreFlag,

    /// What a section looks like
    #[arg(long, value_enum, default_value = "sections")]
    format: Format,

    /// Write JSON sources as TOON, under a [TOON] line
    #[arg(long)]
    toon: bool,

    /// Write JSON sources as TOON or minified JSON, whichever has fewer tokens
    #[arg(long)]
    cheapest: bool,

    /// Drop this key at every depth of JSON sources, and skip those that cannot be read; may be
    /// repeated
    #[arg(long, value_name = "KEY", requires = "json")]
    strip_key: Vec<String>,

    /// Mark an unreadable source as skipped, and go on
    #[arg(short, long)]
    keep_going: bool,

    /// Write a repeated content once; later sections name the first
    #[arg(long)]
    dedup: bool,

    /// Decode the sources that are not UTF-8 from this encoding, such as gbk, shift_jis or latin1
    #[arg(long, value_name = "LABEL", value_parser = parse_label)]
    input_encoding: Option<&'static encoding_rs::Encoding>,

    /// What to do with a source that holds a secret
    #[arg(long, value_enum, value_name = "ACTION", default_value = "redact")]
    secrets: Secrets,

    /// Look for no secrets, and give the exact bytes
    #[arg(long, conflicts_with = "secrets")]
    no_secret_check: bool,

    #[command(flatten)]
    encoding: EncodingFlag,

    /// Print each section's bytes and tokens on stderr
    #[arg(long, value_enum, value_name = "LAYOUT", num_args = 0..=1, require_equals = true, default_missing_value = "table")]
    stats: Option<stats::Layout>,

    /// Print no warnings
    #[arg(short, long)]
    quiet: bool,

    /// Put a tree of the sections first
    #[arg(long)]
    tree: bool,

    /// Write only the tree, with the tokens of each file and directory
    #[arg(long, conflicts_with_all = ["tree", "dedup", "require"])]
    tree_only: bool,

    /// Put its number and | before each line of a file
    #[arg(long)]
    line_numbers: bool,

    /// Sections whose names match go in whole, or nothing is written; may be repeated
    #[arg(long, value_name = "PATTERN")]
    require: Vec<String>,

    #[command(flatten)]
    parts: PartFlags,

    /// Write a dependency file for make, with -o as its target
    #[arg(long, value_name = "FILE", requires = "output", value_hint = ValueHint::FilePath)]
    depfile: Option<OsString>,

    /// Read a pack, and print the bytes of this section
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    extract: Option<OsString>,

    /// Read a pack, and print the names of its sections
    #[arg(long)]
    list: bool,

    #[command(flatten)]
    limit: LimitFlag,

    #[command(flatten)]
    output: OutputFlag,

    #[command(flatten)]
    walk: WalkFlags,

    #[command(flatten)]
    relevance: RelevanceFlags,

    /// The sources of every kind, in the order of the command line.
    #[arg(skip)]
    wanted: Vec<Wanted>,
}

impl Tool for Pack {
    fn arrange(command: clap::Command) -> clap::Command {
        help::by_task(command)
    }

    fn words_for(remedy: &dyn Any) -> Option<String> {
        if let Some(words) = sources::words_for(remedy) {
            return Some(words.into());
        } else if remedy.is::<format::ListSections>() {
            return Some("--list names them".into());
        } else if remedy.is::<document::NameEncoding>() {
            return Some("name its encoding with --input-encoding".into());
        }
        let words = match remedy.downcast_ref()? {
            Remedy::Outline => "--outline '*' shows what it defines",
            Remedy::Redact => "--secrets redact replaces the secrets",
        };
        Some(words.into())
    }

    fn prepare(&mut self, matches: &ArgMatches) -> Result<()> {
        if (self.list || self.extract.is_some()) && self.from.sources.len() > 1 {
            return Err(Error::new("--list and --extract read one pack"));
        }
        self.wanted = self.from.wanted(matches)?;
        Ok(())
    }

    fn run(mut self) -> Result<u8> {
        if self.list || self.extract.is_some() {
            return self.unpack().map(|()| status::SUCCESS);
        }
        let has_no_source = self.wanted.is_empty() && !self.default;
        if has_no_source && (self.walk.git || self.relevance.ranks_here()) {
            self.wanted.push(Wanted::Operand { name: None, operand: Operand::Path(".".into()) });
        }
        if self.wanted.is_empty() && !self.default && self.relevance.has_question() {
            let text = open_or_stdin(None)?.reader().whole(self.limit.max_bytes)?;
            if text.trim_ascii().is_empty() {
                let error = Error::new("there is a question, but no source, and stdin is empty");
                return Err(error.advise("name . to pack the working directory"));
            }
            self.wanted.push(Wanted::Text { name: "stdin".into(), text: text.into() });
        }
        if self.default || self.wanted.is_empty() {
            let takes_default = self.default || std::io::stdin().is_terminal();
            let first = if takes_default {
                Operand::default(&self.fetcher())?
            } else {
                vec![Operand::Path("-".into())]
            };
            self.wanted.splice(
                ..0,
                first.into_iter().map(|operand| Wanted::Operand { name: None, operand }),
            );
        }
        let (mut counter, mut notices) = (Counter::new(self.encoding.get()), Vec::new());
        let options = self.relevance.add_to(self.options(), &self.wanted, self.quiet)?;
        let made = self.make(&options, &mut counter, &mut notices);
        let is_json = matches!(self.stats, Some(stats::Layout::Json));
        let in_json: Vec<_> = notices.iter().filter(|_| is_json).map(|it| it.to_string()).collect();
        warnings::tell(notices, self.quiet || is_json);
        let (mut pack, parts) = made?;
        pack.inputs.files.extend(self.relevance.files().chain(crate::cli::settings::files()));
        pack.inputs.is_volatile |= self.relevance.reads_stream();

        if let (Some(path), Some(target)) = (&self.depfile, &self.output.output) {
            let rules = ::sources::depfile::rules(Path::new(target), &pack.inputs)?;
            OutputFlag { output: Some(path.clone()) }.put(&rules)?;
        }
        let mut output = self.output.open()?;
        let bytes = match parts {
            Some(parts) => {
                output.write(&self.parts.write(
                    &parts,
                    options.format,
                    self.from.separator(),
                )?)?;
                pack::render(&pack, |_| Ok(()))?
            }
            None => pack::render(&pack, |parts| output.write_parts(parts))?,
        };
        output.finish()?;
        if let Some(layout) = self.stats {
            progress::clear();
            let table = layout.of(&report::stats(&pack, &mut counter)?, bytes, &in_json);
            let _ = std::io::stderr().write_all(table.as_bytes());
        }
        std::mem::forget(pack); // freeing all of it takes longer than ending the process
        Ok(status::SUCCESS)
    }
}

impl Pack {
    /// The pack, and its parts if it is to be split.
    fn make(
        &self,
        options: &Options,
        counter: &mut Counter,
        notices: &mut Vec<Notice>,
    ) -> Result<(pack::Pack, Option<Vec<Vec<u8>>>)> {
        let all = Options { budget: options.budget.filter(|_| !self.tree_only), ..options.clone() };
        let mut pack = pack::pack(&self.wanted, &all, counter, watcher(), notices)?;
        if self.tree_only {
            pack = report::token_tree(pack, options.budget, counter, notices)?;
        } else if options.budget.or(self.parts.split).is_none() && !self.quiet {
            notices.extend(report::if_huge(&pack, counter)?);
        }
        let parts = self.parts.split.map(|most| pack::split(&pack, most, counter, notices));
        Ok((pack, parts.transpose()?))
    }

    fn options(&self) -> Options {
        let named =
            [&self.output.output, &self.depfile].into_iter().flatten().map(std::fs::metadata);
        let overwritten = named.clone().filter_map(|file| Identity::of(&file.ok()?)).collect();
        let named = named.chain(self.parts.existing().into_iter().map(std::fs::metadata));
        let stdout = fd::duplicate(1).and_then(|stdout| stdout.metadata());
        let json = JsonOptions { strip_keys: self.strip_key.clone(), cheapest: self.cheapest };
        let sources = ::sources::Options {
            walk: self.walk.options(),
            explain_patterns: !self.quiet,
            store: self.store.store.clone(),
            expand: self.expand,
            keep_going: self.keep_going,
            refuse_empty: !self.from.allow_empty,
            overwritten,
            limit: self.limit.max_bytes,
            outputs: named.chain([stdout]).filter_map(|file| Identity::of(&file.ok()?)).collect(),
            ..Default::default()
        };
        Options {
            sources,
            input_encoding: self.input_encoding,
            screen: if self.no_secret_check { Screen::Off } else { self.secrets.into() },
            json: (self.toon || self.cheapest).then_some(json),
            keep_originals: self.stats.is_some(),
            tree: self.tree,
            dedup: self.dedup,
            is_unlimited: self.tree_only || self.parts.split.is_some(),
            require: self.require.clone(),
            line_numbers: self.line_numbers,
            format: self.format.into(),
            ..Options::default()
        }
    }

    fn fetcher(&self) -> Fetcher {
        self.store.fetcher(self.limit.max_bytes)
    }

    fn unpack(&self) -> Result<()> {
        let mut source = open_or_stdin(self.from.sources.first().map(OsString::as_os_str))?;
        let pack = source.reader().whole(self.limit.max_bytes)?;
        let sections = format::read(source.name(), &pack)?;
        match &self.extract {
            Some(name) => self.output.put(format::extract(&sections, name.as_bytes())?),
            None => self.output.put(&format::list(&sections, self.from.null)),
        }
    }
}
