#![no_main]

ctxpipe::main!(ctxpipe::cli::unpack::Unpack);
