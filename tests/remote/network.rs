//! Servers that misbehave, and what happens between two requests.

use std::collections::HashMap;
use std::process::Command;
use std::time::Instant;

use super::Team;
use super::mock::{Act, Mock, Request};
use super::seaweed::{KEY, SECRET};
use crate::common::noise;

const COMMIT: &str = "PUT /team/remote/head";

pub fn team_with(act: impl FnMut(&mut Request) -> Act + Send + 'static) -> (Team, Mock) {
    let mut team = Team::with_directory();
    let mock = Mock::start(&mut team, act);
    team.pin("a", "rules", "Be brief.");
    (team, mock)
}

/// Runs `script` once, just before the first request whose line starts with `line` is served.
fn before(team: &mut Team, line: &'static str, script: &str) -> Mock {
    let mut command: Option<Command> = Some(team.sandbox.command(&["sh", "-ec", script]));
    Mock::start(team, move |request| {
        if let Some(mut command) = command.take_if(|_| request.line.starts_with(line)) {
            assert!(command.output().unwrap().status.success());
        }
        Act::Serve
    })
}

#[test]
fn a_small_edit_takes_few_requests_and_few_bytes() {
    let ((team, mock), mut content) = (team_with(|_| Act::Serve), noise(1, 10_000_000));
    for most in [10_200_000, 200_000] {
        team.pin("a", "big", &content);
        for (member, words) in [("a", "push $S3 big"), ("b", "pull $S3 big")] {
            team.sync(member, words);
            let (requests, bytes) = mock.traffic();
            assert!(requests < 16 && bytes < most, "{words}: {requests} requests, {bytes} bytes");
        }
        assert!(team.on("b", "get big").bytes() == content);
        content.splice(7_000_000..7_000_001, *b"a small edit");
    }
}

#[test]
fn a_refusal_is_put_into_words_that_hold_no_key() {
    for (status, code, words) in [
        (403, "InvalidAccessKeyId", "check AWS_ACCESS_KEY_ID"),
        (403, "SignatureDoesNotMatch", "check AWS_SECRET_ACCESS_KEY"),
        (403, "AccessDenied", "denies access"),
        (404, "NoSuchBucket", "no such bucket"),
        (301, "PermanentRedirect", "AWS_REGION"),
        (503, "SlowDown", "503 (SlowDown)"),
        (418, SECRET, "418"),
    ] {
        let body = format!("<Error><Code>{code}</Code><Message>{KEY} {SECRET}</Message></Error>");
        let (team, mock) = team_with(move |_| Act::Answer(status, body.clone()));
        let run = team.on("a", "push --all $S3");
        assert!(!run.stderr.contains(KEY) && !run.stderr.contains(SECRET), "{}", run.stderr);
        run.fails(2, &["s3://team/remote", words]);
        assert_eq!(mock.traffic().0, if status == 503 { 6 } else { 1 });
    }
}

#[test]
fn a_server_that_stalls_or_hangs_up_is_given_up_on() {
    let (team, _) = team_with(|_| Act::Stall);
    team.on("a", "pull $S3 --timeout 0.3").fails(2, &["silent for 300ms", "--timeout"]);
    let run = team.on("a", "run --remote $S3 --timeout 0.3 echo ran");
    assert_eq!(run.says(0, &["warning", "silent"]), "ran\n");
    let (team, _) = team_with(|_| Act::HangUp);
    assert_eq!(team.on("a", "run --remote $S3 echo ran").says(0, &["cannot talk to"]), "ran\n");
}

#[test]
fn a_server_without_conditional_writes_is_refused() {
    for ignored in ["if-match", "if-none-match", ""] {
        let (team, _) = team_with(move |request| match request.headers.remove(ignored) {
            None if ignored.is_empty() && request.line.starts_with("PUT") => {
                Act::Answer(501, String::new())
            }
            _ => Act::Serve,
        });
        team.on("a", "push --all $S3").fails(2, &["no conditional writes"]);
        assert!(!team.sandbox.path("remote/head").exists());
    }
}

#[test]
fn the_probe_finds_how_a_server_wants_its_etags() {
    let (team, mock) = team_with(|request| match request.headers.get_mut("if-match") {
        Some(tag) if tag.contains('"') => Act::Answer(412, String::new()),
        Some(tag) => {
            *tag = format!("\"{tag}\"");
            Act::Serve
        }
        None => Act::Serve,
    });
    for content in ["one", "two"] {
        team.pin("a", "rules", content);
        team.sync("a", "push $S3 rules");
        assert!(mock.traffic().0 < 20);
        assert_eq!(team.fresh("rules"), content.as_bytes());
    }

    let (team, mock) = team_with(|request| match request.headers.contains_key("if-match") {
        true => Act::Answer(412, String::new()),
        false => Act::Serve,
    });
    team.on("a", "push $S3 rules").fails(2, &["no conditional writes", "the right ETag"]);
    assert!(mock.traffic().0 < 10 && !team.sandbox.path("remote/head").exists());
}

#[test]
fn a_server_may_allow_only_one_write_a_second_to_an_object() {
    let mut written: HashMap<String, Instant> = HashMap::new();
    let (team, mock) = team_with(move |request| match written.get(&request.line) {
        _ if !request.line.starts_with("PUT") => Act::Serve,
        Some(last) if last.elapsed().as_secs() < 1 => Act::Answer(429, String::new()),
        _ => {
            written.insert(request.line.clone(), Instant::now());
            Act::Serve
        }
    });
    assert_eq!(team.on("a", "run --remote $S3 --timeout 60 echo shared").ok(), "shared\n");
    team.on("a", "push $S3 rules").ok();
    assert_eq!((team.fresh("rules"), team.objects("results").len()), (b"Be brief.".into(), 1));
    assert!(mock.traffic().0 < 30);
}

#[test]
fn a_kms_key_alone_asks_for_encryption() {
    let (team, _) = team_with(|request| {
        let header = |end: &str| request.headers.get(&format!("x-amz-server-side-encryption{end}"));
        let asked = header("").zip(header("-aws-kms-key-id"));
        match asked.is_some_and(|(kind, key)| kind == "aws:kms" && key == "alias/team") {
            false if request.line.starts_with("PUT") => Act::Answer(403, String::new()),
            _ => Act::Serve,
        }
    });
    let push = "AWS_SSE_KMS_KEY_ID=alias/team ctx-store --store a.db push $S3 rules";
    team.sandbox.sh(push).ok();
    team.sandbox.sh(&format!("AWS_SERVER_SIDE_ENCRYPTION=AES256 {push}")).fails(2, &["aws:kms"]);
}

#[test]
fn failures_that_pass_are_ridden_out_and_a_commit_counts_once() {
    let mut count = 0;
    let (team, _) = team_with(move |request| {
        count += 1;
        match count % 7 {
            _ if request.line == COMMIT => Act::LoseAnswer,
            1 => Act::HangUp,
            4 => Act::Answer(503, String::new()),
            _ => Act::Serve,
        }
    });
    team.on("a", "push --all $S3").ok();
    assert_eq!(team.objects("catalogs").len(), 1);
    assert!(String::from_utf8(team.read("head")).unwrap().contains("\"serial\":1,"));
    team.on("b", "pull $S3").ok();
}

#[test]
fn a_push_survives_a_collection_at_each_of_its_steps() {
    let steps =
        ["GET /team/remote/indexes", "PUT /team/remote/packs", "PUT /team/remote/catalogs", COMMIT];
    for (step, grace) in steps.into_iter().flat_map(|step| [(step, "0"), (step, "1h")]) {
        let mut team = Team::with_directory();
        // The push finds most of its chunks there, in an entry that the collection drops.
        let old = team.add("b", noise(1, 200_000), "");
        team.on("b", &format!("push $R {old}")).ok();
        let content = [noise(1, 200_000), noise(2, 50_000)].concat();
        team.pin("a", "rules", &content);
        before(
            &mut team,
            step,
            &format!("ctx-store gc --remote $R --unpinned --grace {grace} >gone"),
        );
        team.on("a", "push --all $S3").ok();
        assert_eq!(team.sandbox.read("gone"), format!("{old}\n").as_bytes());
        assert!(team.fresh("rules") == content, "{step} {grace}");
    }
}

#[test]
fn a_pull_survives_a_collection_that_moves_its_chunks() {
    let mut team = Team::with_directory();
    team.pin("a", "rules", noise(1, 100_000));
    let other = team.add("a", noise(2, 100_000), "");
    team.on("a", &format!("push $R rules {other}")).ok();
    before(&mut team, "GET /team/remote/packs", "ctx-store gc --remote $R --unpinned");
    team.on("b", "pull $S3").ok();
    assert!(team.on("b", "get rules").bytes() == noise(1, 100_000));
}

#[test]
fn a_push_that_was_cut_off_goes_on_from_its_last_commit() {
    let mut is_first = true;
    let (team, mock) = team_with(move |request| {
        match request.line.contains("/catalogs/") && std::mem::take(&mut is_first) {
            true => Act::Answer(403, String::new()),
            false => Act::Serve,
        }
    });
    team.pin("a", "large", noise(1, 75_000_000));
    team.on("a", "push $S3 large").fails(2, &["denies"]);
    assert_eq!(team.on("a", "list --remote $R").ok(), "");
    team.on("a", "gc --remote $R --unpinned").ok();
    mock.traffic();
    team.on("a", "push $S3 large").ok();
    assert!(mock.traffic().1 < 10_000_000);
}

#[test]
#[ignore = "needs SeaweedFS, rclone and a network namespace"]
fn a_real_server_refuses_wrong_keys_and_a_missing_bucket() {
    let team = Team::with_bucket();
    team.pin("a", "rules", "Be brief.");
    let push = |variable: &str| {
        team.sandbox.sh(&format!("export {variable}; ctx-store --store a.db push --all $R"))
    };
    push("AWS_ACCESS_KEY_ID=wrong").fails(2, &["check AWS_ACCESS_KEY_ID"]);
    push("AWS_SECRET_ACCESS_KEY=wrong").fails(2, &["check AWS_SECRET_ACCESS_KEY"]);
    push("R=s3://missing/ctx").fails(2, &["no such bucket"]);
    push("AWS_ENDPOINT_URL=http://127.0.0.1:9").fails(2, &["Connection refused"]);
    for remote in ["s3://team", "'s3://team/a b/ü+&'"] {
        team.on("a", &format!("push --all {remote}")).ok();
        team.on("a", &format!("gc --grace 0 --remote {remote}")).ok();
        assert_eq!(team.on("b", &format!("list --remote {remote}")).ok().lines().count(), 1);
    }
}
