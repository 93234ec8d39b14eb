//! `ctx-pack --split` and `--tree-only`.

use crate::common::{Sandbox, pick, prose};

fn tokens(sandbox: &Sandbox, arguments: &str) -> u64 {
    let printed = sandbox.sh(&format!("ctx-tokens {arguments}")).ok();
    printed.split_whitespace().next().unwrap().parse().unwrap()
}

/// A piece without its first line and its marks.
fn content(piece: &str) -> String {
    let Some(piece) = piece.strip_prefix("[EXCERPT]\n") else { return piece.into() };
    let piece = piece.strip_suffix("\n[continued in the next part]\n").unwrap_or(piece);
    let is_mark = |line: &&str| line.starts_with("[line") || line.starts_with("[continued");
    piece.split_inclusive('\n').filter(|line| !is_mark(line)).collect()
}

#[test]
fn parts_are_packs_within_the_limit_that_together_have_everything() {
    let mut rng = fastrand::Rng::with_seed(12);
    for format in ["sections", "xml", "markdown", "json"] {
        let sandbox = Sandbox::new();
        let files = [
            ("src/a", String::from_utf8(prose(200)).unwrap()),
            ("src/b", String::from_utf8(prose(rng.usize(2000..5000))).unwrap()),
            ("src/c", (0..700).map(|_| pick(&mut rng, &["é", "漢", " word", "😀"])).collect()),
            ("src/d", "```\n".into()),
        ];
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        let (most, encoding) = (rng.u64(200..500), pick(&mut rng, &["o200k", "claude"]));
        let flags = format!("--format {format} --encoding {encoding} --split {most} --into out");
        let paths = sandbox.sh(&format!("ctx-pack -q src {flags}")).ok();
        let mut joined = std::collections::BTreeMap::<String, String>::new();
        for path in paths.lines() {
            assert!(tokens(&sandbox, &format!("--encoding {encoding} {path}")) <= most, "{flags}");
            for name in sandbox.run(&["ctx-pack", "--list", path]).ok().lines() {
                let piece = sandbox.run(&["ctx-pack", "--extract", name, path]).ok();
                assert_eq!(piece.starts_with("[EXCERPT]"), ["src/b", "src/c"].contains(&name));
                *joined.entry(name.into()).or_default() += &content(&piece);
            }
        }
        assert_eq!(joined, files.map(|(name, text)| (name.into(), text)).into(), "{flags}");
    }
}

#[test]
fn a_second_run_leaves_out_the_first_one_s_parts_and_removes_them_but_no_other_file() {
    let sandbox = Sandbox::new();
    ["a", "b", "c"].iter().for_each(|name| sandbox.write(name, prose(400)));
    let first = sandbox.sh("ctx-pack . --split 200 --into out").ok();
    assert_eq!(first, "out/part-001.md\nout/part-002.md\nout/part-003.md\n");
    let second = sandbox.sh("ctx-pack . --split 9k --into out -0");
    assert_eq!(second.ok(), "out/part-001.md\0");
    assert_eq!(sandbox.sh("ls out").ok(), "part-001.md\n");
    assert_eq!(sandbox.read("out/part-001.md"), sandbox.sh("ctx-pack a b c").bytes());
    for own in ["echo Mine >out/part-001.md", "{ ctx-pack a; echo Mine; } >out/part-007.md"] {
        sandbox
            .sh(&format!("rm out/*; {own}; ctx-pack a --split 200 --into out"))
            .fails(2, &["no pack"]);
        assert!(sandbox.sh("cat out/*").ok().ends_with("Mine\n"));
    }
}

#[test]
fn each_part_of_a_table_has_its_header() {
    let sandbox = Sandbox::new();
    let rows = |row: fn(u32) -> String| (0..300).map(row).collect::<String>();
    sandbox.write("t.csv", format!("id,name\n{}", rows(|n| format!("{n},a\n"))));
    sandbox.write("t.json", format!("[{}{{\"id\":0}}]", rows(|n| format!("{{\"id\":{n}}},"))));
    for (name, start) in [("t.csv", "[EXCERPT]\nid,name\n"), ("t.json", "[TOON]\n[301]{id}:\n")] {
        let paths = sandbox.sh(&format!("ctx-pack -q {name} --toon --split 400 --into out")).ok();
        assert!(paths.lines().count() > 2);
        for path in paths.lines() {
            assert!(sandbox.run(&["ctx-pack", "--extract", name, path]).ok().starts_with(start));
        }
    }
}

#[test]
fn a_deep_tree_is_folded() {
    let sandbox = Sandbox::new();
    sandbox.write("d/".repeat(400) + "f", "text\n");
    sandbox.sh("ctx-pack d --tree-only --budget 200 | ctx-tokens --max 200").says(0, &["levels"]);
}

#[test]
fn a_part_that_is_too_small_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("a", prose(2000));
    sandbox.sh("ctx-pack a --split 9 --into out").fails(1, &["a", "no room"]);
    sandbox.sh("ctx-pack a --split 200 --into out --require a").fails(1, &["a", "required"]);
    assert!(!sandbox.path("out").exists());
    sandbox.sh("ctx-pack a --split 200 --into out >/dev/null").says(0, &["a", "cut into"]);
}

#[test]
fn the_tree_alone_has_the_tokens_of_each_directory() {
    let sandbox = Sandbox::new();
    for (name, size) in [("p/a", 100), ("p/q/b", 900), ("p/q/c", 300)] {
        sandbox.write(name, prose(size));
    }
    sandbox.write("p/z", "\0");
    let [a, b, c] = ["p/a", "p/q/b", "p/q/c"].map(|name| tokens(&sandbox, name));
    let (all, q) = (a + b + c, b + c);
    let tree = |flags: &str| sandbox.sh(&format!("ctx-pack p --tree-only --format plain {flags}"));
    let top = format!("=== (tree) ===\n{all} tokens in all\np/ {all}\n");
    let whole = format!("{top}  a {a}\n  q/ {q}\n    b {b}\n    c {c}\n  z skipped\n");
    assert_eq!(tree("-q").ok(), whole);
    let folded = tree("--exclude z --budget 28").says(0, &["2 levels"]);
    assert_eq!(folded, format!("{top}  q/ {q}\n"));
    tree("-q --budget 3").fails(1, &["too small"]);
    for format in ["sections", "xml", "markdown", "plain", "json"] {
        sandbox
            .sh(&format!("ctx-pack -q p --tree-only --format {format} | ctx-launch -- true {{}}"))
            .ok();
    }
}
