//! The one object that changes. It holds the pins, and names everything else that counts.

use std::collections::BTreeMap;
use std::ffi::OsStr;

use base::{Error, Result};
use hash::Digest;
use serde::{Deserialize, Serialize};
use store::{Moment, PinName};

use super::key::{Folder, Id, Key};

pub const HEAD: &str = "head";
const FORMAT: &str = "ctxpipe-remote";
const VERSION: u64 = 1;
/// How many commits the head remembers.
pub const REMEMBERED: usize = 32;

/// The first line. Later versions may add to it.
#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u64,
    /// Of all that follows the line.
    sha256: Option<Digest>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Head {
    /// By this a store knows the remote, however its address is spelled.
    pub id: Id,
    /// How many commits there have been.
    pub serial: u64,
    /// The latest of them, so that a writer whose answer was lost can tell if it has committed.
    pub commits: Vec<Id>,
    /// Goes up when entries or chunks are dropped. What was found before may be gone.
    pub collections: u64,
    /// Goes up when objects that no head names are deleted. What was uploaded before may be gone.
    pub sweeps: u64,
    pub pins: BTreeMap<PinName, Digest>,
    /// Oldest first, as are the indexes.
    pub catalogs: Vec<Part>,
    pub indexes: Vec<Part>,
    /// Objects that no longer count, and may not have been deleted yet.
    pub trash: Vec<Key>,
}

/// A catalog or an index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub name: Id,
    pub size: u64,
    pub sha256: Digest,
    /// For an index of content whose entries are still to come.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unfinished: Option<Unfinished>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unfinished {
    pub push: Id,
    /// When that push last committed.
    pub at: Moment,
}

impl Head {
    pub fn empty() -> Self {
        Self {
            id: Id::random(),
            serial: 0,
            commits: Vec::new(),
            collections: 0,
            sweeps: 0,
            pins: BTreeMap::new(),
            catalogs: Vec::new(),
            indexes: Vec::new(),
            trash: Vec::new(),
        }
    }

    /// Whether what was uploaded since `earlier` is sure to be there still.
    pub fn keeps_uploads_since(&self, earlier: &Self) -> bool {
        (self.id, self.sweeps) == (earlier.id, earlier.sweeps)
    }

    /// Whether all the entries and chunks of `earlier` are there still.
    pub fn keeps_content_of(&self, earlier: &Self) -> bool {
        (self.id, self.collections) == (earlier.id, earlier.collections)
    }

    /// The catalogs and the indexes.
    pub fn parts(&self) -> impl Iterator<Item = Key> {
        let catalogs = self.catalogs.iter().map(|part| Key(Folder::Catalogs, part.name));
        catalogs.chain(self.indexes.iter().map(|part| Key(Folder::Indexes, part.name)))
    }

    pub fn encode(&self) -> Vec<u8> {
        let body = line(self);
        let sha256 = Some(Digest::of(&body));
        [line(&Header { format: FORMAT.into(), version: VERSION, sha256 }), body].concat()
    }

    pub fn decode(place: &OsStr, bytes: &[u8]) -> Result<Self> {
        let (first, body) = split_line(bytes);
        let header = serde_json::from_slice::<Header>(first).ok().filter(|it| it.format == FORMAT);
        let Some(Header { version, sha256, .. }) = header else {
            let cause = "its head is damaged, or is not that of a remote, so it is left alone";
            return Err(Error::at(place, cause));
        };
        if version != VERSION {
            let cause = format_args!("the remote has layout version {version}, not {VERSION}");
            return Err(Error::at(place, cause).advise("upgrade ctxpipe"));
        }
        let head = serde_json::from_slice(body).ok().filter(|_| sha256 == Some(Digest::of(body)));
        head.ok_or_else(|| {
            Error::at(place, "its head is damaged").advise("push the content to a new remote")
        })
    }
}

pub fn line(value: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(value).expect("every key is a string");
    line.push(b'\n');
    line
}

/// The first line, and the rest.
pub fn split_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').map_or(bytes.len(), |at| at + 1))
}
