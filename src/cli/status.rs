//! Exit statuses.

use base::Kind;

pub const SUCCESS: u8 = 0;
/// A plain "no": does not fit, does not match, not found.
pub const NO: u8 = 1;
pub const TROUBLE: u8 = 2;
/// The three that `env` uses, so that a launcher's failure is told from its command's.
pub const LAUNCH_FAILED: u8 = 125;
pub const CANNOT_RUN: u8 = 126;
pub const NOT_FOUND: u8 = 127;

/// `None` stands for the tool's usual status for trouble.
pub fn of(kind: Kind) -> Option<u8> {
    match kind {
        Kind::No => Some(NO),
        Kind::CommandNotFound => Some(NOT_FOUND),
        Kind::CannotRun => Some(CANNOT_RUN),
        Kind::System | Kind::Syntax | Kind::TooLarge | Kind::Other => None,
    }
}
