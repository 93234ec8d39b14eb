//! `ctx-pack --git` and `--changed`.

use crate::common::Sandbox;

const KEY: &str = concat!("ghp_", "R8xq2LmZ7vTn4KpW9sYb3DfH6jCe1AuG5oXi");

/// A checkout on the branch `main`, with what `files` makes in one commit.
fn checkout(files: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("../home/.gitconfig", "[user]\nname = test\nemail = test@example.com\n");
    sandbox.sh(&format!("git init -q -b main; {files}; git add -A; git commit -qm first")).ok();
    sandbox
}

fn names(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.sh(&format!("ctx-pack -q {arguments} | ctx-pack --list")).ok().replace('\n', " ")
}

fn diff(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.sh(&format!("ctx-pack -q {arguments} | ctx-pack --extract '(diff)'")).ok()
}

#[test]
#[ignore = "needs git"]
fn git_takes_what_is_tracked_whatever_this_machine_ignores() {
    let sandbox = checkout("mkdir src; echo a >src/a; echo b >src/b.log; echo c >.c; echo d >d");
    sandbox.sh("echo new >untracked; echo '*.log' >.git/info/exclude; echo d >.ctxignore").ok();
    assert_eq!(names(&sandbox, "--git"), ".c src/a src/b.log ");
    assert_eq!(names(&sandbox, "--git lib=src --exclude /a"), "lib/b.log ");
    assert_eq!(names(&sandbox, "--git src untracked"), "src/a src/b.log untracked ");
    assert_eq!(sandbox.sh("cd src; ctx-pack --git | ctx-pack --list").ok(), "a\nb.log\n");
    sandbox.sh("rm src/a; ctx-pack --git src").says(0, &["src/a", "not in the working tree"]);
    sandbox.sh("ctx-pack -q --git -o out --depfile deps; grep -q .git/index deps").ok();
}

#[test]
#[ignore = "needs git"]
fn mistakes_are_named() {
    let sandbox = Sandbox::new();
    for flags in ["--git", "--changed main", ". --changed HEAD --budget 1k"] {
        sandbox.sh(&format!("ctx-pack {flags}")).fails(2, &["not inside a git checkout"]);
    }
    let sandbox = checkout("echo a >a");
    for revision in ["nowhere", "--output=stolen"] {
        let run = sandbox.sh(&format!("ctx-pack --changed={revision}"));
        run.fails(2, &[revision, "no such revision"]);
    }
    sandbox.sh("PATH=$(dirname $(command -v ctx-pack)) ctx-pack --git").fails(2, &["PATH"]);
    sandbox.sh("ctx-pack . --changed HEAD --budget 9k").fails(0, &["HEAD", "nothing has changed"]);
    sandbox.sh("git checkout -q --orphan other; git commit -qm other").ok();
    sandbox.sh("ctx-pack --changed main").fails(2, &["shares no commit"]);
}

#[test]
#[ignore = "needs git"]
fn the_diff_starts_at_the_merge_base_and_git_applies_it() {
    let sandbox = checkout(
        r#"seq 50 >moved; seq 100 120 >edited; echo gone >deleted; echo x >mode; printf end >noeol
           ln -s edited link; echo same >same; echo 1 >'a b'; echo 1 >"$(printf 'n\nl\377"')""#,
    );
    sandbox
        .sh(r#"git clone -q . ../base; git checkout -qb topic
           git checkout -q main; echo later >later; git add later; git commit -qm later
           git checkout -q topic; git mv moved 'ré named'; echo 51 >>'ré named'; git commit -qam move
           echo 121 >>edited; rm deleted; chmod +x mode; printf ! >>noeol; ln -sf same link
           echo 2 >>'a b'; echo 2 >>"$(printf 'n\nl\377"')"; echo new >./-; : >empty"#)
        .ok();
    let listed = names(&sandbox, "--changed main");
    assert_eq!(listed, "(diff) - a b edited empty mode n%0Al%FF\" noeol ré named ");
    let apply = "ctx-pack -q --changed main | ctx-pack --extract '(diff)' | git -C ../base apply";
    sandbox.sh(&format!("{apply} && diff -r -x .git . ../base && test -x ../base/mode")).ok();
    assert!(diff(&sandbox, "--changed main").contains("rename from moved\n"));
    assert!(!diff(&sandbox, "--changed HEAD").contains("named"));
}

#[test]
#[ignore = "needs git"]
fn a_diff_does_not_show_what_is_held_back() {
    let sandbox = checkout(&format!(
        "echo 'token = \"{KEY}\"' >was.py; echo A=old-value >.env; echo draft >private; seq 9 >hid
         echo '{{\"password\":\"hunter\",\"n\":1}}' >db.json"
    ));
    sandbox
        .sh(r#"echo 'token = None' >was.py; echo A=new-value >.env; echo later >>private
           echo private >.ctxignore; git mv hid shown; printf '\0\1' >image
           echo '{"password":"hunter","n":2}' >db.json"#)
        .ok();
    let flags = "--changed HEAD --exclude hid --toon --strip-key password";
    for screen in ["skip", "redact"] {
        let pack = sandbox.sh(&format!("ctx-pack {flags} --secrets {screen}"));
        for held_back in [KEY, "-value", "draft", "later", "hunter", "hid"] {
            assert!(!pack.text().contains(held_back), "{screen}: {}", pack.text());
        }
        assert!(pack.stderr.contains("was.py") && pack.stderr.contains(".env"), "{}", pack.stderr);
        assert!(pack.text().contains("image is new, and is not shown: binary"));
        assert!(pack.text().contains("+n: 2"));
    }
    let refused = sandbox.sh("ctx-pack --changed HEAD --exclude .env --secrets fail");
    assert_eq!((refused.status, refused.text().as_str()), (1, ""));
}

#[test]
#[ignore = "needs git"]
fn the_output_and_a_checkout_s_line_endings_are_no_changes() {
    let sandbox = checkout("echo '*.bat eol=crlf' >.gitattributes; printf 'a\\r\\nb\\r\\n' >x.bat");
    sandbox.sh("printf 'c\\r\\n' >>x.bat; ctx-pack --changed HEAD >out.md").ok();
    assert_eq!(sandbox.sh("ctx-pack --list out.md").ok(), "(diff)\nx.bat\n");
    assert!(diff(&sandbox, "--changed HEAD --exclude out.md").ends_with("@@\n a\r\n b\r\n+c\r\n"));
}

#[test]
#[ignore = "needs git"]
fn a_budget_adds_what_the_change_uses_and_what_uses_it() {
    let sandbox = checkout(
        "mkdir app; cd app; echo 'def round_cents(x): return x' >money.py
         printf 'from app.money import round_cents\\ndef invoice_total(x): pass\\n' >invoice.py
         printf 'from app.invoice import invoice_total\\ninvoice_total(1)\\n' >report.py
         echo 'def weather(): return 7' >apart.py; cd ..",
    );
    sandbox.sh("echo 'def tax(x): return round_cents(x)' >>app/invoice.py").ok();
    let listed = names(&sandbox, ". --changed main --budget 5k");
    assert!(listed.starts_with("(diff) app/invoice.py "), "{listed}");
    assert!(listed.contains("money.py") && listed.contains("report.py"), "{listed}");
    assert!(!listed.contains("apart.py"), "{listed}");
    let bare = sandbox.sh("ctx-pack . --changed main | ctx-pack --list");
    assert_eq!(bare.says(0, &["only changed", "--budget"]), "(diff)\napp/invoice.py\n");
    let below = sandbox.sh("mkdir sub; cd sub; ctx-pack --changed main | ctx-pack --list").ok();
    assert_eq!(below, "(diff)\n../app/invoice.py\n");
}

#[test]
#[ignore = "needs git"]
fn a_large_changed_file_keeps_the_function_that_changed() {
    let sandbox = checkout(
        "for n in $(seq 900); do printf 'def f%s():\\n    x = %s\\n    return x\\n\\n' $n $n; done >a.py",
    );
    sandbox.sh("sed 's/x = 700$/x = changed()/' a.py >new; mv new a.py").ok();
    let pack = "ctx-pack -q . --changed HEAD --budget 900 --line-numbers";
    let kept = sandbox.sh(&format!("{pack} | ctx-pack --extract a.py")).ok();
    assert!(kept.starts_with("[EXCERPT]\n") && kept.contains("2798|    x = changed()\n"), "{kept}");
    sandbox.sh(&format!("{pack} | ctx-tokens --max 900")).ok();
}
