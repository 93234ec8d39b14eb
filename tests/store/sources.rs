//! The store as a source of `ctx-pack` and `ctx-launch`.

use super::{on_each_store, with_file};
use crate::common::{Sandbox, prose};

#[test]
fn ids_and_pins_are_sources() {
    on_each_store(|sandbox| {
        let (a, large) = (sandbox.add("a\n", ""), sandbox.add(prose(400_000), ""));
        let [b, c] = ["b\n", "c\n"].map(|it| sandbox.add(it, &format!("--ref {a}")));
        sandbox.store(&format!("pin rules {b}")).ok();
        let pack = |words: &str| sandbox.sh(&format!("ctx-pack --format plain {words}")).ok();
        assert_eq!(
            pack(&format!("ctx:rules,{c}")),
            format!("=== ctx:rules ===\nb\n=== {c} ===\nc\n")
        );
        assert_eq!(
            pack(&format!("--expand top=ctx:rules {c}")),
            format!("=== top ===\nb\n=== {a} ===\na\n=== {c} ===\nc\n")
        );
        assert!(pack(&format!("--diff {a} ctx:rules")).ends_with("-a\n+b\n"));
        assert_eq!(
            sandbox.sh(&format!("ctx-launch -c {a},ctx:rules -- printf %s {{}}")).ok(),
            "a\n\n\nb\n"
        );
        for route in ["file", "fifo"] {
            let launch = format!("ctx-launch -c {large} --via {route} -- cat {{}}");
            assert!(sandbox.sh(&launch).bytes() == prose(400_000));
        }

        sandbox.sh("ctx-pack ctx:absent").fails(2, &["ctx-pack: ctx:absent: not in"]);
        sandbox
            .sh("ctx-launch -c ctx:absent -- cat")
            .fails(125, &["ctx-launch: ctx:absent: not in"]);
        sandbox
            .sh(&format!("ctx-pack --max-bytes 1k {large}"))
            .fails(2, &["larger than the limit"]);
        let skipped = sandbox.sh("ctx-pack -k --expand ctx:absent").says(0, &["skipped"]);
        assert!(skipped.starts_with("<!-- SECTION: ctx:absent SKIPPED: not in"), "{skipped}");
        sandbox.write("ctx:rules", "a file wins\n");
        assert_eq!(pack("ctx:rules"), "=== ctx:rules ===\na file wins\n");
    });
}

#[test]
fn the_default_pin_is_the_last_default() {
    let sandbox = Sandbox::new();
    let launch = || sandbox.sh("ctx-launch --store db --default -- printf %s {}");
    launch().fails(125, &["no default context"]);
    sandbox.store(&format!("--store db pin default {}", sandbox.add("pinned", "--store db"))).ok();
    assert_eq!(launch().says(0, &["default context: ctx:default"]), "pinned");
    assert!(
        sandbox
            .sh("ctx-pack --store db --default")
            .says(0, &["ctx:default"])
            .contains("\npinned\n")
    );
    sandbox.write(".ctx/context", "nearer");
    assert_eq!(launch().says(0, &[".ctx/context"]), "nearer");
}

#[test]
fn a_tool_that_names_no_stored_source_never_opens_the_store() {
    let sandbox = with_file();
    sandbox.write("db", "Any command would refuse this as a store.");
    sandbox.sh("echo a >a; ctx-pack --expand a | ctx-launch -- cat").ok();
    sandbox.sh("ctx-pack ctx:name").fails(2, &["not a ctx-store database"]);
}
