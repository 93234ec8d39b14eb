//! A store that nobody has open is whole in its one file, so that a copy of that file loses nothing.

use std::sync::atomic::{AtomicUsize, Ordering};

use base::{MaxBytes, Reader, Watcher};
use ctxpipe_store::Location;
use ctxpipe_store::request::{Entry, Request};

#[test]
fn users_that_leave_together_leave_no_log() {
    let dir = tempfile::tempdir().unwrap();
    let location = Location::File(dir.path().join("db"));
    for round in 0..100 {
        let done = AtomicUsize::new(0);
        let visit = |user: usize| {
            let mut store = location.open(MaxBytes(1 << 30), &Watcher::default());
            let add = Request::Add { refs: Vec::new(), metadata: Default::default() };
            let text = format!("{round} {user}");
            let added =
                store.send::<Entry>(&add, &mut Reader::of_bytes("text".as_ref(), text.as_bytes()));
            // A barrier would wake the other thread too late to meet this one.
            done.fetch_add(1, Ordering::SeqCst);
            while done.load(Ordering::SeqCst) < 2 {
                std::thread::yield_now();
            }
            added.unwrap();
        };
        std::thread::scope(|scope| {
            scope.spawn(|| visit(0));
            visit(1);
        });
        assert!(!dir.path().join("db-wal").exists(), "round {round}");
    }
}
