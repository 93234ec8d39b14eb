//! Keeping outside programs from the network. The benchmarks use this too.

/// Moves this thread, and so all that it starts, into a network namespace with only loopback.
#[cfg(target_os = "linux")]
pub fn leave() {
    nix::sched::unshare(nix::sched::CloneFlags::CLONE_NEWNET).expect("a network namespace");
    let up = std::process::Command::new("ip").args(["link", "set", "lo", "up"]).status();
    assert!(up.unwrap().success());
}

#[cfg(not(target_os = "linux"))]
pub fn leave() {
    panic!("only Linux has network namespaces");
}
