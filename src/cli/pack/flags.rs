//! The flags of `ctx-pack` that have types of their own.

use encoding_rs::Encoding;
use pack::{Screen, WalkOptions};

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
pub enum Format {
    /// <!-- SECTION: NAME -->, the content, <!-- /SECTION: NAME -->
    Sections,
    /// <document path="NAME">, as model vendors advise
    Xml,
    /// A heading, and a fence longer than any inside
    Markdown,
    /// === NAME ===; this one cannot be read back
    Plain,
    /// JSON Lines with name, sha256, bytes and text
    Json,
}

impl From<Format> for pack::Format {
    fn from(flag: Format) -> Self {
        match flag {
            Format::Sections => Self::Sections,
            Format::Xml => Self::Xml,
            Format::Markdown => Self::Markdown,
            Format::Plain => Self::Plain,
            Format::Json => Self::Json,
        }
    }
}

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Directories")]
pub struct WalkFlags {
    /// Take only files that match, as a line of .gitignore would; may be repeated
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,

    /// Leave out what matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,

    /// Take hidden files too, but not .git
    #[arg(long)]
    hidden: bool,

    /// Disregard .gitignore, .ignore, .ctxignore and git's excludes
    #[arg(long)]
    no_ignore: bool,

    /// Take what symbolic links point to
    #[arg(long)]
    follow: bool,

    /// Take only the files that git tracks, hidden ones included: the same on every machine
    #[arg(long)]
    pub git: bool,
}

impl WalkFlags {
    pub fn options(&self) -> WalkOptions {
        let Self { include, exclude, hidden, no_ignore, follow, git } = self.clone();
        WalkOptions { include, exclude, hidden, no_ignore, follow, tracked: git }
    }
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
pub enum Secrets {
    /// Replace each secret with [REDACTED: kind]
    Redact,
    /// Leave the source out
    Skip,
    /// Write nothing, and exit with 1
    Fail,
}

impl From<Secrets> for Screen {
    fn from(flag: Secrets) -> Self {
        match flag {
            Secrets::Skip => Self::Skip,
            Secrets::Redact => Self::Redact,
            Secrets::Fail => Self::Fail,
        }
    }
}

pub fn parse_label(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected a label of the WHATWG Encoding Standard, such as gbk, shift_jis or latin1")
}
