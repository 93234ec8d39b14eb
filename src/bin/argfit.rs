#![no_main]

ctxpipe::main!(ctxpipe::cli::argfit::Argfit);
