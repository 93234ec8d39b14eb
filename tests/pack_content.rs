//! `ctx-pack` on odd names, other encodings, binary formats, and more than fits.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::common::{Sandbox, prose};
use crate::tokens::count;

#[test]
fn names_that_escape_alike_stay_apart() {
    let sandbox = Sandbox::new();
    let names: [&[u8]; 5] = [b"%FF", b"%FF (2)", b"a\nb", b"a%0Ab", b"\xff"];
    for (number, name) in names.iter().enumerate() {
        sandbox.write(OsStr::from_bytes(&[b"d/", *name].concat()), number.to_string());
    }
    sandbox.write("again", "4");
    for format in ["sections", "xml", "markdown", "json"] {
        sandbox.sh(&format!("cd d; ctx-pack . z=../again --dedup --format {format} -o ../p")).ok();
        let extract = |name: &[u8]| {
            sandbox.run(&[&b"ctx-pack"[..], b"p", b"--extract", name].map(OsStr::from_bytes))
        };
        let listed = sandbox.sh("ctx-pack --list p").ok();
        assert_eq!(listed, "%FF\n%FF (2)\na%0Ab (2)\na%0Ab\n%FF (3)\nz\n");
        for (number, (name, line)) in names.iter().zip(listed.lines()).enumerate() {
            assert_eq!(extract(name).ok(), number.to_string());
            assert_eq!(extract(line.as_bytes()).ok(), number.to_string());
        }
        assert_eq!(extract(b"z").ok(), "4");
        sandbox.sh(&format!("ctx-pack %FF=again --format {format} -o p")).ok();
        extract(b"\xff").fails(1, &["no such section"]);
    }
    let joined = "{ ctx-pack a=d/%FF; ctx-pack --dedup a=again b=again; } | ctx-pack --extract b";
    assert_eq!(sandbox.sh(joined).ok(), "4");
}

#[test]
fn other_encodings_are_decoded_or_named() {
    let sandbox = Sandbox::new();
    let plain = |bytes: &[u8], flags: &str| {
        sandbox.write("f", bytes);
        sandbox.sh(&format!("ctx-pack f {flags} | ctx-pack --extract f"))
    };
    let gbk = b"a\n\xc4\xe3\xba\xc3\xc4\xe3\xba\xc3\n";
    sandbox.write("d/f", gbk);
    sandbox.sh("ctx-pack d/f").fails(2, &["d/f", "not UTF-8", "line 2", "--input-encoding"]);
    let skipped = sandbox.sh("ctx-pack d").says(0, &["d/f", "skipped", "--input-encoding"]);
    assert!(skipped.starts_with("<!-- SECTION: d/f SKIPPED"), "{skipped}");
    assert_eq!(plain(gbk, "--format json").bytes(), gbk);
    let stray = plain(b"caf\xe9 au lait\n", "").says(0, &["U+FFFD", "--input-encoding"]);
    assert_eq!(stray, "[INEXACT]\ncaf\u{fffd} au lait\n");
    assert_eq!(plain(gbk, "--input-encoding GBK").ok(), "a\n你好你好\n");
    assert_eq!(plain(b"caf\xe9", "--input-encoding latin1").ok(), "café");
    assert_eq!(plain("\u{feff}café".as_bytes(), "--input-encoding gbk").ok(), "\u{feff}café");
    assert_eq!(
        plain(b"a\xff", "--input-encoding gbk").says(0, &["not valid GBK"]),
        "[INEXACT]\na\u{fffd}"
    );
    assert_eq!(plain(b"h\0i\0", "--input-encoding utf-16le").ok(), "hi");
    for text in ["你好".into(), "é\r\n".into(), "a😀\n".repeat(50_000)] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(order).collect();
            assert!(plain(&bytes, "").ok() == text);
            assert!(plain(&bytes, "--input-encoding gbk").ok() == text);
        }
    }
    sandbox.sh("ctx-pack f --input-encoding klingon").fails(2, &["klingon", "shift_jis"]);
}

#[test]
fn known_binary_formats_are_binary() {
    let sandbox = Sandbox::new();
    for bytes in [&b"!<arch>\n"[..], b"\xff\xd8\xff\xdb", b"\xff\xfe\0\0a\0\0\0"] {
        sandbox.pipe(bytes, &["ctx-pack"]).fails(2, &["binary"]);
        let pack = sandbox.pipe(bytes, &["ctx-pack", "--keep-going"]).says(0, &["binary"]);
        assert_eq!(pack, "<!-- SECTION: stdin SKIPPED: binary -->\n");
    }
    assert!(sandbox.pipe("%PDF-files start so", &["ctx-pack"]).ok().contains("start so"));
}

#[test]
fn many_warnings_become_a_few_and_a_count() {
    let sandbox = Sandbox::new();
    for number in 10..60 {
        sandbox.write(format!("d/{number}"), prose(2000));
        sandbox.write(format!("d/{number}.bin"), "\0");
    }
    let run = sandbox.sh("ctx-pack d --order given --budget 0.3k");
    assert_eq!((run.status, run.stderr.lines().count()), (0, 22), "{}", run.stderr);
    assert!(run.stderr.contains("and 40 more skipped as binary"));
    assert!(run.stderr.contains("and 40 more left out for the budget"));
    assert_eq!(sandbox.sh("ctx-pack -q d --order given --budget 300").ok(), run.text());

    let stats = sandbox.sh("ctx-pack -q d --order given --budget 300 --stats").stderr;
    let tokens = count("o200k", &prose(2000)).to_string();
    for (label, size) in
        [("d/10 ", ["2000", &tokens]), ("d/59 ", ["2000", &tokens]), ("d/59.bin ", ["1", "-"])]
    {
        let row = stats.lines().find(|row| row.contains(label)).unwrap();
        assert_eq!(row.split_whitespace().take(2).collect::<Vec<_>>(), size, "{row}");
    }
}

#[test]
fn a_file_too_large_for_the_budget_is_not_read() {
    let sandbox = Sandbox::new();
    sandbox.write("d/small", "text\n");
    sandbox.write("d/big.csv", prose(10_000));
    // A hole: reading on would find it binary, or beyond the limit.
    let big = std::fs::File::options().write(true).open(sandbox.path("d/big.csv")).unwrap();
    big.set_len(3 << 30).unwrap();
    for sources in ["d", "d/big.csv d/small"] {
        let pack =
            |flags| sandbox.sh(&format!("ctx-pack {sources} --budget 10k --format plain {flags}"));
        let marker = "=== d/big.csv SKIPPED: over budget ===\n";
        assert!(pack("").says(0, &["budget of 10000"]).contains(marker));
        let in_order = pack("--order given").says(0, &["d/big.csv: left out"]);
        assert_eq!(in_order, format!("{marker}=== d/small ===\ntext\n"));
    }
    assert!(sandbox.sh("ctx-pack d --budget 10k --stats").stderr.contains("\n3221225472 "));
    // What shrinks is judged afterwards.
    sandbox.write("wide.json", format!("[1,{}2]", " ".repeat(17 << 20)));
    assert!(sandbox.sh("ctx-pack wide.json --toon --budget 50").ok().contains("[2]: 1,2"));
}

#[test]
fn a_budget_may_have_a_fraction() {
    let sandbox = Sandbox::new();
    sandbox.write("f", prose(20_000));
    sandbox.sh("ctx-pack f --budget 1.5k").says(0, &["budget of 1500"]);
    sandbox.sh("ctx-pack f --budget .001001M").says(0, &["budget of 1001"]);
    sandbox.sh("ctx-pack f --max-bytes 1.5k").fails(2, &["limit of 1536 bytes"]);
    for bad in ["1.5", "1.2.3k", ".k", ".+5k", "1e3k"] {
        sandbox.sh(&format!("ctx-pack f --budget {bad}")).fails(2, &["whole number"]);
    }
}

#[test]
fn a_fence_names_what_is_in_it() {
    let sandbox = Sandbox::new();
    sandbox.write("t.json", r#"{"a":1}"#);
    sandbox.write("deep.json", "[[[[1]]]]");
    let pack = |flags: &str| sandbox.sh(&format!("ctx-pack --format markdown {flags}")).ok();
    assert_eq!(pack("--toon t.json"), "## t.json\n```toon\n[TOON]\na: 1\n```\n");
    assert_eq!(
        pack("--cheapest deep.json"),
        "## deep.json\n```json\n[REWRITTEN]\n[[[[1]]]]\n```\n"
    );
}
