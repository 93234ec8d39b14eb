use crate::*;

fn routine(range: std::ops::Range<usize>) -> String {
    range.map(|at| format!("building the {} module\n", word(at))).collect()
}

/// The files in logs/ are what the real programs wrote for small projects that were made to fail.
#[test]
fn real_failures_keep_their_cause() {
    let cases: [(&str, &[&str]); 5] = [
        (
            include_str!("logs/cargo.log"),
            &[
                "panicked at src/lib.rs:",
                "sum of 37 and one\n  left: 38\n right: 39\n",
                "test result: FAILED",
            ],
        ),
        (
            include_str!("logs/rustc.log"),
            &["error[E0382]: borrow of moved value", "value moved here", "let t=s.clone();"],
        ),
        (
            include_str!("logs/pytest.log"),
            &[
                "E       KeyError: 'vat'",
                "test_a.py:3: KeyError",
                "E       AssertionError: assert 82 ==",
                "2 failed",
            ],
        ),
        (
            include_str!("logs/make.log"),
            &[
                "f11.c:2:9: error: ",
                "    2 |  return count;}\n      |         ^~~~~\n",
                "f11.o] Error 1",
            ],
        ),
        (
            include_str!("logs/npm.log"),
            &[
                "not ok 11 - reports error 10",
                "+   role: 'user'\n    -   role: 'admin'",
                "# fail 1",
            ],
        ),
    ];
    for (log, cause) in cases {
        let (output, report) =
            run(Options { budget: Some(700), ..Options::default() }, log.as_bytes());
        assert!(report.kind == Kind::Log && report.cut);
        assert_has(&output, cause);
    }
}

#[test]
fn a_stack_trace_stays_whole_and_marks_have_true_numbers() {
    let trace = "java.lang.IllegalStateException: closed\n".to_owned()
        + &lines(25, |at| format!("\tat a.B.{}(B.java:{at})", word(at)));
    let log = routine(0..3000) + &trace + &routine(3000..6000);
    let output = shrunk(Kind::Log, 700, &log);
    assert_has(&output, &[&trace, &routine(5999..6000)]);
    assert_accounted_for(&log, &output);
}

#[test]
fn the_cause_is_found_in_a_log_too_long_to_hold() {
    let log = routine(0..40_000)
        + "opening the store\nerror: disk is read-only\n  --> store.rs:4\n"
        + &routine(40_000..220_000);
    let output = shrunk(Kind::Log, 300, &log);
    assert_has(&output, &["opening the store\nerror: disk is read-only\n  --> store.rs:4\n"]);
    assert_accounted_for(&log, &output);
}

#[test]
fn the_first_error_of_a_cascade_stays() {
    let cascade = lines(2000, |at| format!("b.c:{at}:1: error: unknown type {}", word(at)));
    assert_has(
        &shrunk(Kind::Log, 400, &("a.h:1:1: error: stray brace\n".to_owned() + &cascade)),
        &["stray brace"],
    );
}

#[test]
fn names_and_zero_counts_are_no_errors() {
    let calm = lines(2000, |at| {
        format!("copied src/error_{0}.c and http-errors/{0}: 0 failed, errors: 0", word(at))
    });
    let log = calm.clone() + "ld: error: could not open libz\n" + &calm;
    assert_has(&shrunk(Kind::Log, 400, &log), &["could not open libz"]);
}

#[test]
fn the_step_that_failed_comes_before_other_steps_and_the_tidying_up() {
    let log = "##[group]Run setup\n".to_owned()
        + &lines(100, |at| format!("ERROR: mirror {} is slow", word(at)))
        + "##[group]Run ./lint\n##[endgroup]\nREADME has a long line\n##[error]Process completed with exit code 1.\n"
        + &routine(0..400);
    let stamped: String =
        log.lines().map(|line| format!("2025-01-02T03:04:05.1234567Z {line}\n")).collect();
    assert_has(
        &shrunk(Kind::Log, 150, &stamped),
        &["Run ./lint\nREADME has a long line\n##[error]"],
    );
}

#[test]
fn a_failed_test_comes_before_errors_that_tests_log() {
    let logged = |from| {
        lines(300, |at| {
            format!(
                "10:00:00 [error] {} refused\n{}",
                word(from + at),
                routine(at..at + 2).trim_end()
            )
        })
    };
    let log = logged(0) + "got 3, want 4\n--- FAIL: TestSum\n" + &logged(300);
    assert_has(&shrunk(Kind::Log, 400, &log), &["got 3, want 4\n--- FAIL: TestSum\n"]);
}

#[test]
fn an_error_within_one_endless_line_is_found() {
    let log =
        "some words ".repeat(40_000) + "FATAL: the heap is full " + &"more words ".repeat(40_000);
    assert_has(&shrunk(Kind::Log, 600, &log), &["FATAL: the heap is full", " bytes cut]"]);
}

#[test]
fn a_servers_log_has_each_kind_of_line_with_its_count() {
    let log = lines(9000, |at| {
        let message = match at {
            4000 => "INFO settings reloaded by hand".to_owned(),
            5000 => "ERROR pool is empty\n  at Pool.take(Pool.java:3)".to_owned(),
            _ if at % 3 == 0 => format!("WARN login refused for {}", word(at)),
            _ => format!("INFO served /items/{at} in {}ms", at % 70),
        };
        format!("2025-03-01 10:{:02}:{:02} {message}", at / 60 % 60, at % 60)
    });
    let output = shrunk(Kind::Log, 300, &log);
    assert_has(
        &output,
        &[
            "in 1ms\n[1 of 5998 like it]\n",
            "for k\n[1 of 3000 like it]\n",
            "reloaded by hand",
            "is empty\n  at Pool.take",
        ],
    );
    assert_accounted_for(&log, &output);
}

#[test]
fn a_question_steers() {
    let log = routine(0..2000) + "building the zebra module\n" + &routine(2000..4000);
    assert_lacks(&shrunk(Kind::Log, 200, &log), &["zebra"]);
    assert_has(
        &asked(Kind::Log, 200, "Which module is Zebra?", &log),
        &["building the zebra module"],
    );
}

#[test]
fn what_fits_once_it_is_clean_is_not_cut() {
    let (output, report) =
        run(options(Kind::Log, 30), ("\x1b[1m\x1b[0m".repeat(500) + "done\n").as_bytes());
    assert_eq!((&*output, report.changed, report.cut), ("done\n", true, false));
}

#[test]
fn a_rare_kind_of_line_comes_before_common_ones() {
    let change = |at: usize| {
        let name = word(at);
        format!(
            "  # aws_instance.{name} will be updated in-place\n  ~ resource \"aws_instance\" \"{name}\" {{\n        \
             id   = \"i-{at}\"\n        name = \"{name}\"\n      ~ size = 1 -> 2\n    }}\n"
        )
    };
    let destroy =
        "  # aws_instance.orders will be destroyed\n  - resource \"aws_instance\" \"orders\" {\n";
    let plan = lines(150, change) + destroy + &lines(150, |at| change(at + 150));
    for end in ["Plan: 300 to change.\n", "Error: locked\nexit code 1\n"] {
        assert_has(&shrunk(Kind::Log, 700, &format!("{plan}{end}")), &[destroy, end]);
    }
}
