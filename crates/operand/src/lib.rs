//! The sources of `ctx-launch` and `ctx-pack`: `[NAME=]SOURCE`, the environment, and the default.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

pub mod stored;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use base::system::dirs;
use base::{At, Error, Event, Result, Source, text};
use stored::Fetcher;

pub const ENV_PREFIX: &str = "CTX_CONTEXT";
const DEFAULT_PIN: &str = "ctx:default";

/// What an operand stands for.
#[derive(Clone, Debug)]
pub enum Operand {
    /// A file, a directory, a descriptor or `-`.
    Path(OsString),
    /// With the name that it goes by.
    Variable { variable: OsString, name: OsString },
    /// `ctx:ID` or `ctx:NAME`.
    Stored(OsString),
}

/// Whether something is at `path`. An existing path wins over every other reading of an operand.
fn exists(path: &OsStr) -> bool {
    std::fs::symlink_metadata(path).is_ok()
}

/// Splits off a `NAME=` that `is_name` accepts.
pub fn split_name(operand: &OsStr, is_name: impl Fn(&[u8]) -> bool) -> (Option<&OsStr>, &OsStr) {
    let bytes = operand.as_bytes();
    match bytes.iter().position(|&byte| byte == b'=') {
        Some(equals) if equals > 0 && is_name(&bytes[..equals]) && !exists(operand) => {
            (Some(OsStr::from_bytes(&bytes[..equals])), OsStr::from_bytes(&bytes[equals + 1..]))
        }
        _ => (None, operand),
    }
}

impl Operand {
    pub fn parse(source: &OsStr) -> Vec<Self> {
        let behind = |scheme: &str| {
            source.as_bytes().strip_prefix(scheme.as_bytes()).filter(|_| !exists(source))
        };
        if let Some(variable) = behind("env:").map(OsStr::from_bytes) {
            return vec![Self::Variable { variable: variable.into(), name: variable.into() }];
        }
        if let Some(names) = behind("ctx:") {
            let stored = |name: &[u8]| {
                let name = name.strip_prefix(b"ctx:").unwrap_or(name);
                Self::Stored(OsString::from_vec([b"ctx:", name].concat()))
            };
            return names.split(|&byte| byte == b',').map(stored).collect();
        }
        vec![Self::Path(source.into())]
    }

    /// `PREFIX`, and then each `PREFIX_NAME` by name, if they are set and not empty.
    pub fn environment(prefix: &OsStr) -> Vec<Self> {
        let mut variables: Vec<OsString> = std::env::vars_os()
            .filter(|(_, value)| !value.is_empty())
            .map(|(variable, _)| variable)
            .collect();
        variables.sort();
        let operand = |variable: OsString| {
            let name = match variable.as_bytes().strip_prefix(prefix.as_bytes())? {
                [] => variable.clone(),
                [b'_', name @ ..] if !name.is_empty() => OsStr::from_bytes(name).into(),
                _ => return None,
            };
            Some(Self::Variable { variable, name })
        };
        variables.into_iter().filter_map(operand).collect()
    }

    /// The first of the default sources that is there. The watcher is told which.
    pub fn default(fetcher: &Fetcher) -> Result<Vec<Self>> {
        let mut found = Self::environment(ENV_PREFIX.as_ref());
        if found.is_empty() {
            let here = std::env::current_dir().at(".")?;
            // Relative, so that a pack does not depend on where the project lies.
            let mut above = (0..here.ancestors().count())
                .map(|levels| Path::new(&"../".repeat(levels)).join(".ctx/context"));
            let of_project = above.find(|path| path.exists());
            of_project.as_deref().map_or(Ok(()), check_inside)?;
            let of_user = || dirs::config().map(|dir| dir.join("context")).filter(|it| it.exists());
            let path = of_project.or_else(of_user);
            found.extend(path.map(|path| Self::Path(path.into())));
        }
        if found.is_empty() && fetcher.has(DEFAULT_PIN.as_ref())? {
            found.push(Self::Stored(DEFAULT_PIN.into()));
        }
        if found.is_empty() {
            return Err(Error::new("there is no default context").advise(
                "name a source, set CTX_CONTEXT, write .ctx/context, or pin one as default",
            ));
        }
        let names: Vec<String> =
            found.iter().map(|operand| text::name(operand.spelling())).collect();
        let note = format!("using the default context: {}", names.join(", "));
        fetcher.watcher.tell(Event::Note(note));
        Ok(found)
    }

    /// As the user would write it.
    pub fn spelling(&self) -> OsString {
        match self {
            Self::Path(spelling) | Self::Stored(spelling) => spelling.clone(),
            Self::Variable { variable, .. } => {
                OsString::from_vec([b"env:", variable.as_bytes()].concat())
            }
        }
    }

    pub fn open(&self, fetcher: &Fetcher) -> Result<Source> {
        match self {
            Self::Stored(name) => fetcher.open(name),
            Self::Path(path) => Source::open(path, &fetcher.watcher),
            Self::Variable { variable, .. } => match std::env::var_os(variable) {
                Some(value) => Ok(Source::from_bytes(self.spelling(), value.into_vec())),
                None => Err(Error::at(variable, "no such environment variable")),
            },
        }
    }
}

/// A project's `.ctx/context` comes with a clone, so it must not be a link to the user's other files.
fn check_inside(context: &Path) -> Result<()> {
    let project = Path::new(".").join(context.ancestors().nth(2).unwrap_or(context));
    match context.canonicalize().at(context)?.starts_with(project.canonicalize().at(&project)?) {
        true => Ok(()),
        false => Err(Error::at(context, "it is a link that leads out of the project")
            .advise("name that file as a source if it is to be sent")),
    }
}

/// Refuses a descriptor that is named twice: the second reading would silently be empty.
pub fn check_read_once<'a>(operands: impl IntoIterator<Item = &'a Operand>) -> Result<()> {
    let mut descriptors = Vec::new();
    for operand in operands {
        if let Operand::Path(path) = operand
            && let Some(number) = Source::descriptor_of(path)
        {
            if descriptors.contains(&number) {
                return Err(Error::at(path, "a descriptor can be read once, but is named twice"));
            }
            descriptors.push(number);
        }
    }
    Ok(())
}
