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
    // Out of order, nested, and past the end, as a caller may give them.
    let bodies = Some(vec![69..=108, 4..=6, 8..=67, 10..=12, 500..=600]);
    for services in [Fake { bodies, ..Fake::default() }, Fake::default()] {
        let output = run(options(Kind::Code, 120), source().as_bytes(), &services).0;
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
fn the_callers_ranges_decide() {
    let output = run(
        options(Kind::Code, 450),
        source().as_bytes(),
        &Fake { bodies: Some(vec![9..=66, 70..=107]), ..Fake::default() },
    )
    .0;
    assert_has(&output, &["count_step(0)\n[lines 9-66 cut]\n        count_step(59)"]);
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
