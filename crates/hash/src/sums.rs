//! Hashing many operands at once, with the results in order.

use std::ffi::OsStr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use base::{BLOCK, Result, Source, Watcher, parallel};

use crate::Digest;

/// Each worker may hold 2 MiB of buffers, so this keeps the whole within 16 MB.
const MOST_WORKERS: usize = 6;

/// Calls `each` with the index and digest of every operand, in order.
pub fn for_each_digest(
    operands: &[&OsStr],
    watcher: &Watcher,
    mut each: impl FnMut(usize, Result<Digest>) -> Result<()>,
) -> Result<()> {
    let digest = |index: usize, buffer: &mut [u8]| {
        Digest::of_source(&mut Source::open(operands[index], watcher)?, buffer)
    };
    let workers = match operands.len() {
        0 | 1 => 0,
        count => parallel::cores().min(count),
    };
    let next = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel::<(usize, Option<Result<Digest>>)>();
        for _ in 0..workers.min(MOST_WORKERS) {
            let (sender, next) = (sender.clone(), &next);
            let work = move || {
                let mut buffer = vec![0; BLOCK];
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    let Some(operand) = operands.get(index) else { break };
                    let result = is_independent(operand).then(|| digest(index, &mut buffer));
                    if sender.send((index, result)).is_err() {
                        break;
                    }
                }
            };
            // What no worker hashes is hashed below.
            let _ = std::thread::Builder::new().spawn_scoped(scope, work);
        }
        drop(sender);

        let mut early = std::collections::HashMap::new();
        let mut buffer = vec![0; BLOCK];
        (0..operands.len()).try_for_each(|index| {
            while !early.contains_key(&index)
                && let Ok((done, result)) = receiver.recv()
            {
                early.insert(done, result);
            }
            each(
                index,
                early.remove(&index).flatten().unwrap_or_else(|| digest(index, &mut buffer)),
            )
        })
    })
}

/// Streams are read in turn: two operands may be one stream, or have one writer.
fn is_independent(operand: &OsStr) -> bool {
    Source::descriptor_of(operand).is_none() && std::path::Path::new(operand).is_file()
}
