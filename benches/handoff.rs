//! `argfit`, `ctx-launch`, `ctx-hash` and `ctx-fifo`.

use crate::race::{Bench, shared};

pub fn start(bench: &Bench) {
    bench.write("sample.md", std::fs::read(shared("samples/instructions.md")).unwrap());
    for ours in [
        ("`argfit`, 95 kB", "argfit sample.md -- true {}"),
        ("`ctx-launch -- true {}`, 95 kB", "ctx-launch -c sample.md -- true {}"),
        ("`ctx-hash --cache`, a hit on 95 kB", "ctx-hash --cache sample.md"),
    ] {
        bench.race(ours, &[("`env true`", "env true")]);
    }
}

pub fn launch(bench: &Bench) {
    let by_hand = r#"cat text | { f=$(mktemp); cat >"$f"; /bin/true "$f"; rm "$f"; }"#;
    for megabytes in [1, 100] {
        bench.write_noise("text", megabytes * 1_000_000);
        bench.race(
            (
                &format!("`ctx-launch`, {megabytes} MB from a pipe"),
                "cat text | ctx-launch -- true {file}",
            ),
            &[("`mktemp`, `cat`, run, `rm`", by_hand)],
        );
    }
}

pub fn hash(bench: &Bench) {
    bench.write_noise("data", 300_000_000);
    bench.race(
        ("`ctx-hash`, 300 MB", "ctx-hash data"),
        &[
            ("`openssl dgst -sha256`", "openssl dgst -sha256 data"),
            ("`sha256sum`", "sha256sum data"),
        ],
    );
}

pub fn fifo(bench: &Bench) {
    bench.write_noise("data", 1_000_000_000);
    bench.run("mkfifo fifo");
    for (source, before, after) in [("a file", "", "data"), ("a pipe", "cat data |", "")] {
        let serve = |tool: &str| format!("cat fifo & {before} {tool} && wait $!");
        bench.race(
            (
                &format!("`ctx-fifo --at`, 1 GB from {source}"),
                &serve(&format!("ctx-fifo {after} --at fifo")),
            ),
            &[("`cat > fifo`", &serve(&format!("cat {after} >fifo")))],
        );
    }
}
