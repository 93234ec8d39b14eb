//! Output as a terminal would show it: no colours, and the last state of what was redrawn.

mod ci;
mod rows;

use std::collections::VecDeque;

use anstyle_parse::{Params, Parser, Perform};
use rows::Fold;
pub use rows::{Origin, Row, Show};

/// How far up the cursor can go to redraw.
const ROWS: usize = 48;
/// A longer row is handed on in parts.
pub const LONGEST_ROW: usize = 64 << 10;

pub struct Terminal {
    rows: VecDeque<Row>,
    cursor: usize,
    /// Whether the cursor went back to the start of the row, so new text replaces the old.
    has_returned: bool,
    return_ends_line: bool,
    is_red: bool,
    /// Jenkins hides its notes so.
    is_concealed: bool,
    parser: Box<Parser>,
    is_in_sequence: bool,
    /// The last line feed and what follows it, until the start of that line can be judged.
    unread: String,
    has_started: bool,
    line: u64,
    fold: Fold,
}

/// All of a short text, as it would be shown.
pub fn shown(text: &str) -> String {
    let (mut terminal, mut out) = (Terminal::new(false), String::new());
    let mut show = |row: &Row| Origin::of(row).append(&row.text, &mut out);
    terminal.push(text);
    terminal.show(true, &mut show);
    out
}

impl Terminal {
    pub fn new(return_ends_line: bool) -> Self {
        Self {
            rows: VecDeque::from([Row { line: 1, ..Row::default() }]),
            cursor: 0,
            has_returned: false,
            return_ends_line,
            is_red: false,
            is_concealed: false,
            parser: Box::default(),
            is_in_sequence: false,
            unread: String::new(),
            has_started: false,
            line: 1,
            fold: Fold::default(),
        }
    }

    pub fn push(&mut self, text: &str) {
        self.unread += text;
    }

    /// Reads what has been pushed, and shows the rows that can change no more.
    pub fn show(&mut self, is_last: bool, show: &mut Show) {
        let mut unread = std::mem::take(&mut self.unread);
        let last = memchr::memrchr(b'\n', unread.as_bytes()).unwrap_or(0);
        let end = if unread.len() - last < LONGEST_ROW && !is_last { last } else { unread.len() };
        self.read(&unread[..end], show);
        unread.drain(..end);
        self.unread = unread;
        if is_last {
            self.finish(show);
        }
    }

    fn read(&mut self, text: &str, show: &mut Show) {
        let text = &*ci::with_escapes(text);
        let (bytes, mut at) = (text.as_bytes(), 0);
        if !self.has_started && !text.is_empty() {
            (self.has_started, at) = (true, ci::gitlab_prefix(bytes).map_or(0, |it| it.0));
        }
        while at < bytes.len() {
            if self.is_in_sequence {
                at += self.read_sequence(&bytes[at..]);
                continue;
            }
            let end = at + printable_length(&bytes[at..]);
            if end > at && !self.is_concealed {
                self.print(&text[at..end], show);
            }
            at = end + 1;
            match bytes.get(end) {
                Some(b'\n') => {
                    let (prefix, continues) = ci::gitlab_prefix(&bytes[at..]).unwrap_or_default();
                    at += prefix;
                    if continues { self.line += 1 } else { self.new_line(show) }
                }
                Some(b'\r') if self.return_ends_line => self.new_line(show),
                Some(b'\r') => self.carriage_return(),
                Some(b'\t') => self.print("\t", show),
                Some(0x08) if !self.has_returned => _ = self.rows[self.cursor].text.pop(),
                Some(0x1b) => (self.is_in_sequence, at) = (true, end),
                _ => {}
            }
        }
    }

    fn finish(&mut self, show: &mut Show) {
        let last_written = self.rows.iter().filter(|row| !row.text.is_empty()).map(|row| row.line);
        self.line = last_written.fold(self.line - 1, u64::max);
        while self.rows.back().is_some_and(|row| row.text.is_empty()) {
            self.rows.pop_back();
        }
        for row in &mut self.rows {
            self.fold.row(row, show);
        }
        self.fold.finish(show);
    }

    /// How many lines the input had, once it is finished.
    pub fn lines(&self) -> u64 {
        self.line
    }

    fn print(&mut self, text: &str, show: &mut Show) {
        if self.rows[self.cursor].text.len() > LONGEST_ROW && !self.has_returned {
            for mut row in self.rows.drain(..self.cursor) {
                self.fold.row(&mut row, show);
            }
            self.cursor = 0;
            self.fold.part(&mut self.rows[0], show);
        }
        let row = &mut self.rows[self.cursor];
        if std::mem::take(&mut self.has_returned) {
            row.erase();
        }
        row.text.push_str(text);
        row.line = self.line;
        row.is_red |= self.is_red;
    }

    fn carriage_return(&mut self) {
        rows::take_erased_marker(&mut self.rows[self.cursor]);
        self.has_returned = true;
    }

    fn new_line(&mut self, show: &mut Show) {
        self.line += 1;
        (self.has_returned, self.is_concealed) = (true, false);
        self.cursor += 1;
        if self.cursor < self.rows.len() {
            return;
        }
        // The row that scrolls away gives its memory to the new one.
        let mut text = String::new();
        if self.rows.len() == ROWS
            && let Some(mut row) = self.rows.pop_front()
        {
            self.fold.row(&mut row, show);
            self.cursor -= 1;
            text = row.text;
            text.clear();
        }
        self.rows.push_back(Row { text, line: self.line, ..Row::default() });
    }

    /// Returns how many bytes belong to the sequence. A line feed ends one that was left open.
    fn read_sequence(&mut self, bytes: &[u8]) -> usize {
        const CANCEL: u8 = 0x18;
        let mut sequence = Sequence::default();
        for (at, &byte) in bytes.iter().enumerate() {
            // Only a title or a link may hold other characters than ASCII.
            if byte.is_ascii() || !bytes.starts_with(b"\x1b]") {
                let is_cut = byte == b'\n' || !byte.is_ascii();
                self.parser.advance(&mut sequence, if is_cut { CANCEL } else { byte });
                if is_cut || sequence.is_past_end {
                    self.is_in_sequence = false;
                    return at;
                }
            }
            if sequence.has_ended {
                self.is_in_sequence = false;
                self.obey(sequence.command, &sequence.numbers[..sequence.count.max(1)]);
                return at + 1;
            }
        }
        bytes.len()
    }

    fn obey(&mut self, command: u8, numbers: &[u16]) {
        let (first, steps) = (numbers[0], usize::from(numbers[0].max(1)));
        let row = &mut self.rows[self.cursor];
        match command {
            b'm' => self.set_colour(numbers),
            b'K' if self.has_returned || first != 0 => row.erase(),
            b'J' if first == 0 => {
                if self.has_returned {
                    row.erase();
                }
                self.rows.truncate(self.cursor + 1);
            }
            b'G' if first <= 1 => self.has_returned = true,
            b'D' if steps >= row.text.len() => self.has_returned = true,
            b'D' if !self.has_returned => (0..steps).for_each(|_| _ = row.text.pop()),
            b'C' | b'G' if !self.has_returned && !row.text.ends_with(' ') => row.text.push(' '),
            b'A' | b'F' => {
                (self.cursor, self.has_returned) = (self.cursor.saturating_sub(steps), true)
            }
            b'B' | b'E' => self.cursor = (self.cursor + steps).min(self.rows.len() - 1),
            _ => {}
        }
    }

    fn set_colour(&mut self, numbers: &[u16]) {
        for (at, number) in numbers.iter().enumerate() {
            match number {
                0 => (self.is_red, self.is_concealed) = (false, false),
                8 | 28 => self.is_concealed = *number == 8,
                31 | 41 | 91 | 101 => self.is_red = true,
                // The numbers that follow give a colour, and are no commands.
                38 => return self.is_red = matches!(numbers[at + 1..], [5, 1 | 9 | 160 | 196, ..]),
                48 | 58 => return,
                30..=37 | 39 | 49 | 90..=97 => self.is_red = false,
                _ => {}
            }
        }
    }
}

/// What the parser has found of one control sequence.
#[derive(Default)]
struct Sequence {
    has_ended: bool,
    /// The sequence was invalid, and the last byte is text again.
    is_past_end: bool,
    command: u8,
    numbers: [u16; 8],
    count: usize,
}

impl Perform for Sequence {
    fn print(&mut self, _: char) {
        self.is_past_end = true;
    }

    fn csi_dispatch(&mut self, numbers: &Params, _: &[u8], _: bool, command: u8) {
        (self.has_ended, self.command) = (true, command);
        let places = self.numbers.iter_mut().zip(numbers.iter().flatten());
        self.count = places.map(|(place, number)| *place = *number).count();
    }

    fn esc_dispatch(&mut self, _: &[u8], _: bool, _: u8) {
        self.has_ended = true;
    }

    fn osc_dispatch(&mut self, _: &[&[u8]], ends_in_bell: bool) {
        self.has_ended = ends_in_bell;
    }
}

/// How many bytes come before the first control character. Looks at eight at a time.
fn printable_length(bytes: &[u8]) -> usize {
    const EACH: u64 = u64::MAX / 255;
    let (words, rest) = bytes.as_chunks::<8>();
    for (at, word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        let controls = word.wrapping_sub(EACH * 0x20) & !word & (EACH * 0x80);
        if controls != 0 {
            return at * 8 + controls.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + rest.iter().take_while(|&&byte| byte >= 0x20).count()
}

#[test]
fn printable_length_is_that_of_the_plain_loop() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let bytes: Vec<u8> = (0..random.usize(..40)).map(|_| random.u8(20..)).collect();
        assert_eq!(printable_length(&bytes), bytes.iter().take_while(|&&it| it >= 0x20).count());
    }
}
