//! Writers at the same time, and kills.

use std::time::Instant;

use super::{Team, on_each_remote};
use crate::common::{Run, finish, noise};

on_each_remote!(
    of_eight_racing_pushes_one_wins,
    eight_writers_and_a_collector_lose_nothing,
    a_kill_leaves_both_sides_sound,
);

fn at_once(team: &Team, script: impl Fn(usize) -> String) -> Vec<Run> {
    let children: Vec<_> = (0..8).map(|member| team.sandbox.spawn(&script(member))).collect();
    children.into_iter().map(finish).collect()
}

fn of_eight_racing_pushes_one_wins(team: &Team) {
    // The first round also races to create the remote.
    for round in 0..3 {
        for member in 0..8 {
            team.pin(&member.to_string(), "rules", format!("{round} {member}"));
        }
        let runs = at_once(team, |member| format!("ctx-store --store {member}.db push $R rules"));
        let mut statuses: Vec<i32> = runs.iter().map(|run| run.status).collect();
        let winner = statuses.iter().position(|&status| status == 0).expect(&runs[0].stderr);
        statuses.remove(winner);
        assert_eq!(statuses, [1; 7]);
        assert_eq!(team.fresh("rules"), format!("{round} {winner}").as_bytes());
        let pulls =
            at_once(team, |member| format!("ctx-store --store {member}.db pull --force $R"));
        assert!(pulls.iter().all(|run| run.status == 0));
    }
}

fn eight_writers_and_a_collector_lose_nothing(team: &Team) {
    team.pin("gc", "first", "first");
    team.on("gc", "push --all $R").ok();
    // Each version is garbage soon, and shares chunks with versions that are still to come.
    let content = |member: u64, round: u64| {
        [noise(round % 2, 60_000), noise(10 + member * 10 + round, 30_000)].concat()
    };
    for (member, round) in (0..8).flat_map(|member| (0..4).map(move |round| (member, round))) {
        team.sandbox.write(format!("{member}-{round}"), content(member, round));
    }
    let collector = team.sandbox.spawn(
        "until [ -e stop ]; do
            ctx-store --store gc.db gc --remote $R --unpinned --grace 0 >/dev/null || exit
        done",
    );
    let runs = at_once(team, |member| {
        format!(
            "set -e; S='ctx-store --store {member}.db'; for round in 0 1 2 3; do
                $S pin pin{member} $($S add {member}-$round); $S push --all $R
                T=\"ctx-store --store check{member}-$round.db\"
                $T pull $R pin{member}; $T get pin{member} | cmp - {member}-$round
            done"
        )
    });
    team.sandbox.write("stop", "");
    finish(collector).ok();
    runs.iter().for_each(|run| assert_eq!(run.status, 0, "{}", run.stderr));
    team.on("gc", "gc --remote $R --unpinned --grace 0").ok();
    for member in 0..8 {
        assert!(team.fresh(&format!("pin{member}")) == content(member, 3));
    }
    assert!(team.size() < 60_000 + 8 * 30_000 + 8 * 40_000, "{:?}", team.objects(""));
}

fn a_kill_leaves_both_sides_sound(team: &Team) {
    const COMMANDS: [(&str, &str); 3] =
        [("a", "push --all $R"), ("b", "pull $R"), ("a", "gc --remote $R --unpinned --grace 0")];
    let content = |round: u64| [noise(0, 40_000), noise(round + 1, 40_000)].concat();
    let (mut rng, mut spans) = (fastrand::Rng::with_seed(1), Vec::new());
    team.pin("a", "rules", content(0));
    for (member, words) in COMMANDS {
        let start = Instant::now();
        team.sync(member, words);
        spans.push(start.elapsed());
    }
    let (mut kills, mut round) = (0, 0);
    while kills < if team.has_bucket() { 200 } else { 40 } {
        round += 1;
        team.pin("a", "rules", content(round));
        let versions = [content(round - 1), content(round)];
        for ((member, words), span) in COMMANDS.into_iter().zip(&mut spans) {
            let mut child =
                team.sandbox.spawn(&format!("exec ctx-store --store {member}.db {words}"));
            std::thread::sleep(span.mul_f64(rng.f64()));
            child.kill().unwrap();
            let is_killed = finish(child).status == -9;
            kills += usize::from(is_killed);
            // The span settles where one run in five ends before its kill.
            *span = span.mul_f64(if is_killed { 1.05 } else { 0.82 });
            match member {
                "a" => assert!(versions.contains(&team.fresh("rules")), "{words}"),
                _ => assert!(versions.contains(&team.on("b", "get rules").bytes())),
            }
            team.sync(member, words);
        }
        assert!(team.on("b", "get rules").bytes() == content(round));
    }
    COMMANDS.iter().for_each(|(member, _)| _ = team.on(member, "verify").ok());
    let packed: usize =
        team.objects("packs/").iter().filter(|it| !it.1.contains('.')).map(|it| it.0).sum();
    assert!(packed < 82_000, "{:?}", team.objects(""));
}
