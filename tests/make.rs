//! What make may run, and what it must still run, because of `--depfile`.

use crate::common::Sandbox;

const PACK: &str = "pack:\n\t@echo packed; ctx-pack $(SOURCES) -o $@ --depfile pack.d\n";
const INCLUDE: &str = "-include pack.d\n";

/// Calls `check` with each place for the `include`, and for a directory and the project's root.
fn projects(rules: &str, files: &[&str], check: impl Fn(&Sandbox)) {
    for (sources, dir) in [("src", "src/"), (".", "")] {
        let rules = rules.replace("DIR/", dir);
        for parts in [[PACK, &rules, INCLUDE], [INCLUDE, PACK, &rules]] {
            let mut sandbox = Sandbox::new();
            sandbox.env = vec![("SOURCES", sources.into()), ("DIR", format!("./{dir}"))];
            sandbox.write("Makefile", parts.concat());
            for name in files {
                sandbox.write(format!("{dir}{name}"), format!("/* {name} */\n"));
            }
            sandbox.sh("make -s pack").ok();
            check(&sandbox);
        }
    }
}

/// What make prints after `change`, which runs among the sources.
fn make_after(sandbox: &Sandbox, change: &str, goals: &str) -> String {
    let age = "find . ../.ctx -exec touch -d '1 hour ago' {} +; touch -d '59 min ago' pack";
    sandbox.sh(&format!("{age}; (cd $DIR; {change}); make -s {goals}")).ok()
}

#[test]
#[ignore = "needs GNU make"]
fn no_built_in_rule_runs_on_a_packed_file() {
    let pairs = [
        ("deploy", "deploy.sh"),
        ("lex.c", "lex.l"),
        ("net/a", "net.c"),
        ("it's $(a), #1", "it's $(a), #1.sh"),
        ("a.b c.s", "a.b c.S"),
        ("chain", "chain.y"),
        ("case.out", "case"),
        ("py/a", "s.py"),
    ];
    let files: Vec<&str> = pairs.iter().flat_map(|&(made, source)| [made, source]).collect();
    projects("", &files, |sandbox| {
        let is_intact = |name: &str| {
            let path = sandbox.path(&sandbox.env[1].1).join(name);
            std::fs::read_to_string(path).unwrap() == format!("/* {name} */\n")
        };
        assert_eq!(make_after(sandbox, ":", "pack"), "");
        let sources = "*.sh lex.l net.c *.S chain.y case s.py";
        for change in [format!("touch {sources}"), format!("rm {sources}")] {
            assert_eq!(make_after(sandbox, &change, "pack"), "packed\n");
            assert!(pairs.iter().all(|(made, _)| is_intact(made)), "{change}");
        }
        // Sources that have come since the pack was made, and that it does not hold.
        let late = "echo x | tee deploy.sh lex.l net.c >/dev/null; echo deploy.sh >.ignore";
        for change in [late, "touch deploy.sh lex.l"] {
            assert_eq!(make_after(sandbox, change, "pack"), "packed\n");
            assert!(pairs.iter().all(|(made, _)| is_intact(made)), "{change}");
        }
        for change in ["echo >>deploy", "echo >>lex.c", "touch net/b", "rm lex.c"] {
            assert_eq!(make_after(sandbox, change, "pack"), "packed\n", "{change}");
        }
        assert!(!sandbox.sh("ls $DIR").ok().contains("lex.c"));
    });
}

#[test]
#[ignore = "needs GNU make"]
fn the_users_own_recipes_still_run() {
    let rules = "DIR/lex.c: DIR/lex.l\n\t@echo own $(WORD); cp $< $@\n\
                 %: %.in\n\t@echo pattern; cp $< $@\n\
                 .y.c:\n\t@echo suffix; cp $< $@\n";
    projects(rules, &["lex.l", "lex.c", "page.in", "page", "parse.y", "parse.c"], |sandbox| {
        assert_eq!(make_after(sandbox, ":", "pack"), "");
        assert_eq!(make_after(sandbox, "echo 1 >lex.l", "pack"), "own\npacked\n");
        assert_eq!(make_after(sandbox, "rm lex.c", r#"pack WORD='"a;b"'"#), "own a;b\npacked\n");
        assert_eq!(make_after(sandbox, "echo 2 >page.in", "pack"), "pattern\npacked\n");
        assert_eq!(make_after(sandbox, "echo 3 >parse.y", "pack"), "suffix\npacked\n");
        let made = "for f in lex.c page parse.c; do ctx-pack --extract ${DIR#./}$f pack; done";
        assert_eq!(sandbox.sh(made).ok(), "1\n2\n3\n");
    });
}

#[test]
#[ignore = "needs GNU make"]
fn built_in_rules_still_serve_other_targets() {
    projects("all: pack DIR/tool\n", &["tool.sh", "tool"], |sandbox| {
        assert_eq!(make_after(sandbox, "echo 'echo new' >tool.sh", "all"), "packed\n");
        assert_eq!(sandbox.sh("$DIR/tool").ok(), "new\n");
    });
}

#[test]
#[ignore = "needs GNU make and git"]
fn a_source_that_make_cannot_watch_is_read_each_time() {
    for source in ["--exec 'v=cat ../v'", "--run 'v=cat ../v'", "env:V", "- <&3", "--changed HEAD"]
    {
        let sandbox = Sandbox::new();
        let recipe = format!("@ctx-pack a {source} -o $@ --depfile pack.d");
        let answer = "answer: pack\n\t@echo asked; touch $@\n";
        sandbox.write("Makefile", format!("{answer}pack:\n\t{recipe}\n-include pack.d\n"));
        sandbox.sh("git init -q; echo a >a; printf 'answer\\npack*\\n' >.gitignore").ok();
        let make = |value: &str| {
            let before = "touch -cd '1 hour ago' a pack; touch -cd '59 min ago' answer";
            let set = format!("echo {value} | tee ../v >v; export V={value}");
            sandbox.sh(&format!("{before}; {set}; cat v | make -s 3<&0")).ok()
        };
        assert_eq!([make("one"), make("one"), make("two")], ["asked\n", "", "asked\n"], "{source}");
        assert!(sandbox.sh("cat pack").ok().contains("two"), "{source}");
    }
}
