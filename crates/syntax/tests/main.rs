mod samples;
mod scanner;

use ctxpipe_syntax::{Definition, Kind, MAX_BYTES, NoOutline, Structure};
use document::Language;
use samples::SAMPLES;

fn outline(path: &str, content: impl AsRef<[u8]>) -> Result<Structure, NoOutline> {
    let parsed = Structure::parse(Language::of(path, content.as_ref()), content.as_ref());
    // Only blocks count bytes, which line ends change.
    parsed.map(|it| Structure { blocks: Vec::new(), ..it })
}

#[test]
fn samples_give_their_marked_lines_and_names() {
    let mut wrong = String::new();
    for sample in SAMPLES {
        let content = sample.content();
        let got = outline(sample.path, &content).expect(sample.path);
        for (row, line) in sample.marked.lines().enumerate() {
            if got.outline.iter().any(|run| run.contains(&row)) != line.starts_with('+') {
                wrong += &format!("{}:{}: {line}\n", sample.path, row + 1);
            }
        }
        let names: Vec<_> = got.functions().map(|it| it.name.as_str()).collect();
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
    let got = outline("a.rs", code).unwrap();
    let places = |it: &Definition| (got.qualified(it), it.lines.clone(), it.body.clone());
    let functions: Vec<_> = got.functions().map(places).collect();
    assert_eq!(functions, [("a.B.e".into(), 2..9, 7..9), ("g".into(), 11..12, 12..12)]);
    assert_eq!(got.part(7..8), [2..9, 1..2, 0..1]);
}

#[test]
fn a_syntax_error_leaves_the_rest() {
    let got = outline("a.py", "def a():\n    x = = 1\n\ndef b():\n    pass\n").unwrap();
    assert!(got.has_errors);
    assert_eq!(got.outline, [0..1, 3..4]);
}

#[test]
fn closed_here_documents_do_not_count_as_nesting() {
    let code = "def a\n  <<~TEXT\n    #{b}\n  TEXT\nend\n".repeat(300);
    assert_eq!(outline("a.rb", code).unwrap().functions().count(), 300);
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
        assert_eq!(outline(path, content).err(), Some(reason));
    }
}

#[test]
fn mutated_input_gives_sound_and_repeatable_results() {
    let mut random = fastrand::Rng::with_seed(7);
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
        let result = outline(sample.path, &content);
        assert_eq!(result, outline(sample.path, &content));
        if let Ok(got) = result {
            let count = content.split_inclusive(|&b| b == b'\n').count();
            assert!(is_sound(&got, count), "{}\n{got:?}", String::from_utf8_lossy(&content));
            outlined += 1;
        }
    }
    assert!(outlined > 1500, "{outlined}");
}

fn is_sound(structure: &Structure, count: usize) -> bool {
    let Structure { outline, definitions, .. } = structure;
    let is_kept = |row| outline.iter().any(|run| run.contains(&row));
    let bodies = structure.functions().map(|it| &it.body).filter(|it| !it.is_empty());
    outline.iter().all(|run| run.start < run.end && run.end <= count)
        && outline.windows(2).all(|pair| pair[0].end < pair[1].start)
        && bodies.is_sorted_by(|a, b| a.end <= b.start)
        && definitions.is_sorted_by_key(|it| it.lines.start)
        && definitions.iter().all(|Definition { lines, signature, body, .. }| {
            lines.start < body.start
                && [lines.start, signature.start, signature.end, body.start].is_sorted()
                && [body.start, body.end, lines.end, count].is_sorted()
                && !body.clone().any(is_kept)
        })
        && structure.functions().all(|it| is_kept(it.signature.start))
}

#[test]
fn what_a_grammar_does_not_know_is_not_lost() {
    for (path, code, names) in [
        (
            "a.go",
            "package a\nfunc (s *S[K]) Map[T any](f T) {\n\tf()\n}\nfunc b() {\n}\n",
            "S.Map b",
        ),
        ("a.cpp", "export module a;\nexport namespace n {\nint f() {\n  g();\n}\n}\n", "n.f"),
        ("a.cs", "class A {\n#if X\n  void F() {}\n#else\n  void G() {}\n#endif\n}\n", "A.F A.G"),
        ("a.rs", "only_unix! {\n    fn f() {\n    }\n}\nconst A: &str = \"\nfn g() {}\n\";\n", "f"),
    ] {
        let got = outline(path, code).unwrap();
        let found: Vec<_> = got.functions().map(|it| got.qualified(it)).collect();
        assert_eq!(found.join(" "), names);
        assert!(is_sound(&got, code.lines().count()), "{got:?}");
    }
}

#[test]
fn a_name_is_found_by_any_ending_of_it() {
    let code = "class Option:\n    def get_help(self):\n        pass\ndef get_help():\n    pass\n";
    let got = outline("a.py", code).unwrap();
    let rows = |name| got.find(name).iter().map(|it| it.lines.start).collect::<Vec<_>>();
    assert_eq!(
        [rows("Option::get_help"), rows("get_help"), rows("help")],
        [&[1][..], &[1, 3], &[]]
    );
    assert_eq!(got.find("Option")[0].kind, Kind::Type);
    assert!(got.holds_only_definitions(Language::Python, code.as_bytes()));
    let script = format!("{code}get_help()\n");
    let got = outline("a.py", &script).unwrap();
    assert!(!got.holds_only_definitions(Language::Python, script.as_bytes()));
}
