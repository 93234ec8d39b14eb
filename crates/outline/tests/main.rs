mod samples;

use std::path::Path;

use ctxpipe_outline::{Definition, MAX_BYTES, NoOutline, Outline, Outliner};
use samples::SAMPLES;

fn outline(path: &str, content: impl AsRef<[u8]>) -> Result<Outline, NoOutline> {
    Outliner::new().outline(Path::new(path), content.as_ref())
}

#[test]
fn samples_give_their_marked_lines_and_names() {
    let mut wrong = String::new();
    for sample in SAMPLES {
        let content = sample.content();
        let got = outline(sample.path, &content).expect(sample.path);
        for (row, line) in sample.marked.lines().enumerate() {
            if got.lines.iter().any(|run| run.contains(&row)) != line.starts_with('+') {
                wrong += &format!("{}:{}: {line}\n", sample.path, row + 1);
            }
        }
        let names: Vec<_> = got.definitions.iter().map(|it| it.name.as_str()).collect();
        if names != sample.names || got.has_errors {
            wrong += &format!("{}: {names:?}, errors: {}\n", sample.path, got.has_errors);
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    for sample in SAMPLES {
        let clean = sample.content();
        let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        assert_eq!(outline(sample.path, windows), outline(sample.path, &clean));
        assert_eq!(outline(sample.path, clean.trim_end()), outline(sample.path, &clean));
    }
}

#[test]
fn a_definition_knows_its_comment_body_and_scopes() {
    let code = "mod a {\nimpl B {\n/// C.\n/// D.\n#[inline]\nfn e(\n) {\nf();\n}\n}\n}\nfn g() {}";
    let e = Definition { name: "e".into(), lines: 2..9, body: 7..9, inside: vec![0..1, 1..2] };
    let g = Definition { name: "g".into(), lines: 11..12, body: 12..12, inside: vec![] };
    assert_eq!(outline("a.rs", code).unwrap().definitions, [e, g]);
}

#[test]
fn a_syntax_error_leaves_the_rest() {
    let got = outline("a.py", "def a():\n    x = = 1\n\ndef b():\n    pass\n").unwrap();
    assert!(got.has_errors);
    assert_eq!(got.lines, [0..1, 3..4]);
}

#[test]
fn closed_here_documents_do_not_count_as_nesting() {
    let code = "def a\n  <<~TEXT\n    #{b}\n  TEXT\nend\n".repeat(300);
    assert_eq!(outline("a.rb", code).unwrap().definitions.len(), 300);
}

#[test]
fn each_refusal_has_its_reason() {
    use NoOutline::*;
    let indents: String = (0..600).map(|n| format!("{}if a:\n", " ".repeat(n))).collect();
    for (path, content, reason) in [
        ("a.txt", "a".into(), UnknownLanguage),
        ("a.py", "\n".repeat(MAX_BYTES + 1), TooLarge),
        ("a.py", "a\0".into(), NotText),
        ("a.js", "a();".repeat(500), Minified),
        ("a.go", ") ] what ? is } this\n".repeat(5), Syntax),
        ("a.rs", "mod a {\n".repeat(40) + &"}\n".repeat(40), TooDeep),
        ("a.js", "(\n".repeat(20_000) + "1" + &")\n".repeat(20_000), TooDeep),
        ("a.py", indents, TooDeep),
        ("a.rb", format!("a = <<{0}\nb\n{0}\n", "A".repeat(300)), TooDeep),
        ("a.rb", "a = <<ABCDEFG\n#{\n".repeat(400), TooDeep),
        // The scanner looks past all the comments that follow, from each of them.
        ("a.py", format!("def a():\n  b\n{}  c\n", "  # comment\n".repeat(5000)), TooSlow),
    ] {
        let mut outliner = Outliner::new();
        assert_eq!(outliner.outline(Path::new(path), content.as_bytes()).err(), Some(reason));
        let next = "def a(): pass";
        assert_eq!(outliner.outline(Path::new("a.py"), next.as_bytes()), outline("a.py", next));
    }
}

#[test]
fn mutated_input_gives_sound_and_repeatable_results() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut reused = Outliner::new();
    let mut outlined = 0;
    for sample in SAMPLES.iter().cycle().take(2100) {
        let mut content = sample.content().into_bytes();
        for _ in 0..random.usize(1..5) {
            let start = random.usize(..=content.len());
            let end = content.len().min(start + random.usize(..30));
            let new = match random.u8(..4) {
                0 => vec![],
                1 => vec![random.u8(1..)],
                2 => content[start..end].repeat(3),
                _ => content[start..end].iter().copied().filter(|&b| b != b'\n').collect(),
            };
            content.splice(start..end, new);
        }
        let result = reused.outline(Path::new(sample.path), &content);
        assert_eq!(result, outline(sample.path, &content));
        if let Ok(got) = result {
            let count = content.split_inclusive(|&b| b == b'\n').count();
            assert!(is_sound(&got, count), "{}\n{got:?}", String::from_utf8_lossy(&content));
            outlined += 1;
        }
    }
    assert!(outlined > 1500, "{outlined}");
}

fn is_sound(outline: &Outline, count: usize) -> bool {
    let Outline { lines, definitions, .. } = outline;
    let is_kept = |row| lines.iter().any(|run| run.contains(&row));
    lines.iter().all(|run| run.start < run.end && run.end <= count)
        && lines.windows(2).all(|pair| pair[0].end < pair[1].start)
        && definitions.is_sorted_by(|a, b| a.body.is_empty() || a.body.end <= b.body.start)
        && definitions.iter().all(|Definition { lines, body, inside, .. }| {
            lines.start < body.start
                && [body.start, body.end, lines.end, count].is_sorted()
                && !body.clone().any(is_kept)
                && inside.iter().cloned().flatten().all(is_kept)
        })
}
