//! A scratch directory in which to run the tools.

pub mod json;
pub mod network;
pub mod terminal;

use std::ffi::OsStr;
use std::fs;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(180);
const NOBODY: u32 = 65534;

pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn shared(name: &str) -> PathBuf {
    project().join("../shared").join(name).canonicalize().expect("../shared")
}

/// Where `.ci/run` installs outside programs.
pub fn peers(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("CTXPIPE_PEERS").expect("CTXPIPE_PEERS")).join(name)
}

/// Those that Cargo has built, or else the installed ones in `$CTXPIPE_PROGRAMS`.
pub fn binaries() -> PathBuf {
    let built = assert_cmd::cargo_bin!("argfit").parent().unwrap();
    std::env::var_os("CTXPIPE_PROGRAMS").map_or(built.into(), PathBuf::from)
}

pub struct Sandbox {
    root: tempfile::TempDir,
    user: Option<u32>,
    /// More variables for every command.
    pub env: Vec<(&'static str, String)>,
}

impl Sandbox {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        for dir in ["work", "tmp", "home", "bin", ".ctx"] {
            fs::create_dir(root.path().join(dir)).unwrap();
        }
        // The search for a project's settings ends here, and never reaches the developer's.
        fs::write(root.path().join(".ctx/config.toml"), "").unwrap();
        Self { root, user: None, env: Vec::new() }
    }

    /// One whose commands are bound by permissions, even if the tests run as root.
    pub fn unprivileged() -> Self {
        let sandbox = Self::new();
        if !nix::unistd::geteuid().is_root() {
            return sandbox;
        }
        let tools = ctxpipe::cli::commands();
        for name in tools.iter().map(|it| it.get_name()).chain(["ctxpipe"]) {
            sandbox.run(&["cp", "-P", binaries().join(name).to_str().unwrap(), "../bin"]).ok();
        }
        sandbox.sh(&format!("chown -R {NOBODY}:{NOBODY} ..")).ok();
        Self { user: Some(NOBODY), ..sandbox }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.path().canonicalize().unwrap().join("work").join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Puts a program on `PATH`. A child writes it: a descriptor of ours could leak into another
    /// test's fork and make the file busy.
    pub fn program(&self, name: &str, content: impl AsRef<[u8]>) {
        self.pipe(content, &["sh", "-c", "cat >../bin/$0 && chmod +x ../bin/$0", name]).ok();
    }

    /// A command with a known environment and no controlling terminal.
    pub fn command(&self, words: &[impl AsRef<OsStr>]) -> Command {
        let root = self.path("").parent().unwrap().to_owned();
        let inherited = std::env::var("PATH").unwrap();
        let path = format!("{}/bin:{}:{inherited}", root.display(), binaries().display());
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(self.path("")).env_clear().env("PATH", path);
        command.env("HOME", root.join("home")).env("TMPDIR", root.join("tmp"));
        command.envs(std::env::var_os("LLVM_PROFILE_FILE").map(|it| ("LLVM_PROFILE_FILE", it)));
        command.envs(self.env.clone());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        // SAFETY: setsid is async-signal-safe.
        unsafe { command.pre_exec(|| Ok(nix::unistd::setsid().map(drop)?)) };
        command
    }

    /// Runs a command with `/dev/null` as its stdin.
    pub fn run(&self, words: &[impl AsRef<OsStr>]) -> Run {
        let (mut command, null) = (self.command(words), fs::File::open("/dev/null").unwrap());
        // assert_cmd always gives a pipe, and the tools tell the two apart.
        // SAFETY: dup2 is async-signal-safe.
        unsafe { command.pre_exec(move || Ok(nix::unistd::dup2_stdin(&null)?)) };
        assert_cmd::Command::from_std(command).timeout(PATIENCE).output().unwrap().into()
    }

    /// Runs a command with `input` on a pipe.
    pub fn pipe(&self, input: impl AsRef<[u8]>, words: &[impl AsRef<OsStr>]) -> Run {
        let mut command = assert_cmd::Command::from_std(self.command(words));
        command.write_stdin(input.as_ref()).timeout(PATIENCE).output().unwrap().into()
    }

    /// Runs a script. If it hangs, all that it has started is killed.
    pub fn sh(&self, script: &str) -> Run {
        finish(self.spawn(script))
    }

    pub fn spawn(&self, script: &str) -> Child {
        self.command(&["sh", "-c", script]).spawn().unwrap()
    }

    /// Every file in the working, home and temporary directories.
    pub fn listing(&self) -> String {
        self.sh("find . ../home ../tmp | sort").ok()
    }

    /// The processes called `name` that were started in this sandbox and still run.
    pub fn processes(&self, name: &str) -> Vec<PathBuf> {
        let mark = format!("HOME={}", self.path("").parent().unwrap().display());
        let is_ours = |dir: &PathBuf| {
            let read = |file| fs::read(dir.join(file)).unwrap_or_default();
            String::from_utf8_lossy(&read("comm")).trim() == name
                && String::from_utf8_lossy(&read("environ")).contains(&mark)
        };
        fs::read_dir("/proc").unwrap().flatten().map(|it| it.path()).filter(is_ours).collect()
    }
}

pub fn finish(child: Child) -> Run {
    let group = Pid::from_raw(child.id() as i32);
    let (done, watchdog) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        if watchdog.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
            let _ = killpg(group, Signal::SIGKILL);
        }
    });
    let output = child.wait_with_output().unwrap();
    drop(done);
    output.into()
}

pub fn signal(pid: u32, signal: Signal) {
    kill(Pid::from_raw(pid as i32), signal).unwrap();
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE / 3, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub struct Run {
    /// Negative for a signal.
    pub status: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            status: output.status.code().unwrap_or_else(|| -output.status.signal().unwrap()),
            stdout: output.stdout,
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }
}

impl Run {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into()
    }

    /// Stdout, after a success with nothing on stderr.
    #[track_caller]
    pub fn bytes(self) -> Vec<u8> {
        assert_eq!((self.status, self.stderr.as_str()), (0, ""));
        self.stdout
    }

    #[track_caller]
    pub fn ok(self) -> String {
        String::from_utf8_lossy(&self.bytes()).into()
    }

    #[track_caller]
    pub fn line(self) -> String {
        self.ok().strip_suffix('\n').expect("a final newline").into()
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.stdout).unwrap_or_else(|_| panic!("{}", self.stderr))
    }

    /// Stdout, after `status` and one line on stderr that has all of `words`.
    #[track_caller]
    pub fn says(self, status: i32, words: &[&str]) -> String {
        assert_eq!((self.status, self.stderr.lines().count()), (status, 1), "{}", self.stderr);
        for word in words {
            assert!(self.stderr.contains(word), "no {word:?} in: {}", self.stderr);
        }
        self.text()
    }

    /// As `says`, with nothing on stdout.
    #[track_caller]
    pub fn fails(self, status: i32, words: &[&str]) {
        assert_eq!(self.says(status, words), "");
    }
}

/// `size` bytes of lines that all differ.
pub fn prose(size: usize) -> Vec<u8> {
    (0..).flat_map(|line| format!("This is line {line}.\n").into_bytes()).take(size).collect()
}

pub fn noise(seed: u64, size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

pub fn pick<T: Copy>(rng: &mut fastrand::Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}
