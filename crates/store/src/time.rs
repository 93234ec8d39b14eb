//! Moments and lifetimes.

use std::fmt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// Milliseconds since 1970, written as in RFC 3339.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Moment(u64);

/// The end of the year 9999, after which RFC 3339 has no spelling.
const LAST: u64 = 253_402_300_799_000;

impl Moment {
    pub fn new(milliseconds: u64) -> Self {
        Self(milliseconds.min(LAST))
    }

    pub fn now() -> Self {
        SystemTime::now().into()
    }

    pub fn milliseconds(self) -> u64 {
        self.0
    }

    pub fn after(self, ttl: Ttl) -> Self {
        Self::new(self.0.saturating_add(ttl.0.as_millis().try_into().unwrap_or(LAST)))
    }

    pub fn time(self) -> SystemTime {
        UNIX_EPOCH + Duration::from_millis(self.0)
    }
}

impl From<SystemTime> for Moment {
    fn from(time: SystemTime) -> Self {
        Self(0).after(Ttl(time.duration_since(UNIX_EPOCH).unwrap_or_default()))
    }
}

impl TryFrom<String> for Moment {
    type Error = humantime::TimestampError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        humantime::parse_rfc3339(&text).map(Self::from)
    }
}

impl From<Moment> for String {
    fn from(moment: Moment) -> Self {
        humantime::format_rfc3339_millis(moment.time()).to_string()
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_rfc3339_seconds(self.time()).fmt(f)
    }
}

/// A time to live, written as seconds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Ttl(Duration);

impl From<Duration> for Ttl {
    fn from(duration: Duration) -> Self {
        Self(duration.min(Duration::from_millis(LAST)))
    }
}

impl TryFrom<f64> for Ttl {
    type Error = std::time::TryFromFloatSecsError;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        Duration::try_from_secs_f64(seconds).map(Self)
    }
}

impl From<Ttl> for f64 {
    fn from(ttl: Ttl) -> Self {
        ttl.0.as_secs_f64()
    }
}
