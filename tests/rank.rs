//! `ctx-rank`.
