//! What packing has to say, as values. The caller words them.

use base::Error;

pub struct Notice {
    /// Of the section.
    pub name: Vec<u8>,
    pub event: Event,
}

pub enum Event {
    /// It left a marker with this reason.
    Skipped(String),
    /// It is the file that is being written.
    IsOutput,
    /// It goes in as it is.
    NotUtf8 { line: usize },
    /// Some bytes are not of this encoding, and were replaced.
    BadlyEncoded(&'static str),
    /// It looks secret for this reason, and goes in because it was named.
    SecretSent(String),
    /// It looks secret for this reason, so there must be no pack.
    SecretRefused(String),
    /// This many secrets were replaced.
    Redacted(usize),
    /// It goes in as it is.
    NotConverted(Error),
    /// It is skipped, as it cannot be read as JSON and may have a key that is to be dropped.
    NotStripped(Error),
    /// It is no JSON source, and has this key that is dropped from those.
    KeyKept(String),
    /// The tokens are unknown if its size alone ruled it out.
    OverBudget { budget: u64, tokens: Option<u64> },
}
