//! Lines on stderr.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;

use super::{progress, text};

static TOOL: OnceLock<String> = OnceLock::new();

pub fn set_tool(name: &str) {
    TOOL.get_or_init(|| name.to_owned());
}

pub fn tool() -> &'static str {
    TOOL.get().map_or("ctxpipe", String::as_str)
}

pub fn error(message: impl Display) {
    line("1;31", message);
}

pub fn warn(message: impl Display) {
    line("1;33", format_args!("warning: {message}"));
}

pub fn note(message: impl Display) {
    line("1", message);
}

fn line(style: &str, message: impl Display) {
    progress::clear();
    let (tool, message) = (tool(), text::escaped(message.to_string().as_bytes()));
    let line = if has_colour() {
        format!("\x1b[{style}m{tool}:\x1b[0m {message}\n")
    } else {
        format!("{tool}: {message}\n")
    };
    // One write, so that the tools of a pipeline do not mix their lines.
    // If stderr is broken there is nowhere left to say so.
    let _ = io::stderr().write_all(line.as_bytes());
}

fn has_colour() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) && is_capable_terminal()
}

/// Whether stderr is a terminal that understands escape sequences.
pub fn is_capable_terminal() -> bool {
    io::stderr().is_terminal() && std::env::var_os("TERM").is_some_and(|term| term != "dumb")
}
