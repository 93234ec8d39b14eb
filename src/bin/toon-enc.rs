#![no_main]

ctxpipe::main!(ctxpipe::cli::encode::Encode);
