//! `run` checks the promises: no panic, valid UTF-8, the budget, and no more tokens than came in.

use crate::*;

const FRAGMENTS: [&str; 36] = [
    "\n",
    "\r",
    "\r\n",
    "\"",
    "\\",
    ",",
    "\t",
    "é",
    "😀",
    "\0",
    "\x08",
    "\x1b",
    "\x1b[",
    "\x1b]",
    "\x1b[3A",
    "\x1b[2B",
    "\x1b[J",
    "\x1b[4D",
    "[",
    "{",
    "}",
    "<",
    "<pre>",
    "</a>",
    "<a href=x>",
    "<td>",
    "<table>",
    "</table>",
    "<h1>",
    "<code>",
    "<li>",
    "\n@@ -1 +1 @@\n",
    "\ndiff --git ",
    "error: ",
    "10:00:00 ",
    "\u{a0}\u{3000}",
];

fn mutate(random: &mut fastrand::Rng, bytes: &mut Vec<u8>) {
    let at = random.usize(..=bytes.len());
    let end = (at + random.usize(..200)).min(bytes.len());
    match random.u8(..10) {
        0 => bytes.truncate(at),
        1 => _ = bytes.drain(at..end),
        2 => bytes.insert(at, random.u8(..)),
        3 => _ = bytes.splice(at..at, bytes[at..end].repeat(random.usize(..20))),
        _ => _ = bytes.splice(at..at, FRAGMENTS[random.usize(..FRAGMENTS.len())].bytes()),
    }
}

/// `SHRINK_ROUNDS` makes the run longer.
#[test]
fn the_promises_hold_for_damaged_input() {
    let record = |at| {
        format!(r#"{{"id":{at},"tags":["a",{{}},[]],"text":"{}\u00e9"}}"#, "é ".repeat(at * 4))
    };
    let seeds = [
        (Kind::Log, include_str!("logs/make.log")[..2000].to_owned()),
        (
            Kind::Log,
            lines(40, |at| {
                format!("job\tstep\t2025-01-02T03:04:05.1234567Z 10:00:00 ERROR {}", at / 9)
            }),
        ),
        (Kind::Json, format!("[{}0]", lines(20, |at| record(at) + ","))),
        (Kind::Jsonl, lines(20, record)),
        (Kind::Csv, lines(80, |at| format!("{at},\"a,é\",{}", at % 7))),
        (Kind::Notebook, notebook::notebook(20)),
        (Kind::Html, page_with_table()),
        (Kind::Diff, diff::patch(12)),
        (Kind::Code, code::source()),
        (Kind::Text, lines(40, |at| "é word ".repeat(at))),
    ];
    let rounds = std::env::var("SHRINK_ROUNDS").map_or(3000, |it| it.parse().unwrap());
    for round in 0..rounds {
        let mut random = fastrand::Rng::with_seed(round);
        let (kind, seed) = &seeds[random.usize(..seeds.len())];
        let mut input = seed.clone().into_bytes();
        (0..[0, 1, 2, 8, 40][random.usize(..5)]).for_each(|_| mutate(&mut random, &mut input));
        let options = Options {
            kind: [Some(*kind), Some(*kind), None, random.choice(Kind::ALL)][random.usize(..4)],
            budget: [
                None,
                Some(random.u64(..30)),
                Some(random.u64(..300)),
                Some(random.u64(..2000)),
            ][random.usize(..4)],
            query: random.bool().then_some("é error step 12"),
            name: random.bool().then_some("a.py".as_ref()),
        };
        let check = || {
            let Ok((output, report)) = run_if_text(options, &input) else {
                return assert!(input.contains(&0) || str::from_utf8(&input).is_err());
            };
            if report.kind == Kind::Json && report.cut && report.warnings.is_empty() {
                serde_json::from_str::<serde::de::IgnoredAny>(&output).unwrap();
            }
        };
        assert!(std::panic::catch_unwind(check).is_ok(), "round {round}: {options:?}");
    }
}

fn page_with_table() -> String {
    html::page(15) + "<table><tr><th>a<th><b>b</b><tr><td><a href=c>c</a><td>d</table>"
}
