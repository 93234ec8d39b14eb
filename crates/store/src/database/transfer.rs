//! Carrying entries to another store: as an export stream of JSON Lines, or as ready-made chunks.

use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, BufReader, Cursor, Read};

use base::{At, BLOCK, Drain, Error, Reader, Result, text};
use base64::prelude::{BASE64_STANDARD, Engine};
use hash::{Digest, Hasher};
use hashbrown::HashSet;

use super::chunks::Content;
use super::entries::Details;
use super::fault::Outcome;
use super::transaction::{Row, Transaction};
use crate::name::{Name, PinName, Tag};
use crate::request::{Chunked, Imported};
use crate::stream::{Encoder, FORMAT, Header, Line, VERSION};

/// Room for an entry with 200,000 references.
const LONGEST_LINE: u64 = 16 << 20;

impl Transaction<'_> {
    /// With no names, everything.
    pub fn export(&self, names: &[Name], output: &mut Drain) -> Outcome<()> {
        let rows = self.select_or_all(names, true)?;
        // A whole export is the way out of a damaged store, so it trusts no index.
        let mut pins = match names {
            [] => self.pins()?,
            _ => (rows.iter().map(|row| Ok((row.hash, self.pins_of(row.hash)?))))
                .collect::<Outcome<_>>()?,
        };
        let mut encoder = Encoder::default();
        output(encoder.header().as_bytes())?;
        for row in rows {
            let Row { hash, size, created, expires, refs, tags, .. } = row.clone();
            let pins = pins.remove(&hash).into_iter().flatten().map(PinName).collect();
            let tags = tags.into_iter().map(Tag).collect();
            let entry = Line::Entry { hash, size, created, expires, tags, refs, pins };
            output(encoder.line(&entry).as_bytes())?;
            self.read(&row, &mut |bytes| {
                encoder.data(bytes).try_for_each(|line| output(line.as_bytes()))
            })?;
        }
        Ok(output(encoder.end().as_bytes())?)
    }

    /// Takes one or more streams. Any error undoes the whole transaction.
    pub fn import(&self, input: &mut Reader, move_pins: bool) -> Outcome<Imported> {
        let (mut lines, mut imported) = (Lines::new(input), Imported::default());
        let (mut hashes, mut targets) = (Vec::new(), HashSet::<Digest>::new());
        while lines.header()? {
            let mut next = lines.next()?;
            while let Line::Entry { hash, size, created, expires, tags, refs, pins } = next {
                let place = lines.place();
                let mut data = Data { lines: &mut lines, part: Cursor::default(), following: None };
                let content = self.write_chunks(&mut Reader::of_sized(&place, &mut data, size))?;
                next = data.following.ok_or_else(|| lines.error("the stream is cut off"))?;
                check_content(&place, &content, hash, size)?;
                targets.extend(&refs);
                let tags = tags.into_iter().map(|tag| tag.0).collect();
                self.put_entry(content, Details { created, expires, refs, tags })?;
                hashes.push(hash);
                for PinName(name) in pins {
                    match self.pinned_as(&name)? {
                        Some(other) if other != hash && !move_pins => imported.kept_pins.push(name),
                        _ => imported.moved_pins.extend(self.move_pin(&name, hash)?),
                    }
                }
            }
            if !matches!(next, Line::End(hash) if hash == lines.hash_before) {
                return Err(lines.error("the stream has been altered").into());
            }
        }
        self.check_targets(targets, |cause| lines.error(cause))?;
        imported.ids = hashes.into_iter().map(|hash| self.id(hash)).collect::<Outcome<_>>()?;
        Ok(imported)
    }

    /// As `import`, for content that is in chunks already.
    pub fn import_chunks(&self, entries: &[Chunked], input: &mut Reader) -> Outcome<Imported> {
        let name = input.name().to_owned();
        let mut input = BufReader::with_capacity(BLOCK, input);
        for entry in entries {
            let &Chunked { hash, size, created, expires, chunks, .. } = entry;
            let content = self.write_frames(&name, &mut input, chunks)?;
            check_content(&name, &content, hash, size)?;
            let (refs, tags) = (entry.refs.clone(), entry.tags.iter().map(|tag| tag.0.clone()));
            self.put_entry(content, Details { created, expires, refs, tags: tags.collect() })?;
        }
        if !input.fill_buf().at(&name)?.is_empty() {
            return Err(Error::at(name, "there are more chunks than the entries have").into());
        }
        let targets = entries.iter().flat_map(|entry| &entry.refs).copied().collect();
        self.check_targets(targets, |cause| Error::at(&name, cause))?;
        let ids = entries.iter().map(|entry| self.id(entry.hash)).collect::<Outcome<_>>()?;
        Ok(Imported { ids, ..Imported::default() })
    }

    fn check_targets(
        &self,
        targets: HashSet<Digest>,
        error: impl Fn(String) -> Error,
    ) -> Outcome<()> {
        for target in targets {
            let cause = || format!("{} is referred to, but is not in the stream", target.id());
            self.row(target)?.ok_or_else(|| error(cause()))?;
        }
        Ok(())
    }
}

fn check_content(place: &OsStr, content: &Content, hash: Digest, size: u64) -> Result<()> {
    match (content.hash, content.size) == (hash, size) {
        true => Ok(()),
        false => Err(Error::at(place, format!("the content of {} has been altered", hash.id()))),
    }
}

struct Lines<'a> {
    name: OsString,
    text: BufReader<Reader<'a>>,
    line: Vec<u8>,
    number: usize,
    hasher: Hasher,
    /// Of this stream's lines before the last one read.
    hash_before: Digest,
}

impl<'a> Lines<'a> {
    fn new(input: &'a mut Reader) -> Self {
        let name = input.name().to_owned();
        let text = BufReader::with_capacity(BLOCK, Reader::of_sized(&name, input, 0).text());
        let (hasher, hash_before) = (Hasher::default(), Digest([0; 32]));
        Self { name, text, line: Vec::new(), number: 0, hasher, hash_before }
    }

    fn place(&self) -> OsString {
        OsString::from_iter([&*self.name, format!(":{}", self.number.max(1)).as_ref()])
    }

    fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::at(self.place(), cause).advise("nothing was imported")
    }

    /// Moves to the next line that is not blank, if there is one.
    fn advance(&mut self) -> Result<bool> {
        loop {
            self.line.clear();
            let mut most = (&mut self.text).take(LONGEST_LINE);
            let length = most.read_until(b'\n', &mut self.line).at(&self.name)?;
            self.number += usize::from(length > 0);
            let line = self.line.trim_ascii();
            match length as u64 {
                0 => return Ok(false),
                LONGEST_LINE => return Err(self.error("the line is longer than 16 MiB")),
                _ if line.is_empty() => continue,
                _ => self.hash_before = self.hasher.clone().finish(),
            }
            self.hasher.update(line);
            self.hasher.update(b"\n");
            return Ok(true);
        }
    }

    /// Whether another stream starts.
    fn header(&mut self) -> Result<bool> {
        let is_first = self.number == 0;
        self.hasher = Hasher::default();
        if !self.advance()? && !is_first {
            return Ok(false);
        }
        match serde_json::from_slice(&self.line) {
            Ok(Header { format, version: VERSION }) if format == FORMAT => Ok(true),
            Ok(Header { format, version }) if format == FORMAT => Err(self
                .error(format_args!("the stream has format version {version}, not {VERSION}"))
                .advise("upgrade ctxpipe")),
            _ => Err(self.error("not the start of a ctx-store export")),
        }
    }

    fn next(&mut self) -> Result<Line> {
        let is_there = self.advance()?;
        serde_json::from_slice(&self.line).map_err(|error| match is_there && !error.is_eof() {
            true => {
                let cause = text::abridged(error.to_string().as_bytes(), 120);
                self.error(cause.replace(" at line 1 column", " at column"))
            }
            false => self.error("the stream is cut off"),
        })
    }
}

/// One entry's content, as its lines are read.
struct Data<'a, 'b> {
    lines: &'a mut Lines<'b>,
    part: Cursor<Vec<u8>>,
    /// The line that ended it.
    following: Option<Line>,
}

impl Read for Data<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.part.fill_buf()?.is_empty() && self.following.is_none() {
            match self.lines.next().map_err(io::Error::other)? {
                Line::Data(encoded) => {
                    let part =
                        BASE64_STANDARD.decode(encoded).map_err(|error| self.lines.error(error));
                    self.part = Cursor::new(part.map_err(io::Error::other)?);
                }
                other => self.following = Some(other),
            }
        }
        self.part.read(buffer)
    }
}
