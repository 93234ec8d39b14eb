//! The names of objects.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// 128 random bits. No name is ever used twice, so deleting an old object cannot hit a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Id(pub u128);

impl Id {
    pub fn random() -> Self {
        // The system's randomness seeds `RandomState`, and each new one has another key.
        let half = || u128::from(RandomState::new().hash_one(SystemTime::now()));
        Self(half() << 64 | half())
    }

    pub fn parse(text: &str) -> Option<Self> {
        u128::from_str_radix(text, 16).ok().map(Self).filter(|id| id.to_string() == text)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for Id {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("a name has 32 hex digits")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Folder {
    Catalogs,
    Indexes,
    Packs,
}

impl Folder {
    pub const ALL: [Self; 3] = [Self::Catalogs, Self::Indexes, Self::Packs];

    pub fn name(self) -> &'static str {
        match self {
            Self::Catalogs => "catalogs",
            Self::Indexes => "indexes",
            Self::Packs => "packs",
        }
    }
}

/// An object that is written once and never changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key(pub Folder, pub Id);

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.0.name(), self.1)
    }
}
