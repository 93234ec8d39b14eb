//! A context: one or more sources, joined, and read as far as its route needs.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::ops::Range;
use std::path::PathBuf;

use base::{At, BLOCK, Error, Held, MaxBytes, Result, Source, text};
use hash::snapshot;

use crate::hollow::Scan;
use crate::json;
use crate::pattern::{Sightings, trim_start};
use crate::plan::Facts;
use crate::profile::Profile;
use crate::refusal::Remedy;
use crate::slot::CommandLine;
use crate::template::BLANK_LINE;

/// Up to this size a context is read with no look at its routes: Linux takes it in one argument.
const SMALL: u64 = 128 << 10;
/// How much of a stream is held back, at most, to see whether it is a pack with no content.
const LONGEST_HOLLOW_STREAM: usize = 64 << 20;

/// Is told what is known of a large context as it is read, and ends the reading with an error.
pub type Watch<'a> = dyn FnMut(Facts) -> Result<()> + 'a;

/// How contexts are to be read.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub limit: MaxBytes,
    pub allow_empty: bool,
    /// It is bound for the verified cache, which needs a copy that cannot change.
    pub for_cache: bool,
    /// The command has a cap on characters.
    pub counts_chars: bool,
}

/// A context that can be read any number of times.
#[derive(Debug)]
pub struct Context {
    pub name: OsString,
    pub held: Held,
    /// Where it is one regular file, named by path.
    pub own_path: Option<PathBuf>,
}

/// The contexts, by number.
#[derive(Debug)]
pub enum Contexts {
    Held(Vec<Option<Context>>),
    /// Bound for pipes. Each can be delivered once.
    Streams(Vec<Option<Vec<Source>>>),
}

impl Contexts {
    /// As much of a context's text as is known.
    pub fn text(&self, number: usize) -> Option<Box<dyn Read + '_>> {
        match self {
            Self::Held(contexts) => Some(Box::new(contexts[number].as_ref()?.text())),
            Self::Streams(streams) => {
                streams[number].as_ref()?.first()?.bytes().map(json::starting_with)
            }
        }
    }

    /// What each context holds of the patterns that the plan for `line` depends on.
    pub fn sightings(&self, line: &CommandLine) -> Result<Vec<Sightings>> {
        match self {
            Self::Held(contexts) => (contexts.iter().enumerate())
                .map(|(number, context)| match context {
                    Some(it) => Sightings::of(&line.patterns(number), || it.text()).at(&it.name),
                    None => Ok(Sightings::default()),
                })
                .collect(),
            Self::Streams(streams) => (streams.iter().enumerate())
                .map(|(number, sources)| {
                    let sources = || sources.iter().flatten();
                    let known: Vec<&[u8]> = sources().filter_map(Source::bytes).collect();
                    let known = known.concat();
                    let mut found =
                        Sightings::of(&line.patterns(number), || &known[..]).at("context")?;
                    found.is_partial = sources().any(|source| source.bytes().is_none());
                    Ok(found)
                })
                .collect(),
        }
    }
}

impl Reading {
    pub fn hold(self, mut inputs: Vec<Source>, watch: &mut Watch) -> Result<Context> {
        let name = inputs.first().map(Source::name).unwrap_or_default().to_owned();
        if let [source] = &mut inputs[..] {
            if let Some(size) = source.size_hint().filter(|&size| size >= SMALL) {
                watch(Facts { size, ..Facts::default() })?;
            }
            if let Some(path) = source.lasting_path() {
                let held = self.hold_file(source)?;
                self.check_has_content(&name, &held, 0..held.size())?;
                return Ok(Context { name, held, own_path: Some(path) });
            }
        }
        let (held, parts) = self.join(&mut inputs, watch)?;
        for (input, part) in inputs.iter().zip(parts) {
            self.check_has_content(input.name(), &held, part)?;
        }
        Ok(Context { name, held, own_path: None })
    }

    /// Also gives the part that each input takes.
    fn join(self, inputs: &mut [Source], watch: &mut Watch) -> Result<(Held, Vec<Range<u64>>)> {
        let (mut holder, mut parts) = (Held::new(self.limit), Vec::new());
        let mut facts = Facts { is_partial: true, ..Facts::default() };
        let mut push = |holder: &mut Held, name: &OsStr, bytes: &[u8]| {
            facts.size += bytes.len() as u64;
            if self.counts_chars {
                facts.chars += text::count_chars(bytes) as u64;
            }
            if facts.size >= SMALL {
                watch(facts)?;
            }
            holder.push(name, bytes)
        };
        let is_alone = inputs.len() == 1;
        for input in inputs {
            let name = input.name().to_owned();
            if !parts.is_empty() {
                push(&mut holder, &name, BLANK_LINE)?;
            }
            let start = holder.size();
            self.limit.check(&name, input.size_hint().unwrap_or(0))?;
            input.expect_bulk();
            // The limit is checked once it is passed, even if a slow source has more.
            let first = SMALL.min(self.limit.0.saturating_add(1)) as usize;
            let head = input.take(first)?;
            let is_whole = head.len() < first;
            if is_whole && is_alone {
                parts.push(0..head.len() as u64);
                return Ok((head.into(), parts)); // the usual case, without a copy
            }
            push(&mut holder, &name, &head)?;
            if !is_whole {
                input.for_each_block(|block| push(&mut holder, &name, block))?;
            }
            self.check_not_empty(&name, holder.size() - start)?;
            parts.push(start..holder.size());
        }
        Ok((holder, parts))
    }

    /// A large regular file holds itself.
    fn hold_file(self, source: &mut Source) -> Result<Held> {
        match source.size_hint() {
            _ if self.for_cache => snapshot::take(source, self.limit),
            Some(size)
                if (size >= BLOCK as u64 || size > self.limit.0)
                    && let Some(file) = source.file() =>
            {
                Ok(Held::of_file(source.name(), file.try_clone().at(source.name())?, size))
            }
            _ => Held::read(source, self.limit),
        }
    }

    /// For a pipe: reads only enough to know that no source is empty, and with `needs_start` to
    /// know how each starts.
    pub fn start(self, inputs: Vec<Source>, needs_start: bool) -> Result<Vec<Source>> {
        let mut started = Vec::new();
        for mut input in inputs {
            if !started.is_empty() {
                started.push(Source::from_bytes("context", BLANK_LINE.to_vec()));
            }
            match input.bytes() {
                Some(bytes) => self.check_has_content(
                    input.name(),
                    &bytes.to_vec().into(),
                    0..bytes.len() as u64,
                )?,
                None if self.allow_empty && !needs_start => {}
                None => {
                    let mut head = match self.allow_empty {
                        true => Vec::new(),
                        false => self.first_content(&mut input)?,
                    };
                    if needs_start {
                        self.read_past_blanks(&mut input, &mut head)?;
                    }
                    started.push(Source::from_bytes(input.name(), head));
                }
            }
            started.push(input);
        }
        Ok(started)
    }

    /// Adds to `head` until it has four bytes behind its white space, so a whole character.
    fn read_past_blanks(self, source: &mut Source, head: &mut Vec<u8>) -> Result<()> {
        let (mut blanks, mut buffer) = (0, [0; 4096]);
        loop {
            blanks = head.len() - trim_start(&head[blanks..]).len();
            let count = if head.len() < blanks + 4 { source.read(&mut buffer)? } else { 0 };
            if count == 0 {
                return Ok(());
            }
            head.extend_from_slice(&buffer[..count]);
            self.limit.check(source.name(), blanks as u64)?;
        }
    }

    fn first_content(self, source: &mut Source) -> Result<Vec<u8>> {
        let (mut head, mut scan, mut buffer) = (Vec::new(), Scan::default(), [0; 4096]);
        while head.is_empty() || scan.is_in_doubt() && head.len() < LONGEST_HOLLOW_STREAM {
            let count = source.read(&mut buffer)?;
            if count == 0 {
                self.check_not_empty(source.name(), head.len() as u64)?;
                return check_not_hollow(source.name(), scan).map(|()| head);
            }
            scan.feed(&buffer[..count]);
            head.extend_from_slice(&buffer[..count]);
        }
        Ok(head)
    }

    fn check_has_content(self, name: &OsStr, held: &Held, part: Range<u64>) -> Result<()> {
        if self.allow_empty {
            return Ok(());
        }
        self.check_not_empty(name, part.end - part.start)?;
        let (mut text, mut scan, mut buffer) = (Part { held, part }, Scan::default(), [0; 4096]);
        while !scan.has_content() {
            match text.read(&mut buffer).at(name)? {
                0 => return check_not_hollow(name, scan),
                count => scan.feed(&buffer[..count]),
            }
        }
        Ok(())
    }

    fn check_not_empty(self, name: &OsStr, size: u64) -> Result<()> {
        match size > 0 || self.allow_empty {
            true => Ok(()),
            false => Err(empty(name, "")),
        }
    }
}

fn check_not_hollow(name: &OsStr, scan: Scan) -> Result<()> {
    if scan.ends_hollow() { Err(empty(name, ": it is a pack with no content")) } else { Ok(()) }
}

fn empty(name: &OsStr, detail: &str) -> Error {
    Error::at(name, format_args!("the context is empty{detail}")).suggest(Remedy::AllowEmpty)
}

/// Reads a part of what is held.
struct Part<'a> {
    held: &'a Held,
    part: Range<u64>,
}

impl Read for Part<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Range { start, end } = self.part;
        let count = (end - start).min(buffer.len() as u64) as usize;
        self.held.read_at(&mut buffer[..count], start).map_err(io::Error::other)?;
        self.part.start += count as u64;
        Ok(count)
    }
}

impl Context {
    pub fn text(&self) -> impl Read {
        Part { held: &self.held, part: 0..self.held.size() }
    }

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
