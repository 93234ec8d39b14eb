//! A SHA-256 digest, and getting one from content.

use std::fmt;
use std::sync::mpsc;

use base::{At, BLOCK, Held, Result, Source};
use sha2::{Digest as _, Sha256};

/// Below this, a second thread costs more than it saves.
const LARGE: u64 = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Digest(pub [u8; 32]);

/// A digest in the making.
#[derive(Clone, Default)]
pub struct Hasher(Sha256);

impl Hasher {
    pub fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    pub fn finish(self) -> Digest {
        Digest(self.0.finalize().into())
    }
}

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    pub fn of_held(held: &Held) -> Result<Self> {
        let mut hasher = Hasher::default();
        held.for_each_block(|block| {
            hasher.update(block);
            Ok(())
        })?;
        Ok(hasher.finish())
    }

    /// Of the rest of `source`. `buffer` is scratch space, which callers keep between files.
    pub fn of_source(source: &mut Source, buffer: &mut [u8]) -> Result<Self> {
        let mut hasher = Hasher::default();
        source.expect_bulk();
        let mut hashed = 0;
        while hashed < LARGE {
            match source.read(buffer)? {
                0 => return Ok(hasher.finish()),
                count => {
                    hasher.update(&buffer[..count]);
                    hashed += count as u64;
                }
            }
        }
        hash_while_reading(source, &mut hasher)?;
        Ok(hasher.finish())
    }

    /// From 64 hex digits, in either case.
    pub fn from_hex(digits: &[u8]) -> Option<Self> {
        let mut bytes = [0; 32];
        hex::decode_to_slice(digits, &mut bytes).ok().map(|()| Self(bytes))
    }

    /// The first `digits` hex digits.
    pub fn short(&self, digits: usize) -> String {
        hex::encode(&self.0[..digits / 2])
    }

    /// The store's name for content with this digest.
    pub fn id(&self) -> String {
        format!("ctx:{}", self.short(16))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.short(64))
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}

impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        Self::from_hex(digits.as_bytes()).ok_or("a hash has 64 hex digits")
    }
}

/// SHA-256 cannot be split among cores, but the copying of the input can go to another.
fn hash_while_reading(source: &mut Source, hasher: &mut Hasher) -> Result<()> {
    const BUFFERS: usize = 4;
    let (give_back, empty) = mpsc::channel::<Vec<u8>>();
    let (hand_over, full) = mpsc::channel::<Result<Vec<u8>>>();
    let name = source.name().to_owned();
    std::thread::scope(|scope| {
        let read = move || {
            let fresh = std::iter::repeat_with(|| vec![0; 2 * BLOCK]).take(BUFFERS);
            for mut buffer in fresh.chain(empty) {
                let filled = source.fill(&mut buffer);
                let is_last = !matches!(filled, Ok(count) if count == buffer.len());
                let block = filled.map(|count| {
                    buffer.truncate(count);
                    buffer
                });
                if hand_over.send(block).is_err() || is_last {
                    break;
                }
            }
        };
        std::thread::Builder::new().spawn_scoped(scope, read).at(name)?;
        for block in full {
            let block = block?;
            hasher.update(&block);
            let _ = give_back.send(block); // the reader may have ended
        }
        Ok(())
    })
}
