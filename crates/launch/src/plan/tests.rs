use std::ffi::OsString;

use super::{Facts, Plan, Request, Via};
use crate::exec::{Exec, Limits};
use crate::refusal::{Closed, Obstacle, Refusal};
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
fn plan_with(command: &str, facts: &[Facts], adjust: fn(&mut Request)) -> Result<String, Refusal> {
    let command: Vec<OsString> = command.split(' ').map(Into::into).collect();
    let words = template::parse(&command, &["", "b"], None);
    let line = CommandLine::new(words, toml::from_str(PROFILE).unwrap());
    let exec = Exec { limits: Limits::linux(800_000, 4096), program: None, environment: vec![] };
    let facts: Vec<Option<Facts>> = facts.iter().copied().map(Some).collect();
    let mut request = Request {
        line: &line,
        exec: &exec,
        facts: &facts,
        sightings: &[],
        via: Via::Auto,
        margin: 0,
        private: false,
        stdin_is_free: true,
        hides_on_stdin: false,
        hides_in_file: false,
        probed: false,
    };
    adjust(&mut request);
    request.plan().map(|Plan { words, stdin, .. }| {
        let words = words.iter().map(|word| spelled(word));
        let stdin = stdin.map(|stdin| format!("< {}", spelled(&stdin)));
        words.chain(stdin).collect::<Vec<_>>().join(" ")
    })
}

fn plan(command: &str, facts: &[Facts]) -> Result<String, Refusal> {
    plan_with(command, facts, |_| {})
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
    let planned = plan_with("t -p {}", &[sized(100_000)], |it| it.margin = 100_000);
    assert_eq!(planned.unwrap(), "t -p < #0");
}

#[test]
fn text_that_an_argument_would_change_or_show_moves_however_small() {
    assert_eq!(plan("t -p {}", &[Facts::new(b"a\0", 2)]).unwrap(), "t -p < #0");
    assert_eq!(plan("t -p {}", &[Facts::new(b"-a", 2)]).unwrap(), "t -p < #0");
    assert_eq!(plan("t --system {}", &[Facts::new(b"-a", 2)]).unwrap(), "t --system #0");
    assert_eq!(plan_with("t -p {}", &[sized(1)], |it| it.private = true).unwrap(), "t -p < #0");
}

#[test]
fn text_never_becomes_part_of_a_script() {
    assert_eq!(plan("sh -c {}", &[sized(1)]), Err(Refusal::NoRoute(Obstacle::Shell, None)));
    assert_eq!(plan("sh -c x sh {}", &[sized(1)]).unwrap(), "sh -c x sh #0");
}

#[test]
fn a_refusal_says_what_closed_the_route() {
    let closed = |planned| match planned {
        Err(Refusal::NoRoute(Obstacle::String { .. }, closed)) => closed,
        other => panic!("{other:?}"),
    };
    let large = [sized(LONGEST + 1); 2];
    assert_eq!(closed(plan("t --other {}", &large)), None);
    assert_eq!(closed(plan("t {}", &large)), Some(Closed::Requires("-p".into())));
    assert_eq!(closed(plan("t -p {} {b}", &large)), Some(Closed::StdinTaken));
    let busy = plan_with("t -p {}", &large, |it| it.stdin_is_free = false);
    assert_eq!(closed(busy), Some(Closed::StdinInUse));
    let capped = closed(plan("t -p {}", &[sized(1_000_001)]));
    assert!(matches!(capped, Some(Closed::StdinCap { cap: 1_000_000, .. })));
}

#[test]
fn a_route_that_is_asked_for_is_taken_or_refused() {
    let by_file = plan_with("t --other {}", &[sized(1)], |it| it.via = Via::File);
    assert_eq!(by_file.unwrap(), "t --other path(#0)");
    let inline = plan_with("t --system {}", &[sized(LONGEST + 1)], |it| it.via = Via::Inline);
    assert!(matches!(inline, Err(Refusal::NotInline(Obstacle::String { .. }))));
}

#[test]
fn with_no_placeholder_every_context_goes_to_stdin() {
    assert_eq!(plan("t", &[sized(1), sized(1)]).unwrap(), "t < #0\n\n#1");
}
