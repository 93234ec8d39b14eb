//! `ctx-store` with a remote.
