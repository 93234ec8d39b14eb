//! What users call entries: ids, pins and tags.

use std::fmt;
use std::str::FromStr;

use base::text;
use hash::Digest;
use serde::{Deserialize, Serialize};

const FEWEST_DIGITS: usize = 6;
/// A pin's name is also a file name in the mount.
const LONGEST: usize = 255;

/// What a user types to name an entry: an id or a pin.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Name {
    /// The start of its hash, in lower case.
    Digits(String),
    Pin(PinName),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct PinName(pub(crate) String);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Tag(pub(crate) String);

impl PinName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Tag {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn without_scheme(name: &str) -> &str {
    name.strip_prefix("ctx:").unwrap_or(name)
}

fn is_hex(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_short_line(name: &str) -> bool {
    (1..=LONGEST).contains(&name.len()) && !name.contains(char::is_control)
}

impl FromStr for Name {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match without_scheme(name) {
            pin if !is_hex(pin) => pin.parse().map(Self::Pin),
            digits if (FEWEST_DIGITS..=64).contains(&digits.len()) => {
                Ok(Self::Digits(digits.to_ascii_lowercase()))
            }
            digits => {
                Err(format!("an id has {FEWEST_DIGITS} to 64 hex digits, not {}", digits.len()))
            }
        }
    }
}

impl FromStr for PinName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let name = without_scheme(name);
        let is_odd = |c: char| c.is_whitespace() || "/,:".contains(c);
        let cause = if !is_short_line(name) || name.contains(is_odd) || name.starts_with('.') {
            "a pin's name has 1 to 255 bytes, with no space, slash, comma, colon or leading dot"
        } else if is_hex(name) {
            "a name of hex digits alone would be read as an id"
        } else {
            return Ok(Self(name.into()));
        };
        Err(format!("{}: {cause}", text::excerpt(name.as_bytes())))
    }
}

impl FromStr for Tag {
    type Err = String;

    fn from_str(tag: &str) -> Result<Self, String> {
        match is_short_line(tag) {
            true => Ok(Self(tag.into())),
            false => Err("a tag has 1 to 255 bytes, and no control character".into()),
        }
    }
}

macro_rules! checked_when_deserialized {
    ($($kind:ty),*) => {$(
        impl TryFrom<String> for $kind {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }
    )*};
}

checked_when_deserialized!(Name, PinName, Tag);

impl From<Digest> for Name {
    fn from(hash: Digest) -> Self {
        Self::Digits(hash.to_string())
    }
}

impl From<Name> for String {
    fn from(name: Name) -> Self {
        name.to_string()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Digits(name) | Self::Pin(PinName(name))) = self;
        write!(f, "ctx:{name}")
    }
}
