use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::common::{Sandbox, noise, pick};

/// From FIPS 180-2.
pub const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
const MILLION_A: &str = "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0";

const NAMES: [&[u8]; 12] = [
    b"plain",
    b"two words",
    b" lead",
    b"trail ",
    b"*star",
    b"back\\slash",
    b"new\nline",
    b"ret\rurn",
    b"end\r",
    b"pa) = ren",
    b"\xff\xfe",
    b"SHA256 (x",
];

#[test]
fn known_sums_in_each_style() {
    let sandbox = Sandbox::new();
    sandbox.write("abc", "abc");
    sandbox.write("a\nb", "a".repeat(1_000_000));
    let run = sandbox
        .sh("ctx-hash abc a?b - <abc; ctx-hash --tag abc; ctx-hash -zb a?b; ctx-hash --id abc");
    let lines = format!(
        "{ABC}  abc\n\\{MILLION_A}  a\\nb\n{ABC}  -\nSHA256 (abc) = {ABC}\n{MILLION_A} *a\nb\0"
    );
    assert_eq!(run.ok(), lines + "ctx:ba7816bf8f01cfea\n");
    let run = sandbox.sh("ctx-hash abc missing abc");
    assert_eq!(
        run.says(1, &["ctx-hash: missing: No such file"]),
        format!("{ABC}  abc\n{ABC}  abc\n")
    );
}

#[test]
fn lists_are_checked() {
    let sandbox = Sandbox::new();
    sandbox.write("abc", "abc");
    sandbox.write("list", format!("# comment\r\n\r\n{ABC}  abc\r\n"));
    assert_eq!(sandbox.sh("ctx-hash -c list").ok(), "abc: OK\n");
    assert_eq!(
        sandbox.sh("echo >>abc; ctx-hash -c <list").says(1, &["did NOT match"]),
        "abc: FAILED\n"
    );
    let run = sandbox.pipe(format!("\u{feff}{ABC}  abc\n"), &["ctx-hash", "-c"]);
    assert!(run.status == 1 && run.stderr.contains("byte order mark"), "{}", run.stderr);
    sandbox.sh("ctx-hash -c --max-bytes 1M /dev/zero").fails(1, &["--max-bytes"]);
}

#[test]
fn a_stamp_changes_only_with_the_content() {
    let sandbox = Sandbox::new();
    sandbox.write("abc", "abc");
    sandbox.sh("ctx-hash --stamp stamp abc; touch -t 200001010000 stamp; touch abc").ok();
    let is_old = || sandbox.sh("find stamp -mtime +365").ok() == "stamp\n";
    assert_eq!(sandbox.sh("ctx-hash --stamp stamp abc").ok(), "");
    sandbox.sh("ctx-hash --stamp stamp stamp missing").fails(1, &["missing"]);
    assert!(is_old());
    assert_eq!(sandbox.read("stamp"), format!("{ABC}  abc\n").as_bytes());
    sandbox.sh("echo >>abc; ctx-hash --stamp stamp abc").ok();
    assert!(!is_old());
}

#[track_caller]
fn assert_same_as_sha256sum(sandbox: &Sandbox, stdin: &[u8], arguments: &[&[u8]]) -> Vec<u8> {
    let [ours, theirs] = ["ctx-hash", "sha256sum"].map(|tool| {
        let words = [&[tool.as_bytes()], arguments].concat();
        let run =
            sandbox.pipe(stdin, &words.into_iter().map(OsStr::from_bytes).collect::<Vec<_>>());
        // The names in other messages are quoted differently.
        let summary = run.stderr.lines().filter_map(|line| line.split_once("WARNING:"));
        let summary: Vec<String> = summary.map(|(_, text)| text.to_owned()).collect();
        (
            (run.status, run.stdout.escape_ascii().to_string(), summary, run.stderr.is_empty()),
            run.stdout,
        )
    });
    let shown: Vec<String> = arguments.iter().map(|it| it.escape_ascii().to_string()).collect();
    assert_eq!(ours.0, theirs.0, "{shown:?} on {}", stdin[..stdin.len().min(2000)].escape_ascii());
    ours.1
}

fn with_odd_names() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in NAMES {
        sandbox.write(OsStr::from_bytes(name), "abc");
    }
    sandbox
}

#[test]
#[ignore = "needs GNU sha256sum"]
fn sums_are_those_of_sha256sum() {
    let sandbox = with_odd_names();
    for (name, size) in [("empty", 0), ("edge", 4 << 20), ("round", 6 << 20), ("large", 9_000_001)]
    {
        sandbox.write(name, noise(3, size));
    }
    let others: [&[u8]; 9] =
        [b"large", b"-", b"missing", b"edge", b".", b"", b"round", b"-", b"empty"];
    for flags in [
        "", "-b", "-t", "--tag", "-z", "--tag -z", "-b -t", "-t -b", "-t --tag", "--tag -t",
        "--bin -b",
    ] {
        let flags: Vec<&[u8]> = flags.split_whitespace().map(str::as_bytes).collect();
        assert_same_as_sha256sum(&sandbox, &noise(4, 5_000_000), &[&flags[..], &others].concat());
        let list = assert_same_as_sha256sum(&sandbox, b"", &[&flags[..], &NAMES].concat());
        assert_same_as_sha256sum(&sandbox, &list, &[b"-c"]);
    }
    for misuse in [
        "--quiet",
        "--strict",
        "-w",
        "--status",
        "--ignore-missing",
        "-c --tag",
        "-c -z",
        "-c -b",
        "-x",
        "-c . missing",
    ] {
        assert_same_as_sha256sum(
            &sandbox,
            b"",
            &misuse.split(' ').map(str::as_bytes).collect::<Vec<_>>(),
        );
    }
}

#[test]
#[ignore = "needs GNU sha256sum"]
fn malformed_lists_are_judged_as_by_sha256sum() {
    let sandbox = with_odd_names();
    let mut lines: Vec<Vec<u8>> = Vec::new();
    for style in ["-t", "-b", "--tag"] {
        let words = [&["sha256sum".as_bytes(), style.as_bytes()][..], &NAMES].concat();
        let list =
            sandbox.run(&words.into_iter().map(OsStr::from_bytes).collect::<Vec<_>>()).bytes();
        lines.extend(list.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::to_vec));
    }
    let upper = ABC.to_uppercase();
    let by_hand = format!(
        "{ABC} plain\n{ABC}\tplain\n{upper}  plain\n{MILLION_A}  plain\n{ABC}  missing\n{ABC}  .\n{ABC}  -\n\
         {ABC}  \n{ABC} \n{ABC}\n\n# note\njunk\nSHA256(plain)= {ABC}\nSHA256 () = {ABC}\nMD5 (plain) = {ABC}\n"
    );
    lines.extend(by_hand.split_inclusive('\n').map(|line| line.as_bytes().to_vec()));

    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..1500 {
        let mut list = Vec::new();
        for _ in 0..rng.usize(..5) {
            let mut line = lines[rng.usize(..lines.len())].clone();
            let anywhere = rng.usize(..line.len());
            let at = pick(&mut rng, &[0, 6, 64, 65, line.len() - 1, anywhere]).min(line.len() - 1);
            match rng.u8(..4) {
                0 => line.insert(at, pick(&mut rng, b" \t\\\r\0*#()=nx")),
                1 => _ = line.remove(at),
                _ => {}
            }
            list.extend(line);
        }
        sandbox.write("list", &list);
        let mut arguments: Vec<&[u8]> = vec![b"-c"];
        for _ in 0..rng.usize(..3) {
            let flags = ["--quiet", "--status", "-w", "--strict", "--ignore-missing", "list", "-"];
            arguments.push(pick(&mut rng, &flags).as_bytes());
        }
        assert_same_as_sha256sum(&sandbox, &list, &arguments);
    }
}
