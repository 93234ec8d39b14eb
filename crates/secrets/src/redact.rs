//! Putting marks in the place of secrets, in a whole text or in a stream.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use crate::repeats::Known;
use crate::scan::Scope;
use crate::secret::{Kind, Secret, run};

/// How every mark starts. It ends at the next `]`.
pub const MARK: &str = "[REDACTED: ";

/// A stream is searched this much at a time, so the result does not depend on how it arrives.
const WINDOW: usize = 512 << 10;
/// How far on each side of a window a secret's clues may stand.
const REACH: usize = 16 << 10;
/// The most that is held for the sake of one long secret, or of a credential file.
const LONGEST: usize = 16 << 20;
/// How many findings are listed.
const LISTED: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finding {
    /// Worded for a message: "a private key".
    pub kind: Kind,
    /// Counted from 1.
    pub line: usize,
}

/// "a private key, in line 3"
impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}, in line {}", self.kind, self.line)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Findings {
    pub count: usize,
    /// The first few of them.
    pub first: Vec<Finding>,
}

impl Findings {
    /// "line 3", "lines 3, 8" or "lines 1, 2, 3, 4, 5, …"
    pub fn lines(&self) -> String {
        let mut lines: Vec<_> = self.first.iter().map(|it| it.line.to_string()).collect();
        lines.dedup();
        lines.extend((self.count > self.first.len()).then(|| "…".into()));
        format!("line{} {}", if lines.len() == 1 { "" } else { "s" }, lines.join(", "))
    }
}

/// "2 secrets, in lines 3, 8"
impl fmt::Display for Findings {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let plural = if self.count == 1 { "" } else { "s" };
        write!(out, "{} secret{plural}, in {}", self.count, self.lines())
    }
}

pub struct Redacted {
    pub text: Vec<u8>,
    pub findings: Findings,
}

fn line_ends(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}

pub fn first(text: &[u8], secrets: &[Secret]) -> Option<Finding> {
    secrets.first().map(|it| Finding { kind: it.kind, line: 1 + line_ends(&text[..it.span.start]) })
}

pub fn replace(text: &[u8], secrets: &[Secret]) -> Option<Redacted> {
    secrets.first()?;
    let (mut marker, mut out) = (Marker::default(), Vec::with_capacity(text.len()));
    marker.write(text, 0..text.len(), secrets, &mut |bytes| out.extend_from_slice(bytes));
    Some(Redacted { text: out, findings: marker.findings })
}

/// The line end at `at` in a secret. Where each line is a string of its own, as in a notebook, the
/// quotes around the break come with it, so that JSON and code stay valid.
fn line_break(secret: &[u8], at: usize) -> &[u8] {
    let before = secret[..at].iter().rev().take(8).take_while(|it| b"\r ,+\\".contains(it)).count();
    let after = run(&secret[at + 1..], |byte| b" \t+".contains(&byte));
    match (&secret[..at - before], secret.get(at + 1 + after)) {
        ([.., close @ (b'"' | b'\'')], Some(open)) if close == open => {
            &secret[at - before - 1..at + after + 2]
        }
        _ => &secret[at - usize::from(secret[..at].ends_with(b"\r"))..=at],
    }
}

#[derive(Default)]
struct Marker {
    findings: Findings,
    line_ends: usize,
}

impl Marker {
    /// Writes `part` of `text`, and the rest of a secret that crosses its end. Gives where it
    /// stops.
    fn write(
        &mut self,
        text: &[u8],
        part: Range<usize>,
        secrets: &[Secret],
        out: &mut dyn FnMut(&[u8]),
    ) -> usize {
        let mut done = part.start;
        for Secret { kind, span } in secrets {
            if span.end <= done || span.start >= part.end {
                continue;
            }
            let start = span.start.max(done);
            self.copy(&text[done..start], out);
            if self.findings.count < LISTED {
                self.findings.first.push(Finding { kind, line: self.line_ends + 1 });
            }
            self.findings.count += 1;
            let noun = kind.strip_prefix("a ").or(kind.strip_prefix("an ")).unwrap_or(kind);
            [MARK, noun, "]"].iter().for_each(|piece| out(piece.as_bytes()));
            for at in memchr::memchr_iter(b'\n', &text[start..span.end]).map(|at| start + at) {
                let kept = line_break(&text[start..span.end], at - start);
                self.copy(kept, out);
            }
            done = span.end;
        }
        self.copy(&text[done..part.end.max(done)], out);
        part.end.max(done)
    }

    fn copy(&mut self, text: &[u8], out: &mut dyn FnMut(&[u8])) {
        self.line_ends += line_ends(text);
        out(text);
    }
}

/// [`crate::redact`] for a stream of any length. It holds about half a megabyte.
pub struct Redactor {
    scope: Scope,
    known: Known,
    marker: Marker,
    /// The end of what has been written, and then what has not.
    held: Vec<u8>,
    written: usize,
    /// How much must follow a window before that is searched.
    ahead: usize,
}

impl Redactor {
    pub fn new(path: Option<&Path>) -> Self {
        Self::with(Scope::of(path))
    }

    fn with(scope: Scope) -> Self {
        let ahead = if scope.shape.is_some() { LONGEST } else { REACH };
        let (known, marker) = Default::default();
        Self { scope, known, marker, held: Vec::new(), written: 0, ahead }
    }

    /// Takes the next bytes, cut anywhere, and adds to `out` whatever is ready.
    pub fn feed(&mut self, block: &[u8], out: &mut Vec<u8>) {
        self.take(block, &mut |bytes| out.extend_from_slice(bytes));
    }

    /// For a live stream that has paused: adds the whole lines that are held, unless a key may be
    /// under way in them.
    pub fn flush(&mut self, out: &mut Vec<u8>) {
        let Some(last) = memchr::memrchr(b'\n', &self.held[self.written..]) else { return };
        let end = self.written + last + 1;
        let secrets = self.scope.secrets_after(&mut self.known, &self.held[..end]);
        let open = secrets.last().filter(|it| it.may_go_on(&self.held[..end]));
        let end = open.map_or(end, |it| it.span.start.max(self.written));
        self.write(end, &secrets, &mut |bytes| out.extend_from_slice(bytes));
    }

    /// Adds the rest to `out`.
    pub fn finish(mut self, out: &mut Vec<u8>) -> Findings {
        self.end(&mut |bytes| out.extend_from_slice(bytes));
        self.marker.findings
    }

    /// Those in what has been written so far.
    pub fn findings(&self) -> &Findings {
        &self.marker.findings
    }

    fn take(&mut self, mut block: &[u8], out: &mut dyn FnMut(&[u8])) {
        while !block.is_empty() {
            let full = self.written + WINDOW + self.ahead;
            let (now, later) = block.split_at(block.len().min(full - self.held.len()));
            self.held.extend_from_slice(now);
            block = later;
            if self.held.len() < full {
                return;
            }
            let secrets = self.scope.secrets_after(&mut self.known, &self.held);
            let end = full - REACH;
            let is_cut = |it: &Secret| it.span.start < end && it.span.end > full - REACH / 2;
            if self.ahead < LONGEST && secrets.iter().any(is_cut) {
                self.ahead *= 4;
            } else {
                self.write(end, &secrets, out);
                self.ahead = REACH;
            }
        }
    }

    fn end(&mut self, out: &mut dyn FnMut(&[u8])) {
        let secrets = self.scope.secrets_after(&mut self.known, &self.held);
        self.write(self.held.len(), &secrets, out);
    }

    fn write(&mut self, end: usize, secrets: &[Secret], out: &mut dyn FnMut(&[u8])) {
        let end = self.marker.write(&self.held, self.written..end, secrets, out);
        self.written = end.min(REACH);
        self.scope.table = self.scope.table.at(&self.held, end - self.written);
        self.held.drain(..end - self.written);
    }
}

/// [`crate::find_token`] for a stream of any length.
pub struct TokenSearch(Redactor);

impl Default for TokenSearch {
    fn default() -> Self {
        Self(Redactor::with(Scope::TOKENS))
    }
}

impl TokenSearch {
    /// Takes the next bytes, cut anywhere. Once it gives a finding, there is no need for more.
    pub fn feed(&mut self, block: &[u8]) -> Option<Finding> {
        let found = |search: &Self| search.0.findings().first.first().copied();
        let mut windows = block.chunks(WINDOW);
        while found(self).is_none() {
            self.0.take(windows.next()?, &mut |_| {});
        }
        found(self)
    }

    pub fn finish(mut self) -> Option<Finding> {
        self.0.end(&mut |_| {});
        self.0.findings().first.first().copied()
    }
}
