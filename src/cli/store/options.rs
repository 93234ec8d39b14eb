//! Between the flags of `ctx-store` and the library's values.

use std::ffi::OsString;
use std::time::Duration;

use base::{Error, Result};
use store::{Location, Remedy, Ttl};

use crate::cli::units::parse_duration;

pub fn parse_ttl(text: &str) -> Result<Ttl, String> {
    parse_duration(text).map(Ttl::from)
}

pub fn parse_timeout(text: &str) -> Result<Duration, String> {
    Some(parse_duration(text)?).filter(|it| !it.is_zero()).ok_or("it must be more than 0".into())
}

/// The store that `--store` names, or the default.
pub fn locate(named: Option<OsString>) -> Result<Location> {
    match named {
        Some(named) if named.is_empty() => Err(Error::new("--store is empty")),
        named => Location::find(named),
    }
}

pub fn words_for(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::Force => "--force removes it all the same",
        Remedy::Verify => "run `ctx-store verify`",
        Remedy::ListDamage => "`ctx-store verify` names all that is hit",
        Remedy::NameStore => "try --store FILE",
        Remedy::NameSocket => "try --socket PATH",
        Remedy::StartServer => "is your `ctx-store serve` running there?",
        Remedy::ServeFileOrMemory => "name a file with --store, or use --memory",
    }
}
