//! Each tool beside its peer, as whole processes. `cargo bench -- WORD` runs the matching groups.

#![allow(clippy::print_stdout, clippy::print_stderr)]

#[path = "../tests/common"]
mod common {
    pub mod network;
}
mod handoff;
mod mcp;
mod pack;
mod race;
mod rank;
mod remote;
mod shrink;
mod store;
mod tokens;
mod toon;
mod unpack;

use race::Bench;

type Group = (&'static str, fn(&Bench));

const GROUPS: &[Group] = &[
    ("start", handoff::start),
    ("launch", handoff::launch),
    ("hash", handoff::hash),
    ("fifo", handoff::fifo),
    ("toon", toon::both_ways),
    ("pack", pack::pack),
    ("pack-library", pack::library),
    ("tokens", tokens::count),
    ("tokens-budget", tokens::budget),
    ("store-small", store::small),
    ("store-large", store::large),
    ("store-many", store::many),
    ("store-growth", store::growth),
    ("rank", rank::rank),
    ("kernel", rank::kernel),
    ("shrink", shrink::shrink),
    ("documents", shrink::documents),
    ("unpack", unpack::edits),
    ("mcp", mcp::mcp),
    ("remote", remote::remote),
];

fn main() {
    if pack::repeat_if_asked() {
        return;
    }
    let wanted: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    println!("| Job | Ours | Peer | Peer's time | Peer ÷ ours | Our memory | Peer's memory |");
    println!("|---|--:|---|--:|--:|--:|--:|");
    for (name, group) in GROUPS {
        if wanted.is_empty() || wanted.iter().any(|word| name.contains(word)) {
            group(&Bench::new());
        }
    }
}
