use std::ffi::OsString;

use super::{Facts, Plan, Request, Stdin};
use crate::exec::{Exec, Limits};
use crate::options::{Options, Via};
use crate::refusal::{Obstacle, Refusal, Remedy};
use crate::slot::CommandLine;
use crate::template::{self, Piece};

const LONGEST: u64 = 131_071;
const PROFILE: &str = r#"
switches = ["-p"]
stdin-max-bytes = 1000000
argument = [
  { flags = ["--system"], routes = [{ via = "file", flag = "--system-file" }] },
  { routes = [{ via = "stdin", requires = ["-p"] }] },
]"#;

fn sized(size: u64) -> Facts {
    Facts { size, ..Facts::default() }
}

/// Plans `command` for the contexts `{}` and `{b}`, with 200,000 bytes for the whole line.
fn plan_with(
    command: &str,
    facts: &[Facts],
    adjust: fn(&mut Options, &mut Stdin),
) -> Result<String, Refusal> {
    let command: Vec<OsString> = command.split(' ').map(Into::into).collect();
    let words = template::parse(&command, &["", "b"], None);
    let line = CommandLine::new(words, toml::from_str(PROFILE).unwrap());
    let exec = Exec { limits: Limits::linux(800_000, 4096), program: None, environment: vec![] };
    let facts: Vec<Option<Facts>> = facts.iter().copied().map(Some).collect();
    let (mut options, mut stdin) = (Options::default(), Stdin::Free);
    adjust(&mut options, &mut stdin);
    let request = Request {
        line: &line,
        exec: &exec,
        facts: &facts,
        sightings: &[],
        options: &options,
        via: options.via,
        stdin,
        probed: false,
    };

    request.plan().map(|Plan { words, stdin, .. }| {
        let words = words.iter().map(|word| spelled(word));
        let stdin = stdin.map(|stdin| format!("< {}", spelled(&stdin)));
        words.chain(stdin).collect::<Vec<_>>().join(" ")
    })
}

fn plan(command: &str, facts: &[Facts]) -> Result<String, Refusal> {
    plan_with(command, facts, |_, _| {})
}

fn spelled(pieces: &[Piece]) -> String {
    let one = |piece: &Piece| match piece {
        Piece::Literal(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        Piece::Text(context) => format!("#{context}"),
        Piece::Path(inner) => format!("path({})", spelled(inner)),
        Piece::Escaped(inner) => spelled(std::slice::from_ref(inner)),
    };
    pieces.iter().map(one).collect()
}

#[test]
fn text_stays_inline_up_to_the_last_byte_that_fits() {
    assert_eq!(plan("t --system {}", &[sized(LONGEST)]).unwrap(), "t --system #0");
    assert_eq!(plan("t --system {}", &[sized(LONGEST + 1)]).unwrap(), "t --system-file path(#0)");
}

#[test]
fn the_words_around_a_placeholder_count_and_move_with_it() {
    assert_eq!(plan("t --system=a{}", &[sized(LONGEST)]).unwrap(), "t --system-file=path(a#0)");
    assert_eq!(plan("t -p a{}", &[sized(LONGEST)]).unwrap(), "t -p < a#0");
}

#[test]
fn only_the_largest_moves_when_the_total_is_too_much() {
    let (command, less, more) = ("t --system {} -p {b}", sized(100_000), sized(110_000));
    assert_eq!(plan(command, &[more, less]).unwrap(), "t --system-file path(#0) -p #1");
    assert_eq!(plan(command, &[less, more]).unwrap(), "t --system #0 -p < #1");
}

#[test]
fn a_smaller_text_moves_when_the_largest_has_no_route() {
    let planned = plan("t --other {} --system {b}", &[sized(110_000), sized(100_000)]);
    assert_eq!(planned.unwrap(), "t --other #0 --system-file path(#1)");
}

#[test]
fn the_margin_counts_against_the_total() {
    let planned = plan_with("t -p {}", &[sized(100_000)], |it, _| it.margin = 100_000);
    assert_eq!(planned.unwrap(), "t -p < #0");
}

#[test]
fn text_that_an_argument_would_change_or_show_moves_however_small() {
    assert_eq!(plan("t -p {}", &[Facts::new(b"a\0", 2)]).unwrap(), "t -p < #0");
    assert_eq!(plan("t -p {}", &[Facts::new(b"-a", 2)]).unwrap(), "t -p < #0");
    assert_eq!(plan("t --system {}", &[Facts::new(b"-a", 2)]).unwrap(), "t --system #0");
    assert_eq!(plan_with("t -p {}", &[sized(1)], |it, _| it.private = true).unwrap(), "t -p < #0");
}

#[test]
fn text_never_becomes_part_of_a_script() {
    assert_eq!(plan("sh -c {}", &[sized(1)]).unwrap_err().remedy, Remedy::Route(Obstacle::Shell));
    assert_eq!(plan("sh -c x sh {}", &[sized(1)]).unwrap(), "sh -c x sh #0");
}

#[test]
fn a_refusal_says_what_closed_the_route() {
    let large = [sized(LONGEST + 1); 2];
    for (planned, closed) in [
        (plan("t --other {}", &large), "no other route"),
        (plan("t {}", &large), "needs -p"),
        (plan("t -p {} {b}", &large), "only one argument"),
        (plan_with("t -p {}", &large, |_, stdin| *stdin = Stdin::InUse), "would lose"),
        (plan("t -p {}", &[sized(1_000_001)]), "at most 1000000 bytes"),
    ] {
        let cause = planned.unwrap_err().cause;
        assert!(cause.contains("do not fit in one argument") && cause.contains(closed), "{cause}");
    }
}

#[test]
fn a_route_that_is_asked_for_is_taken_or_refused() {
    let by_file = plan_with("t --other {}", &[sized(1)], |it, _| it.via = Via::File);
    assert_eq!(by_file.unwrap(), "t --other path(#0)");
    let inline = plan_with("t --system {}", &[sized(LONGEST + 1)], |it, _| it.via = Via::Inline);
    assert!(matches!(inline.unwrap_err().remedy, Remedy::NotInline(Obstacle::String(..))));
}

#[test]
fn with_no_placeholder_every_context_goes_to_stdin() {
    assert_eq!(plan("t", &[sized(1), sized(1)]).unwrap(), "t < #0\n\n#1");
}
