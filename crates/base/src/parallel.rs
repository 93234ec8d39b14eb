//! Spreading independent jobs over the cores.

use std::collections::VecDeque;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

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

/// Takes jobs from `next`, has other threads `work` on them, and gives the results to `done` in
/// order. Only a few are under way at a time, and a single job starts no thread.
pub fn in_order<J: Send, S: Default, R: Send, E>(
    mut next: impl FnMut() -> Result<Option<J>, E>,
    work: impl Fn(J, &mut S) -> R + Sync,
    mut done: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    const MOST_THREADS: usize = 6;
    const QUEUED: usize = 3;
    let Some(first) = next()? else { return Ok(()) };
    let Some(second) = next()? else { return done(work(first, &mut S::default())) };
    let jobs = [Ok(first), Ok(second)].into_iter().chain(std::iter::from_fn(|| next().transpose()));
    std::thread::scope(|scope| {
        let spawn = |_| {
            let ((give, given), (finish, finished)) = (mpsc::channel::<J>(), mpsc::channel::<R>());
            let work = &work;
            let run = move || {
                let mut state = S::default();
                given.into_iter().try_for_each(|job| finish.send(work(job, &mut state)).ok())
            };
            std::thread::Builder::new().spawn_scoped(scope, run).ok().map(|_| (give, finished))
        };
        let helpers: Vec<_> = (0..cores().min(MOST_THREADS)).filter_map(spawn).collect();
        if helpers.is_empty() {
            let mut state = S::default();
            return { jobs }.try_for_each(|job| done(work(job?, &mut state)));
        }
        let mut collect =
            |finished: &mpsc::Receiver<R>| done(finished.recv().expect("its thread runs"));
        let mut under_way = VecDeque::new();
        for (job, (give, finished)) in jobs.zip(helpers.iter().cycle()) {
            let _ = give.send(job?);
            under_way.push_back(finished);
            if under_way.len() >= QUEUED * helpers.len() {
                under_way.pop_front().map_or(Ok(()), &mut collect)?;
            }
        }
        under_way.into_iter().try_for_each(collect)
    })
}
