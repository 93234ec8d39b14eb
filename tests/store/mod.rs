//! `ctx-store`.

mod commands;
mod faults;
mod full;
mod indexes;
mod lifetimes;
mod mount;
mod protocol;
mod race;
mod run;
mod sources;
mod transfer;

use std::io::{BufRead, BufReader};
use std::process::Child;

use nix::sys::signal::Signal;

use crate::common::{Run, Sandbox, finish, signal};

/// A command that runs until it is stopped, or the test ends.
struct Service(Option<Child>);

impl Service {
    fn start(sandbox: &Sandbox, command: &str) -> Self {
        Self(Some(sandbox.spawn(&format!("exec {command}"))))
    }

    /// A server on the socket `s`, which the sandbox's commands then use.
    fn server(sandbox: &mut Sandbox, flags: &str) -> Self {
        let mut server = Self::start(sandbox, &format!("ctx-store serve --socket s {flags}"));
        let mut address = String::new();
        let stdout = server.0.as_mut().unwrap().stdout.as_mut().unwrap();
        BufReader::new(stdout).read_line(&mut address).unwrap();
        assert_eq!(address, format!("unix:{}\n", sandbox.path("s").display()));
        sandbox.env = vec![("CTX_STORE", address.trim_end().into())];
        server
    }

    fn stop(mut self, by: Signal) -> Run {
        let child = self.0.take().unwrap();
        signal(child.id(), by);
        finish(child)
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        if let Some(child) = self.0.take() {
            signal(child.id(), Signal::SIGTERM);
            finish(child);
        }
    }
}

/// A sandbox whose store is the file `db`.
fn with_file() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.env = vec![("CTX_STORE", sandbox.path("db").display().to_string())];
    sandbox
}

/// Calls `check` with a file, a server of a file, and a server in memory.
fn on_each_store(check: impl Fn(&Sandbox)) {
    println!("a file");
    check(&with_file());
    for flags in ["--store db", "--memory"] {
        println!("serve {flags}");
        let mut sandbox = Sandbox::new();
        let server = Service::server(&mut sandbox, flags);
        check(&sandbox);
        server.stop(Signal::SIGTERM).ok();
    }
}

impl Sandbox {
    /// Runs `ctx-store WORDS`.
    fn store(&self, words: &str) -> Run {
        self.sh(&format!("exec ctx-store {words}"))
    }

    fn add(&self, content: impl AsRef<[u8]>, flags: &str) -> String {
        self.pipe(content, &["sh", "-c", &format!("exec ctx-store add {flags}")]).line()
    }

    /// The ids that are served, oldest first.
    fn ids(&self) -> Vec<String> {
        let list = self.store("list").ok();
        list.lines().map(|line| line.split('\t').next().unwrap().into()).collect()
    }

    fn stat(&self, name: &str) -> u64 {
        self.store("stats --json").json()[name].as_u64().unwrap()
    }

    fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path("db")).unwrap()
    }
}

fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(<sha2::Sha256 as sha2::Digest>::digest(bytes))
}

fn id_of(bytes: impl AsRef<[u8]>) -> String {
    format!("ctx:{}", &sha256(bytes)[..16])
}
