#![no_main]

ctxpipe::main!(ctxpipe::cli::store::WithRemotes);
