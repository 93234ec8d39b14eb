//! `ctx-store push` and `pull` beside `rclone copy`, with one SeaweedFS on loopback.

#[path = "../tests/remote/seaweed.rs"]
mod seaweed;

use std::fs;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use self::seaweed::Seaweed;
use crate::race::{Bench, shared};

const RCLONE: &str = "`rclone copy`";

pub fn remote(bench: &Bench) {
    let bin = PathBuf::from(std::env::var_os("CTXPIPE_PEERS").unwrap_or_default()).join("s3/bin");
    if !bin.join("weed").exists() {
        return eprintln!("remotes are not measured: run .ci/install-s3");
    }
    // In a thread of its own, which alone enters the server's network namespace.
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let server = Seaweed::start(&bin.join("weed"));
            let set = |(name, value): &(&str, String)| format!("export {name}={value}\n");
            let variables: String = server.variables().iter().map(set).collect();
            bench.write("with", format!("{variables}PATH=$PATH:{}; exec \"$@\"", bin.display()));
            bench.run("sh with rclone mkdir weed:bench");
            small(bench);
            large(bench);
        });
    });
}

/// Phrases of the sample in random order: text in which no chunk repeats.
fn text(rng: &mut fastrand::Rng, sample: &[u8], size: usize) -> Vec<u8> {
    let mut text = Vec::new();
    while text.len() < size {
        text.extend(&sample[rng.usize(..sample.len() - 60)..][..rng.usize(20..60)]);
    }
    text
}

fn sample() -> Vec<u8> {
    fs::read(shared("samples/instructions.md")).unwrap()
}

/// The entries are in the store already, as the files are on the disk already.
fn race(bench: &Bench, what: &str, dir: &str, edited: &str) {
    let push = format!("sh with ctx-store --store {dir}.db push --all s3://bench/{dir}/ours");
    let copy = format!("sh with rclone copy {dir} weed:bench/{dir}/theirs");
    let store = format!("S='ctx-store --store {dir}.db'");
    bench.run(&format!(
        "{store}; for f in {dir}/*; do $S pin n${{f#*/}} $($S add $f) || exit; done"
    ));
    let empty = || _ = bench.run(&format!("sh with rclone delete weed:bench/{dir}"));
    bench.race_after((&format!("`ctx-store push`, {what}"), &push), &[(RCLONE, &copy)], empty);

    let mut edits = 0;
    let edit = || {
        edits += 1;
        let file = fs::File::options().write(true).open(bench.path(&format!("{dir}/{edited}")));
        let (file, words) = (file.unwrap(), format!("edit {edits}"));
        file.write_all_at(words.as_bytes(), file.metadata().unwrap().len() / 2).unwrap();
        bench.run(&format!("{store}; $S pin n{edited} $($S add {dir}/{edited})"));
    };
    let job = format!("`ctx-store push`, {what}, after a small edit");
    bench.race_after((&job, &push), &[(RCLONE, &copy)], edit);

    let pull = format!("sh with ctx-store --store fresh/db pull s3://bench/{dir}/ours");
    let fetch = format!("sh with rclone copy weed:bench/{dir}/theirs fresh/files");
    let job = format!("`ctx-store pull`, {what}");
    bench.race_after((&job, &pull), &[(RCLONE, &fetch)], || _ = bench.run("rm -rf fresh"));
}

fn small(bench: &Bench) {
    let (sample, mut rng) = (sample(), fastrand::Rng::with_seed(1));
    fs::create_dir(bench.path("small")).unwrap();
    (0..1000).for_each(|at| bench.write(&format!("small/{at}"), text(&mut rng, &sample, 4000)));
    race(bench, "1,000 entries of 4 kB", "small", "500");
}

fn large(bench: &Bench) {
    fs::create_dir(bench.path("large")).unwrap();
    bench.write("large/0", text(&mut fastrand::Rng::with_seed(2), &sample(), 500_000_000));
    race(bench, "500 MB", "large", "0");
}
