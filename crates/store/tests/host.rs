//! A server inside another program. This has a process to itself, since it changes a signal.

use std::io::Write;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;

use base::{MaxBytes, Reader, Watcher};
use ctxpipe_store::request::{Entry, Request};
use ctxpipe_store::{Location, Server};
use nix::sys::signal::{SigHandler, Signal, signal};

#[test]
#[expect(clippy::disallowed_methods, reason = "the test plays the host")]
fn a_host_outlives_its_peers_and_can_stop_a_server_and_start_another() {
    // SAFETY: the default disposition runs no code of ours.
    unsafe { signal(Signal::SIGPIPE, SigHandler::SigDfl) }.unwrap();
    let (dir, limit, watcher) =
        (tempfile::tempdir().unwrap(), MaxBytes(1 << 30), Watcher::default());
    let socket = dir.path().join("s");
    for is_dropped in [false, true] {
        let service = Server::in_memory(limit, &watcher).start(&socket).unwrap();
        let mut deaf = UnixStream::connect(&socket).unwrap();
        deaf.shutdown(Shutdown::Read).unwrap();
        // The server's answer fails, and then it hangs up.
        while deaf.write_all(b"{}\n").is_ok() {}

        let mut client = Location::Server(socket.clone()).open(limit, &watcher);
        let add = Request::Add { refs: Vec::new(), metadata: Default::default() };
        let entry: Entry =
            client.send(&add, &mut Reader::of_bytes("text".as_ref(), b"text")).unwrap();
        assert_eq!((entry.size, entry.deduplicated), (4, Some(false)));

        if is_dropped {
            drop(service);
        } else {
            service.stopper().stop();
            service.wait().unwrap();
        }
        assert!(!socket.exists());
        assert!(client.check().unwrap_err().to_string().contains("closed the connection"));
    }
}
