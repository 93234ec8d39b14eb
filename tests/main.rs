//! Every test here goes through the real binaries and the real kernel.
//!
//! Those that need `../shared` or a program beyond POSIX are ignored; `.ci/run` runs them.

#![allow(
    clippy::print_stdout,
    clippy::print_stderr,
    reason = "a failing test shows which case it was at"
)]

mod agents;
mod architecture;
mod argfit;
mod cache;
mod common;
mod conformance;
mod decode;
mod encode;
mod examples;
mod fifo;
mod generated;
mod handover;
mod hash;
mod install;
mod large_projects;
mod launch;
mod library_launch;
mod make;
mod manual;
mod mcp;
mod more_agents;
mod oracle;
mod pack;
mod pack_choice;
mod pack_content;
mod pack_git;
mod pack_held_back;
mod pack_parts;
mod pack_query;
mod pack_sources;
mod packages;
mod profiles;
mod rank;
mod remote;
mod routes;
mod rules;
mod secrets;
mod settings;
mod shrink;
mod siblings;
mod store;
mod tokens;
mod tokens_flags;
mod tokens_models;
mod unpack;
mod walk;
