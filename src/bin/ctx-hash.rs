#![no_main]

ctxpipe::main!(ctxpipe::cli::hash::Hash);
