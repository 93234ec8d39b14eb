//! `ctx-mcp`.
