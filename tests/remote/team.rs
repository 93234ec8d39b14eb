//! Several stores around one remote, which commands know as `$R`.

use super::seaweed::Seaweed;
use crate::common::{Run, Sandbox, peers};

pub struct Team {
    pub sandbox: Sandbox,
    server: Option<Seaweed>,
}

impl Team {
    pub fn with_directory() -> Self {
        let mut sandbox = Sandbox::new();
        sandbox.env = vec![("R", sandbox.path("remote").display().to_string())];
        Self { sandbox, server: None }
    }

    pub fn with_bucket() -> Self {
        let (server, mut sandbox) = (Seaweed::start(&peers("s3/bin/weed")), Sandbox::new());
        sandbox.env = server.variables();
        sandbox.env.push(("R", "s3://team/ctx".into()));
        sandbox.env.push(("RCLONE", peers("s3/bin/rclone").display().to_string()));
        // The first object of a bucket waits for the server to make its volumes.
        sandbox.sh("echo | $RCLONE -q rcat weed:team/first").ok();
        Self { sandbox, server: Some(server) }
    }

    pub fn has_bucket(&self) -> bool {
        self.server.is_some()
    }

    /// Runs `ctx-store WORDS` on this member's store.
    pub fn on(&self, member: &str, words: &str) -> Run {
        self.sandbox.sh(&format!("exec ctx-store --store {member}.db {words}"))
    }

    pub fn add(&self, member: &str, content: impl AsRef<[u8]>, flags: &str) -> String {
        let script = format!("exec ctx-store --store {member}.db add {flags}");
        self.sandbox.pipe(content, &["sh", "-c", &script]).line()
    }

    pub fn pin(&self, member: &str, name: &str, content: impl AsRef<[u8]>) -> String {
        let id = self.add(member, content, "");
        self.on(member, &format!("pin {name} {id}")).ok();
        id
    }

    /// Runs a command that must succeed, and may say which pins it has moved.
    #[track_caller]
    pub fn sync(&self, member: &str, words: &str) -> String {
        let run = self.on(member, words);
        let is_quiet = run.stderr.lines().all(|line| line.starts_with("ctx-store: moved ctx:"));
        assert!(run.status == 0 && is_quiet, "{words}: {}: {}", run.status, run.stderr);
        run.text()
    }

    /// What a newcomer gets under this name.
    #[track_caller]
    pub fn fresh(&self, name: &str) -> Vec<u8> {
        let script =
            "S='ctx-store --store fresh/db'; rm -rf fresh; $S pull $R $0 >/dev/null && $S get $0";
        self.sandbox.run(&["sh", "-c", script, name]).bytes()
    }

    /// Each object below `folder` with its size, the largest last.
    pub fn objects(&self, folder: &str) -> Vec<(usize, String)> {
        let script = match self.server {
            Some(_) => "$RCLONE -q ls weed:team/ctx",
            None => "cd remote && find . -type f -exec wc -c {} \\; | sed 's,\\./,,'",
        };
        let listing = self.sandbox.sh(script).ok();
        let pairs = listing.lines().map(|line| line.trim().split_once(' ').unwrap());
        let mut objects: Vec<_> =
            pairs.map(|(size, key)| (size.parse().unwrap(), key.to_owned())).collect();
        objects.retain(|(_, key)| key.starts_with(folder));
        objects.sort();
        objects
    }

    pub fn size(&self) -> usize {
        self.objects("").iter().map(|(size, _)| size).sum()
    }

    pub fn read(&self, key: &str) -> Vec<u8> {
        match self.server {
            Some(_) => self.sandbox.sh(&format!("$RCLONE -q cat weed:team/ctx/{key}")).bytes(),
            None => self.sandbox.read(format!("remote/{key}")),
        }
    }

    /// Writes objects behind the program's back.
    pub fn plant(&self, objects: impl IntoIterator<Item = (String, Vec<u8>)>) {
        let dir = if self.has_bucket() { "planted" } else { "remote" };
        objects.into_iter().for_each(|(key, it)| self.sandbox.write(format!("{dir}/{key}"), it));
        if self.has_bucket() {
            self.sandbox.sh("$RCLONE -q copy -I planted weed:team/ctx && rm -r planted").ok();
        }
    }
}
