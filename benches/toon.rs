//! `toon-enc` and `toon-dec`.

use std::fs;

use serde_json::Value;

use crate::race::{Bench, shared};

fn sample(name: &str) -> Value {
    serde_json::from_slice(&fs::read(shared("samples").join(name)).unwrap()).unwrap()
}

pub fn both_ways(bench: &Bench) {
    let items = |array: &Value| {
        let text = array.to_string();
        text[1..text.len() - 1].to_owned()
    };
    for (name, part, times) in [
        ("table", items(&sample("github-repos.json")), 1000),
        ("nested", items(&sample("twitter.json")["statuses"]), 60),
        ("numbers", sample("canada.json").to_string(), 12),
    ] {
        bench.write("in.json", format!("[{}]", vec![part; times].join(",")));
        bench.run("toon-enc in.json -o in.toon");
        let job = |tool: &str, file: &str| {
            format!(
                "`{tool}`, {name}, {:.0} MB",
                fs::metadata(bench.path(file)).unwrap().len() as f64 / 1e6
            )
        };
        bench.race(
            (&job("toon-enc", "in.json"), "toon-enc in.json"),
            &[("etoon", "etoon in.json"), ("`cat`", "cat in.json")],
        );
        bench.race(
            (&job("toon-dec", "in.toon"), "toon-dec in.toon"),
            &[("ctoon", "ctoon -d -i 0 in.toon"), ("`cat`", "cat in.toon")],
        );
    }
    fs::copy(shared("samples/config/workflows.json"), bench.path("small.json")).unwrap();
    bench.race(("`toon-enc`, 11 kB", "toon-enc small.json"), &[("etoon", "etoon small.json")]);
}
