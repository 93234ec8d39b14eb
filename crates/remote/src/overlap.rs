//! Running requests in parallel. How many depends on the network, and not on the cores.

use std::collections::VecDeque;
use std::thread::{self, ScopedJoinHandle};

use base::At;

use crate::objects::Outcome;

/// For requests that hold a pack each.
pub const LARGE: usize = 4;
pub const SMALL: usize = 8;

/// Has up to `most` threads `work` on the jobs, and gives the results to `done` in order.
pub fn in_order<J: Send, R: Send>(
    most: usize,
    jobs: impl IntoIterator<Item = Outcome<J>>,
    work: impl Fn(J) -> Outcome<R> + Sync,
    mut done: impl FnMut(R) -> Outcome<()>,
) -> Outcome<()> {
    let mut finish = |thread: ScopedJoinHandle<Outcome<R>>| {
        done(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
    };
    thread::scope(|scope| {
        let (mut under_way, work) = (VecDeque::new(), &work);
        for job in jobs {
            let job = job?;
            if under_way.len() == most {
                under_way.pop_front().map_or(Ok(()), &mut finish)?;
            }
            let started = thread::Builder::new().spawn_scoped(scope, move || work(job));
            under_way.push_back(started.at("a new thread")?);
        }
        under_way.into_iter().try_for_each(finish)
    })
}
