//! `ctx-tokens`, and what counting adds to `ctx-pack`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use crate::pack::rust_files;
use crate::race::{Bench, shared};

const ROUNDS: usize = 9;

/// What `install-peers` has put there.
fn installed(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("CTXPIPE_PEERS").expect("CTXPIPE_PEERS")).join("bench").join(name)
}

pub fn count(bench: &Bench) {
    let mut code: String =
        rust_files().iter().filter_map(|file| fs::read_to_string(file).ok()).collect();
    assert!(code.len() >= 16_000_000);
    code.truncate(code.floor_char_boundary(16_000_000));
    bench.write("code", code);
    fs::copy(shared("samples/instructions.md"), bench.path("prose")).unwrap();
    for (size, file, floor) in [
        ("95 kB", "prose", ("`env true`", "env true")),
        ("16 MB of code", "code", ("`wc -w`", "wc -w code")),
    ] {
        let ours = format!("ctx-tokens {file}");
        bench.race(
            (&format!("`ctx-tokens`, {size}"), &ours),
            &[
                ("bpe-openai", &format!("count-bpe-openai {file}")),
                ("tiktoken", &format!("count-tiktoken {file}")),
                floor,
            ],
        );
        let job = format!("`ctx-tokens --encoding claude`, {size}");
        bench.race((&job, &format!("{ours} --encoding claude")), &[("our o200k", &ours)]);
    }
    by_processor_time(bench);
}

/// gigatoken is a Python library, so it times its own call. Our time is the whole process's.
fn by_processor_time(bench: &Bench) {
    let children_ms = || {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
        (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e3
    };
    symlink(installed(""), bench.path("peers")).unwrap();
    let (mut ours, mut theirs): (Vec<f64>, Vec<f64>) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let before = children_ms();
        bench.run("ctx-tokens code");
        ours.push(children_ms() - before);
        bench.run(
            "peers/venv/bin/python peers/time_gigatoken.py peers/o200k_base.tiktoken code >took",
        );
        let seconds: f64 = fs::read_to_string(bench.path("took")).unwrap().trim().parse().unwrap();
        theirs.push(seconds * 1e3);
    }
    let [ours, theirs] = [ours, theirs].map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    });
    let (job, ratio) = ("`ctx-tokens`, 16 MB of code, processor time", theirs / ours);
    println!("| {job} | {ours:.0} ms | gigatoken | {theirs:.0} ms | {ratio:.2} | | |");
}

pub fn budget(bench: &Bench) {
    // A copy, so that no ignore file above the peers' folder applies.
    symlink(installed("django"), bench.path("release")).unwrap();
    bench.run("cp -RH release django");
    bench.race(
        (
            "`ctx-pack --budget 100k --order given`, Django 4.2",
            "ctx-pack django --budget 100k --order given",
        ),
        &[("no budget", "ctx-pack django")],
    );
}
