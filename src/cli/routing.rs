//! The flags that `argfit` and `ctx-launch` share, so that they decide alike.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::ValueHint;

use crate::handoff::context::Reading;
use crate::handoff::profile::Profile;
use crate::handoff::slot::CommandLine;
use crate::handoff::template::{self, Word};
use crate::hash::cache::{Cache, DEFAULT_ROOT};
use crate::io::limit::parse_size;
use crate::io::{Error, MaxBytes, Result};

#[derive(clap::Args, Debug)]
pub struct Routing {
    /// The flag that takes a path in place of the flag before {}; with several, write FLAG=TWIN
    #[arg(long, value_name = "TWIN", allow_hyphen_values = true)]
    pub file_flag: Vec<String>,

    /// Use this program's known routes, as behind env, timeout or npx
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,

    /// Take files from the verified cache in DIR, which outlive the command [default: .ctx/cache]
    #[arg(long, value_name = "DIR", num_args = 0..=1, require_equals = true,
        default_missing_value = DEFAULT_ROOT, value_hint = ValueHint::DirPath)]
    pub persist: Option<PathBuf>,

    /// Bytes of the total to keep free, for wrappers that add arguments
    #[arg(long, value_name = "N", default_value = "2048", value_parser = parse_size)]
    pub margin: u64,

    /// Accept an empty source, which otherwise counts as a failed producer
    #[arg(long)]
    pub allow_empty: bool,

    #[command(flatten)]
    pub limit: MaxBytes,
}

impl Routing {
    /// Finds the placeholders of the contexts called `names` in `command`.
    pub fn parse(command: &[OsString], names: &[&str]) -> Result<Vec<Word>> {
        let words = template::parse(command, names);
        match words.first().is_some_and(|name| template::literal(name).is_none()) {
            true => Err(Error::at(&command[0], "the command's name cannot be a placeholder")),
            false => Ok(words),
        }
    }

    pub fn command_line(&self, words: Vec<Word>) -> Result<CommandLine> {
        let program = words.first().map_or(&[][..], |name| template::program_name(name));
        let profile = match &self.profile {
            Some(name) => Profile::named(name)?,
            None => Profile::find(&String::from_utf8_lossy(program))?.unwrap_or_default(),
        };
        CommandLine::new(words, profile, &self.file_flag)
    }

    pub fn reading(&self) -> Reading {
        let for_cache = self.persist.is_some();
        Reading { limit: self.limit, allow_empty: self.allow_empty, for_cache }
    }

    pub fn cache(&self) -> Option<Cache> {
        self.persist.as_deref().map(Cache::new)
    }
}
