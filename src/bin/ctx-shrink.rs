#![no_main]

ctxpipe::main!(ctxpipe::cli::shrink::Shrink);
