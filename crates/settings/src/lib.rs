//! Finds and reads the configuration files. What a key means is for the programs to say.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use base::system::dirs;
use base::{Error, MaxBytes, Result, Source, Watcher, text};
use toml::de::{DeTable, DeValue};

const PROJECT_FILE: &str = ".ctx/config.toml";
const LARGEST_FILE: MaxBytes = MaxBytes(64 << 10);

pub struct File {
    /// A project's is relative to the working directory.
    pub path: PathBuf,
    /// The project's directory, or `None` for the user's own file.
    pub project: Option<PathBuf>,
}

pub struct Setting<'a> {
    pub file: &'a File,
    /// The names of the tables that it stands in, joined by dots. Empty at the top of the file.
    pub table: String,
    pub key: String,
    pub value: Value,
    line: usize,
    column: usize,
}

#[derive(PartialEq)]
pub enum Value {
    Switch(bool),
    /// A string or a number.
    One(String),
    List(Vec<String>),
}

/// The nearest project's file and then the user's own, if they exist.
pub fn find() -> Vec<File> {
    let here = std::env::current_dir().unwrap_or_default();
    let project = here.ancestors().enumerate().find_map(|(levels, dir)| {
        let path = Path::new(&"../".repeat(levels)).join(PROJECT_FILE);
        path.exists().then(|| File { path, project: Some(dir.into()) })
    });
    let own = dirs::config().map(|dir| dir.join("config.toml")).filter(|path| path.exists());
    project.into_iter().chain(own.map(|path| File { path, project: None })).collect()
}

impl File {
    /// The settings, in the order of their lines.
    pub fn read(&self) -> Result<Vec<Setting<'_>>> {
        // A link in a clone could lead to stdin, or to a device that never answers.
        if !self.path.is_file() {
            return Err(Error::at(&self.path, "not a regular file"));
        }
        let mut source = Source::open(&self.path, &Watcher::default())?;
        let bytes =
            source.reader().text().whole(LARGEST_FILE).map_err(|error| match error.kind() {
                base::Kind::TooLarge => Error::at(&self.path, "larger than 64 KiB"),
                _ => error,
            })?;
        let toml = str::from_utf8(&bytes)
            .map_err(|error| self.fault(&bytes, error.valid_up_to(), "not UTF-8"))?;
        let top = DeTable::parse(toml).map_err(|error| {
            self.fault(&bytes, error.span().unwrap_or_default().start, error.message())
        })?;
        let (mut settings, mut tables) = (Vec::new(), vec![(String::new(), top.get_ref())]);
        while let Some((table, entries)) = tables.pop() {
            for (key, value) in entries {
                let (offset, key) = (key.span().start, key.get_ref().to_string());
                let value = match value.get_ref() {
                    DeValue::Table(inner) => {
                        let name = if table.is_empty() { key } else { format!("{table}.{key}") };
                        tables.push((name, inner));
                        continue;
                    }
                    DeValue::Boolean(on) => Some(Value::Switch(*on)),
                    DeValue::Array(items) => {
                        let items = items.iter().map(|item| spelled(item.get_ref()));
                        items.collect::<Option<_>>().map(Value::List)
                    }
                    one => spelled(one).map(Value::One),
                };
                let cause = "expected a string, a number, true, false, or a list of strings";
                let value = value.ok_or_else(|| self.fault(&bytes, offset, cause))?;
                let (line, column) = text::line_and_column(&bytes, offset);
                settings.push(Setting {
                    file: self,
                    table: table.clone(),
                    key,
                    value,
                    line,
                    column,
                });
            }
        }
        settings.sort_by_key(|setting| (setting.line, setting.column));
        Ok(settings)
    }

    fn fault(&self, bytes: &[u8], offset: usize, cause: &str) -> Error {
        let (line, column) = text::line_and_column(bytes, offset);
        Error::in_text(&self.path, line, column, cause)
    }
}

/// As it would be written on a command line.
fn spelled(value: &DeValue) -> Option<String> {
    match value {
        DeValue::String(text) if !text.contains('\0') => Some(text.to_string()),
        DeValue::Integer(it) => {
            Some(i64::from_str_radix(it.as_str(), it.radix()).ok()?.to_string())
        }
        DeValue::Float(number) => Some(number.as_str().into()),
        _ => None,
    }
}

impl Setting<'_> {
    /// `FILE:LINE:COLUMN: KEY: cause`.
    pub fn fault(&self, cause: impl Display) -> Error {
        let key = text::abridged(self.key.as_bytes(), 60);
        Error::in_text(&self.file.path, self.line, self.column, format_args!("{key}: {cause}"))
    }

    /// Its strings and numbers.
    pub fn values(&self) -> &[String] {
        match &self.value {
            Value::Switch(_) => &[],
            Value::One(one) => std::slice::from_ref(one),
            Value::List(list) => list,
        }
    }
}
