//! What is known of the running program wherever a message is written.

use std::any::Any;
use std::io::{self, IsTerminal};
use std::sync::OnceLock;

use base::RaiseLimit;

/// Gives the flag, or other words, for a remedy that the library suggests.
pub type Wording = fn(&dyn Any) -> Option<String>;

static PROGRAM: OnceLock<(String, Wording)> = OnceLock::new();

pub fn set(name: &str, wording: Wording) {
    PROGRAM.get_or_init(|| (name.to_owned(), wording));
}

pub fn name() -> &'static str {
    PROGRAM.get().map_or("ctxpipe", |(name, _)| name)
}

pub fn words_for(remedy: &dyn Any) -> Option<String> {
    let own = PROGRAM.get().and_then(|(_, wording)| wording(remedy));
    own.or_else(|| remedy.is::<RaiseLimit>().then(|| "raise --max-bytes".into()))
}

/// Whether stderr is a terminal that understands escape sequences.
pub fn has_capable_terminal() -> bool {
    io::stderr().is_terminal() && std::env::var_os("TERM").is_some_and(|term| term != "dumb")
}
