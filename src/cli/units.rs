//! Sizes, counts and durations on the command line.

use std::time::Duration;

/// A count of bytes; `k`, `M` and `G` are powers of 1,024.
pub fn parse_size(text: &str) -> Result<u64, &'static str> {
    let [k, m, g] = [1 << 10, 1 << 20, 1 << 30];
    let units = [("k", k), ("kib", k), ("m", m), ("mib", m), ("g", g), ("gib", g)];
    let size = with_unit(text, &units)
        .ok_or("expected a whole number, or a number with k, M or G, as in 1.5M")?;
    i64::try_from(size).map(i64::cast_unsigned).map_err(|_| "too large")
}

/// A count of tokens; `k` and `M` are powers of 1,000, as in the sizes of models' windows.
pub fn parse_count(text: &str) -> Result<u64, &'static str> {
    let count = with_unit(text, &[("k", 1000), ("m", 1_000_000)])
        .ok_or("expected a whole number, or a number with k or M, as in 1.5k")?;
    count.try_into().map_err(|_| "too large")
}

/// A fraction needs a unit, and the product is rounded down.
fn with_unit(text: &str, units: &[(&str, u64)]) -> Option<u128> {
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = match &text[number.len()..] {
        "" => return number.parse::<u64>().ok().map(u128::from),
        name => units.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?.1,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: u64 = format!("{whole}{fraction}").parse().ok()?;
    let scale = 10_u128.checked_pow(fraction.len().try_into().ok()?)?;
    (!fraction.starts_with('+')).then(|| u128::from(digits) * u128::from(unit) / scale)
}

/// `90s`, `2m`, `1h 30m`, or a bare number of seconds as `timeout` takes.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).map_err(|error| error.to_string()),
        Err(_) => humantime::parse_duration(text).map_err(|error| error.to_string()),
    }
}
