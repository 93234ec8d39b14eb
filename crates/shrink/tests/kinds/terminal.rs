use crate::*;

fn shown(input: &str) -> String {
    shrunk(Kind::Log, None, input)
}

#[test]
fn colours_links_and_titles_go() {
    assert_eq!(shown("\x1b[1;31mérror\x1b[0m\x1b(B: x  \r\n"), "érror: x\n");
    assert_eq!(shown("\x1b]8;;http://a/é\x1b\\text\x1b]8;;\x07\n"), "text\n");
}

#[test]
fn a_sequence_left_open_ends_with_its_line() {
    assert_eq!(shown("a\x1b]0;title\nb\x1b[\nc\n"), "a\nb\nc\n");
}

#[test]
fn only_the_last_state_of_a_progress_line_stays() {
    assert_eq!(shown("get 10%\rget 60%\rget 100%\r\ndone\r\r\n"), "get 100%\ndone\n");
    assert_eq!(shown("get 10%\rget 60%\rget 100%\r"), "get 100%\n");
    assert_eq!(shown("wait |\x08/\x08-\x08ok\n"), "wait ok\n");
    assert_eq!(shown("busy\x1b[2K\x1b[1Gidle\n"), "idle\n");
}

#[test]
fn redrawn_rows_are_replaced() {
    assert_eq!(
        shown("a: waiting\nb: waiting\n\x1b[2A\x1b[2K\ra: done\r\x1b[2Bend\n"),
        "a: done\nb: waiting\nend\n"
    );
}

#[test]
fn lines_that_end_in_carriage_returns_all_stay() {
    assert_eq!(shown("first step\rerror: no\rlast\r"), "first step\nerror: no\nlast\n");
}

#[test]
fn markers_of_ci_services_go() {
    let actions = "2025-01-02T03:04:05.1234567Z ##[group]Run make\n2025-01-02T03:04:05.1234567Z ##[endgroup]\n\
        \u{feff}2025-01-02T03:04:06.1234567Z ##[error]No\n";
    assert_eq!(shown(actions), "Run make\n##[error]No\n");
    let viewed = lines(3, |at| format!("job\tstep\t2025-01-02T03:04:05.1234567Z line {at}"));
    assert_eq!(shown(&viewed), "job\tstep\tline 0\nline 1\nline 2\n");
    assert_eq!(
        shown("travis_fold:start:a\r\x1b[0K$ make\nsection_end:17:a\r\x1b[0K\nend\n"),
        "$ make\nend\n"
    );
}

#[test]
fn runs_fold_when_the_count_is_cheaper() {
    assert_eq!(
        shown(&"retrying the call\n".repeat(50)),
        "retrying the call\n[repeated 49 more times]\n"
    );
    assert_eq!(shown("}\n}\n}\n"), "}\n}\n}\n");
}

#[test]
fn a_long_log_streams_and_loses_nothing() {
    let plain = lines(60_000, |at| format!("é line {at}")) + &"long ".repeat(100_000) + "end\n";
    let (output, report) =
        run(options(Kind::Log, None), plain.replace('é', "\x1b[32mé\x1b[m").as_bytes());
    assert!(output == plain && report.output_tokens.is_none());
}

#[test]
fn gitlab_lines_lose_their_times_and_are_joined() {
    let log =
        ["00O section_start:17:a\r", "00O+\x1b[0KBuild", "01E one ", "01E+line", "01O ", "01O end"];
    let log: String =
        log.iter().map(|line| format!("2026-01-21T09:47:05.094219Z {line}\n")).collect();
    // Long enough to cross the blocks in which it is read.
    assert!(shown(&log.repeat(3000)) == "Build\none line\n\nend\n".repeat(3000));
    let servers = "2026-01-21T09:47:05.094219Z INFO started\n";
    assert_eq!(shown(servers), servers);
}

#[test]
fn written_out_colours_and_hidden_notes_go() {
    assert_eq!(
        shown("^[[36;1mmake^[[0m^[[K: grep '^[[:alpha:]]' '^[[m]'\n"),
        "make: grep '^[[:alpha:]]' '^[[m]'\n"
    );
    assert_eq!(shown("Started by \x1b[8mha:////4Mbq+AAAA==\x1b[0madmin\n"), "Started by admin\n");
}
