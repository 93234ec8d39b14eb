//! What is known of a program: the routes by which it takes text, and what it does to text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base::system::dirs;
use base::{Error, MaxBytes, Result, Source, Watcher, text};
use serde::Deserialize;

use crate::pattern::Pattern;

macro_rules! built_in {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("profiles/", $name, ".toml")))),*] };
}

/// Each is parsed only when its program is started.
pub const BUILT_IN: &[(&str, &str)] = built_in!(
    "aichat" "aider" "claude" "codex" "copilot" "crush" "gemini" "llama-cli" "llm" "ollama"
    "opencode" "pi" "qwen" "sgpt"
);

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Profile {
    /// The program's; `None` where nothing is known of it.
    #[serde(skip)]
    pub name: Option<String>,
    /// The index of a word that only seems to start the program, as behind `sudo`. Then text is
    /// held to the profile, but none of its routes is taken.
    #[serde(skip)]
    pub suspected_at: Option<usize>,
    /// Flags that take no value, so that what follows one is an operand.
    pub switches: Vec<String>,
    /// Arguments that go right behind the program's name.
    pub add: Option<Vec<String>>,
    /// Text that the program would act on, wherever an argument does not say otherwise.
    pub refuse: Option<Vec<Pattern>>,
    /// The same, for what does less harm.
    pub warn: Option<Vec<Pattern>>,
    /// The model runs on this machine, so secrets are not looked for.
    pub local: Option<bool>,
    /// The endings of arguments that make a local program use a service after all.
    pub hosted: Vec<String>,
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
    /// The first operands of the commands that have this argument. A word in capitals is any.
    pub subcommand: String,
    /// Whether text that starts with `-` is safe here. By default it is for a flag's value.
    pub leading_dash: Option<bool>,
    /// Text that is safe only by one of the routes.
    pub not_inline: Vec<Pattern>,
    pub refuse: Option<Vec<Pattern>>,
    pub warn: Option<Vec<Pattern>>,
    /// In order of preference.
    pub routes: Vec<Route>,
}

impl Profile {
    fn over(mut self, under: Self) -> Self {
        self.switches.extend(under.switches);
        self.arguments.extend(under.arguments);
        self.hosted.extend(under.hosted);
        Self {
            local: self.local.or(under.local),
            add: self.add.or(under.add),
            refuse: self.refuse.or(under.refuse),
            warn: self.warn.or(under.warn),
            stdin_max_bytes: self.stdin_max_bytes.or(under.stdin_max_bytes),
            stdin_max_chars: self.stdin_max_chars.or(under.stdin_max_chars),
            ..self
        }
    }

    /// What is left of a profile where its program may run elsewhere, or not get the text at all.
    pub fn suspected(self, index: usize, is_script: bool) -> Self {
        let mut refuse = self.refuse;
        refuse.iter_mut().for_each(|all| all.retain_mut(Pattern::narrow_to_leaks));
        Self {
            suspected_at: Some(index),
            refuse,
            local: self.local,
            hosted: self.hosted,
            stdin_max_bytes: self.stdin_max_bytes.filter(|&cap| cap == 0 && !is_script),
            arguments: self.arguments,
            ..Self::default()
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

impl Argument {
    /// Whether a command with these operands has this argument. `None` is a placeholder.
    pub fn is_under(&self, operands: &[Option<&[u8]>]) -> bool {
        self.subcommand.split_whitespace().enumerate().all(|(index, wanted)| {
            let is_any = wanted.bytes().all(|byte| byte.is_ascii_uppercase());
            operands.get(index).is_some_and(|&found| is_any || found == Some(wanted.as_bytes()))
        })
    }
}

/// One way in which a program takes text that is not in its argument.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(remote = "Self", deny_unknown_fields, rename_all = "kebab-case")]
pub struct Route {
    pub via: Way,
    /// For a file, `FLAG PATH` takes the place of the argument and its flag; with `{file}` in it,
    /// the two are one word. For stdin, it takes the place of the argument.
    pub flag: Option<String>,
    /// It is set to a path, and the argument and its flag go.
    pub variable: Option<String>,
    /// Whether the flag stays when its value moves to stdin.
    pub keep_flag: Option<bool>,
    /// Arguments of which the command line must have one, if there are any.
    #[serde(default)]
    pub requires: Vec<String>,
    /// Arguments of which it must have none.
    #[serde(default)]
    pub unless: Vec<String>,
    /// Text that does not arrive as it is by this route.
    #[serde(default)]
    pub refuse: Vec<Pattern>,
    pub max_bytes: Option<u64>,
    /// The path must be a file's own, not a descriptor's.
    #[serde(default)]
    pub real_file: bool,
    /// The program reads no flag behind its first operand.
    #[serde(default)]
    pub before_operands: bool,
    /// It means the same as the argument, so small text takes it too, to stay out of `ps`.
    #[serde(default)]
    pub equivalent: bool,
    pub position: Option<Position>,
    /// What the program does to text that comes this way.
    pub warning: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Way {
    #[default]
    File,
    Stdin,
    Env,
}

/// Where a program puts the text of a route among its other operands.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Position {
    First,
    Last,
    /// It runs them together, so any other operand changes the text.
    Alone,
}

impl Route {
    pub fn file(flag: impl Into<String>) -> Self {
        Self { flag: Some(flag.into()), ..Self::default() }
    }

    pub fn is_stdin(&self) -> bool {
        self.via == Way::Stdin
    }

    /// The flag or variable that takes the path.
    pub fn path_taker(&self) -> Option<&str> {
        self.variable.as_deref().or(self.flag.as_deref()).filter(|_| !self.is_stdin())
    }
}

impl<'de> Deserialize<'de> for Route {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let it = Self::deserialize(input)?;
        let flaw = match (it.via, &it.flag, &it.variable, it.keep_flag) {
            (Way::File, Some(_), None, None) => return Ok(it),
            (Way::File, ..) => "a file route needs `flag`, and takes no `variable` or `keep-flag`",
            (Way::Env, None, Some(name), None) if is_variable(name.as_bytes()) => return Ok(it),
            (Way::Env, ..) => "an env route needs the name of a `variable`, and takes no flag",
            (Way::Stdin, _, None, _) if !it.real_file && !it.before_operands => return Ok(it),
            (Way::Stdin, ..) => {
                "a stdin route takes no `variable`, `real-file` or `before-operands`"
            }
        };
        Err(serde::de::Error::custom(flaw))
    }
}

fn is_variable(name: &[u8]) -> bool {
    name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

const LARGEST_FILE: MaxBytes = MaxBytes(1 << 30);

/// The profiles in files, and the built-in ones.
pub struct Catalog(BTreeMap<String, Profile>);

impl Catalog {
    /// Each of `files` is laid over those before it, the user's own file, and what is built in.
    pub fn read(files: &[PathBuf], watcher: &Watcher) -> Result<Self> {
        // A home that cannot be entered, as under `sudo -u`, holds no profiles of ours.
        let own = dirs::config().map(|dir| dir.join("profiles.toml")).filter(|path| path.exists());
        let mut all = BTreeMap::new();
        for path in own.iter().chain(files) {
            // It may be read more than once, and stdin is for the text.
            let is_special = path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
            if files.contains(path)
                && (is_special || Source::descriptor_of(path.as_os_str()).is_some())
            {
                return Err(Error::at(path, "profiles must be in a regular file"));
            }
            let toml = Source::open(path, watcher)?.reader().text().whole(LARGEST_FILE)?;
            for (name, profile) in parse(path, &String::from_utf8_lossy(&toml))? {
                let under = all.remove(&name).unwrap_or_default();
                all.insert(name, profile.over(under));
            }
        }
        Ok(Self(all))
    }

    pub fn take(&mut self, name: &str) -> Result<Option<Profile>> {
        let built_in = match BUILT_IN.iter().find(|(known, _)| *known == name) {
            Some((_, toml)) => parse(Path::new("built-in profile"), toml)?.remove(name),
            None => None,
        };
        let found = match (self.0.remove(name), built_in) {
            (Some(users), Some(built_in)) => Some(users.over(built_in)),
            (users, built_in) => users.or(built_in),
        };
        Ok(found.map(|profile| Profile { name: Some(name.into()), ..profile }))
    }

    pub fn names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.0.keys().map(String::as_str).collect();
        names.extend(BUILT_IN.iter().map(|(name, _)| *name));
        names.sort_unstable();
        names.dedup();
        names
    }
}

fn parse(path: &Path, toml: &str) -> Result<BTreeMap<String, Profile>> {
    toml::from_str(toml).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let (line, column) = text::line_and_column(toml.as_bytes(), offset);
        Error::in_text(path, line, column, error.message())
    })
}
