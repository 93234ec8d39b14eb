//! Counting by the `ctx-tokens` program, for a tool that seldom counts. Linking the tokenizer in
//! would add 49 MB, and a tenth to every quick run.
//!
//! Each text is sent behind its length, and answered by its count, both in eight bytes.

use std::io::{self, ErrorKind, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use clap::ValueEnum;
use nix::sys::signal::Signal;

use super::{Counter, Encoding};
use crate::io::{At, Drain, Error, Result, cleanup, dirs};

const PROGRAM: &str = "ctx-tokens";
/// The variable that makes it the other end. This is between the two programs, and no interface.
pub const MARK: &str = "CTXPIPE_PIPED_COUNTER";

pub struct PipedCounter {
    texts: ChildStdin,
    counts: ChildStdout,
    child: Child,
}

impl PipedCounter {
    pub fn start(encoding: Encoding) -> Result<Self> {
        let encoding = encoding.to_possible_value().expect("each has a name");
        let mut command = dirs::sibling(PROGRAM);
        command.env(MARK, "1").args(["--encoding", encoding.get_name()]);
        let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().at(PROGRAM);
        let mut child = started.map_err(|error| error.advise("counting tokens needs it"))?;
        cleanup::ignore(Signal::SIGPIPE); // so that its early end is an error, and not silence
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (texts, counts) = pipes.expect("both are piped");
        Ok(Self { texts, counts, child })
    }

    pub fn count(&mut self, text: &[u8]) -> Result<u64> {
        let sent = [&(text.len() as u64).to_le_bytes(), text].map(|it| self.texts.write_all(it));
        match number(&mut self.counts) {
            Ok(count) if sent.iter().all(io::Result::is_ok) => Ok(count),
            _ => Err(Error::at(PROGRAM, "ended before it had counted")),
        }
    }
}

impl Drop for PipedCounter {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The other end.
pub fn serve(encoding: Encoding, output: &mut Drain) -> Result<()> {
    encoding.preload();
    let (mut input, mut counter) = (io::stdin().lock(), Counter::new(encoding));
    loop {
        let length = match number(&mut input) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(()),
            length => length.at("stdin")?,
        };
        let mut text = Vec::new();
        (&mut input).take(length).read_to_end(&mut text).at("stdin")?;
        output(&counter.count(&text).to_le_bytes())?;
    }
}

fn number(pipe: &mut impl Read) -> io::Result<u64> {
    let mut bytes = [0; 8];
    pipe.read_exact(&mut bytes).map(|()| u64::from_le_bytes(bytes))
}
