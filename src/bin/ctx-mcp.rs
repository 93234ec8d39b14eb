#![no_main]

ctxpipe::main!(ctxpipe::cli::mcp::Mcp);
