//! The result cache.

use super::{on_each_store, with_file};
use crate::common::Sandbox;

#[test]
fn run_replays_the_same_job_and_no_other() {
    on_each_store(|sandbox| {
        sandbox.program("job", "#!/bin/sh\necho >>\"$HOME/runs\"; cat; wc -l <\"$HOME/runs\"\n");
        sandbox.write("sub/key", "1");
        for (script, expected) in [
            ("ctx-store run -- job", "1\n"),
            ("ctx-store run job", "1\n"),
            ("ctx-store run -- job 'a b'", "2\n"),
            ("ctx-store run -- job a b", "3\n"),
            ("cd sub; ctx-store run -- job", "4\n"),
            ("ctx-store run --key sub/key -- job", "5\n"),
            ("touch sub/key; ctx-store run --key sub/key -- job", "5\n"),
            ("echo 2 >sub/key; ctx-store run --key sub/key -- job", "6\n"),
            ("echo x | ctx-store run --stdin -- job", "x\n7\n"),
            ("echo x | ctx-store run --stdin -- job", "x\n7\n"),
            ("echo y | ctx-store run --stdin -- job", "y\n8\n"),
            ("ctx-store run --ttl 1h -- job", "1\n"),
            ("sleep 0.01; ctx-store run --ttl 1ms -- job", "9\n"),
            ("sleep 0.01; ctx-store run -- job", "10\n"),
            ("ctx-store gc --unpinned >/dev/null; ctx-store run -- job", "11\n"),
        ] {
            assert_eq!(sandbox.sh(script).ok(), expected, "{script}");
        }
        for runs in ["12\n", "13\n"] {
            let run = sandbox.store("run -- sh -c 'job; exit 3'");
            assert_eq!((run.status, run.text().as_str()), (3, runs));
        }
        assert_eq!(sandbox.store("run -o out -- sh -c 'job; kill $$'").status, 143);
        assert!(!sandbox.path("out").exists());
        sandbox.store("run -- absent").fails(127, &["absent: No such file"]);
        sandbox.store("run -- sub/key").fails(126, &["Permission denied"]);
        sandbox.store("run --key absent -- job").fails(2, &["absent: No such file"]);
        let large = sandbox.store("run --max-bytes 4 -- seq 3").says(0, &["limit", "not kept"]);
        assert_eq!(large, "1\n2\n3\n");
    });
}
/// A sandbox with the program `job`, which prints how often it has run.
fn with_job() -> Sandbox {
    let sandbox = with_file();
    sandbox.program("job", "#!/bin/sh\necho >>\"$HOME/runs\"; wc -l <\"$HOME/runs\"\n");
    sandbox
}

#[test]
fn piped_input_is_passed_on_and_is_part_of_the_key() {
    let sandbox = with_job();
    for (before, answer) in [
        ("echo q1 |", "q1\n1\n"),
        ("echo q2 |", "q2\n2\n"),
        ("(sleep 0.3; echo q3) |", "q3\n3\n"),
        ("echo q1 >q; <q", "q1\n1\n"),
        ("", "4\n"),
        (": |", "4\n"),
    ] {
        let run = sandbox.sh(&format!("{before} ctx-store run -- sh -c 'cat; job'"));
        assert_eq!(run.ok().replace(' ', ""), answer, "{before}");
    }
}

#[test]
fn a_change_in_anything_that_the_command_names_runs_it_again() {
    let (edit, pin) = ("echo more >>src/a.md", "ctx-store pin p $(echo 2 | ctx-store add)");
    for (words, change) in [
        ("job src/a.md", edit),
        ("job rules=src/a.md", edit),
        ("job --context=rules=src/a.md", edit),
        ("job -csrc/a.md", edit),
        ("job src/a.md:1-5", edit),
        ("job 'Explain @src/a.md, please'", edit),
        ("job ctx-pack @list", edit),
        ("job link", edit),
        ("job src/a.md:Type::method", edit),
        ("job --files-from paths", edit),
        ("job --files-from=- <paths", edit),
        ("xargs job <paths", edit),
        ("job ctx-pack --exec 'a=cat src/a.md'", edit),
        ("job ctx-pack --ask why", edit),
        ("job ctx-rank --query why", edit),
        ("job ctx-pack src", "echo a.md >.ctxignore"),
        ("job", "echo '# new' >>\"$(command -v job)\""),
        ("job src", edit),
        ("job .", "mv src/a.md src/b.md"),
        ("job src/", "echo >src/.hidden"),
        ("job new", ": >new"),
        ("sh -c 'cat src/a.md|job'", edit),
        ("env sh -ec 'job \"$PWD\"/src/*.md 2>>log'", edit),
        ("sh -c 'job \"a b\"'", "echo >'a b'"),
        ("sh -c 'job \"${Q}\"'", "export Q=2"),
        ("--key src job", edit),
        ("--key env:Q job", "export Q=2"),
        ("job env:Q", "export Q=2"),
        ("job ctx:p", pin),
        ("job -c rules=ctx:default,p", pin),
        ("job ctx:p", "echo 1 | ctx-store add --ref default"),
        ("job ctx-store get p", pin),
        (
            "job --store other ctx:p",
            "ctx-store --store other pin p $(ctx-store --store other add list)",
        ),
        ("job --default", "ctx-store pin default p"),
        ("job --default", "mkdir .ctx; echo a >.ctx/context"),
        ("job ctx-pack", "mkdir .ctx; echo >.ctx/config.toml"),
        ("job", "export CTX_CONTEXT_RULES=a"),
        ("job", "export ANTHROPIC_MODEL=other"),
        ("job", "export OPENAI_BASE_URL=http://localhost"),
        ("job", "export OLLAMA_HOST=localhost"),
        ("job", "export CLAUDE_CODE_USE_BEDROCK=1"),
    ] {
        let script = format!(
            "set -e; mkdir src; echo a >src/a.md; echo '--file src/a.md # why' >list; ln -s src link; echo src/a.md >paths
            ctx-store pin p $(echo 1 | ctx-store add); ctx-store pin default $(echo 0 | ctx-store add)
            ask() {{ ctx-store run {words}; }}
            ask; touch src/a.md; export OPENAI_API_KEY=k GITHUB_API_URL=u; ask
            {{ {change}; }} >/dev/null; ask; ask"
        );
        assert_eq!(
            with_job().sh(&script).ok().replace(' ', ""),
            "1\n1\n2\n2\n",
            "{words}: {change}"
        );
    }
}

#[test]
fn a_repository_counts_only_at_a_fixed_commit() {
    let id = "a".repeat(40);
    for (words, runs) in [
        ("job ctx-pack https://example.com/app".into(), "12"),
        ("job ctx-pack lib=file:///app#main".into(), "12"),
        (format!("job ctx-pack https://example.com/app.git#{id}"), "11"),
        ("job ctx-pack a.md curl https://example.com/v1".into(), "11"),
    ] {
        let run = with_job().sh(&format!("for _ in 1 2; do ctx-store run -- {words}; done"));
        assert_eq!(run.text().split_whitespace().collect::<String>(), runs, "{words}");
    }
}

#[test]
#[ignore = "needs git"]
fn a_command_that_reads_git_runs_again_when_the_checkout_changes() {
    let script = "set -e; git init -q 2>/dev/null; echo a >a; echo ignored >.gitignore; git add a
        commit() { git -c user.name=a -c user.email=a@example.com commit -qm a; }
        ask() { ctx-store run -- sh -c 'git diff | job' >out; cat out; }
        ask; : >ignored; ask; commit; ask; echo b >a; ask; ask; git add a; ask; rm a; ask; : >new; ask";
    assert_eq!(with_job().sh(script).ok().split_whitespace().collect::<String>(), "11233456");
}

#[test]
fn a_directory_counts_without_what_the_run_writes_and_a_large_one_by_its_times() {
    let script = "set -e; ln -s . loop; ask() { ctx-store run \"$@\" job . >out; cat out; }
        ask; ask; mkdir .git; echo >.git/index; ask --remote team; ask --remote team
        dd of=large bs=1 seek=100000000 </dev/null 2>/dev/null; rm -r team; ask; ask
        printf x | dd of=large conv=notrunc 2>/dev/null; ask";
    assert_eq!(with_job().sh(script).ok().replace(' ', ""), "1\n1\n1\n1\n2\n2\n3\n");
}

#[test]
fn an_answer_that_may_be_wrong_is_not_kept() {
    let sandbox = with_job();
    sandbox.program("edit", "#!/bin/sh\necho >>$1; echo done\n");
    sandbox.sh("ctx-store run true; ctx-store run echo").ok();
    sandbox.store("run edit a").says(0, &["an input changed", "not kept"]);
    let script = "echo a | ctx-store run cat /dev/fd/3 3<&0 </dev/null";
    assert_eq!(sandbox.sh(script).says(0, &["/dev/fd/3", "without the cache"]), "a\n");
    assert_eq!(sandbox.stat("entries"), 0);
}

#[test]
fn a_background_process_is_not_waited_for_and_any_byte_is_replayed() {
    let sandbox = with_job();
    // The process ends only when the test lets it, after `run` has ended.
    let script = "mkfifo ../tmp/hold; export H=../tmp/hold
        ctx-store run -- daemon; status=$?; : >$H; exit $status";
    sandbox.program("daemon", "#!/bin/sh\ncat $H & echo started\n");
    assert_eq!(sandbox.sh(script).says(0, &["left behind", "not kept"]), "started\n");
    for _ in 0..2 {
        let run = sandbox.store(r#"run -- sh -c 'printf "a\0b"; job'"#);
        assert_eq!(run.ok().replace(' ', ""), "a\0b1\n");
    }
}

#[test]
fn a_message_stays_ahead_of_the_output_that_follows_it() {
    let script = "for n in $(seq 20); do ctx-store run -- sh -c 'echo a >&2; echo b' $n 2>&1; done";
    assert_eq!(with_file().sh(script).ok(), "a\nb\n".repeat(20));
}
