#![no_main]

ctxpipe::main!(ctxpipe::cli::decode::Decode);
