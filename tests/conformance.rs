//! The TOON specification's fixtures, the shared cases, and real files.

use std::fs;

use serde_json::Value;

use crate::common::json::{parse, same};
use crate::common::{Sandbox, shared};

/// Each fixture in a folder, with the flags for its options.
fn fixtures(folder: &str) -> Vec<(Value, Vec<String>)> {
    let with_flags = |fixture: &Value| {
        let flag = |(option, value): (&String, &Value)| match option.as_str() {
            "delimiter" => Some(format!("--delimiter={}", value.as_str().unwrap())),
            "indent" | "indentSize" => Some(format!("--indent={value}")),
            "strict" => (value == false).then(|| "--no-strict".into()),
            _ => panic!("unknown option {option}"),
        };
        (
            fixture.clone(),
            fixture["options"].as_object().into_iter().flatten().filter_map(flag).collect(),
        )
    };
    let files = fs::read_dir(shared(folder))
        .unwrap()
        .map(|file| parse(&fs::read(file.unwrap().path()).unwrap()));
    files
        .flat_map(|file| {
            file["tests"].as_array().unwrap().iter().map(with_flags).collect::<Vec<_>>()
        })
        .collect()
}

#[test]
#[ignore = "needs ../shared"]
fn encode_fixtures() {
    let sandbox = Sandbox::new();
    for (version, count) in [(4, 173), (3, 137)] {
        let fixtures = fixtures(&format!("toon/fixtures-{version}.0/encode"));
        assert_eq!(fixtures.len(), count);
        for (fixture, flags) in fixtures {
            let words = [vec!["toon-enc".into(), format!("--spec={version}")], flags].concat();
            let toon = sandbox.pipe(fixture["input"].to_string(), &words).line();
            assert_eq!(toon, fixture["expected"], "{version}: {}", fixture["name"]);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn decode_fixtures() {
    let (sandbox, fixtures) = (Sandbox::new(), fixtures("toon/fixtures-4.0/decode"));
    assert_eq!(fixtures.len(), 343);
    let (mut overruled, mut wrong) = (0, Vec::new());
    for (fixture, flags) in fixtures {
        let name = fixture["name"].as_str().unwrap();
        let is_overruled =
            name.starts_with("treats ") && name.ends_with("as literal key (non-strict)");
        overruled += usize::from(is_overruled);
        let run = sandbox
            .pipe(fixture["input"].as_str().unwrap(), &[vec!["toon-dec".into()], flags].concat());
        let passes = match is_overruled || fixture["shouldError"] == true {
            true => run.status == 2 && serde_json::from_slice::<Value>(&run.stdout).is_err(),
            false => run.status == 0 && same(&run.json(), &fixture["expected"], true),
        };
        if !passes {
            wrong.push(format!("{name}: {} gave {} {}", fixture["input"], run.text(), run.stderr));
        }
    }
    assert_eq!((overruled, wrong), (4, Vec::new()));
}

#[test]
#[ignore = "needs ../shared"]
fn shared_cases() {
    let (sandbox, cases) = (Sandbox::new(), parse(&fs::read(shared("toon/cases.json")).unwrap()));
    assert_eq!(cases.as_array().unwrap().len(), 86);
    for case in cases.as_array().unwrap() {
        let words: Vec<&str> =
            case["run"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
        let run = sandbox.pipe(case["stdin"].as_str().unwrap(), &words);
        assert_eq!(
            i64::from(run.status),
            case["exit"].as_i64().unwrap_or(0),
            "{case}: {}",
            run.stderr
        );
        assert!(case["stdout"].is_null() || case["stdout"] == run.text(), "{case}: {}", run.text());
        assert!(
            run.stderr.contains(case["stderr_has"].as_str().unwrap_or("")),
            "{case}: {}",
            run.stderr
        );
    }
}

pub const SAMPLES: [&str; 7] = [
    "config/artifact-paths.json",
    "config/iteration-requirements.json",
    "config/skills-manifest.json",
    "config/workflows.json",
    "github-repos.json",
    "twitter.json",
    "canada.json",
];

#[test]
#[ignore = "needs ../shared"]
fn samples_come_back() {
    let sandbox = Sandbox::new();
    let read = |name| fs::read_to_string(shared("samples").join(name)).unwrap();
    let lines = read("amazon_cellphones.ndjson");
    let slurped: Value = lines.lines().map(|line| parse(line.as_bytes())).collect();
    let whole = SAMPLES.map(|name| (read(name), "", parse(read(name).as_bytes())));
    for (text, slurp, value) in whole.into_iter().chain([(lines, "--slurp", slurped)]) {
        for flags in ["", "--delimiter tab", "--delimiter pipe", "--spec 3"] {
            let back = sandbox
                .pipe(&text, &["sh", "-c", &format!("toon-enc {slurp} {flags} | toon-dec")])
                .bytes();
            assert!(same(&parse(&back), &value, false), "{flags}: {}", &text[..40]);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_configuration_files_shrink_by_a_quarter() {
    let (sandbox, mut before, mut after) = (Sandbox::new(), 0, 0);
    for name in &SAMPLES[..4] {
        let json = fs::read_to_string(shared("samples").join(name)).unwrap();
        before += json.chars().count();
        after += sandbox.pipe(json, &["toon-enc", "--strip-key", "_comment"]).ok().chars().count();
    }
    assert!(after * 4 <= before * 3, "{before} to {after}");
}
