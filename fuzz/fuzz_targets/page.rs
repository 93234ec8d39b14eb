#![no_main]

use ctxpipe_fuzz::shrink::{Kind, check};

libfuzzer_sys::fuzz_target!(|data: &[u8]| check(&[Kind::Html], data));
