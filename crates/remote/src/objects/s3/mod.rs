//! Objects in an S3-compatible bucket.

mod bucket;
mod keys;
mod profile;
mod refusal;
mod settings;
mod transport;

pub use bucket::Bucket;
pub use settings::Settings;
