//! What can be asked of a store, and the answers. As JSON, these are the protocol's methods.

use std::collections::BTreeMap;

use hash::Digest;
use serde::{Deserialize, Serialize};

use crate::name::{Name, PinName, Tag};
use crate::time::{Moment, Ttl};

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "method", content = "params", deny_unknown_fields)]
pub enum Request {
    /// Takes content, and gives an `Entry`.
    #[serde(rename = "context/set")]
    Add {
        #[serde(default)]
        refs: Vec<Name>,
        #[serde(default)]
        metadata: Metadata,
    },
    /// Gives content, and for one id its `Entry`.
    #[serde(rename = "context/get")]
    Get {
        ids: Vec<Name>,
        #[serde(default)]
        expand: bool,
    },
    /// Gives an `Entry` for each id, or for all there are.
    #[serde(rename = "context/list")]
    List {
        #[serde(default)]
        ids: Vec<Name>,
        #[serde(default)]
        expand: bool,
        tag: Option<Tag>,
    },
    /// Gives `Deleted`.
    #[serde(rename = "context/delete")]
    Delete {
        ids: Vec<Name>,
        #[serde(default)]
        force: bool,
    },
    /// Gives an `Entry`.
    #[serde(rename = "pin/set")]
    Pin { name: PinName, id: Name },
    #[serde(rename = "pin/delete")]
    Unpin { name: PinName },
    /// Takes content, keeps it under `key`, and gives an `Entry`.
    #[serde(rename = "result/set")]
    Remember { key: Digest, ttl: Option<Ttl> },
    /// Gives the `Entry` that is kept under `key`, if it is younger than `ttl`, or null.
    #[serde(rename = "result/find")]
    Recall { key: Digest, ttl: Option<Ttl> },
    /// Gives `Stats`.
    #[serde(rename = "store/stats")]
    Stats {},
    /// Gives `Collected`.
    #[serde(rename = "store/gc")]
    Collect(Collect),
    /// Gives a `Verdict`.
    #[serde(rename = "store/verify")]
    Verify {},
    /// Gives an export stream as content.
    #[serde(rename = "store/export")]
    Export {
        #[serde(default)]
        ids: Vec<Name>,
    },
    /// Takes an export stream as content, and gives `Imported`.
    #[serde(rename = "store/import")]
    Import {
        /// Left out unless it is set, since the first release's server does not know it.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        move_pins: bool,
    },
    /// Gives the hashes of the entries' chunks as content, and as `Lengths` how many each has.
    #[serde(rename = "chunk/list")]
    ListChunks { ids: Vec<Name> },
    /// Gives the chunks' zstd frames as content, unchecked, and their `Lengths`: 0 if there is none.
    #[serde(rename = "chunk/get")]
    GetChunks { hashes: Vec<Digest> },
    /// Takes the chunks of `entries` in order as content, each as its frame's length (four bytes,
    /// little-endian) and the frame. Gives `Imported`.
    #[serde(rename = "chunk/import")]
    ImportChunks { entries: Vec<Chunked> },
    /// Gives a map from a remote's pins to the hashes that they last had.
    #[serde(rename = "remote/seen")]
    Seen { remote: String },
    /// Adds to that map, and with `move_pins` sets the same pins here. Gives a list of `Moved`.
    #[serde(rename = "remote/note")]
    NoteSeen {
        remote: String,
        pins: BTreeMap<PinName, Digest>,
        #[serde(default)]
        move_pins: bool,
    },
    #[serde(other)]
    Unknown,
}

impl Request {
    pub fn get(name: Name) -> Self {
        Self::Get { ids: vec![name], expand: false }
    }

    /// With no names, a list of everything.
    pub fn list(ids: Vec<Name>) -> Self {
        Self::List { ids, expand: false, tag: None }
    }

    pub fn takes_content(&self) -> bool {
        matches!(
            self,
            Self::Add { .. }
                | Self::Remember { .. }
                | Self::Import { .. }
                | Self::ImportChunks { .. }
        )
    }

    pub fn gives_content(&self) -> bool {
        matches!(
            self,
            Self::Get { .. }
                | Self::Export { .. }
                | Self::ListChunks { .. }
                | Self::GetChunks { .. }
        )
    }

    pub fn drops_entries(&self) -> bool {
        matches!(self, Self::Delete { .. } | Self::Collect(_))
    }

    /// Whether it must work on a full disk.
    pub fn frees_space(&self) -> bool {
        self.drops_entries() || matches!(self, Self::Unpin { .. })
    }

    /// Whether it is undone once its answer is known.
    pub fn is_trial(&self) -> bool {
        matches!(self, Self::Collect(Collect { dry_run: true, .. }))
    }

    pub fn writes(&self) -> bool {
        self.takes_content()
            || self.frees_space()
            || matches!(self, Self::Pin { .. } | Self::NoteSeen { .. })
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Metadata {
    pub ttl: Option<Ttl>,
    pub tags: Vec<Tag>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Collect {
    pub max_size: Option<u64>,
    pub unpinned: bool,
    pub dry_run: bool,
}

/// An entry whose content comes as so many `chunks`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chunked {
    pub hash: Digest,
    pub size: u64,
    pub created: Moment,
    pub expires: Option<Moment>,
    pub tags: Vec<Tag>,
    pub refs: Vec<Digest>,
    pub chunks: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub id: String,
    pub hash: Digest,
    pub size: u64,
    pub created: Moment,
    pub expires: Option<Moment>,
    pub tags: Vec<String>,
    pub refs: Vec<String>,
    pub pins: Vec<String>,
    /// After adding: whether these bytes were there already.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deduplicated: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Deleted {
    pub deleted: usize,
    /// The ids that were not there.
    pub missing: Vec<Name>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Stats {
    pub entries: u64,
    /// Those that are no longer served, and wait for `gc`. They are not among `entries`.
    pub expired: u64,
    pub pins: u64,
    pub chunks: u64,
    /// The sum of the contents' sizes.
    pub logical_bytes: u64,
    /// The size of the database file.
    pub stored_bytes: u64,
    pub saved_by_dedup: u64,
    pub saved_by_compression: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Collected {
    pub dropped: Vec<String>,
    pub stored_bytes: u64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Verdict {
    /// The ids that damage touches.
    pub damaged: Vec<String>,
    /// What is wrong with the file apart from those.
    pub faults: Vec<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Imported {
    pub ids: Vec<String>,
    /// Pins of the stream that name something else here, and go on doing so.
    pub kept_pins: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moved_pins: Vec<Moved>,
}

/// A pin that named another entry before.
#[derive(Debug, Serialize, Deserialize)]
pub struct Moved {
    pub name: String,
    pub from: Digest,
    pub to: Digest,
}

/// How the content of an answer is divided.
#[derive(Debug, Serialize, Deserialize)]
pub struct Lengths {
    pub lengths: Vec<u64>,
}
