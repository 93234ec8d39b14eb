//! The flags of `ctx-pack` that have types of their own.

use encoding_rs::Encoding;
use pack::Screen;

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
