use std::io::{self, Read};

use ctxpipe_shrink::Warning;

use crate::*;

fn text() -> String {
    lines(1000, |at| format!("This is about {}.", word(at)))
}

#[test]
fn what_fits_is_as_it_was() {
    for budget in [None, Some(100), Some(u64::MAX)] {
        let (output, report) = run(options(Kind::Text, budget), b"a  \r\n\n\n\x1b[1mb");
        assert_eq!((&*output, report.changed), ("a  \r\n\n\n\x1b[1mb", false));
    }
}

#[test]
fn the_start_and_the_end_fill_the_budget() {
    let output = shrunk(Kind::Text, 500, &text());
    assert!(
        output.starts_with("This is about k.\n")
            && output.ends_with("about ttt.\n")
            && tokens(&output) > 480
    );
    assert_eq!(output.matches(" cut]").count(), 1);
    assert_accounted_for(&text(), &output);
}

#[test]
fn one_long_line_is_cut_within_and_the_count_is_true() {
    let line = "ab é ".repeat(300_000);
    let output = shrunk(Kind::Text, 100, &line);
    let (start, rest) = output.split_once('[').unwrap();
    let (count, end) = rest.split_once(" bytes cut]").unwrap();
    assert_eq!(start.len() + count.parse::<usize>().unwrap() + end.len(), line.len());
}

#[test]
fn a_question_steers() {
    assert_has(
        &asked(Kind::Text, 150, "what about pkk?", &text()),
        &["about ott.\nThis is about pkk.\nThis is about pkl."],
    );
}

#[test]
fn a_budget_that_holds_nothing_is_warned_of() {
    for (budget, expected) in [(8, "[1000 lines cut]\n"), (0, "")] {
        let (output, report) = run(options(Kind::Text, budget), text().as_bytes());
        assert_eq!(
            (&*output, report.cut, report.warnings),
            (expected, true, vec![Warning::NothingFits])
        );
    }
}

#[test]
fn invalid_bytes_are_replaced_and_characters_across_blocks_are_not() {
    let valid = "€".repeat(500_000);
    let (output, report) =
        run(options(Kind::Text, None), &[valid.as_bytes(), b"\xff-\xe2\x82"].concat());
    assert!(output == valid + "\u{fffd}-\u{fffd}");
    assert_eq!(report.warnings, [Warning::Stray(2)]);
}

#[test]
fn errors_say_which_side_failed() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::InvalidData.into())
        }
    }
    let failure = |input| {
        let mut full = |_: &[u8]| Err(base::Error::at("output", "full"));
        let result = ctxpipe_shrink::shrink(&Options::default(), input, &mut full, &mut ByWords);
        result.unwrap_err().to_string()
    };
    assert_eq!(failure(Reader::new("input".as_ref(), Broken, None)), "input: invalid data");
    assert_eq!(failure(Reader::of_bytes("input".as_ref(), b"words\n")), "output: full");
}
