//! `ctx-unpack`.
