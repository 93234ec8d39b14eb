//! The recipes in `examples/`.

use std::fs;

use crate::agents::Rig;
use crate::common::{Sandbox, eventually, finish, project, prose};

fn example(name: &str) -> String {
    project().join("examples").join(name).display().to_string()
}

/// Calls `check` with the start of a command that runs the script under each shell.
fn under_each_shell(name: &str, check: impl Fn(&Sandbox, &str)) {
    for shell in ["bash", "dash"] {
        check(&Sandbox::new(), &format!("{shell} {}", example(name)));
    }
}

fn make_project(sandbox: &Sandbox) {
    sandbox.write("Makefile", fs::read(example("Makefile")).unwrap());
    sandbox.write("src/big.txt", prose(200_000));
    sandbox.write("AGENTS.md", "Be brief.\n");
}

#[test]
#[ignore = "needs GNU make"]
fn the_makefile_asks_only_when_content_has_changed() {
    let sandbox = Sandbox::new();
    make_project(&sandbox);
    sandbox.program("claude", "#!/bin/sh\necho >>runs; cat \"$2\" -");
    let runs_after = |change: &str| {
        // File times move in ticks of a few milliseconds.
        sandbox.sh(&format!("sleep 0.05; {change}; make -j 4")).ok();
        sandbox.read("runs").len()
    };
    assert_eq!(runs_after(":"), 1);
    let expected = [&b"Be brief.\nReview this project: "[..], &sandbox.read("context.md")].concat();
    assert!(sandbox.read("review.md") == expected && expected.len() > 200_000);
    assert_eq!(runs_after("touch AGENTS.md src/big.txt"), 1);
    assert_eq!(runs_after("echo More. >>AGENTS.md"), 2);
    assert_eq!(runs_after("echo new >src/new.txt"), 3);
    assert_eq!(runs_after("rm src/new.txt"), 4);
    let over = sandbox.sh("sleep 0.05; echo x >src/x; make -j 4 BUDGET=10");
    assert!(over.status == 2 && over.stderr.contains("--max is 10"), "{}", over.stderr);
    assert_eq!(sandbox.read("runs").len(), 4);
}

#[test]
#[ignore = "needs GNU make"]
fn the_makefile_follows_its_settings_and_never_packs_its_own_answer() {
    let sandbox = Sandbox::new();
    make_project(&sandbox);
    sandbox.write("other/a.txt", "More.\n");
    sandbox.write("OTHER.md", "Be kind.\n");
    sandbox.program("claude", "#!/bin/sh\necho >>../runs; cat; wc -c ../runs");
    let runs_after = |script: &str| {
        sandbox.sh(&format!("sleep 0.05; {script}")).ok();
        sandbox.read("../runs").len()
    };
    assert_eq!(runs_after("make; make"), 1);
    assert_eq!(runs_after("sed -i 's/Review this/Explain this/' Makefile; make; make"), 2);
    assert_eq!(runs_after("echo '# A comment.' >>Makefile; make"), 2);
    assert_eq!(runs_after("make SOURCES='src other'; make SOURCES='src other'"), 3);
    assert_eq!(runs_after("make"), 4);
    assert_eq!(runs_after("make RULES=OTHER.md"), 5);
    assert_eq!(runs_after("for n in 1 2 3; do make SOURCES=.; sleep 0.05; done"), 6);
    let names = sandbox.sh("ctx-pack --list context.md").ok();
    assert_eq!(names, "AGENTS.md\nMakefile\nOTHER.md\nother/a.txt\nsrc/big.txt\n");
}

#[test]
#[ignore = "needs GNU make, the agent programs and a network namespace"]
fn the_makefile_reaches_claude() {
    let rig = Rig::new();
    make_project(&rig.sandbox);
    rig.assert_arrives("make -j 4", &String::from_utf8(prose(200_000)).unwrap());
}

#[test]
#[ignore = "needs bash and git"]
fn process_substitution() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/a.md", prose(200_000));
    sandbox.write("code.c", "int x;\n");
    let run = || sandbox.run(&[&example("substitute.bash"), "cat", "{docs.file}", "{diff.file}"]);
    sandbox.sh("git init -q").ok();
    run().fails(125, &["empty"]);
    let expected = sandbox.sh("git add code.c && ctx-pack docs && git diff --cached").ok();
    assert!(run().ok() == expected);
}

#[test]
#[ignore = "needs bash and dash"]
fn a_live_log() {
    under_each_shell("live-log.sh", |sandbox, script| {
        sandbox.write("app.log", "started\n");
        let mut child = sandbox.spawn(&format!("{script} app.log grep -m 1 ERROR {{file}}"));
        eventually("grep starts", || !sandbox.processes("grep").is_empty());
        eventually("the script ends", || {
            sandbox.sh("echo 'an ERROR' >>app.log").ok();
            child.try_wait().unwrap().is_some()
        });
        assert_eq!(finish(child).ok(), "an ERROR\n");
    });
}

#[test]
#[ignore = "needs bash and dash"]
fn a_remote_agent() {
    under_each_shell("remote.sh", |sandbox, script| {
        // Like ssh, this joins its words for a shell that inherits only the standard descriptors.
        sandbox.program("ssh", "#!/bin/sh\necho \"$2\"; shift 2; exec env -i sh -c \"$*\"");
        sandbox.write("small", "$(touch run)\n");
        sandbox.write("large", prose(200_000));
        for source in ["small", "large"] {
            let expected = sandbox.sh(&format!("echo far; ctx-pack {source}")).ok();
            assert!(sandbox.sh(&format!("{script} far 'cat -u' {source}")).ok() == expected);
        }
        assert!(!sandbox.path("run").exists());
    });
}

#[test]
#[ignore = "needs bash and dash"]
fn a_models_reply() {
    under_each_shell("read-reply.sh", |sandbox, script| {
        let users = r#"[{"id":1,"name":"Ada"},{"id":2,"name":"Bob"}]"#;
        sandbox.write("users.json", users);
        let reply = |form: &str| sandbox.sh(&format!("{script} users.json printf '{form}' {{}}"));
        assert_eq!(reply("Here:\\n```toon\\n%s```\\nMore?\\n").line(), users);
        reply("I cannot do that.%.0s").fails(2, &["only prose"]);
        reply("%.21s").says(2, &["the header declares 2"]);
        let failing = sandbox.sh(&format!("{script} users.json sh -c 'echo \"$0\"; exit 7' {{}}"));
        assert_eq!((failing.status, failing.text()), (7, String::new()));
    });
}

#[test]
#[ignore = "needs bash and dash"]
fn moving_a_store() {
    under_each_shell("move-store.sh", |sandbox, script| {
        let fill =
            "ctx-store pin p $(echo a | ctx-store add --tag t); echo b | ctx-store add --ref p";
        sandbox.sh(&format!("export CTX_STORE=old; {fill}")).ok();
        assert_eq!(sandbox.sh(&format!("{script} old new")).ok().lines().count(), 2);
        let export = |store: &str| sandbox.sh(&format!("ctx-store --store {store} export")).ok();
        assert_eq!(export("new"), export("old"));
    });
}

#[test]
#[ignore = "needs bash and dash"]
fn the_loop_asks_again_after_a_refusal_and_after_a_failure() {
    under_each_shell("fix.sh", |sandbox, script| {
        let agent = "#!/bin/sh\necho >>../rounds; round=$(grep -c '' ../rounds)\n\
            cat >../prompt$round; cat ../reply$round";
        sandbox.program("agent", agent);
        for (round, (old, new)) in (1..).zip([(0, 2), (1, 2), (2, 3)]) {
            let block =
                format!("<<<<<<< SEARCH\nlimit = {old}\n=======\nlimit = {new}\n>>>>>>> REPLACE");
            sandbox
                .write(format!("../reply{round}"), format!("<edits>\na.py\n{block}\n</edits>\n"));
        }
        let fix = |tries: u8| {
            sandbox.sh("rm -f ../rounds; echo 'limit = 1' >a.py").ok();
            let tests = "grep -q 3 a.py || { echo FAILED with $(cat a.py); exit 1; }";
            sandbox.sh(&format!("TRIES={tries} {script} '{tests}' 'Mend the limit.' agent")).status
        };
        assert_eq!((fix(2), fix(3)), (1, 0));
        assert_eq!(sandbox.read("a.py"), b"limit = 3\n");
        let prompt =
            |round: u8| String::from_utf8(sandbox.read(format!("../prompt{round}"))).unwrap();
        assert!(prompt(2).contains("matches nowhere") && prompt(2).contains("1|limit = 1"));
        assert!(prompt(3).contains("FAILED with limit = 2") && !prompt(3).contains("refused"));
        assert_eq!(sandbox.sh(&format!("{script} false Why sh -c 'exit 7'")).status, 7);
    });
}
