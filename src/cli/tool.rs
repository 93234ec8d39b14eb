//! What a tool is, and how each is started.

use std::any::Any;
use std::ffi::{CStr, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

use base::{Error, Result, sibling};

use super::flags::OutputFlag;
use super::process::{self, signals};
use super::{generate, message, program, progress, settings, status};

/// One of the programs.
pub trait Tool: clap::Parser {
    /// The exit status for trouble, bad usage included.
    const TROUBLE: u8 = status::TROUBLE;

    /// What it does when another of our programs has started it.
    const AS_SIBLING: Option<fn() -> Result<()>> = None;

    /// The flag, or other words, for a remedy that the library suggests.
    fn words_for(_remedy: &dyn Any) -> Option<String> {
        None
    }

    /// Orders its flags for the help.
    fn arrange(command: clap::Command) -> clap::Command {
        command
    }

    /// Checks, and takes note of, what clap cannot describe: mostly the order of flags.
    fn prepare(&mut self, _matches: &clap::ArgMatches) -> Result<()> {
        Ok(())
    }

    /// Does the work, and gives the exit status.
    fn run(self) -> Result<u8>;
}

pub fn command<T: Tool>() -> clap::Command {
    let rare = [settings::flag(), generate::flag()].map(|flag| flag.hide_short_help(true));
    T::arrange(T::command()).args(rare)
}

/// Defines C's `main` for a tool.
///
/// Rust's own start-up would ignore SIGPIPE and reopen closed standard descriptors on `/dev/null`.
/// The first would leak into the command that `ctx-launch` becomes, and the second hides errors.
#[macro_export]
#[doc(hidden)]
macro_rules! main {
    ($tool:ty) => {
        $crate::main!(by $crate::cli::start::<$tool>);
    };
    (by $start:expr) => {
        #[global_allocator]
        static ALLOCATOR: $crate::cli::Allocator = $crate::cli::Allocator;

        // SAFETY: the binary is `no_main`, so no other symbol has this name.
        #[unsafe(no_mangle)]
        unsafe extern "C" fn main(
            argc: std::ffi::c_int,
            argv: *const *const std::ffi::c_char,
        ) -> std::ffi::c_int {
            // SAFETY: these are the arguments of C's `main`.
            unsafe { $start(argc, argv) }
        }
    };
}

/// # Safety
/// `argv` must point to `argc` C strings.
pub unsafe fn start<T: Tool>(argc: c_int, argv: *const *const c_char) -> c_int {
    let arguments = (0..argc as usize).map(|index| {
        // SAFETY: the caller's promise.
        OsStr::from_bytes(unsafe { CStr::from_ptr(*argv.add(index)) }.to_bytes())
    });
    process::memory::fail_with(T::TROUBLE);
    process::reserve_standard_descriptors();
    signals::install();
    let result = parse_and_run::<T>(arguments.collect());
    progress::stop();
    result.unwrap_or_else(|error| report(error).unwrap_or(T::TROUBLE)).into()
}

fn parse_and_run<T: Tool>(arguments: Vec<&OsStr>) -> Result<u8> {
    let mut command = command::<T>();
    program::set(command.get_name(), T::words_for);
    if let Some(serve) =
        T::AS_SIBLING.filter(|_| matches!(arguments[..], [_, it] if it == sibling::ARGUMENT))
    {
        return serve().map(|()| status::SUCCESS);
    }
    let print =
        |text: &str| OutputFlag { output: None }.put(text.as_bytes()).map(|()| status::SUCCESS);
    if let Some(text) = generate::asked_for(&arguments, &command).map_err(|it| usage_error(&it))? {
        return print(&text);
    }
    let parsed = settings::parse(&mut command, &arguments)?;
    match parsed.and_then(|matches| Ok((T::from_arg_matches(&matches)?, matches))) {
        Ok((mut tool, matches)) => {
            tool.prepare(&matches).map_err(|error| error.advise("try --help"))?;
            tool.run()
        }
        Err(error) if error.use_stderr() => Err(usage_error(&error)),
        Err(help) => print(&help.to_string()),
    }
}

fn report(error: Error) -> Option<u8> {
    if error.is(std::io::ErrorKind::BrokenPipe) {
        signals::end_by_closed_pipe();
    }
    let status = status::of(error.kind());
    message::error(error);
    status
}

fn usage_error(error: &clap::Error) -> Error {
    Error::new(settings::one_line(error)).advise("try --help")
}
