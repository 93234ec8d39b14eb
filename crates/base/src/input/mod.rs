//! Bytes that come in. A [`Source`] is what an operand opens to, and is read once. A [`Reader`] is
//! any named stream, which may decode it as text. [`Held`] keeps bytes, to be read many times.

mod held;
mod reader;
mod source;

pub use held::Held;
pub use reader::{MaxBytes, RaiseLimit, Reader};
pub use source::{Identity, Source};
