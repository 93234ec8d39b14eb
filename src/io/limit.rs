//! Sizes and durations on the command line, and the limit on what is held whole.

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
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let shift = match text[digits.len()..].to_ascii_lowercase().as_str() {
        "" => Some(0),
        "k" | "kib" => Some(10),
        "m" | "mib" => Some(20),
        "g" | "gib" => Some(30),
        _ => None,
    };
    let (count, shift) = (digits.parse::<u64>().ok().zip(shift))
        .ok_or("expected a whole number, with k, M or G after it if you like")?;
    count.checked_mul(1 << shift).filter(|&size| size <= i64::MAX as u64).ok_or("too large")
}

/// `90s`, `2m`, `1h 30m`, or a bare number of seconds as `timeout` takes.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).map_err(|error| error.to_string()),
        Err(_) => humantime::parse_duration(text).map_err(|error| error.to_string()),
    }
}
