//! What the user has decided. No client can change it.

use base::MaxBytes;
use operand::stored::Fetcher;
use tokens::Choice;

use crate::roots::Roots;

#[derive(Debug)]
pub struct Settings {
    pub roots: Roots,
    /// The tokens of an answer whose request names no budget. `None` goes by the client's cap.
    pub budget: Option<u64>,
    pub encoding: Choice,
    /// On the text that one request holds.
    pub limit: MaxBytes,
    /// The store whose pins are offered, if any.
    pub store: Option<Fetcher>,
}
