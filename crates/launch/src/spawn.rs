//! From a command line and its contexts to a child process, for a caller that goes on living.

use std::ffi::{CString, OsStr, OsString};
use std::io::Seek;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use base::{At, Error, Kind, Result, Source};
use nix::fcntl::{F_SETFD, FdFlag, fcntl};

use crate::deliver::Handover;
use crate::exec::{Exec, Program, SHELL};
use crate::options::Options;
use crate::plan::Stdin;
use crate::planner::{self, Planner};
use crate::template::{self, Word};

/// Each source comes with the name of its context, which is empty for `{}`.
pub fn command(
    options: Options,
    keep_stdin: bool,
    sources: Vec<(&str, Source)>,
) -> Result<Command> {
    let program = options.command.first().ok_or_else(|| Error::new("the command is empty"))?;
    let mut groups = vec![("", Vec::new())];
    sources.into_iter().try_for_each(|(name, source)| planner::group(&mut groups, name, source))?;
    let (names, inputs): (Vec<&str>, Vec<Vec<Source>>) = groups.into_iter().unzip();
    let (template, has_unnamed) = (options.parse(&names)?, !inputs[0].is_empty());
    let exec = Exec::new(Some(Program::find(program)?), environment());
    let mut planner = Planner::new(options, template, &exec)?;
    // With no placeholder there is no other route to prefer.
    if keep_stdin && template::has_placeholder(&planner.line.words) {
        planner.stdin = Stdin::InUse;
    }
    let mut delivery = planner.read(inputs)?;
    check_placeholders(&planner.line.words, &names, has_unnamed)?;
    match planner.plan()? {
        plan if keep_stdin && plan.stdin.is_some() => {
            Err(Error::new("the context needs stdin, which is kept for other input")
                .of_kind(Kind::No))
        }
        plan => assemble(&exec, delivery.hand_over(&plan)?),
    }
}

fn check_placeholders(words: &[Word], names: &[&str], has_unnamed: bool) -> Result<()> {
    if !has_unnamed && (names.len() == 1 || template::uses_in(words, 0) > 0) {
        return Err(Error::at("{}", "no context was given for this placeholder"));
    }
    let mut given = (0..names.len()).skip(usize::from(!has_unnamed));
    match given.find(|&number| template::uses_in(words, number) == 0) {
        Some(unused) if template::has_placeholder(words) => {
            Err(Error::at(format!("{{{}}}", names[unused]), "no placeholder uses this context"))
        }
        _ => Ok(()),
    }
}

/// Read through `std::env`, whose lock makes that sound among threads.
fn environment() -> Vec<CString> {
    let entry = |(name, value): (OsString, OsString)| {
        CString::new([name.as_bytes(), b"=", value.as_bytes()].concat()).ok()
    };
    std::env::vars_os().filter_map(entry).collect()
}

fn assemble(exec: &Exec, handover: Handover) -> Result<Command> {
    let program = exec.program.as_ref().ok_or_else(|| Error::new("the command is empty"))?;
    let path = OsStr::from_bytes(program.path.as_bytes());
    let mut arguments = handover.arguments.iter().map(|it| OsStr::from_bytes(it.to_bytes()));
    let name = arguments.next().unwrap_or(path);
    let shell = OsStr::from_bytes(SHELL.to_bytes());
    let mut command = Command::new(if program.is_bare_script { shell } else { path });
    if program.is_bare_script {
        command.arg(path);
    } else {
        command.arg0(name);
    }
    command.args(arguments).envs(handover.variables);

    let (inherited, stdin) = (handover.descriptors, handover.stdin);
    if let Some(stdin) = &stdin {
        command.stdin(stdin.try_clone().at("stdin")?);
    } else if inherited.is_empty() {
        return Ok(command); // with no hook, std can spawn without copying the page tables
    }
    let in_child = move || {
        // Cleared only here, so that no other child of the caller inherits them.
        inherited.iter().try_for_each(|file| fcntl(file, F_SETFD(FdFlag::empty())).map(drop))?;
        // An earlier child of this command has left them at their end.
        inherited.iter().chain(&stdin).try_for_each(|mut file| file.rewind())
    };
    // SAFETY: the hook calls only `fcntl` and `lseek`, which are async-signal-safe, and does not
    // allocate or lock.
    unsafe { command.pre_exec(in_child) };
    Ok(command)
}
