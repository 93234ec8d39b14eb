//! A file for each tool, with its flags and the glue to the library; here, what starts them all.

pub mod argfit;
pub mod decode;
pub mod encode;
pub mod fifo;
mod generate;
pub mod hash;
pub mod launch;
pub mod pack;
mod routing;
pub mod store;
pub mod tokens;

use std::ffi::{CStr, OsStr, OsString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

use self::generate::Generated;
pub use crate::io::memory::Allocator;
use crate::io::output::OutputFlag;
use crate::io::{Error, Result, Source, cleanup, fd, message, progress, status, text};

/// One of the programs.
pub trait Tool: clap::Parser {
    /// The exit status for trouble, bad usage included.
    const TROUBLE: u8 = status::TROUBLE;

    /// Checks, and takes note of, what clap cannot describe: mostly the order of flags.
    fn prepare(&mut self, _matches: &clap::ArgMatches) -> Result<()> {
        Ok(())
    }

    /// Does the work, and gives the exit status.
    fn run(self) -> Result<u8>;
}

fn command<T: Tool>() -> clap::Command {
    T::command().arg(generate::flag())
}

/// Every tool's definition, for the man pages and completions.
pub fn commands() -> Vec<clap::Command> {
    vec![
        command::<argfit::Argfit>(),
        command::<fifo::Fifo>(),
        command::<hash::Hash>(),
        command::<launch::Launch>(),
        command::<tokens::Tokens>(),
        command::<pack::Pack>(),
        command::<store::Store>(),
        command::<decode::Decode>(),
        command::<encode::Encode>(),
    ]
}

/// Defines C's `main` for a tool.
///
/// Rust's own start-up would ignore SIGPIPE and reopen closed standard descriptors on `/dev/null`.
/// The first would leak into the command that `ctx-launch` becomes, and the second hides errors.
#[macro_export]
#[doc(hidden)]
macro_rules! main {
    ($tool:ty) => {
        #[global_allocator]
        static ALLOCATOR: $crate::cli::Allocator =
            $crate::cli::Allocator { trouble: <$tool as $crate::cli::Tool>::TROUBLE };

        // SAFETY: the binary is `no_main`, so no other symbol has this name.
        #[unsafe(no_mangle)]
        unsafe extern "C" fn main(
            argc: std::ffi::c_int,
            argv: *const *const std::ffi::c_char,
        ) -> std::ffi::c_int {
            // SAFETY: these are the arguments of C's `main`.
            unsafe { $crate::cli::start::<$tool>(argc, argv, &$crate::generated!()) }
        }
    };
}

/// # Safety
/// `argv` must point to `argc` C strings.
pub unsafe fn start<T: Tool>(argc: c_int, argv: *const *const c_char, texts: &Generated) -> c_int {
    let arguments = (0..argc as usize).map(|index| {
        // SAFETY: the caller's promise.
        OsStr::from_bytes(unsafe { CStr::from_ptr(*argv.add(index)) }.to_bytes())
    });
    fd::reserve_standard();
    cleanup::report_file_size_limit();
    let result = parse_and_run::<T>(arguments.collect(), texts);
    progress::stop();
    result.unwrap_or_else(|error| report(&error).unwrap_or(T::TROUBLE)).into()
}

fn parse_and_run<T: Tool>(arguments: Vec<&OsStr>, texts: &Generated) -> Result<u8> {
    let mut command = command::<T>();
    message::set_tool(command.get_name());
    let print =
        |text: &str| OutputFlag { output: None }.put(text.as_bytes()).map(|()| status::SUCCESS);
    if let Some(text) = generate::asked_for(&arguments, texts).map_err(|it| usage_error(&it))? {
        return print(text);
    }
    let parsed = command.try_get_matches_from_mut(arguments);
    match parsed.and_then(|matches| Ok((T::from_arg_matches(&matches)?, matches))) {
        Ok((mut tool, matches)) => {
            tool.prepare(&matches).map_err(|error| error.advise("try --help"))?;
            tool.run()
        }
        Err(error) if error.use_stderr() => Err(usage_error(&error)),
        Err(help) => print(&help.to_string()),
    }
}

fn report(error: &Error) -> Option<u8> {
    if error.is(std::io::ErrorKind::BrokenPipe) {
        cleanup::end_by_closed_pipe();
    }
    message::error(error);
    error.status()
}

/// clap's paragraphs, as one line.
fn usage_error(error: &clap::Error) -> Error {
    let rendered = error.to_string();
    let paragraphs: Vec<String> = rendered
        .trim_start_matches("error: ")
        .split("\n\n")
        .filter(|part| !part.starts_with("Usage:") && !part.starts_with("For more information"))
        .map(|part| part.split_whitespace().collect::<Vec<&str>>().join(" "))
        .collect();
    Error::new(text::abridged(paragraphs.join("; ").as_bytes(), 400)).advise("try --help")
}

/// The operands, or stdin if there are none.
fn or_stdin(operands: &[OsString]) -> Vec<&OsStr> {
    match operands {
        [] => vec![OsStr::new("-")],
        _ => operands.iter().map(OsString::as_os_str).collect(),
    }
}

fn open_or_stdin(operand: Option<&OsStr>) -> Result<Source> {
    Source::open(operand.unwrap_or(OsStr::new("-")))
}

fn advise_packing(error: Error) -> Error {
    match error.is(std::io::ErrorKind::IsADirectory) {
        true => error.advise("ctx-pack makes one text of a directory"),
        false => error,
    }
}
