//! `run --remote`.

use super::{Team, on_each_remote};

on_each_remote!(a_team_pays_for_an_answer_once);

/// Runs a command in `dir`, with a store of its own there. Each real run is noted in `~/runs`.
fn ask(team: &Team, dir: &str, input: &str, flags: &str) -> crate::common::Run {
    // Only a hang takes this long.
    let flags = flags.replace("--remote", "--timeout 60 --remote");
    team.sandbox.sh(&format!(
        "mkdir -p {dir}; cd {dir}; echo {input} |
         ctx-store --store db run --stdin {flags} -- sh -c 'echo >>~/runs; tr a-z A-Z' '' -x --=y"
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
