//! How TOON is read.

use base::MaxBytes;

use super::expect::Expected;
use super::layout::Layout;

#[derive(Clone, Copy, Debug)]
pub struct DecodeOptions<'a> {
    /// `None` is 2, or with `lenient` whatever the text uses.
    pub indent: Option<usize>,
    pub strict: bool,
    /// Also read what models and older encoders write.
    pub lenient: bool,
    /// Refuse a bare scalar and an empty document.
    pub structured: bool,
    pub expected: Expected<'a>,
    pub layout: Layout,
    pub limit: MaxBytes,
}
