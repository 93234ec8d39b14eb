//! `run --remote`.

use super::{Team, on_each_remote};

on_each_remote!(a_team_pays_for_an_answer_once);

/// Runs a command in `dir`, with a store of its own there. Each real run is noted in `~/runs`.
fn ask(team: &Team, dir: &str, input: &str, flags: &str) -> crate::common::Run {
    // Only a hang takes this long.
    let flags = flags.replace("--remote", "--timeout 60 --project app --remote");
    team.sandbox.sh(&format!(
        "mkdir -p {dir}; cd {dir}; echo {input} |
         ctx-store --store db run {flags} -- sh -c 'echo >>~/runs; tr a-z A-Z' '' -x --=y"
    ))
}

fn runs(team: &Team) -> usize {
    team.sandbox.read("../home/runs").len()
}

fn a_team_pays_for_an_answer_once(team: &Team) {
    for checkout in ["one", "deep/two"] {
        team.sandbox.write(format!("{checkout}/.git/HEAD"), "");
        team.sandbox.write(format!("{checkout}/lock"), "the same");
    }
    let expect = |dir: &str, input: &str, flags: &str, count: usize| {
        assert_eq!(ask(team, dir, input, flags).line(), input.to_uppercase());
        assert_eq!(runs(team), count, "{dir} {input} {flags}");
    };
    expect("one", "why", "--remote $R --key lock", 1);
    expect("deep/two", "why", "--remote $R --key $PWD/lock", 1);
    // What another has computed is never replayed unless the remote is named.
    expect("deep/two", "why", "--key lock", 2);
    expect("deep/two", "how", "--remote $R --key lock", 3);
    expect("one/src", "why", "--remote $R --key ../lock", 4);
    expect("deep/two/src", "why", "--remote $R --key ../lock", 4);
    expect("one", "how", "--remote $R --key lock --ttl 1ms", 5);
    assert_eq!(team.on("a", "gc --remote $R").ok().lines().count(), 1);

    let (_, key) = team.objects("results").pop().unwrap();
    assert_eq!(team.on("a", "run --remote $R -- sh -c 'echo no; exit 3'").status, 3);
    team.on("a", "run --remote $R nowhere").fails(127, &["nowhere"]);
    assert_eq!(team.objects("results").len(), 2);
    assert!(team.read(&key).starts_with(b"{\"key\":"));
    assert_eq!(team.on("a", "gc --remote $R --unpinned").ok().lines().count(), 2);
    assert_eq!(team.objects("results"), []);
}

#[test]
fn a_damaged_result_is_computed_again() {
    let team = Team::with_directory();
    ask(&team, "one", "why", "--remote $R").ok();
    let (_, key) = team.objects("results").pop().unwrap();
    let mut bytes = team.read(&key);
    let at = bytes.windows(3).rposition(|it| it == b"WHY").unwrap();
    bytes[at] = b'S';
    team.plant([(key, bytes)]);
    assert_eq!(ask(&team, "two", "why", "--remote $R").says(0, &["damaged"]), "WHY\n");
    assert_eq!((ask(&team, "three", "why", "--remote $R").line(), runs(&team)), ("WHY".into(), 2));
}

#[test]
fn a_result_that_was_made_offline_is_shared_later() {
    let team = Team::with_directory();
    team.sandbox.write("remote", "a file is in the way");
    assert_eq!(ask(&team, "one", "why", "--remote $R").says(0, &["warning", "without"]), "WHY\n");
    team.sandbox.sh("rm remote").ok();
    for dir in ["one", "two"] {
        assert_eq!((ask(&team, dir, "why", "--remote $R").line(), runs(&team)), ("WHY".into(), 1));
    }
}

#[test]
#[ignore = "needs git"]
fn checkouts_of_one_project_share_answers_and_two_projects_do_not() {
    let team = Team::with_directory();
    let setup = r#"set -e; git config --global user.name a; git config --global user.email a@example.com
        new() { git init -q $1; git -C $1 commit -q --allow-empty -m $1; }
        at() { git clone -q app $1; git -C $1 remote set-url origin $2; }
        new app; new other; git -C app commit -q --allow-empty -m second; git clone -q app clone
        git clone -q --depth 1 "file://$PWD/app" shallow; git -C app worktree add -q ../linked
        at ssh git@example.com:team/app.git; at https https://ci:x@Example.com:443/team/app/
        at fork git@example.com:else/app.git; git init -q unborn; git init -q unborn2; mkdir plain plain2"#;
    assert_eq!(team.sandbox.sh(setup).status, 0);
    for (dir, answer) in [
        ("app", "app"),
        ("clone", "app"),
        ("shallow", "app"),
        ("linked", "app"),
        ("other", "other"),
        ("ssh", "ssh"),
        ("https", "ssh"),
        ("fork", "fork"),
        ("unborn", "unborn"),
        ("unborn2", "unborn2"),
        ("plain", "plain"),
        ("plain2", "plain2"),
    ] {
        let hook = "GIT_DIR=$OLDPWD/app/.git";
        let script =
            format!("cd {dir}; {hook} ctx-store run --remote $R -- sh -c 'basename $(pwd)'");
        assert_eq!(team.sandbox.sh(&script).line(), answer, "{dir}");
    }
}
