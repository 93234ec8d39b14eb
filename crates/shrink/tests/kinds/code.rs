use crate::*;

pub fn source() -> String {
    let function = |name: &str, length| {
        format!("    def {name}(self):\n")
            + &lines(length, |at| format!("        {name}_step({at})"))
    };
    format!(
        "import os\nclass Shop:\n{}{}{}",
        function("open", 3),
        function("count", 60),
        function("close", 40)
    )
}

#[test]
fn long_bodies_go_first_and_whole() {
    // With a grammar, and by indentation.
    for name in [Some("shop.py".as_ref()), None] {
        let output = run(Options { name, ..options(Kind::Code, 120) }, source().as_bytes()).0;
        assert_has(
            &output,
            &[
                "open_step(2)\n    def count(self):\n[lines 8-67 cut]\n    def close(self):\n[lines 69-108 cut]\n",
            ],
        );
        assert_accounted_for(&source(), &output);
    }
}

#[test]
fn a_grammar_finds_bodies_that_are_not_indented() {
    let steps = lines(60, |at| format!("step({at});"));
    let source = format!("fn first() {{\n{steps}}}\nfn second() {{\n{steps}}}\n");
    let options = Options { name: Some("a.rs".as_ref()), ..options(Kind::Code, 60) };
    assert_eq!(
        run(options, source.as_bytes()).0,
        "fn first() {\n[lines 2-62 cut]\nfn second() {\n[lines 64-124 cut]\n"
    );
}

#[test]
fn an_outline_that_is_too_long_loses_its_inner_levels() {
    let source = lines(5, |class| {
        format!(
            "class {}:\n{}",
            word(class),
            lines(50, |at| format!("    def m{at}(self):\n        pass"))
        )
    });
    let output = shrunk(Kind::Code, 150, &source);
    assert_has(&output, &["class k:", "class o:"]);
    assert_accounted_for(&source, &output);
}

#[test]
fn a_question_steers() {
    assert_lacks(&shrunk(Kind::Code, 600, &source()), &["count_step"]);
    assert_has(&asked(Kind::Code, 600, "how does count work", &source()), &["count_step(59)"]);
}
