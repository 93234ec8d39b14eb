#![no_main]

use ctxpipe_fuzz::shrink::check;

libfuzzer_sys::fuzz_target!(|data: &[u8]| check(&[], data));
