//! `ctx-rank` and `ctx-pack --query`, on Django 4.2's source release.

use std::fs;
use std::path::PathBuf;

use crate::race::Bench;

const QUESTION: &str = "Why does URLField raise ValueError?";

pub fn rank(bench: &Bench) {
    let peers = std::env::var_os("CTXPIPE_PEERS").expect("CTXPIPE_PEERS");
    let release = PathBuf::from(peers).join("bench/django").canonicalize();
    std::os::unix::fs::symlink(release.expect("see install-peers"), bench.path("release")).unwrap();
    bench.run("cp -R release/. django");
    bench.run("mkdir ten; for n in 0 1 2 3 4 5 6 7 8 9; do cp -R django ten/$n; done");
    bench.write("question", QUESTION);
    bench.write("long", long_question(bench));

    let plain = [("plain `ctx-pack`", "ctx-pack django")];
    for (job, line) in [
        ("`ctx-rank`", "ctx-rank django --query-file"),
        ("`ctx-pack --query --budget 32k`", "ctx-pack django --budget 32k --query-file"),
    ] {
        let once = format!("{line} question");
        bench.race((&format!("{job}, Django 4.2"), &once), &plain);
        let tenfold = once.replace("django", "ten");
        bench.race((&format!("{job}, ten copies"), &tenfold), &[("one copy", &once)]);
        bench.race((&format!("{job}, a question of 1 MB"), &format!("{line} long")), &plain);
    }
}

/// The release notes: prose and code in the project's own words, so nearly every word matches.
fn long_question(bench: &Bench) -> String {
    let notes = fs::read_dir(bench.path("django/docs/releases")).unwrap();
    let mut notes: Vec<PathBuf> = notes.map(|entry| entry.unwrap().path()).collect();
    notes.sort();
    let mut text = format!("{QUESTION}\n");
    text.extend(notes.iter().map(|path| fs::read_to_string(path).unwrap()));
    assert!(text.len() >= 1_000_000);
    text.truncate(text.floor_char_boundary(1_000_000));
    text
}
