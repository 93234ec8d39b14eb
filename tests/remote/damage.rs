//! Damage on either side, and layouts that are not ours.

use super::{Team, on_each_remote};
use crate::common::noise;

on_each_remote!(damage_is_never_kept_and_can_be_mended, a_newer_layout_is_left_alone);

fn damage_is_never_kept_and_can_be_mended(team: &Team) {
    let content = noise(1, 200_000);
    team.pin("a", "rules", &content);
    team.pin("b", "rules", "older");
    team.on("a", "push --all $R").ok();
    let flip: fn(&mut Vec<u8>) = |bytes| {
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
    };
    let cut: fn(&mut Vec<u8>) = |bytes| bytes.truncate(9);
    for (folder, harm) in [("packs", flip), ("packs", cut), ("indexes", flip), ("catalogs", cut)] {
        let (_, key) = team.objects(folder).pop().unwrap();
        let mut bytes = team.read(&key);
        harm(&mut bytes);
        team.plant([(key.clone(), bytes)]);
        let run = team.on("b", "pull --force $R");
        assert!(run.status == 2 && run.stderr.contains(&key), "{key}: {}", run.stderr);
        assert!(run.stderr.contains("--repair"), "{}", run.stderr);
        assert_eq!(team.on("b", "list").ok().lines().count(), 1);
        assert_eq!(team.on("b", "get rules").ok(), "older");

        assert_eq!(team.on("a", "push --repair --all $R").status, 0);
        assert_eq!(team.on("a", "gc --remote $R --grace 0").status, 0);
        assert!(team.fresh("rules") == content);
        assert_eq!(team.objects(&key), []);
    }
}

fn a_newer_layout_is_left_alone(team: &Team) {
    team.pin("a", "rules", "one");
    team.on("a", "push --all $R").ok();
    team.pin("a", "rules", "two");
    let head = String::from_utf8(team.read("head")).unwrap();
    for (head, cause) in [
        (head.replace("\"version\":1", "\"version\":2"), "layout version 2"),
        (head.replace("rules", "rulez"), "head is damaged"),
        ("Someone's notes.\n".into(), "left alone"),
    ] {
        team.plant([("head".into(), head.clone().into())]);
        let before = team.objects("");
        for words in ["push -f --repair --all $R", "pull $R", "list --remote $R", "gc --remote $R"]
        {
            team.on("a", words).fails(2, &[cause]);
        }
        assert_eq!(team.on("a", "run --remote $R echo ran").says(0, &[cause]), "ran\n");
        assert_eq!((team.objects(""), team.read("head")), (before, head.into()));
    }
}

#[test]
fn damage_in_a_store_is_not_pushed_and_a_pull_heals_it() {
    let (team, content) = (Team::with_directory(), noise(2, 100_000));
    team.pin("a", "rules", &content);
    team.on("a", "push --all $R").ok();
    let database = rusqlite::Connection::open(team.sandbox.path("a.db")).unwrap();
    database.execute("UPDATE chunks SET data = x'00' WHERE id = 3", []).unwrap();
    team.on("a", "push --all ./second").fails(2, &["damaged", "verify"]);
    assert_eq!(team.on("a", "list --remote second").ok(), "");
    team.on("a", "pull $R").ok();
    assert!(team.on("a", "get rules").bytes() == content);
    assert_eq!(database.query_row("PRAGMA user_version", [], |row| row.get(0)), Ok(1));
}

/// The sample was pushed by the first release that had remotes.
#[test]
fn layout_1_still_opens() {
    let team = Team::with_directory();
    let sample = crate::common::project().join("tests/remote/version-1");
    team.sandbox.run(&["cp", "-R", sample.to_str().unwrap(), "remote"]).ok();
    team.on("a", "pull $R").ok();
    let numbers: String = (1..=6000).map(|number| format!("{number}\n")).collect();
    assert_eq!(team.on("a", "get --expand rules").ok(), format!("Be brief.\n\n\n{numbers}"));
    // Its result has a key that left out the inputs, so it may answer another question.
    let run = team.sandbox.sh("SAMPLE=new ctx-store run --remote $R printenv SAMPLE");
    assert_eq!(run.line(), "new");
    assert_eq!(team.on("a", "gc --remote $R --unpinned").ok().lines().count(), 2);
}
