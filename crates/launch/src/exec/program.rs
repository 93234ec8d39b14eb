//! Finding the program that a command names, and what its `#!` lines add.

use std::ffi::{CStr, CString, OsStr};
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use base::{Error, Kind, Result, text};
use nix::errno::Errno;
use nix::unistd::{AccessFlags, access};

/// What runs a text file without a `#!` line, as in `execvp`.
pub const SHELL: &CStr = c"/bin/sh";
/// The kernel looks at this much of a file for its `#!` line.
const HEAD: usize = 256;
/// An interpreter may itself be a script, this many times over.
const DEEPEST: usize = 5;

#[derive(Clone, Debug)]
pub struct Program {
    /// The string that goes to `execve`.
    pub path: CString,
    /// The bytes that running it as a script adds to the command line.
    pub script_cost: u64,
    /// Text with no `#!` line.
    pub is_bare_script: bool,
    interpreter: Option<PathBuf>,
}

impl Program {
    /// Finds `command` as a shell would.
    pub fn find(command: &OsStr) -> Result<Self> {
        let path = search(command).map_err(|errno| match errno {
            Errno::ENOENT => Error::at(command, "command not found").of_kind(Kind::CommandNotFound),
            errno => Error::system(command, errno).of_kind(Kind::CannotRun),
        })?;
        let mut head = head_of(&path);
        let is_bare_script =
            head.as_ref().is_some_and(|head| !head.contains(&0) && shebang(head).is_none());

        // The script's path takes the place of the command's name, behind its interpreter.
        let mut added = 0;
        let mut first_interpreter = None;
        for _ in 0..DEEPEST {
            let Some((interpreter, argument)) = head.as_deref().and_then(shebang) else { break };
            added += interpreter.len() + 1 + argument.map_or(0, |argument| argument.len() + 1);
            let interpreter = PathBuf::from(OsStr::from_bytes(interpreter));
            head = head_of(&interpreter);
            first_interpreter.get_or_insert(interpreter);
        }
        let path_size = path.as_os_str().len() + 1;
        let script_cost = if is_bare_script {
            // A second `execve`: the shell is both its path and one more argument.
            (2 * (SHELL.count_bytes() + 1) + size_of::<usize>()).saturating_sub(command.len() + 1)
        } else if added > 0 {
            added + path_size - (command.len() + 1)
        } else {
            0
        };
        Ok(Self {
            path: CString::new(path.into_os_string().into_vec()).unwrap_or_default(),
            script_cost: script_cost as u64,
            is_bare_script,
            interpreter: first_interpreter,
        })
    }

    pub fn refusal(&self, errno: Errno) -> Error {
        let path = OsStr::from_bytes(self.path.as_bytes());
        let error = match (errno, &self.interpreter) {
            (Errno::ENOENT, Some(interpreter)) => {
                let error =
                    Error::at(path, format_args!("no interpreter {}", text::name(interpreter)));
                match interpreter.as_os_str().as_bytes().ends_with(b"\r") {
                    true => error.advise("the script has CRLF line ends"),
                    false => error,
                }
            }
            _ => Error::system(path, errno),
        };
        error.of_kind(if errno == Errno::ENOENT { Kind::CommandNotFound } else { Kind::CannotRun })
    }
}

/// The first executable file of that name in `PATH`, spelled as `execvp` would spell it.
fn search(command: &OsStr) -> Result<PathBuf, Errno> {
    if command.is_empty() {
        return Err(Errno::ENOENT);
    }
    if command.as_bytes().contains(&b'/') {
        return check(command.into());
    }
    let dirs = std::env::var_os("PATH").unwrap_or_else(|| "/bin:/usr/bin".into());
    let mut failure = Errno::ENOENT;
    for dir in dirs.as_bytes().split(|&byte| byte == b':') {
        let slash: &[u8] = if dir.is_empty() { b"" } else { b"/" };
        match check(OsStr::from_bytes(&[dir, slash, command.as_bytes()].concat()).into()) {
            Ok(path) => return Ok(path),
            Err(Errno::EACCES) => failure = Errno::EACCES,
            Err(_) => {}
        }
    }
    Err(failure)
}

fn check(path: PathBuf) -> Result<PathBuf, Errno> {
    access(&path, AccessFlags::X_OK)?;
    if path.is_file() { Ok(path) } else { Err(Errno::EACCES) }
}

/// `None` if it cannot be read, which an executable need not allow.
fn head_of(path: &Path) -> Option<Vec<u8>> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    let mut head = vec![0; HEAD];
    let count = File::open(path).ok()?.read(&mut head).ok()?;
    head.truncate(count);
    Some(head)
}

/// The interpreter and its one argument, as Linux splits them.
fn shebang(head: &[u8]) -> Option<(&[u8], Option<&[u8]>)> {
    let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t');
    let skip_blanks = |bytes: &[u8]| bytes.iter().take_while(|byte| is_blank(byte)).count();

    let rest = head[..head.len().min(HEAD - 1)].strip_prefix(b"#!")?;
    let end = rest.iter().position(|byte| matches!(byte, b'\n' | 0));
    let mut line = &rest[..end.unwrap_or(rest.len())];
    // Trailing blanks go where the line ends in a newline or is cut off, but not before a NUL,
    // which is also what the kernel sees at the end of a short file.
    if end.map_or(head.len() >= HEAD - 1, |end| rest[end] == b'\n') {
        line = &line[..line.len() - line.iter().rev().take_while(|byte| is_blank(byte)).count()];
    }
    let line = &line[skip_blanks(line)..];
    match line.iter().position(is_blank) {
        _ if line.is_empty() => None,
        Some(gap) => Some((&line[..gap], Some(&line[gap + skip_blanks(&line[gap..])..]))),
        None => Some((line, None)),
    }
}
