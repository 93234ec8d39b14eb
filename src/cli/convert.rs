//! The process that converts one document for another tool, within limits.

use std::ffi::OsString;
use std::path::Path;

use base::{MaxBytes, Result};
use convert::worker::{self, MEMORY, SECONDS};
use nix::sys::resource::{Resource, getrlimit, setrlimit};

use super::flags::OutputFlag;
use super::inputs::open_or_stdin;
use super::{Tool, status};

#[derive(clap::Parser, Debug)]
#[command(name = worker::NAME)]
pub struct Worker {
    database: Option<OsString>,
}

impl Tool for Worker {
    fn run(self) -> Result<u8> {
        let bytes = open_or_stdin(None)?.reader().whole(MaxBytes::default())?;
        // A long document may take longer.
        let seconds = SECONDS + (bytes.len() as u64 >> 20);
        for (resource, most) in [
            (Resource::RLIMIT_AS, MEMORY),
            (Resource::RLIMIT_CPU, seconds),
            (Resource::RLIMIT_CORE, 0),
        ] {
            // A lower limit stays. macOS refuses one on memory.
            let _ = getrlimit(resource)
                .and_then(|(soft, _)| setrlimit(resource, soft.min(most), soft.min(most)));
        }
        // For a converter that waits, and so uses no processor.
        nix::unistd::alarm::set(20 * seconds as u32);
        let answer = worker::answer(&bytes, self.database.as_deref().map(Path::new));
        OutputFlag { output: None }.put(answer.as_bytes()).map(|()| status::SUCCESS)
    }
}
