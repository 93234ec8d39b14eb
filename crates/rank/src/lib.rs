//! Ranks files, and the line ranges in them, by their relevance to a question. It needs no model,
//! index or parser, and does no I/O. This crate is internal to ctxpipe.
//!
//! A [`Scanner`] reduces each file to a [`Summary`], on any number of threads. [`rank`] then orders
//! the files that match, and [`overview`] orders all files when there is no question.

mod bm25;
mod form;
mod intent;
mod links;
mod lookup;
mod mentions;
mod modules;
mod named;
mod overview;
mod prefixes;
mod project;
mod query;
mod rank;
mod ranked;
mod reasons;
mod scan;
mod sieve;
mod signals;
mod spans;
mod spread;
mod stems;
mod subject;

pub use document::Role;
pub use mentions::place as line_after_path;
pub use overview::overview;
pub use query::{MAX_QUERY_BYTES, Query, QueryTooLong};
pub use rank::{Ranking, rank};
pub use ranked::{Ranked, Reason, Span};
pub use scan::{Scanner, Summary};
