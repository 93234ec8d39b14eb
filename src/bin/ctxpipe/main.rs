#![no_main]

ctxpipe::main!(by ctxpipe::cli::all_in_one::start);
