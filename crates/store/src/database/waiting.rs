//! Waiting for another connection's lock.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use base::{Event, Watcher};

/// How long a lock is waited for.
#[derive(Clone, Copy)]
pub enum Patience {
    None,
    Seconds,
    /// The usual: a lock's holder is at work, or the kernel would free it.
    Endless,
}

thread_local! {
    // SQLite's busy handler is a plain function, which has no other way to be told.
    static PATIENCE: Cell<Patience> = const { Cell::new(Patience::Endless) };
    static WATCHER: RefCell<Watcher> = RefCell::default();
}

/// Pauses, and says whether to try again.
pub fn wait(tries: i32) -> bool {
    if matches!((PATIENCE.get(), tries), (Patience::None, _) | (Patience::Seconds, 1000..)) {
        return false;
    }
    if tries == 2000 {
        let watcher = WATCHER.with_borrow(Watcher::clone);
        watcher.tell(Event::Hint("waiting for another writer to finish".into()));
    }
    std::thread::sleep(Duration::from_micros(250 * tries.clamp(1, 20) as u64));
    true
}

/// Runs `work` with less than the usual patience.
pub fn with_patience<T>(patience: Patience, work: impl FnOnce() -> T) -> T {
    let before = PATIENCE.replace(patience);
    let result = work();
    PATIENCE.set(before);
    result
}

/// Puts back the watcher that this thread had before.
pub struct Announcer(Watcher);

/// Has `watcher` told of this thread's long waits, until the result is dropped.
pub fn announce_to(watcher: &Watcher) -> Announcer {
    Announcer(WATCHER.replace(watcher.clone()))
}

impl Drop for Announcer {
    fn drop(&mut self) {
        WATCHER.set(std::mem::take(&mut self.0));
    }
}
