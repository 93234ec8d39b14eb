//! Sizes, counts and durations on the command line, and the limit on what is held whole.

use std::ffi::OsStr;
use std::time::Duration;

use super::{Error, Result};

/// The `--max-bytes` flag.
#[derive(clap::Args, Clone, Copy, Debug)]
pub struct MaxBytes {
    /// Refuse input that must be held whole beyond this size (takes k, M, G)
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = parse_size)]
    pub max_bytes: u64,
}

impl MaxBytes {
    pub fn check(self, place: impl AsRef<OsStr>, size: u64) -> Result<()> {
        if size <= self.max_bytes {
            return Ok(());
        }
        let limit = self.max_bytes;
        Err(Error::at(place, format_args!("larger than the limit of {limit} bytes"))
            .advise("raise --max-bytes"))
    }
}

/// A count of bytes; `k`, `M` and `G` are powers of 1,024.
pub fn parse_size(text: &str) -> Result<u64, &'static str> {
    let [k, m, g] = [1 << 10, 1 << 20, 1 << 30];
    let units = [("k", k), ("kib", k), ("m", m), ("mib", m), ("g", g), ("gib", g)];
    let (count, unit) = with_unit(text, &units)
        .ok_or("expected a whole number, with k, M or G after it if you like")?;
    count.checked_mul(unit).filter(|&size| size <= i64::MAX as u64).ok_or("too large")
}

/// A count of tokens; `k` and `M` are powers of 1,000, as in the sizes of models' windows.
pub fn parse_count(text: &str) -> Result<u64, &'static str> {
    let (count, unit) = with_unit(text, &[("k", 1000), ("m", 1_000_000)])
        .ok_or("expected a whole number, with k or M after it if you like")?;
    count.checked_mul(unit).ok_or("too large")
}

fn with_unit(text: &str, units: &[(&str, u64)]) -> Option<(u64, u64)> {
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = match &text[digits.len()..] {
        "" => 1,
        name => units.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?.1,
    };
    Some((digits.parse().ok()?, unit))
}

/// `90s`, `2m`, `1h 30m`, or a bare number of seconds as `timeout` takes.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).map_err(|error| error.to_string()),
        Err(_) => humantime::parse_duration(text).map_err(|error| error.to_string()),
    }
}
