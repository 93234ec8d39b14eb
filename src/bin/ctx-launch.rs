#![no_main]

ctxpipe::main!(ctxpipe::cli::launch::Launch);
