//! Finding the profile of a command, among those built in and those in files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base::system::dirs;
use base::{Error, MaxBytes, Result, Source, Watcher, text};

use super::format::Profile;
use crate::template::{Word, literal};
use crate::{launcher, wrapper};

/// Each is parsed only when its program is started.
const BUILT_IN: &[(&str, &str)] = &[
    ("aichat", include_str!("../profiles/aichat.toml")),
    ("aider", include_str!("../profiles/aider.toml")),
    ("claude", include_str!("../profiles/claude.toml")),
    ("codex", include_str!("../profiles/codex.toml")),
    ("copilot", include_str!("../profiles/copilot.toml")),
    ("crush", include_str!("../profiles/crush.toml")),
    ("gemini", include_str!("../profiles/gemini.toml")),
    ("llama-cli", include_str!("../profiles/llama-cli.toml")),
    ("llm", include_str!("../profiles/llm.toml")),
    ("ollama", include_str!("../profiles/ollama.toml")),
    ("opencode", include_str!("../profiles/opencode.toml")),
    ("pi", include_str!("../profiles/pi.toml")),
    ("qwen", include_str!("../profiles/qwen.toml")),
    ("sgpt", include_str!("../profiles/sgpt.toml")),
];

const LARGEST_FILE: MaxBytes = MaxBytes(1 << 30);

impl Profile {
    /// The profile called `name`, or else that of the program that `words` start. Each of `files`
    /// is laid over those before it, the user's own file, and what is built in.
    pub fn of(
        words: &[Word],
        name: Option<&str>,
        files: &[PathBuf],
        watcher: &Watcher,
    ) -> Result<Self> {
        let mut catalog = Catalog::read(files, watcher)?;
        if let Some(name) = name {
            return catalog.take(name)?.ok_or_else(|| {
                let known = catalog.names().join(", ");
                Error::at(name, "no such profile").advise(format_args!("there are {known}"))
            });
        }
        for name in launcher::names(words) {
            if let Some(profile) = catalog.take(&String::from_utf8_lossy(name))? {
                return Ok(profile);
            }
        }
        let Some((index, name)) = wrapper::suspect(words, &catalog.names()) else {
            return Ok(Self::default());
        };
        let is_script = literal(&words[index]).is_none_or(|word| word.contains(&b' '));
        Ok(catalog.take(&name)?.unwrap_or_default().suspected(index, is_script))
    }

    /// What is left of a profile where its program may run elsewhere, or not get the text at all.
    fn suspected(self, index: usize, is_script: bool) -> Self {
        let mut refuse = self.refuse;
        refuse.iter_mut().for_each(|all| all.retain(|pattern| !pattern.is_anywhere()));
        Self {
            suspected_at: Some(index),
            refuse,
            stdin_max_bytes: self.stdin_max_bytes.filter(|&cap| cap == 0 && !is_script),
            arguments: self.arguments,
            ..Self::default()
        }
    }
}

/// The profiles in files.
struct Catalog(BTreeMap<String, Profile>);

impl Catalog {
    fn read(files: &[PathBuf], watcher: &Watcher) -> Result<Self> {
        // A home that cannot be entered, as under `sudo -u`, holds no profiles of ours.
        let own = dirs::config().map(|dir| dir.join("profiles.toml")).filter(|path| path.exists());
        let mut all = BTreeMap::new();
        for path in own.iter().chain(files) {
            let toml = Source::open(path, watcher)?.reader().text().whole(LARGEST_FILE)?;
            for (name, profile) in parse(path, &String::from_utf8_lossy(&toml))? {
                let under = all.remove(&name).unwrap_or_default();
                all.insert(name, profile.over(under));
            }
        }
        Ok(Self(all))
    }

    fn take(&mut self, name: &str) -> Result<Option<Profile>> {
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

    fn names(&self) -> Vec<&str> {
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
