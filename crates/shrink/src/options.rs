//! What the caller asks for.

use std::path::Path;

use crate::kind::Kind;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// `None` takes the kind from the name, else from the start of the content.
    pub kind: Option<Kind>,
    pub name: Option<&'a Path>,
    /// The most tokens that the output may have, by the counter. `Count::allowance` is left to
    /// the caller.
    pub budget: Option<u64>,
    /// A question. Under a budget, parts that hold its words are kept first.
    pub query: Option<&'a str>,
}
