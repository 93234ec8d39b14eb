//! Output as a terminal would show it: no colours, and the last state of what was redrawn.

mod ci;
mod fold;
mod row;

use std::collections::VecDeque;

use anstyle_parse::state::{Action, State, state_change};
use fold::Fold;
pub use row::{Row, Show};

/// How far up the cursor can go to redraw.
const ROWS: usize = 48;
/// A longer row is handed on in parts.
const LONGEST_ROW: usize = 64 << 10;

pub struct Terminal {
    rows: VecDeque<Row>,
    cursor: usize,
    /// Whether the cursor went back to the start of the row, so new text replaces the old.
    has_returned: bool,
    return_ends_line: bool,
    is_red: bool,
    state: State,
    /// The numbers of the control sequence being read. More than these are not needed.
    numbers: [u16; 8],
    number: usize,
    line: u64,
    fold: Fold,
}

/// All of a short text, as it would be shown.
pub fn shown(text: &str) -> String {
    let (mut terminal, mut out) = (Terminal::new(false), String::new());
    let mut show = |row: &Row| row.append_to(&mut out);
    terminal.feed(text, &mut show);
    terminal.finish(&mut show);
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
            state: State::Ground,
            numbers: [0; 8],
            number: 0,
            line: 1,
            fold: Fold::default(),
        }
    }

    pub fn feed(&mut self, text: &str, show: &mut Show) {
        let (bytes, mut at) = (text.as_bytes(), 0);
        while at < bytes.len() {
            if self.state != State::Ground {
                at += self.read_sequence(&bytes[at..]);
                continue;
            }
            let end = at + printable_length(&bytes[at..]);
            if end > at {
                self.print(&text[at..end], show);
            }
            match bytes.get(end) {
                Some(b'\n') => self.new_line(show),
                Some(b'\r') if self.return_ends_line => self.new_line(show),
                Some(b'\r') => self.carriage_return(),
                Some(b'\t') => self.print("\t", show),
                Some(0x08) if !self.has_returned => _ = self.rows[self.cursor].text.pop(),
                Some(0x1b) => (self.state, self.numbers, self.number) = (State::Escape, [0; 8], 0),
                _ => {}
            }
            at = end + 1;
        }
    }

    /// Returns how many lines the input had.
    pub fn finish(mut self, show: &mut Show) -> u64 {
        let last_written =
            self.rows.iter().filter(|row| !row.text.is_empty()).map(|row| row.line).max();
        while self.rows.back().is_some_and(|row| row.text.is_empty()) {
            self.rows.pop_back();
        }
        for row in &mut self.rows {
            self.fold.row(row, show);
        }
        self.fold.finish(show);
        (self.line - 1).max(last_written.unwrap_or(0))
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
        ci::take_erased_marker(&mut self.rows[self.cursor]);
        self.has_returned = true;
    }

    fn new_line(&mut self, show: &mut Show) {
        self.line += 1;
        self.has_returned = true;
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
        for (at, &byte) in bytes.iter().enumerate() {
            if !byte.is_ascii() && self.state == State::OscString {
                continue;
            }
            if !byte.is_ascii() || byte == b'\n' {
                self.state = State::Ground;
                return at;
            }
            let (state, action) = state_change(self.state, byte);
            match action {
                Action::Param if byte.is_ascii_digit() => {
                    let number = &mut self.numbers[self.number];
                    *number = number.saturating_mul(10).saturating_add(u16::from(byte - b'0'));
                }
                Action::Param => self.number = (self.number + 1).min(self.numbers.len() - 1),
                Action::CsiDispatch => self.obey(byte),
                _ => {}
            }
            if state != State::Anywhere {
                self.state = state;
            }
            if state == State::Ground {
                return at + 1;
            }
        }
        bytes.len()
    }

    fn obey(&mut self, command: u8) {
        let (first, steps) = (self.numbers[0], usize::from(self.numbers[0].max(1)));
        let row = &mut self.rows[self.cursor];
        match command {
            b'm' => self.set_colour(),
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

    fn set_colour(&mut self) {
        for at in 0..=self.number {
            match self.numbers[at] {
                31 | 41 | 91 | 101 => self.is_red = true,
                // The numbers that follow give a colour, and are no commands.
                38 => {
                    return self.is_red =
                        matches!(self.numbers[at + 1..], [5, 1 | 9 | 160 | 196, ..]);
                }
                48 => return,
                0 | 30..=37 | 39 | 49 | 90..=97 => self.is_red = false,
                _ => {}
            }
        }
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
