//! The flags that `argfit` and `ctx-launch` share, so that they decide alike.

pub mod explain;
pub mod wording;

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use base::{Error, Result, Source};
use clap::ValueHint;
use hash::cache::{Cache, DEFAULT_ROOT};
use launch::context::Reading;
use launch::json::Template;
use launch::plan::Plan;
use launch::profile::Profile;
use launch::slot::CommandLine;
use launch::template::{self, Piece, Word};

use crate::cli::flags::LimitFlag;
use crate::cli::message;
use crate::cli::units::parse_size;

#[derive(clap::Args, Debug)]
pub struct Routing {
    /// MARK stands for {}, and all braces in the command are plain text
    #[arg(short = 'I', value_name = "MARK")]
    pub mark: Option<OsString>,

    /// The flag that takes a path in place of the flag before {}; with several, write FLAG=TWIN
    #[arg(long, value_name = "TWIN", allow_hyphen_values = true)]
    pub file_flag: Vec<String>,

    /// Use this program's known routes, as behind sudo, docker or a script of your own
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,

    /// Read more profiles from FILE, over your own and the built-in ones
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub profiles: Vec<PathBuf>,

    /// Take files from the verified cache in DIR, which outlive the command [default: .ctx/cache]
    #[arg(long, value_name = "DIR", num_args = 0..=1, require_equals = true,
        default_missing_value = DEFAULT_ROOT, value_hint = ValueHint::DirPath)]
    pub persist: Option<PathBuf>,

    /// Bytes of the total to keep free, for wrappers that add arguments
    #[arg(long, value_name = "N", default_value_t = launch::plan::MARGIN, value_parser = parse_size)]
    pub margin: u64,

    /// Accept an empty source or a pack with no content, which otherwise counts as a failed producer
    #[arg(long)]
    pub allow_empty: bool,

    #[command(flatten)]
    pub limit: LimitFlag,
}

impl Routing {
    /// Finds the placeholders of the contexts called `names` in `command`.
    pub fn parse(&self, command: &[OsString], names: &[&str]) -> Result<Template> {
        let parsed = match &self.mark {
            Some(mark) if mark.is_empty() => {
                return Err(Error::new("-I needs a mark that is not empty"));
            }
            Some(mark) => Template::certain(template::parse_marked(command, mark.as_bytes())),
            None => Template::new(command, template::parse(command, names)),
        };
        parsed.check_program(command).map(|()| parsed)
    }

    /// Warns where `words`, as they were settled, may not be what the user meant.
    pub fn warn_of_braces(&self, parsed: &Template, words: &[Word]) {
        let count = words.iter().flatten().filter(|piece| **piece == Piece::Text(0)).count();
        if count > 1 && self.mark.is_none() {
            message::warn(Error::new(format!(
                "{{}} occurs {count} times, and each becomes the context; write {{{{}}}} for \
                 plain braces, or name the placeholder with -I MARK"
            )));
        }
        if parsed.drops_context(words) {
            message::warn(Error::new(
                "a JSON argument is left as typed, since the context would break its string; \
                 quote the context with jq -Rs and put {} outside the quotes",
            ));
        }
    }

    pub fn warn_of(&self, plan: &Plan) {
        plan.caveats.iter().for_each(|caveat| message::warn(wording::caveat(caveat)));
    }

    pub fn command_line(&self, words: Vec<Word>) -> Result<CommandLine> {
        let profile = self.profile_of(&words)?;
        CommandLine::new(words, profile, &self.file_flag).map_err(wording::bad_twin)
    }

    /// For the time before the contexts are read: the placeholders that are certain. Also says
    /// whether those are enough to refuse a context by.
    pub fn early_line(&self, parsed: &Template) -> Result<(CommandLine, bool)> {
        let words = parsed.without_json();
        if parsed.is_certain() {
            return Ok((self.command_line(words)?, true));
        }
        // A --file-flag may be meant for a JSON argument.
        match self.command_line(words.clone()) {
            Ok(line) => Ok((line, template::has_placeholder(&words))),
            Err(_) => {
                let profile = self.profile_of(&words)?;
                Ok((CommandLine::new(words, profile, &[]).map_err(wording::bad_twin)?, false))
            }
        }
    }

    fn profile_of(&self, words: &[Word]) -> Result<Profile> {
        // It may be read more than once, and stdin is for the text.
        let is_stream = |path: &&PathBuf| {
            Source::descriptor_of(path.as_os_str()).is_some()
                || path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir())
        };
        if let Some(path) = self.profiles.iter().find(is_stream) {
            return Err(Error::at(path, "--profiles takes a regular file"));
        }
        Profile::of(words, self.profile.as_deref(), &self.profiles, message::watcher())
    }

    pub fn reading(&self, profile: &Profile) -> Reading {
        let counts_chars = profile.stdin_max_chars.is_some();
        let for_cache = self.persist.is_some();
        Reading {
            limit: self.limit.max_bytes,
            allow_empty: self.allow_empty,
            for_cache,
            counts_chars,
        }
    }

    pub fn cache(&self) -> Option<Cache> {
        self.persist.as_deref().map(|root| Cache::new(root, message::watcher()))
    }
}
