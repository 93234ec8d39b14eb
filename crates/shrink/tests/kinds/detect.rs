use crate::*;

fn kind(name: Option<&str>, input: &str) -> Kind {
    let options = Options { name: name.map(Path::new), ..Options::default() };
    run(options, input.as_bytes()).1.kind
}

#[test]
fn the_name_comes_first() {
    for (name, expected) in [
        ("a.CSV", Kind::Csv),
        ("a.log.2", Kind::Log),
        ("a.rs", Kind::Code),
        ("a.md", Kind::Text),
        ("a.txt", Kind::Json),
    ] {
        assert_eq!(kind(Some(name), "[1]"), expected, "{name}");
    }
    assert_eq!(kind(Some("a.json"), "{}\n{}\n"), Kind::Jsonl);
}

#[test]
fn then_the_content() {
    for (input, expected) in [
        ("\n {\"a\":\n1}", Kind::Json),
        ("{\"a\":1}\r\n\r\n{\"a\":2}\r\n", Kind::Jsonl),
        (r#"{"cells":[{"cell_type":"code","source":"1"}]}"#, Kind::Notebook),
        ("<!-- a -->\n<!DOCTYPE HTML><p>a", Kind::Html),
        ("--- a\n+++ b\n@@ -1 +1 @@\n-a\n+b\n", Kind::Diff),
        ("Sales\n\nid;price\n1;2,5\n2;3,5\n3;1,0\n", Kind::Csv),
        ("use a::b;\nfn main() {\n    b();\n}\n", Kind::Code),
        ("#!/bin/sh\nls\n", Kind::Code),
        ("It was a day like any other, and nothing had failed.\n", Kind::Text),
        ("<p align=center>A</p>\n\n## Use\n```\na\n```\n", Kind::Text),
        ("[1] 4242\n[2] 4243\n", Kind::Log),
        ("[INFO] Scanning\n[ERROR] no\n", Kind::Log),
        ("10:00:01,123 a\n10:00:02,456 b\n10:00:03,789 c\n", Kind::Log),
        ("FAIL a\n--- want\n+++ got\n@@ -1 +1 @@\n-a\n+b\n", Kind::Log),
    ] {
        assert_eq!(kind(None, input), expected, "{input}");
    }
}
