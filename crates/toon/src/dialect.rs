//! The variants of TOON.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum Delimiter {
    #[default]
    Comma = b',',
    Tab = b'\t',
    Pipe = b'|',
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spec {
    V3,
    #[default]
    V4,
}

/// What decides how a string is written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    pub delimiter: Delimiter,
    pub spec: Spec,
}
