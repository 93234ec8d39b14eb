//! From a command line and its contexts to a child process, for a caller that goes on living.

use std::ffi::{CString, OsStr, OsString};
use std::io::Seek;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use base::{At, Error, Kind, MaxBytes, Result, Source, Watcher};
use nix::fcntl::{F_SETFD, FdFlag, fcntl};

use crate::context::{Context, Contexts, Reading};
use crate::deliver::{Delivery, Descriptors, Handover};
use crate::exec::{Exec, Program, SHELL};
use crate::json::Template;
use crate::plan::{MARGIN, Request, Via};
use crate::profile::Profile;
use crate::slot::CommandLine;
use crate::template::{self, Word};

#[derive(Clone, Debug)]
pub struct Options {
    command: Vec<OsString>,
    /// Contexts are held whole here, so `Fifo` acts as `File`.
    pub via: Via,
    pub file_flags: Vec<String>,
    pub profile: Option<String>,
    pub private: bool,
    pub keep_stdin: bool,
    pub allow_empty: bool,
    pub margin: u64,
}

impl Options {
    pub fn new(command: Vec<OsString>) -> Self {
        Self {
            command,
            via: Via::Auto,
            file_flags: Vec::new(),
            profile: None,
            private: false,
            keep_stdin: false,
            allow_empty: false,
            margin: MARGIN,
        }
    }

    /// Each source comes with the name of its context, which is empty for `{}`.
    pub fn command(&self, sources: Vec<(String, Source)>) -> Result<Command> {
        let name = self.command.first().ok_or_else(|| Error::new("the command is empty"))?;
        let (names, inputs) = group(sources)?;
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let parsed = Template::new(&self.command, template::parse(&self.command, &names));
        parsed.check_program(&self.command)?;
        let exec = Exec::new(Some(Program::find(name)?), environment());
        // Only the cache warns, and there is none here.
        let watcher = Watcher::default();
        let profile = Profile::of(&parsed.words, self.profile.as_deref(), &[], &watcher)?;

        let held = self.hold(inputs)?;
        let facts_of = |context: &Context| context.facts(exec.limits.string, &profile);
        let facts = held.iter().map(|it| it.as_ref().map(facts_of).transpose());
        let facts = facts.collect::<Result<Vec<_>>>()?;
        let contexts = Contexts::Held(held);
        let words = parsed.settled(&|number| contexts.text(number));
        if parsed.drops_context(&words) {
            return Err(Error::new("a context would break the JSON string that it stands in")
                .advise("encode it as JSON, and put its placeholder outside the quotes"));
        }
        check_placeholders(&words, &names, facts[0].is_some())?;

        let line = CommandLine::new(words, profile, &self.file_flags).map_err(|it| it.error())?;
        let request = Request {
            line: &line,
            exec: &exec,
            facts: &facts,
            sightings: &contexts.sightings(&line)?,
            via: self.via,
            margin: self.margin,
            private: self.private,
            stdin_is_free: !self.keep_stdin,
            probed: false,
        };
        let refused = |why: String| Error::at(name, why).of_kind(Kind::No);
        let plan = request.plan().map_err(|refusal| refused(refusal.to_string()))?;
        if self.keep_stdin && plan.stdin.is_some() {
            return Err(refused("the context needs stdin, which is kept for other input".into()));
        }
        // A path in /proc would need the child's process id, which is not known yet.
        let mut delivery =
            Delivery::new(contexts, Descriptors::DevFd, MaxBytes::UNLIMITED, None, false, &watcher);
        assemble(&exec, delivery.hand_over(&plan)?)
    }

    fn hold(&self, inputs: Vec<Vec<Source>>) -> Result<Vec<Option<Context>>> {
        let reading = Reading {
            limit: MaxBytes::UNLIMITED,
            allow_empty: self.allow_empty,
            for_cache: false,
            counts_chars: false,
        };
        let hold = |inputs: Vec<Source>| {
            (!inputs.is_empty()).then(|| reading.hold(inputs, &mut |_| Ok(()))).transpose()
        };
        inputs.into_iter().map(hold).collect()
    }
}

/// The name and the sources of each context. The first is the unnamed one, and may have none.
fn group(sources: Vec<(String, Source)>) -> Result<(Vec<String>, Vec<Vec<Source>>)> {
    let (mut names, mut inputs) = (vec![String::new()], vec![Vec::new()]);
    for (name, source) in sources {
        if name == "file" || !template::is_name(name.as_bytes()) {
            return Err(Error::at(name, "a context cannot have this name")
                .advise("use letters, digits, _ and -, and a name other than file"));
        }
        match names.iter().position(|known| *known == name) {
            Some(number) => inputs[number].push(source),
            None => {
                names.push(name);
                inputs.push(vec![source]);
            }
        }
    }
    Ok((names, inputs))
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
