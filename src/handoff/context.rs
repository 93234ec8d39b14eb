//! A context: one or more sources, joined, and read as far as its route needs.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use super::plan::Facts;
use super::profile::Profile;
use super::template::BLANK_LINE;
use crate::hash::snapshot;
use crate::io::{At, BLOCK, Error, Held, Holder, MaxBytes, Result, Source, text};
use crate::operand::Input;

/// How contexts are to be read.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub limit: MaxBytes,
    pub allow_empty: bool,
    /// It is bound for the verified cache, which needs a copy that cannot change.
    pub for_cache: bool,
}

/// A context that can be read any number of times.
#[derive(Debug)]
pub struct Context {
    pub name: OsString,
    pub held: Held,
    /// Where it is one regular file, named by path.
    pub own_path: Option<PathBuf>,
}

impl Reading {
    pub fn hold(self, mut inputs: Vec<Input>) -> Result<Context> {
        let name = inputs.first().map(Input::name).unwrap_or_default().to_owned();
        if let [Input::Source(source)] = &mut inputs[..]
            && let Some(path) = source.lasting_path()
        {
            let held = self.hold_file(source)?;
            self.check_not_empty(&name, held.size())?;
            return Ok(Context { name, held, own_path: Some(path) });
        }
        let mut holder = Holder::new(self.limit);
        for (index, input) in inputs.iter_mut().enumerate() {
            if index > 0 {
                holder.push(input.name(), BLANK_LINE)?;
            }
            let before = holder.size();
            match input {
                Input::Bytes { name, bytes } => holder.push(name, &std::mem::take(bytes))?,
                Input::Source(source) => holder.read(source)?,
            }
            self.check_not_empty(input.name(), holder.size() - before)?;
        }
        Ok(Context { name, held: holder.finish()?, own_path: None })
    }

    /// A large regular file holds itself.
    fn hold_file(self, source: &mut Source) -> Result<Held> {
        match source.size_hint() {
            _ if self.for_cache => snapshot::take(source, self.limit),
            Some(size) if size >= BLOCK as u64 || size > self.limit.max_bytes => {
                let name = source.name().to_owned();
                Ok(Held::File { file: source.file().try_clone().at(&name)?, name, size })
            }
            _ => Held::read(source, self.limit),
        }
    }

    /// For a pipe: reads only enough to know that no source is empty.
    pub fn start(self, inputs: Vec<Input>) -> Result<Vec<Input>> {
        let mut started = Vec::new();
        for mut input in inputs {
            if !started.is_empty() {
                started.push(Input::literal(BLANK_LINE));
            }
            match &mut input {
                Input::Bytes { name, bytes } => self.check_not_empty(name, bytes.len() as u64)?,
                Input::Source(_) if self.allow_empty => {}
                Input::Source(source) => {
                    let first = source.take(1)?;
                    self.check_not_empty(source.name(), first.len() as u64)?;
                    started.push(Input::literal(&first));
                }
            }
            started.push(input);
        }
        Ok(started)
    }

    fn check_not_empty(self, name: &OsStr, size: u64) -> Result<()> {
        match size > 0 || self.allow_empty {
            true => Ok(()),
            false => {
                Err(Error::at(name, "the context is empty").advise("--allow-empty permits that"))
            }
        }
    }
}

impl Context {
    /// `longest_argument` is the most that could go inline.
    pub fn facts(&self, longest_argument: u64, profile: &Profile) -> Result<Facts> {
        let size = self.held.size();
        let mut facts: Option<Facts> = None;
        if size <= longest_argument {
            self.held.for_each_block(|block| {
                let found = Facts::new(block, size);
                facts.get_or_insert(found).has_nul |= found.has_nul;
                Ok(())
            })?;
        }
        let mut chars = 0;
        if let Some(cap) = profile.stdin_max_chars {
            // A character has at most four bytes, so this many bytes settle the question.
            self.held.for_each_block_within(cap.saturating_add(1).saturating_mul(4), |block| {
                chars += text::count_chars(block) as u64;
                Ok(())
            })?;
        }
        Ok(Facts { size, chars, ..facts.unwrap_or_default() })
    }
}
