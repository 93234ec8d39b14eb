#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| ctxpipe_fuzz::json(data));
