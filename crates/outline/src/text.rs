//! A file's content as lines, without a byte order mark or the CR of a CRLF.

use crate::refusal::{MAX_BYTES, NoOutline};

/// Nobody writes code in lines this long.
const LONG_LINE: usize = 1000;
const MAX_NAME: usize = 200;

pub struct Text {
    /// Every line ends with `\n`, the last one too.
    pub bytes: Vec<u8>,
    /// Where each line starts, and then the length.
    starts: Vec<usize>,
}

impl Text {
    pub fn new(content: &[u8]) -> Result<Self, NoOutline> {
        if content.len() > MAX_BYTES {
            return Err(NoOutline::TooLarge);
        }
        if content.contains(&0) {
            return Err(NoOutline::NotText);
        }
        let mut text = Self { bytes: Vec::with_capacity(content.len() + 1), starts: vec![0] };
        for line in without_bom(content).split_inclusive(|&b| b == b'\n') {
            let line = line.strip_suffix(b"\n").unwrap_or(line);
            text.bytes.extend_from_slice(line.strip_suffix(b"\r").unwrap_or(line));
            text.bytes.push(b'\n');
            text.starts.push(text.bytes.len());
        }
        Ok(text)
    }

    pub fn line_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The offset of a line's first byte.
    pub fn start(&self, row: usize) -> usize {
        self.starts[row.min(self.line_count())]
    }

    /// A line with its `\n`, or nothing past the end.
    pub fn line(&self, row: usize) -> &[u8] {
        &self.bytes[self.start(row)..self.start(row + 1)]
    }

    pub fn trimmed(&self, row: usize) -> &[u8] {
        self.line(row).trim_ascii()
    }

    pub fn lines(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.line_count()).map(|row| self.line(row))
    }

    pub fn has_words(&self, row: usize) -> bool {
        self.line(row).iter().any(|b| b.is_ascii_alphanumeric() || !b.is_ascii())
    }

    pub fn is_minified(&self) -> bool {
        let long: usize = self.lines().map(<[u8]>::len).filter(|&len| len > LONG_LINE).sum();
        long > self.bytes.len() / 2
    }
}

pub fn without_bom(content: &[u8]) -> &[u8] {
    content.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(content)
}

/// Source text as a name: one line, of bounded length.
pub fn name(source: &[u8]) -> String {
    let source = String::from_utf8_lossy(&source[..source.len().min(MAX_NAME)]);
    source.split_whitespace().collect::<Vec<_>>().join(" ")
}
