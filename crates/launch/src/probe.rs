//! Asking a command's `--help` which file flags it has.

use std::ffi::OsString;
use std::fs::File;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use base::system::fd;
use base::{At, Result};
use nix::poll::{PollFlags, PollTimeout};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use crate::profile::{Route, Way};
use crate::slot::CommandLine;

const PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_HELP: usize = 1 << 20;

/// Runs `program --help`, and leaves `line` with only the file flags that it shows.
pub fn probe(line: &mut CommandLine, program: &[OsString]) -> Result<()> {
    let help = help_of(program).at(&program[0])?;
    for slot in line.slots.iter_mut().filter(|slot| !line.is_code[slot.word]) {
        let usual = slot.flag_name().map(|flag| format!("{flag}-file"));
        let is_known = |route: &Route| route.path_taker() == usual.as_deref();
        if let Some(flag) = usual.clone().filter(|_| !slot.routes.iter().any(is_known)) {
            slot.routes.push(Route::file(flag));
        }
        slot.routes.retain(|route| match (route.via, &route.flag) {
            (Way::File, Some(flag)) => flag.contains("{file}") || shows(&help, flag),
            _ => true,
        });
    }
    Ok(())
}

/// Whether `help` has `flag` as a whole word, or as `--name[-file]`.
fn shows(help: &[u8], flag: &str) -> bool {
    let is_in_word = |byte: Option<&u8>| {
        byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte))
    };
    let has = |word: &str| {
        memchr::memmem::find_iter(help, word).any(|at| {
            // A flag in bold follows the `m` that ends an escape sequence.
            let before = help[..at].last().filter(|&&byte| byte != b'm');
            !is_in_word(before) && !is_in_word(help.get(at + word.len()))
        })
    };
    has(flag) || flag.strip_suffix("-file").is_some_and(|stem| has(&format!("{stem}[-file]")))
}

/// What it writes to stdout and stderr in the time allowed.
fn help_of(program: &[OsString]) -> std::io::Result<Vec<u8>> {
    let (reader, writer) = std::io::pipe()?;
    let reader = File::from(OwnedFd::from(reader));
    let mut child = Command::new(&program[0])
        .args(&program[1..])
        .arg("--help")
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .process_group(0)
        .spawn()?;

    let deadline = Instant::now() + PATIENCE;
    let (mut help, mut filled) = (vec![0; LONGEST_HELP], 0);
    while let Some(left) = deadline.checked_duration_since(Instant::now()) {
        let left = PollTimeout::try_from(left).unwrap_or(PollTimeout::ZERO);
        if fd::is_ready(&reader, PollFlags::POLLIN, left)? {
            match fd::read(&reader, &mut help[filled..]) {
                Ok(count @ 1..) => filled += count,
                _ => break,
            }
        }
    }
    let _ = killpg(Pid::from_raw(child.id() as i32), Signal::SIGKILL);
    let _ = child.wait();
    help.truncate(filled);
    Ok(help)
}
