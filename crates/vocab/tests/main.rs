//! The counters against tiktoken-rs and against a plain version, on seeded random text.

mod estimates;
mod exact;
mod plain;
mod texts;
