//! A named part of a pack.

use std::os::unix::ffi::OsStrExt;

use bytes::Bytes;

use crate::text::Text;

/// Two of the reasons in a marker.
pub const BINARY: &str = "binary";
pub const OVER_BUDGET: &str = "over budget";

/// How much of its source a section shows, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Whole,
    Shrunk,
    Excerpt,
    Outline,
    /// Only a marker.
    Name,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Whole => "whole",
            Self::Shrunk => "shrunk",
            Self::Excerpt => "excerpt",
            Self::Outline => "outline",
            Self::Name => "skipped",
        }
    }

    /// What a text that is not the whole source starts with. It is empty at the other levels.
    pub fn first_line(self) -> &'static str {
        match self {
            Self::Shrunk => "[SHRUNK]\n",
            Self::Excerpt => "[EXCERPT]\n",
            Self::Outline => "[OUTLINE]\n",
            Self::Whole | Self::Name => "",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Section {
    pub name: Vec<u8>,
    pub body: Body,
    pub level: Level,
    /// The text as it was read, if it has been rewritten and that is to be reported.
    pub original: Option<Text>,
    pub is_toon: bool,
    /// Of the text that a marker stands for.
    pub absent: Size,
}

/// As far as it is known.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub bytes: Option<u64>,
    pub tokens: Option<u64>,
}

#[derive(Clone, Debug)]
pub enum Body {
    Text(Text),
    /// Left out, for this reason.
    Skipped(String),
    /// The text of the earlier section of this name.
    SameAs(Vec<u8>),
}

impl Body {
    pub fn text(bytes: impl Into<Bytes>) -> Self {
        Self::Text(Text::new(bytes))
    }
}

impl Section {
    pub fn new(name: impl Into<Vec<u8>>, body: Body) -> Self {
        let level = if matches!(body, Body::Skipped(_)) { Level::Name } else { Level::Whole };
        Self {
            name: name.into(),
            body,
            level,
            original: None,
            is_toon: false,
            absent: Size::default(),
        }
    }

    pub fn text(&self) -> &[u8] {
        match &self.body {
            Body::Text(text) => text,
            _ => &[],
        }
    }

    /// Whether it was left out for its size alone, before any counting.
    pub fn is_too_large(&self) -> bool {
        matches!(&self.body, Body::Skipped(reason) if reason == OVER_BUDGET)
    }

    /// Its name, for a message.
    pub fn place(&self) -> &std::ffi::OsStr {
        std::ffi::OsStr::from_bytes(&self.name)
    }
}
