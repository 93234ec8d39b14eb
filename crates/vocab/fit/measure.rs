//! Gives fit.py this crate's own view of the texts on stdin, each of which ends in a NUL.
//!
//! With `features`, it prints `UNIT` and the number of features, and then each text's features on
//! a line. With the name of an estimate, it prints each text's count.

use std::io::{self, BufWriter, Write};

use ctxpipe_vocab::{Counter, Encoding, FEATURES, UNIT, features_of};

#[expect(clippy::disallowed_methods, reason = "this is a program")]
fn main() -> io::Result<()> {
    let encoding = match std::env::args().nth(1).as_deref() {
        Some("features") => None,
        Some("claude") => Some(Encoding::Claude),
        Some("claude-3") => Some(Encoding::Claude3),
        _ => return Err(io::Error::other("expected features, claude or claude-3")),
    };
    let input = io::read_to_string(io::stdin())?;
    let texts = input.split_terminator('\0');
    let mut out = BufWriter::new(io::stdout().lock());
    if let Some(mut counter) = encoding.map(Counter::new) {
        for text in texts {
            writeln!(out, "{}", counter.count(text.as_bytes()))?;
        }
    } else {
        writeln!(out, "{UNIT} {FEATURES}")?;
        for text in texts {
            features_of(text).iter().try_for_each(|feature| write!(out, "{feature} "))?;
            writeln!(out)?;
        }
    }
    out.flush()
}
