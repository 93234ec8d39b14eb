//! `ctx-store`.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::race::{Bench, shared};

const GIT_ADD: (&str, &str) =
    ("`git hash-object -w`, synced", "git -c core.fsync=all hash-object -w text");

fn sample() -> String {
    fs::read_to_string(shared("samples/instructions.md")).unwrap()
}

/// Rewrites `text` as the sample with a mark in every 20th line, so that none of its chunks is known.
fn new_versions(bench: &Bench) -> impl FnMut() {
    let (sample, mut version) = (sample(), 0);
    move || {
        version += 1;
        let mark = |(number, line)| {
            if number % 20 == 0 { format!("{version}{line}\n") } else { format!("{line}\n") }
        };
        bench.write("text", sample.lines().enumerate().map(mark).collect::<String>());
    }
}

fn race_get(bench: &Bench, job: &str) {
    bench.run("ctx-store --store db add text >id && git hash-object -w text >object");
    let read = |file: &str| fs::read_to_string(bench.path(file)).unwrap().trim().to_owned();
    bench.race(
        (job, &format!("ctx-store --store db get {}", read("id"))),
        &[("`git cat-file blob`", &format!("git cat-file blob {}", read("object")))],
    );
}

pub fn small(bench: &Bench) {
    bench.run("git init");
    let add = ("`ctx-store add`, 95 kB", "ctx-store --store db add text");
    bench.race_after(add, &[GIT_ADD], new_versions(bench));
    race_get(bench, "`ctx-store get`, 95 kB");
}

pub fn large(bench: &Bench) {
    // Phrases of the sample in random order: text in which no chunk repeats.
    let (sample, mut rng, mut text) = (sample(), fastrand::Rng::with_seed(1), Vec::new());
    while text.len() < 500_000_000 {
        text.extend(&sample.as_bytes()[rng.usize(..sample.len() - 60)..][..rng.usize(20..60)]);
    }
    bench.write("text", text);
    let add = ("`ctx-store add`, 500 MB", "ctx-store --store db add text");
    bench.race_after(add, &[GIT_ADD], || _ = bench.run("rm -rf db .git && git init && sync"));
    race_get(bench, "`ctx-store get`, 500 MB");
}

pub fn many(bench: &Bench) {
    for count in [100, 100_000] {
        fs::create_dir(bench.path("notes")).unwrap();
        (0..count).for_each(|number| {
            bench.write(&format!("notes/{number}"), format!("Note {number}.\n"))
        });
        // Through a server in memory, which spares a sync for each.
        bench.run(&format!(
            "mkfifo ready; ctx-store serve --memory --socket s >ready & read -r at <ready; \
             find notes -type f -exec ctx-store --store $at add {{}} + && \
             ctx-store --store $at export | ctx-store --store {count} import; \
             status=$?; kill $!; wait; rm -r notes ready; exit $status"
        ));
    }
    let race = |job: &str, words: &str, prepare: &mut dyn FnMut()| {
        let [many, few] = [100_000, 100].map(|store| format!("ctx-store --store {store} {words}"));
        bench.race_after((job, &many), &[("the same, among 100", &few)], prepare);
    };
    bench.write("text", sample());
    bench.run("for n in 100 100000; do ctx-store --store $n pin sample $(ctx-store --store $n add text); done");
    race("`ctx-store get`, 95 kB among 100,000", "get sample", &mut || {});
    race("`ctx-store add`, 95 kB among 100,000", "add text", &mut new_versions(bench));
}

fn note(number: usize) -> String {
    format!("Note {number}.\n")
}

/// Makes `store` of `count` expired notes. Each refers to the one before, and has a pin if `pinned`.
fn import_notes(bench: &Bench, store: &str, count: usize, pinned: impl Fn(usize) -> bool) {
    let hash = |text: &str| hex::encode(Sha256::digest(text));
    let mut stream = json!({"format": "ctxpipe-export", "version": 1}).to_string() + "\n";
    for number in 0..count {
        let (text, long_ago) = (note(number), "2020-01-01T00:00:00.000Z");
        let entry = json!({"entry": {
            "hash": hash(&text), "size": text.len(), "created": long_ago, "expires": long_ago,
            "tags": [],
            "refs": Vec::from_iter(number.checked_sub(1).map(|before| hash(&note(before)))),
            "pins": Vec::from_iter(pinned(number).then(|| format!("note-{number}"))),
        }});
        stream += &format!("{entry}\n{}\n", json!({"data": BASE64_STANDARD.encode(text)}));
    }
    bench.write("stream", format!("{stream}{}\n", json!({"end": hash(&stream)})));
    bench.run(&format!("ctx-store --store {store} import stream >ids"));
}

/// Ten times the entries should cost about ten times, and other entries' pins nothing.
pub fn growth(bench: &Bench) {
    for count in [5000, 500] {
        fs::create_dir(bench.path(&format!("notes{count}"))).unwrap();
        (0..count).for_each(|at| bench.write(&format!("notes{count}/{at:04}"), note(at)));
        import_notes(bench, &format!("expired{count}"), count, |_| false);
        import_notes(bench, &format!("kept{count}"), count, |at| at + 1 == count);
    }
    let [many, few] = [5000, 500].map(|it| format!("ctx-store --store db{it} add notes{it}/*"));
    bench.race_after(
        ("`ctx-store add`, 5,000 expired entries again", &many),
        &[("the same, 500", &few)],
        || _ = bench.run("cp expired5000 db5000 && cp expired500 db500"),
    );

    for count in [100_000, 100] {
        import_notes(bench, &format!("pins{count}"), count, |_| true);
    }
    let race = |job: &str, words: &str| {
        let [many, few] = [100_000, 100].map(|it| format!("ctx-store --store pins{it} {words}"));
        bench.race((job, &many), &[("the same, beside 100", &few)]);
    };
    race("`ctx-store get` beside 100,000 pins", "get note-7");
    race("`ctx-store add` beside 100,000 pins", "add notes500/0007");

    if fs::File::open("/dev/fuse").is_err() {
        return eprintln!("the mount is not measured: it needs FUSE");
    }
    bench.write(
        "search",
        "mkdir -p view; ctx-store --store $1 mount view &
         until [ -d view/pins ]; do kill -0 $! || exit; sleep 0.01; done
         grep -r 'Note 7' view; status=$?; kill $!; wait; exit $status",
    );
    bench.race(
        ("`grep -r` in the mount, 5,000 expired entries that a pin keeps", "sh search kept5000"),
        &[("the same, 500", "sh search kept500")],
    );
}
