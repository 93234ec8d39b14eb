//! What is known of a program: the routes by which it takes large text, and its own caps.

use std::collections::BTreeMap;
use std::path::Path;

use base::system::dirs;
use base::{Error, MaxBytes, Result, Source, Watcher, text};
use serde::Deserialize;

use crate::template::{Word, program_name};

/// Each is parsed only when its program is started.
const BUILT_IN: &[(&str, &str)] = &[
    ("claude", include_str!("profiles/claude.toml")),
    ("codex", include_str!("profiles/codex.toml")),
    ("gemini", include_str!("profiles/gemini.toml")),
    ("llm", include_str!("profiles/llm.toml")),
];

const LARGEST_FILE: MaxBytes = MaxBytes(1 << 30);

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Profile {
    /// The program's; `None` where nothing is known of it.
    #[serde(skip)]
    pub name: Option<String>,
    /// Flags that take no value, so that what follows one is an operand.
    pub switches: Vec<String>,
    pub stdin_max_bytes: Option<u64>,
    pub stdin_max_chars: Option<u64>,
    #[serde(rename = "argument")]
    pub arguments: Vec<Argument>,
}

/// A place in the command line that takes text.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Argument {
    /// The spellings of the flag whose value it is; none for an operand.
    pub flags: Vec<String>,
    /// Whether text that starts with `-` is safe here. By default it is for a flag's value.
    pub leading_dash: Option<bool>,
    /// In order of preference.
    pub routes: Vec<Route>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[serde(
    tag = "via",
    deny_unknown_fields,
    rename_all = "kebab-case",
    rename_all_fields = "kebab-case"
)]
pub enum Route {
    /// `flag PATH` takes the place of the argument and its flag.
    File {
        flag: String,
        #[serde(default)]
        requires: Vec<String>,
    },
    /// The argument goes, and its flag too unless `keep_flag`.
    Stdin {
        #[serde(default)]
        keep_flag: bool,
        #[serde(default)]
        requires: Vec<String>,
    },
}

impl Route {
    /// Arguments of which the command line must have one, if there are any.
    pub fn requires(&self) -> &[String] {
        let (Self::File { requires, .. } | Self::Stdin { requires, .. }) = self;
        requires
    }
}

impl Profile {
    /// The profile called `name`, or else that of the program that `words` start with.
    pub fn of(words: &[Word], name: Option<&str>, watcher: &Watcher) -> Result<Self> {
        let program = words.first().map_or(&[][..], |name| program_name(name));
        match name {
            Some(name) => Self::named(name, watcher),
            None => Ok(Self::find(&String::from_utf8_lossy(program), watcher)?.unwrap_or_default()),
        }
    }

    /// The user's profile of that name, laid over the built-in one.
    fn find(name: &str, watcher: &Watcher) -> Result<Option<Self>> {
        let built_in = match BUILT_IN.iter().find(|(known, _)| *known == name) {
            Some((_, toml)) => parse(Path::new("built-in profile"), toml)?.remove(name),
            None => None,
        };
        let found = match (users_profiles(watcher)?.remove(name), built_in) {
            (Some(users), Some(built_in)) => Some(users.over(built_in)),
            (users, built_in) => users.or(built_in),
        };
        Ok(found.map(|profile| Self { name: Some(name.into()), ..profile }))
    }

    /// As `find`, for a name that the user gave.
    fn named(name: &str, watcher: &Watcher) -> Result<Self> {
        if let Some(profile) = Self::find(name, watcher)? {
            return Ok(profile);
        }
        let mut known: Vec<String> = users_profiles(watcher)?.into_keys().collect();
        known.extend(BUILT_IN.iter().map(|(name, _)| (*name).to_owned()));
        known.sort();
        known.dedup();
        Err(Error::at(name, "no such profile")
            .advise(format_args!("there are {}", known.join(", "))))
    }

    fn over(mut self, under: Self) -> Self {
        self.switches.extend(under.switches);
        self.arguments.extend(under.arguments);
        Self {
            stdin_max_bytes: self.stdin_max_bytes.or(under.stdin_max_bytes),
            stdin_max_chars: self.stdin_max_chars.or(under.stdin_max_chars),
            ..self
        }
    }

    /// The entry for the value of `flag`, or for an operand.
    pub fn argument(&self, flag: Option<&str>) -> Option<&Argument> {
        self.arguments.iter().find(|argument| match flag {
            Some(flag) => argument.flags.iter().any(|known| known == flag),
            None => argument.flags.is_empty(),
        })
    }

    pub fn is_switch(&self, flag: &str) -> bool {
        self.switches.iter().any(|switch| switch == flag) && self.argument(Some(flag)).is_none()
    }
}

fn users_profiles(watcher: &Watcher) -> Result<BTreeMap<String, Profile>> {
    // A home that cannot be entered, as under `sudo -u`, holds no profiles of ours.
    let path = dirs::config().map(|dir| dir.join("profiles.toml")).filter(|path| path.exists());
    let Some(path) = path else { return Ok(BTreeMap::new()) };
    let toml = Source::open(&path, watcher)?.reader().text().whole(LARGEST_FILE)?;
    parse(&path, &String::from_utf8_lossy(&toml))
}

fn parse(path: &Path, toml: &str) -> Result<BTreeMap<String, Profile>> {
    toml::from_str(toml).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let (line, column) = text::line_and_column(toml.as_bytes(), offset);
        Error::in_text(path, line, column, error.message())
    })
}
