#![no_main]

ctxpipe::main!(ctxpipe::cli::rank::Rank);
