#![no_main]

ctxpipe::main!(ctxpipe::cli::tokens::Tokens);
