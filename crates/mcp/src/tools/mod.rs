//! The tools that an agent can call.

mod arguments;
mod pack;
mod rank;
pub mod shrink;
mod sources;
mod tokens;
mod tool;

pub use self::tool::Tool;

pub static ALL: [Tool; 4] = [rank::TOOL, pack::TOOL, shrink::TOOL, tokens::TOOL];
