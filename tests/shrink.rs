//! `ctx-shrink`.
