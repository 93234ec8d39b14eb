//! Many processes on one new store, while they are killed at random.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;

use super::{id_of, with_file};
use crate::common::{Run, Sandbox, finish, noise, signal};

const KILLS: usize = 1000;

/// All share their start, so writers meet in the same chunks.
fn content(seed: u64) -> Vec<u8> {
    [noise(seed % 3, 20_000), noise(seed, 100 + seed as usize % 30_000)].concat()
}

struct Race {
    sandbox: Sandbox,
    kills: AtomicUsize,
    /// The seeds of the contents whose ids were printed.
    printed: Mutex<Vec<u64>>,
}

impl Race {
    /// Runs a command, and perhaps kills it within the time that one has lately taken.
    fn run(&self, words: &[&str], rng: &mut fastrand::Rng, usual: &mut Duration) -> Run {
        let (start, child) = (Instant::now(), self.sandbox.command(words).spawn().unwrap());
        if rng.bool() {
            std::thread::sleep(usual.mul_f64(rng.f64()));
            signal(child.id(), Signal::SIGKILL);
        }
        let run = finish(child);
        match run.status {
            -9 => _ = self.kills.fetch_add(1, SeqCst),
            status => {
                assert_eq!((status, run.stderr.as_str()), (0, ""), "{words:?}");
                *usual = start.elapsed().min(Duration::from_millis(100));
            }
        }
        run
    }

    fn play(&self, player: u64) {
        let (mut rng, mut usual) = (fastrand::Rng::with_seed(player), Duration::from_millis(10));
        while self.kills.load(SeqCst) < KILLS {
            let (seed, file) = (rng.u64(..100_000), player.to_string());
            let earlier = rng.choice(self.printed.lock().unwrap().iter()).copied();
            match (player, earlier) {
                (0..16, _) => {
                    // Some contents expire at once, to give gc work among the others' chunks.
                    let is_kept = rng.u8(..4) > 0;
                    self.sandbox.write(&file, content(seed));
                    let words =
                        ["ctx-store", "add", &file, "--ttl", if is_kept { "1d" } else { "0" }];
                    let said = self.run(&words, &mut rng, &mut usual).text();
                    if !said.is_empty() && is_kept {
                        assert_eq!(said.trim_end(), id_of(content(seed)));
                        self.printed.lock().unwrap().push(seed);
                    }
                }
                (16..19, Some(seed)) => {
                    let got = self.run(
                        &["ctx-store", "get", &id_of(content(seed))],
                        &mut rng,
                        &mut usual,
                    );
                    assert!(got.status != 0 || got.stdout == content(seed));
                }
                _ => _ = self.run(&["ctx-store", "gc"], &mut rng, &mut usual),
            }
        }
    }
}

#[test]
fn no_acknowledged_write_is_lost() {
    let race = Race { sandbox: with_file(), kills: 0.into(), printed: Mutex::default() };
    std::thread::scope(|scope| {
        for player in 0..20 {
            let race = &race;
            scope.spawn(move || race.play(player));
        }
    });
    let printed = race.printed.into_inner().unwrap();
    assert!(printed.len() > 100, "{}", printed.len());
    let contents: Vec<Vec<u8>> = printed.into_iter().map(content).collect();
    let words: Vec<String> =
        ["ctx-store".into(), "get".into()].into_iter().chain(contents.iter().map(id_of)).collect();
    assert!(race.sandbox.run(&words).bytes() == contents.join(&b"\n\n---\n\n"[..]));
    assert_eq!(race.sandbox.store("verify").ok(), "");
}

#[test]
fn any_number_of_processes_may_create_a_store_at_once() {
    for _ in 0..10 {
        let sandbox = with_file();
        sandbox
            .sh("for n in $(seq 12); do echo $n | ctx-store add & ctx-store list & done; wait")
            .ok();
        assert_eq!(sandbox.ids().len(), 12);
    }
}
