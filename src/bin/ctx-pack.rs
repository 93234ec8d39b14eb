#![no_main]

ctxpipe::main!(ctxpipe::cli::pack::Pack);
