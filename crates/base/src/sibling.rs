//! How a small program has a heavy tool work for it, so that it need not link SQLite or a
//! vocabulary. A program that holds the tool itself says so with [`provide`], and starts nothing.
//!
//! The caller starts the sibling with the one argument [`ARGUMENT`], and with a socket as its stdin
//! and stdout. The sibling sends a greeting that holds [`VERSION`], and then answers requests until
//! the socket closes. Requests and answers are both a run of parts, and then a frame that says how
//! the run ends. A frame is a tag of one byte, a length of eight, and that many bytes.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

use crate::error::{At, Error, Kind, Result};
use crate::system::fd;
use crate::{BLOCK, Drain, Watcher};

pub const ARGUMENT: &str = "--sibling";
/// Goes up with any change to the frames, or to any program's requests.
pub const VERSION: u32 = 1;
/// How long a sibling may take to greet. What does not greet is some other program.
const PATIENCE: Duration = Duration::from_secs(10);

const PART: u8 = b'+';
const DONE: u8 = b'.';
/// These two end an answer with the cause of its failure.
const NO: u8 = b'?';
const FAILED: u8 = b'!';

fn greeting(program: &str) -> String {
    format!("ctxpipe sibling {VERSION} {program}\n")
}

/// The `program` beside this one, or else its name, to be looked for on `PATH`.
pub fn path_of(program: &str) -> PathBuf {
    let beside = std::env::current_exe().ok().map(|path| path.with_file_name(program));
    beside.filter(|it| it.exists()).unwrap_or(program.into())
}

/// Answers a request, by giving each part of the answer to the drain.
pub type Answerer = Box<dyn FnMut(&[&[u8]], &mut Drain) -> Result<()>>;

type NewAnswerer = fn() -> Answerer;

static PROVIDED: OnceLock<(&str, NewAnswerer)> = OnceLock::new();

/// Has requests for `program` answered by a function of this process.
pub fn provide(program: &'static str, answerer: NewAnswerer) {
    PROVIDED.get_or_init(|| (program, answerer));
}

/// A tool that answers requests until this is dropped.
pub struct Sibling(Answerer);

impl Sibling {
    /// Unless it is provided, starts the `program` beside this one, or else the one on `PATH`.
    /// `purpose` is for messages.
    pub fn start(program: &'static str, purpose: &str) -> Result<Self> {
        if let Some((_, answerer)) = PROVIDED.get().filter(|(name, _)| *name == program) {
            return Ok(Self(answerer()));
        }
        let mut process = Process::start(program, purpose)?;
        Ok(Self(Box::new(move |request, each| process.ask(request, each))))
    }

    /// Sends `request`, and hands each part of the answer to `each`.
    pub fn ask(&mut self, request: &[&[u8]], each: &mut Drain) -> Result<()> {
        self.0(request, each)
    }
}

struct Process {
    program: &'static str,
    socket: BufReader<UnixStream>,
    child: Child,
}

impl Process {
    fn start(program: &'static str, purpose: &str) -> Result<Self> {
        let mut command = Command::new(path_of(program));
        let (ours, theirs) = UnixStream::pair().at(program)?;
        command.arg(ARGUMENT).stdin(OwnedFd::from(theirs.try_clone().at(program)?));
        command.stdout(OwnedFd::from(theirs)).stderr(Stdio::null());
        let child = command.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::new(format!("{purpose} needs the program {program}"))
                .advise("install it beside this one, or on PATH"),
            _ => Error::system(program, error),
        })?;
        let path = command.get_program().to_owned();
        drop(command); // with its copies of their end, so that we see when they close it
        let mut sibling = Self { program, socket: BufReader::new(ours), child };
        let cause = match sibling.is_greeting().map_err(|error| error.kind()) {
            Ok(true) => return Ok(sibling),
            Err(ErrorKind::WouldBlock | ErrorKind::TimedOut) => format!(
                "no answer in {} seconds, so it may not be the {program} of this version of ctxpipe",
                PATIENCE.as_secs()
            ),
            _ => format!("not the {program} of this version of ctxpipe"),
        };
        Err(Error::at(path, cause).advise("install all the programs together"))
    }

    fn is_greeting(&mut self) -> io::Result<bool> {
        self.socket.get_ref().set_read_timeout(Some(PATIENCE))?;
        for expected in greeting(self.program).bytes() {
            if self.socket.by_ref().bytes().next().transpose()? != Some(expected) {
                return Ok(false);
            }
        }
        self.socket.get_ref().set_read_timeout(None).map(|()| true)
    }

    fn ask(&mut self, request: &[&[u8]], each: &mut Drain) -> Result<()> {
        let program = self.program;
        let gone = |_: io::Error| Error::new(format!("{program} ended before it had answered"));
        let mut socket = self.socket.get_ref();
        let mut frames = request.iter().map(|&part| (PART, part)).chain([(DONE, &[][..])]);
        frames.try_for_each(|(tag, bytes)| write_frame(&mut socket, tag, bytes)).map_err(gone)?;
        let mut bytes: Vec<u8> = Vec::new();
        loop {
            let kind = match read_frame(&mut self.socket, &mut bytes).map_err(gone)? {
                PART => {
                    each(&bytes)?;
                    continue;
                }
                DONE => return Ok(()),
                NO => Kind::No,
                _ => Kind::Other,
            };
            return Err(Error::new(String::from_utf8_lossy(&bytes)).of_kind(kind));
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It gets a moment to end in order, as the store must to close its database.
        let socket = self.socket.get_ref();
        let _ = socket.shutdown(std::net::Shutdown::Write);
        let _ = socket.set_read_timeout(Some(Duration::from_secs(1)));
        let _ = self.socket.read(&mut [0]);
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The other end: gives each request to `answer`, with a drain for the parts of its answer.
pub fn serve(
    program: &str,
    watcher: &Watcher,
    mut answer: impl FnMut(&[&[u8]], &mut Drain) -> Result<()>,
) -> Result<()> {
    let mut input = BufReader::new(fd::duplicate(0).at("stdin")?);
    let mut output = fd::duplicate(1).at("stdout")?;
    output.write_all(greeting(program).as_bytes()).at("stdout")?;
    let mut request: Vec<Vec<u8>> = Vec::new();
    loop {
        let mut bytes: Vec<u8> = Vec::new();
        match read_frame(&mut input, &mut bytes) {
            Ok(PART) => request.push(bytes),
            Ok(_) => {
                let parts: Vec<&[u8]> = request.iter().map(Vec::as_slice).collect();
                let mut send = |part: &[u8]| write_frame(&mut output, PART, part).at("stdout");
                let (tag, cause) = match answer(&parts, &mut send).map_err(|it| watcher.worded(it))
                {
                    Ok(()) => (DONE, String::new()),
                    Err(error) if error.kind() == Kind::No => (NO, error.to_string()),
                    Err(error) => (FAILED, error.to_string()),
                };
                write_frame(&mut output, tag, cause.as_bytes()).at("stdout")?;
                request.clear();
            }
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(()),
            Err(error) => return Err(Error::system("stdin", error)),
        }
    }
}

/// The answer to a request that this version does not have.
pub fn unknown_request() -> Error {
    Error::new("no such request between ctxpipe's programs")
}

fn write_frame(socket: &mut impl Write, tag: u8, bytes: &[u8]) -> io::Result<()> {
    let (start, rest) = bytes.split_at(bytes.len().min(4096));
    socket.write_all(&[&[tag][..], &(bytes.len() as u64).to_le_bytes(), start].concat())?;
    socket.write_all(rest)
}

/// Replaces `bytes` with the frame's, and gives its tag.
fn read_frame(socket: &mut impl Read, bytes: &mut Vec<u8>) -> io::Result<u8> {
    let mut head = [0; 9];
    socket.read_exact(&mut head)?;
    let [tag, length @ ..] = head;
    let length = u64::from_le_bytes(length);
    bytes.clear();
    bytes.reserve(length.min(BLOCK as u64) as usize);
    match socket.take(length).read_to_end(bytes)? as u64 == length {
        true => Ok(tag),
        false => Err(ErrorKind::UnexpectedEof.into()),
    }
}
