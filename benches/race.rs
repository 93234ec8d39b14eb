//! Timing commands against each other.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// Rounds go on for 8 s, to 9 if those take under 30 s, and in any case to 3.
const SPANS: [(usize, Duration); 3] =
    [(usize::MAX, Duration::from_secs(8)), (9, Duration::from_secs(30)), (3, Duration::MAX)];

/// A scratch directory in which commands run.
pub struct Bench {
    dir: tempfile::TempDir,
}

/// A command with a label. One that has no shell syntax is started without a shell.
pub type Entrant<'a> = (&'a str, &'a str);

pub fn shared(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(name)
}

/// Where our programs are: those that Cargo has built, or else `$CTXPIPE_PROGRAMS`.
pub fn programs() -> PathBuf {
    let built = Path::new(env!("CARGO_BIN_EXE_argfit")).parent().unwrap();
    std::env::var_os("CTXPIPE_PROGRAMS").map_or(built.into(), PathBuf::from)
}

fn search_path() -> String {
    let ours = programs().display().to_string();
    let peers = std::env::var("CTXPIPE_PEERS").unwrap_or_default();
    format!("{ours}:{peers}/bench/bin:/usr/bin:/bin")
}

impl Bench {
    pub fn new() -> Self {
        Self { dir: tempfile::tempdir().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn write_noise(&self, name: &str, size: usize) {
        let mut bytes = vec![0; size];
        fastrand::Rng::with_seed(1).fill(&mut bytes);
        self.write(name, bytes);
    }

    fn command(&self, before: &[&str], line: &str) -> Command {
        let needs_shell = line.contains(['|', '&', ';', '<', '>', '$', '*', '\'']);
        let words: Vec<&str> =
            if needs_shell { vec!["sh", "-c", line] } else { line.split(' ').collect() };
        let words = [before, &words].concat();
        // Found here, so that no entrant's time includes the search.
        let path = search_path();
        let program =
            path.split(':').map(|dir| Path::new(dir).join(words[0])).find(|it| it.exists());
        let mut command = Command::new(program.unwrap_or_else(|| panic!("no {}", words[0])));
        command.args(&words[1..]).current_dir(self.dir.path()).env_clear();
        command.env("PATH", path).env("HOME", self.dir.path()).env("LANG", "C.UTF-8");
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    pub fn run(&self, line: &str) -> Duration {
        let mut command = self.command(&[], line);
        let start = Instant::now();
        let status = command.status().unwrap();
        let time = start.elapsed();
        assert!(status.success(), "{line}: {status}");
        time
    }

    /// The peak resident memory of the command's largest process, in MB, by GNU time.
    fn memory(&self, line: &str) -> f64 {
        assert!(
            self.command(&["time", "-f", "%M", "-o", "memory"], line).status().unwrap().success()
        );
        fs::read_to_string(self.path("memory")).unwrap().trim().parse::<f64>().unwrap() * 1.024e-3
    }

    /// Prints a row for each peer. The commands take turns, and each one's median counts.
    pub fn race(&self, ours: Entrant, peers: &[Entrant]) {
        self.race_after(ours, peers, || {});
    }

    /// As `race`, with `prepare` before each round and off the clock.
    pub fn race_after(&self, (job, ours): Entrant, peers: &[Entrant], mut prepare: impl FnMut()) {
        let lines: Vec<&str> = [ours].into_iter().chain(peers.iter().map(|peer| peer.1)).collect();
        prepare();
        self.run("sync");
        let memory: Vec<f64> = lines.iter().map(|line| self.memory(line)).collect();
        let mut times: Vec<Vec<Duration>> = vec![Vec::new(); lines.len()];
        let start = Instant::now();
        while SPANS.iter().any(|&(rounds, span)| times[0].len() < rounds && start.elapsed() < span)
        {
            prepare();
            times.iter_mut().zip(&lines).for_each(|(times, line)| times.push(self.run(line)));
        }
        let median = |times: &mut Vec<Duration>| {
            times.sort();
            times[times.len() / 2].as_secs_f64() * 1e3
        };
        let medians: Vec<f64> = times.iter_mut().map(median).collect();
        let shown =
            |ms: f64| format!("{ms:.*} ms", if ms < 10.0 { 2 } else { usize::from(ms < 100.0) });
        for (index, (peer, _)) in (1..).zip(peers) {
            let (ours, theirs) = (medians[0], medians[index]);
            println!(
                "| {job} | {} | {peer} | {} | {:.2} | {:.1} MB | {:.1} MB |",
                shown(ours),
                shown(theirs),
                theirs / ours,
                memory[0],
                memory[index]
            );
        }
    }
}
