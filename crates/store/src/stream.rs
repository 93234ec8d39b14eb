//! The lines of the export stream, and writing them.

use base::BLOCK;
use base64::prelude::{BASE64_STANDARD, Engine};
use hash::{Digest, Hasher};
use serde::{Deserialize, Serialize};

use crate::name::{PinName, Tag};
use crate::store::answer;
use crate::time::Moment;

pub const FORMAT: &str = "ctxpipe-export";
pub const VERSION: u64 = 1;

/// The first line. Later versions may add to it.
#[derive(Serialize, Deserialize)]
pub struct Header {
    pub format: String,
    pub version: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Line {
    Entry {
        hash: Digest,
        size: u64,
        created: Moment,
        expires: Option<Moment>,
        tags: Vec<Tag>,
        refs: Vec<Digest>,
        pins: Vec<PinName>,
    },
    /// The next part of the last entry's content, in base64.
    Data(String),
    /// The hash of all earlier lines, each with one `\n`.
    End(Digest),
}

/// Gives the text of one stream, a line at a time.
#[derive(Default)]
pub struct Encoder(Hasher);

impl Encoder {
    pub fn header(&mut self) -> String {
        self.finish(answer(Header { format: FORMAT.into(), version: VERSION }).to_string())
    }

    pub fn line(&mut self, line: &Line) -> String {
        self.finish(answer(line).to_string())
    }

    pub fn data(&mut self, content: &[u8]) -> impl Iterator<Item = String> {
        let line = |part: &[u8]| format!(r#"{{"data":"{}"}}"#, BASE64_STANDARD.encode(part));
        content.chunks(BLOCK / 4 * 3).map(move |part| self.finish(line(part)))
    }

    pub fn end(&mut self) -> String {
        let hash = self.0.clone().finish();
        self.line(&Line::End(hash))
    }

    fn finish(&mut self, mut line: String) -> String {
        line.push('\n');
        self.0.update(line.as_bytes());
        line
    }
}
