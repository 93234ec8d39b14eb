//! A context: one or more sources, joined, checked, and read as far as its route needs.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::PathBuf;

use base::system::fd;
use base::{At, BLOCK, Error, Held, Result, Source, text};
use format::{Body, names};
use hash::snapshot;
use nix::poll::PollFlags;
use secrets::{Finding, Redactor, TokenSearch};

use crate::json;
use crate::options::{Options, Secrets};
use crate::pattern::{Pattern, trim_start};
use crate::plan::Facts;
use crate::refusal::{Remedy, refuse};
use crate::template::BLANK_LINE;

/// Up to this size a context is read with no look at its routes: Linux takes it in one argument.
const SMALL: u64 = 128 << 10;
/// How much of a source is read, at most, to check it before the command starts.
const LONGEST_HEAD: usize = 16 << 20;
/// A stream that is silent for this many milliseconds is taken to be live.
const PAUSE: u8 = 100;

/// Is told what is known of a large context as it is read, and ends the reading with an error.
pub type Watch<'a> = dyn FnMut(Facts) -> Result<()> + 'a;

/// How one context is to be read.
#[derive(Clone, Copy, Debug)]
pub struct Reading<'a> {
    pub options: &'a Options,
    pub allow_empty: bool,
    /// Whether the command has a cap on characters.
    pub counts_chars: bool,
    pub secrets: Secrets,
}

#[derive(Debug)]
pub struct Context {
    pub name: OsString,
    /// All of it, or the start of a stream.
    pub held: Held,
    /// What follows `held` in a stream. It can be delivered once.
    pub rest: Vec<Source>,
    /// Where it is one regular file, named by path.
    pub own_path: Option<PathBuf>,
    /// What is done about secrets, and what is refused, as it streams.
    pub secrets: Secrets,
    pub refused: Vec<Pattern>,
}

impl Reading<'_> {
    /// Reads all of `inputs`.
    pub fn hold(self, mut inputs: Vec<Source>, watch: &mut Watch) -> Result<Context> {
        let name = inputs.first().map(Source::name).unwrap_or_default().to_owned();
        let mut own_path = None;
        if let [source] = &inputs[..] {
            if let Some(size) = source.size_hint().filter(|&size| size >= SMALL) {
                watch(Facts { size, ..Facts::default() })?;
            }
            own_path = source.lasting_path();
        }
        let (held, mut parts) = match own_path {
            Some(_) => (self.hold_file(&mut inputs[0])?, Vec::new()),
            None => self.join(&mut inputs, watch)?,
        };
        parts.extend(parts.is_empty().then_some(0..held.size()));
        for (input, part) in inputs.iter().zip(&parts) {
            let text = || Part(&held, part.clone());
            if !self.allow_empty {
                let mut text = text();
                first_content(input.name(), |buffer| text.read(buffer).at(input.name()))?;
            }
            if self.secrets == Secrets::Fail {
                check_found(input.name(), text().first_token()?)?;
            }
        }
        let redacted =
            (self.secrets == Secrets::Redact).then(|| self.redact(&held, &inputs, parts));
        Ok(match redacted.transpose()?.flatten() {
            Some(redacted) => Context::new(name, redacted),
            None => Context { own_path, ..Context::new(name, held) },
        })
    }

    /// Also gives the part that each input takes, if there are several.
    fn join(self, inputs: &mut [Source], watch: &mut Watch) -> Result<(Held, Vec<Range<u64>>)> {
        let (mut holder, mut parts) = (Held::new(self.options.limit), Vec::new());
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
            self.options.limit.check(&name, input.size_hint().unwrap_or(0))?;
            input.expect_bulk();
            // The limit is checked once it is passed, even if a slow source has more.
            let first = SMALL.min(self.options.limit.0.saturating_add(1)) as usize;
            let head = input.take(first)?;
            let is_whole = head.len() < first;
            if is_whole && is_alone {
                return Ok((head.into(), parts)); // the usual case, without a copy
            }
            push(&mut holder, &name, &head)?;
            if !is_whole {
                input.for_each_block(|block| push(&mut holder, &name, block))?;
            }
            parts.push(start..holder.size());
        }
        Ok((holder, parts))
    }

    /// A large regular file holds itself.
    fn hold_file(self, source: &mut Source) -> Result<Held> {
        match source.size_hint() {
            _ if self.options.cache.is_some() => snapshot::take(source, self.options.limit),
            Some(size)
                if (size >= BLOCK as u64 || size > self.options.limit.0)
                    && let Some(file) = source.file() =>
            {
                Ok(Held::of_file(source.name(), file.try_clone().at(source.name())?, size))
            }
            _ => Held::read(source, self.options.limit),
        }
    }

    /// Each input by itself, since its name may say that it is a credential file.
    fn redact(self, all: &Held, inputs: &[Source], parts: Vec<Range<u64>>) -> Result<Option<Held>> {
        let (mut held, mut ready, mut count) = (Held::new(self.options.limit), Vec::new(), 0);
        for (input, part) in inputs.iter().zip(parts) {
            let (name, mut redactor) = (input.name(), Redactor::new(Some(input.name().as_ref())));
            ready.extend(BLANK_LINE.iter().filter(|_| part.start > 0));
            Part(all, part).for_each_block(|block| {
                redactor.feed(block, &mut ready);
                held.push(name, ready.drain(..).as_slice())
            })?;
            let findings = redactor.finish(&mut ready);
            held.push(name, ready.drain(..).as_slice())?;
            if findings.count > 0 {
                self.options.watcher.warn(Error::at(name, format_args!("redacted {findings}")));
            }
            count += findings.count;
        }
        Ok((count > 0).then_some(held))
    }

    /// For a pipe: reads only enough to know that no source is empty. With `looks_ahead` it also
    /// reads what is there already, so that a fault in that is found before the command starts.
    pub fn start(self, inputs: Vec<Source>, looks_ahead: bool) -> Result<Context> {
        let name = inputs.first().map(Source::name).unwrap_or_default().to_owned();
        let (mut held, mut rest) = (None, Vec::new());
        for mut input in inputs {
            let (place, mut head) = (input.name().to_owned(), Vec::new());
            if !self.allow_empty {
                head = first_content(&place, |buffer| input.read(buffer))?;
            }
            let has_ended = looks_ahead && read_ahead(&mut input, &mut head)?;
            if self.secrets == Secrets::Fail {
                check_found(&place, secrets::find_token(&head))?;
            }
            match &mut held {
                None => held = Some(head),
                Some(held) if rest.is_empty() => held.extend([BLANK_LINE, &head].concat()),
                Some(_) => rest.push(Source::from_bytes(place, [BLANK_LINE, &head].concat())),
            }
            rest.extend((!has_ended).then_some(input));
        }
        let context = Context::new(name, held.unwrap_or_default().into());
        Ok(Context { rest, secrets: self.secrets, ..context })
    }
}

pub fn check_found(name: &OsStr, secret: Option<Finding>) -> Result<()> {
    let cause = |found| format!("{}: the context holds {found}", text::name(name));
    Ok(secret.map_or(Ok(()), |found| refuse(cause(found), Remedy::Redact))?)
}

/// Adds the first line and all that comes without a pause. Says whether the source has ended.
fn read_ahead(source: &mut Source, head: &mut Vec<u8>) -> Result<bool> {
    let mut buffer = vec![0; BLOCK];
    let is_silent = |file: &File| !fd::is_ready(file, PollFlags::POLLIN, PAUSE).unwrap_or(false);
    while head.len() < LONGEST_HEAD {
        if source.file().is_some_and(is_silent) && trim_start(head).contains(&b'\n') {
            break;
        }
        match source.read(&mut buffer)? {
            0 => return Ok(true),
            count => head.extend_from_slice(&buffer[..count]),
        }
    }
    Ok(false)
}

/// Reads a text until it shows content, and gives what was read. It is an error if there is none.
fn first_content(
    name: &OsStr,
    mut read: impl FnMut(&mut [u8]) -> Result<usize>,
) -> Result<Vec<u8>> {
    let (mut head, mut buffer, mut judged) = (Vec::new(), [0; 1024], 0);
    while head.len() < LONGEST_HEAD {
        let count = read(&mut buffer)?;
        head.extend_from_slice(&buffer[..count]);
        // Each look starts over, so a long head gets one only when it has doubled.
        if count > 0 && judged > buffer.len() && head.len() < 2 * judged {
            continue;
        }
        judged = head.len();
        if has_content(&head, count == 0) {
            break;
        } else if count == 0 {
            let is_pack = !trim_start(&head).is_empty();
            let detail = if is_pack { ": it is a pack with no content" } else { "" };
            let error = Error::at(name, format_args!("the context is empty{detail}"));
            return Err(error.suggest(Remedy::AllowEmpty));
        }
    }
    Ok(head)
}

/// Whether `head` has more than white space and what a pack has when all its sources have failed:
/// markers, blank sections, the tree, the question and the instructions for the reply.
fn has_content(head: &[u8], is_whole: bool) -> bool {
    let head = trim_start(head);
    // A character may be cut in two.
    if head.is_empty() || !is_whole && head.len() < 3 && !head.is_ascii() {
        return false;
    }
    if !format::may_start_pack(head) {
        return true;
    }
    let end =
        if is_whole { head.len() } else { memchr::memrchr(b'\n', head).map_or(0, |at| at + 1) };
    format::sections(&head[..end]).any(|section| match section {
        // A heading's fence may be yet to come.
        Err((at, _)) => is_whole || head[at..end].trim_ascii_end().contains(&b'\n'),
        Ok(format::Section { name, body: Body::Text(text), .. }) => match str::from_utf8(&name) {
            Ok(names::QUESTION | names::REPLY) => false,
            // A tree that was asked for in place of the files gives their total.
            Ok(names::TREE) => memchr::memmem::find(&text, names::TREE_TOTAL.as_bytes()).is_some(),
            _ => !matches!(trim_start(&text).trim_ascii_end(), b"" | b"[TOON]"),
        },
        Ok(_) => false,
    })
}

/// A part of what is held, to be read.
struct Part<'a>(&'a Held, Range<u64>);

impl Part<'_> {
    fn first_token(self) -> Result<Option<Finding>> {
        if let Some(bytes) = self.0.as_bytes() {
            return Ok(secrets::find_token(&bytes[self.1.start as usize..self.1.end as usize]));
        }
        let mut search = TokenSearch::default();
        self.for_each_block(|block| {
            search.feed(block);
            Ok(())
        })?;
        Ok(search.finish())
    }

    fn for_each_block(mut self, mut each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut buffer = vec![0; BLOCK];
        loop {
            match self.read(&mut buffer).at("context")? {
                0 => return Ok(()),
                count => each(&buffer[..count])?,
            }
        }
    }
}

impl Read for Part<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = (self.1.end - self.1.start).min(buffer.len() as u64) as usize;
        self.0.read_at(&mut buffer[..count], self.1.start).map_err(io::Error::other)?;
        self.1.start += count as u64;
        Ok(count)
    }
}

impl Context {
    pub fn new(name: OsString, held: Held) -> Self {
        let (rest, own_path, secrets, refused) = Default::default();
        Self { name, held, rest, own_path, secrets, refused }
    }

    /// As much as is held.
    pub fn text(&self) -> impl Read {
        Part(&self.held, 0..self.held.size())
    }

    /// `longest_argument` is the most that could go inline.
    pub fn facts(
        &self,
        longest_argument: u64,
        max_chars: Option<u64>,
        is_in_json: bool,
    ) -> Result<Facts> {
        let size = self.held.size();
        let mut facts: Option<Facts> = None;
        if size <= longest_argument {
            self.held.for_each_block(|block| {
                let found = Facts::new(block, size);
                facts.get_or_insert(found).has_nul |= found.has_nul;
                Ok(())
            })?;
        }
        let (mut chars, mut escapes) = (0, 0);
        if let Some(cap) = max_chars {
            // A character has at most four bytes, so this many bytes settle the question.
            self.held.for_each_block_within(cap.saturating_add(1).saturating_mul(4), |block| {
                chars += text::count_chars(block) as u64;
                Ok(())
            })?;
        }
        if is_in_json {
            let mut text = Vec::new();
            self.text().read_to_end(&mut text).at(&self.name)?;
            escapes = json::escaped(&self.name, &text)?.len() as u64 - size;
        }
        Ok(Facts { size, chars, escapes, ..facts.unwrap_or_default() })
    }
}
