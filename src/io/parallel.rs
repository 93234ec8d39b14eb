//! Spreading independent jobs over the cores.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// The results of `work` for each job, in order. There is a thread for each of `states`, the first
/// being this one.
pub fn map<J: Sync, S: Send, R: Send>(
    jobs: &[J],
    states: &mut [S],
    work: impl Fn(&J, &mut S) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let run = |state: &mut S| {
        let mut done: Vec<(usize, R)> = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(job) = jobs.get(index) else { return done };
            done.push((index, work(job, state)));
        }
    };
    let mut states = states.iter_mut().take(jobs.len());
    let Some(own) = states.next() else { return Vec::new() };
    let mut done = std::thread::scope(|scope| {
        // A thread that cannot be started leaves its share to the others.
        let spawn = |state| std::thread::Builder::new().spawn_scoped(scope, || run(state)).ok();
        let helpers: Vec<_> = states.filter_map(spawn).collect();
        let mut done = run(own);
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
