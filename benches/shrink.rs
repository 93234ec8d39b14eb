//! `ctx-shrink`.

use std::fs::{self, File};
use std::io::Write;

use crate::race::{Bench, shared};

const UNCOLOUR: &str = r"sed 's/\x1b\[[0-9;]*m//g'";

/// Writes `head`, and then `body` as often as it takes to reach `size`.
fn write_repeated(bench: &Bench, name: &str, head: &str, body: &str, size: usize) {
    let mut file = File::create(bench.path(name)).unwrap();
    file.write_all(head.as_bytes()).unwrap();
    for start in (0..size).step_by(body.len()) {
        let part = &body.as_bytes()[..body.len().min(size - start)];
        let lines = memchr::memrchr(b'\n', part).map_or(0, |last| last + 1);
        file.write_all(&part[..lines]).unwrap();
    }
}

pub fn shrink(bench: &Bench) {
    logs(bench);
    records(bench);
}

/// 200 manuals of LaTeX packages, as PDF. markitdown is started once for all of them.
pub fn documents(bench: &Bench) {
    let peers = std::env::var("CTXPIPE_PEERS").unwrap_or_default();
    let script = "import glob, sys, markitdown\n\
        converter = markitdown.MarkItDown()\n\
        for path in glob.glob(sys.argv[1] + '/*'): print(converter.convert(path).text_content)\n";
    bench.write("convert.py", script);
    let ours = format!("ctx-rank {peers}/bench/documents --query margins");
    let peer = format!("{peers}/bench/venv/bin/python convert.py {peers}/bench/documents");
    bench.race(("`ctx-rank`, 200 PDFs", &ours), &[("markitdown, converting them", &peer)]);
}

/// Real logs of failed builds, 87 MB in all, one after another.
fn logs(bench: &Bench) {
    bench.run(&format!("xz -dc '{}' >logs.jsonl", shared("shrink/logs.jsonl.xz").display()));
    let log_of = |line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["log"].as_str().unwrap().to_owned()
    };
    let logs: String =
        fs::read_to_string(bench.path("logs.jsonl")).unwrap().lines().map(log_of).collect();

    write_repeated(bench, "a.log", "", &logs, 100_000);
    for (job, ours) in [
        ("`ctx-shrink`, 100 kB log", "ctx-shrink a.log"),
        ("`ctx-shrink --budget 8k`, 100 kB log", "ctx-shrink --budget 8k a.log"),
    ] {
        bench.race((job, ours), &[("`env true`", "env true")]);
    }

    write_repeated(bench, "a.log", "", &logs, 1_000_000_000);
    let race = |job: &str| {
        let peer = format!("{UNCOLOUR} a.log");
        bench.race((job, "ctx-shrink --budget 8k a.log"), &[("`sed`, removing colours", &peer)]);
    };
    race("`ctx-shrink --budget 8k`, 1 GB log");
    bench.run(&format!("{UNCOLOUR} -i a.log"));
    race("`ctx-shrink --budget 8k`, that log without its colours");
    fs::remove_file(bench.path("a.log")).unwrap();
}

fn records(bench: &Bench) {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut csv, mut json) = (String::new(), String::new());
    for id in 0..200_000 {
        let name: String = (0..rng.usize(5..20)).map(|_| rng.lowercase()).collect();
        let state = ["paid", "sent", "open"][rng.usize(..3)];
        let (day, sum) = (rng.u8(10..29), f64::from(rng.u32(..100_000)) / 100.0);
        csv += &format!("{id},2025-03-{day},{name},{state},{sum}\n");
        json += &format!(
            r#"{{"id":{id},"day":"2025-03-{day}","name":"{name}","state":"{state}","sum":{sum}}}"#
        );
        json.push('\n');
    }
    write_repeated(bench, "a.csv", "id,day,name,state,sum\n", &csv, 200_000_000);
    write_repeated(bench, "a.jsonl", "", &json, 200_000_000);
    bench.race(
        ("`ctx-shrink --budget 8k`, 200 MB of CSV", "ctx-shrink --budget 8k a.csv"),
        &[("`cut`, one column", "cut -d, -f4 a.csv")],
    );
    for (job, ours) in [
        ("`ctx-shrink --budget 8k`, 200 MB of JSON Lines", "ctx-shrink --budget 8k a.jsonl"),
        ("`ctx-shrink`, 200 MB of JSON Lines", "ctx-shrink a.jsonl"),
    ] {
        bench.race((job, ours), &[("`jq`, one field", "jq .state a.jsonl")]);
    }
}
