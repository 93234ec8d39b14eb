#![no_main]

ctxpipe::main!(ctxpipe::cli::fifo::Fifo);
