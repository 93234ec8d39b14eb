//! `export` and `import`, and what earlier releases wrote.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::{id_of, on_each_store, sha256, with_file};
use crate::common::{Sandbox, noise, project, prose};

/// An export stream of contents with their references, written from the manual.
pub fn stream<'a>(entries: impl Iterator<Item = (&'a str, Vec<String>)>) -> String {
    let mut text = json!({"format": "ctxpipe-export", "version": 1}).to_string() + "\n";
    for (content, refs) in entries {
        let entry = json!({
            "hash": sha256(content), "size": content.len(), "created": "2026-01-01T00:00:00.000Z",
            "expires": null, "tags": [], "refs": refs, "pins": [],
        });
        text += &format!(
            "{}\n{}\n",
            json!({"entry": entry}),
            json!({"data": BASE64_STANDARD.encode(content)})
        );
    }
    format!("{text}{}\n", json!({"end": sha256(&text)}))
}

#[test]
fn a_store_moves_with_its_metadata() {
    on_each_store(|sandbox| {
        let (empty, large) = (
            sandbox.add("", "--ttl 1h --allow-empty"),
            sandbox.add(noise(1, 1_500_000), "--tag big"),
        );
        let top = sandbox.add("top", &format!("--ref {large} --tag é --tag b"));
        sandbox.store(&format!("pin first {top}")).ok();
        let all = sandbox.store("list --json").ok();
        let moved = sandbox.sh("ctx-store export | tee all | ctx-store --store new import").ok();
        assert_eq!(moved, format!("{empty}\n{large}\n{top}\n"));
        assert_eq!(sandbox.store("--store new list --json").ok(), all);

        let part = sandbox.sh("ctx-store export first | ctx-store --store part import").ok();
        assert_eq!(part, format!("{top}\n{large}\n"));

        sandbox.sh("ctx-store unpin first && ctx-store gc --unpinned && ctx-store import all").ok();
        sandbox.sh("ctx-store export | cat - all | ctx-store import").ok();
        assert_eq!(sandbox.store("list --json").ok(), all);
        assert!(sandbox.store(&format!("get {large}")).bytes() == noise(1, 1_500_000));

        sandbox.store(&format!("pin first {empty}")).ok();
        sandbox.store("import all").says(0, &["warning", "ctx:first", "not moved"]);
        assert_eq!(sandbox.store("get first").ok(), "");
    });
}

#[test]
fn a_stream_that_is_cut_off_or_altered_changes_nothing() {
    let good = stream([("first", vec![]), ("second", vec![sha256("first")])].into_iter());
    let lines: Vec<&str> = good.split_inclusive('\n').collect();
    let mut bad: Vec<(String, &str)> = vec![
        (String::new(), "not the start of a ctx-store export"),
        ("hello\n".into(), ":1: not the start"),
        (good.replace("\"version\":1", "\"version\":2"), "format version 2, not 1"),
        (good.replace("c2Vjb25k", "c2Vjb25l"), "has been altered"),
        (good.replace("c2Vjb25k", "c2Vjb25!"), ":5: Invalid symbol"),
        (good.replace("\"tags\":[]", "\"tags\":[\"x\"]"), ":6: the stream has been altered"),
        (good.replace("\"tags\":[]", "\"tags\":[\"\"]"), ":2: a tag has"),
        ([lines[0], lines[1], lines[2], lines[5]].concat(), "has been altered"),
        (good.clone() + "more\n", ":7: not the start"),
        (stream([("lone", vec![sha256("absent")])].into_iter()), "is not in the stream"),
    ];
    bad.extend(
        (lines[0].len()..good.len() - 1).step_by(41).map(|end| (good[..end].into(), "cut off")),
    );
    bad.extend((1..lines.len()).map(|count| (lines[..count].concat(), "cut off")));
    on_each_store(|sandbox| {
        sandbox.add("there before", "");
        let before = sandbox.store("stats").ok();
        for (stream, cause) in &bad {
            sandbox.pipe(stream, &["ctx-store", "import"]).fails(2, &[cause]);
        }
        assert_eq!(sandbox.store("stats").ok(), before);
    });
    with_file()
        .sh("head -c 20000000 /dev/zero | ctx-store import")
        .fails(2, &["longer than 16 MiB"]);
}

#[test]
fn a_stream_as_an_editor_saves_it_is_the_same() {
    let good = stream([("first", vec![])].into_iter());
    let utf16: Vec<u8> =
        format!("\u{feff}{good}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let others = [format!("\u{feff}{}", good.replace('\n', "\r\n\r\n")), good.trim_end().into()];
    for saved in others.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(with_file().pipe(saved, &["ctx-store", "import"]).line(), id_of("first"));
    }
}

/// These files stay as they are: every later release must read them.
#[test]
fn version_1_opens_whole() {
    let kept = project().join("tests/store/version-1");
    let check = |sandbox: &Sandbox| {
        let listed = std::fs::read_to_string(kept.join("list.json")).unwrap();
        assert_eq!(
            sandbox.store("list --json").json(),
            serde_json::from_str::<serde_json::Value>(&listed).unwrap()
        );
        let expected = [&b"rules\r\n"[..], &prose(40_000), b"\0\xff", b""].join(&b"\n\n"[..]);
        assert!(sandbox.store("get --expand default").bytes() == expected);
        sandbox.store("verify").ok();
        sandbox.add(prose(41_000), "--ref default");
    };
    let sandbox = with_file();
    std::fs::copy(kept.join("store.db"), sandbox.path("db")).unwrap();
    check(&sandbox);
    // Its result is still an entry. But its key left out the inputs, so it is not replayed.
    assert_eq!(
        sandbox.store(&format!("get {}", super::id_of("1798201839\n"))).ok(),
        "1798201839\n"
    );
    assert_ne!(sandbox.sh("cd /; ctx-store run -- date +%s").ok(), "1798201839\n");

    let sandbox = with_file();
    sandbox.pipe(std::fs::read(kept.join("export.jsonl")).unwrap(), &["ctx-store", "import"]).ok();
    check(&sandbox);
}
