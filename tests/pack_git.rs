//! `ctx-pack --git` and `--changed`.

use crate::common::{Sandbox, pick};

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
    assert_eq!(listed, "(diff) (commits) - a b edited empty mode n%0Al%FF\" noeol ré named ");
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
    assert!(diff(&sandbox, "--changed HEAD --exclude out.md").ends_with("@@\n a\n b\n+c\n"));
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

#[test]
#[ignore = "needs git"]
fn in_a_checkout_every_tracked_file_counts() {
    let sandbox = checkout(
        "mkdir .github node_modules out; touch .github/ci.yml node_modules/ours.js out/kept private
         echo TOKEN=hunter2hunter2 >.env",
    );
    sandbox.sh("touch .github/new node_modules/x.js out/new new; echo out >.gitignore; echo private >.ctxignore").ok();
    assert_eq!(names(&sandbox, "."), ".env .github/ci.yml new node_modules/ours.js out/kept ");
    assert!(!sandbox.sh("ctx-pack -q .").ok().contains("hunter"));
    assert!(names(&sandbox, "all=..").contains("/.github/ci.yml "));
    let without_git = "PATH=$(dirname $(command -v ctx-pack)) ctx-pack .";
    assert!(!sandbox.sh(without_git).says(0, &["PATH", "tracked"]).contains("ci.yml"));
}

#[test]
#[ignore = "needs git"]
fn named_directories_bound_the_changes_and_untracked_hidden_files_stay_out() {
    let sandbox =
        checkout("mkdir src hr; seq 20 >hr/moved; echo 1 | tee src/a hr/b src/.rc >/dev/null");
    sandbox
        .sh("echo 2 | tee -a hr/b >/dev/null; git commit -qam 'Raise the pay'; git mv hr/moved src
             mkdir src/.idea src/node_modules
             echo 2 | tee -a src/a src/.rc src/new hr/pay.csv .bash_history src/.idea/x src/node_modules/y")
        .ok();
    assert_eq!(names(&sandbox, "src --changed HEAD~"), "(diff) src/.rc src/a src/moved src/new ");
    assert!(!diff(&sandbox, "src --changed HEAD~").contains("hr/"));
    assert_eq!(
        names(&sandbox, "--changed HEAD"),
        "(diff) hr/pay.csv src/.rc src/a src/moved src/new "
    );
    assert_eq!(names(&sandbox, "hr --changed HEAD --git"), "(diff) ");
    assert!(names(&sandbox, "--changed HEAD --hidden").contains(".bash_history"));
}

#[test]
#[ignore = "needs git"]
fn nothing_is_read_through_a_directory_that_has_become_a_link() {
    let sandbox = checkout("mkdir conf; echo old >conf/key; echo a >a");
    sandbox
        .sh("mkdir ../outside; echo stolen >../outside/key; rm -r conf; ln -s ../outside conf")
        .ok();
    for arguments in
        ["--git", ".", "--git --follow", ". --changed HEAD --budget 9k", "--files-from -"]
    {
        let pack = sandbox.sh(&format!("git ls-files | ctx-pack -q {arguments}")).ok();
        assert!(
            pack.contains("conf/key") != (arguments == ".") && !pack.contains("stolen"),
            "{pack}"
        );
    }
}

#[test]
#[ignore = "needs git"]
fn the_diff_is_that_of_git_under_any_filter() {
    const SETTINGS: [&str; 5] = [
        ":",
        "git config core.autocrlf true",
        "git config core.autocrlf input",
        "git config core.eol crlf",
        "git config core.autocrlf true; git config core.safecrlf true",
    ];
    const ATTRIBUTES: [&str; 7] = [
        "",
        "text=auto",
        "text eol=crlf",
        "-text",
        "ident",
        "filter=shift",
        "filter=strip text=auto",
    ];
    const FILTERS: &str = "git config filter.shift.clean 'tr a-y b-z'
        git config filter.shift.smudge 'tr b-z a-y'; git config filter.strip.clean 'sed /^out/d'";
    for seed in 0..35 {
        let rng = &mut fastrand::Rng::with_seed(seed as u64);
        let sandbox = checkout("echo >.gitattributes");
        // No two lines are alike, so there is one shortest diff.
        let lines = |rng: &mut fastrand::Rng, count: usize, end: &str| -> Vec<String> {
            let mut line =
                |_| format!("{} {}{end}", pick(rng, &["in", "out", "$Id$"]), rng.u64(..));
            (0..count).map(&mut line).collect()
        };
        for name in ["a", "b", "c", "d"] {
            let end = pick(rng, &["\n", "\n", "\r\n"]);
            sandbox.write(name, lines(rng, 20, end).concat());
        }
        let configure = format!(
            "{FILTERS}; {}; echo '? {}' >.gitattributes",
            SETTINGS[seed % 5],
            ATTRIBUTES[seed % 7]
        );
        let git = "git -c core.safecrlf=false";
        let commit = format!("{git} add -A 2>&-; {git} commit -qm second");
        let (first, second) =
            if rng.bool() { (&configure, &commit) } else { (&commit, &configure) };
        sandbox.sh(&format!("{first}; {second}; rm ?; {git} checkout -q -- a b c d")).ok();
        for name in ["a", "b", "new"] {
            let old =
                String::from_utf8(sandbox.read(if name == "new" { "c" } else { name })).unwrap();
            let end = if old.contains('\r') { "\r\n" } else { "\n" };
            let mut text: Vec<String> = old.split_inclusive('\n').map(String::from).collect();
            let at = if name == "new" { 0..text.len() } else { rng.usize(..5)..rng.usize(5..9) };
            text.splice(at, lines(rng, 3, end));
            sandbox.write(&name[..1], text.concat());
        }
        sandbox.sh(&format!("touch c; {}", pick(rng, &[":", "rm d", "chmod +x d"]))).ok();
        let bare = "sed -e '/^index /d' -e 's/^\\(@@.*@@\\).*/\\1/'";
        let ours = format!(
            "ctx-pack -q --changed HEAD --hidden --no-secret-check | ctx-pack --extract '(diff)' | {bare}"
        );
        let ours = sandbox.sh(&ours).ok();
        let theirs = sandbox.sh(&format!("{git} add -N n; {git} diff HEAD | {bare}")).ok();
        assert_eq!(ours, theirs, "seed {seed}");
    }
}

#[test]
#[ignore = "needs git"]
fn a_hook_of_a_linked_worktree_sees_that_worktree() {
    let sandbox = checkout("mkdir src; echo a >src/a; echo b >src/b");
    let hook = "#!/bin/sh\n(ctx-pack -q src --changed HEAD; ctx-pack --git src; cd src; ctx-pack -q --changed HEAD) >\"$HOME/seen\"\n";
    sandbox.program("pre-commit", hook);
    sandbox.sh("cp ../bin/pre-commit .git/hooks").ok();
    sandbox.sh("git worktree add -q ../linked; cd ../linked; echo more >>src/a; git commit -qam second").ok();
    let seen = sandbox.sh("ctx-pack --list ~/seen").ok();
    assert_eq!(seen, "(diff)\nsrc/a\nsrc/a\nsrc/b\n(diff)\na\n");
    assert!(!sandbox.sh("cat ~/seen").ok().contains("deleted"));
    let elsewhere =
        "mv .git ../bare; GIT_DIR=../bare GIT_WORK_TREE=. ctx-pack --git src | ctx-pack --list";
    assert_eq!(sandbox.sh(elsewhere).ok(), "src/a\nsrc/b\n");
}

#[test]
#[ignore = "needs git"]
fn sparse_shallow_and_new_checkouts() {
    let sandbox = checkout("mkdir in out; echo 1 | tee in/a out/b out/c >/dev/null");
    sandbox.sh("echo 2 >>out/b; git commit -qam second; git sparse-checkout set --sparse-index in; echo 2 >>in/a").ok();
    assert_eq!(names(&sandbox, "--changed HEAD~"), "(diff) (commits) in/a out/b ");
    assert_eq!(sandbox.sh("ctx-pack --git | ctx-pack --list").ok(), "in/a\n");
    sandbox.sh("git clone -q --depth 1 \"file://$PWD\" ../shallow").ok();
    sandbox.sh("cd ../shallow; ctx-pack --changed HEAD~").fails(2, &["shallow", "--unshallow"]);

    let sandbox = Sandbox::new();
    sandbox.sh("git init -q -b main; echo a >a").ok();
    assert_eq!(names(&sandbox, "--changed HEAD"), "(diff) a ");
    sandbox.sh("git add a; echo b >b").ok();
    assert_eq!(diff(&sandbox, "--changed main").matches("new file").count(), 2);
    sandbox.sh("ctx-pack --changed other").fails(2, &["no such revision"]);
}

#[test]
#[ignore = "needs git"]
fn a_file_may_become_anything_and_git_s_own_files_stay_as_they_are() {
    let sandbox = checkout(
        "mkdir dir; for f in fifo link same to_dir dir/x; do echo $f >$f; done; ln -s same was",
    );
    sandbox
        .sh("git clone -q . ../base; rm -r fifo link to_dir dir was; mkfifo fifo; ln -s same link
             mkdir to_dir; echo 1 >to_dir/y; echo 2 >dir; echo 3 >was; touch -t 200001010000 same")
        .ok();
    let state = "find .git -type f -exec cksum {} + | sort";
    let before = sandbox.sh(state).ok();
    let patch = diff(&sandbox, "--changed HEAD");
    assert!(
        patch.starts_with("fifo has changed, and is not shown: not a regular file\n"),
        "{patch}"
    );
    assert_eq!(sandbox.sh(state).ok(), before);
    sandbox.write("../patch", patch);
    sandbox
        .sh("git -C ../base apply ../patch && diff -r --no-dereference -x .git -x fifo . ../base")
        .ok();
    assert!(!sandbox.listing().contains("alternates"));
}

#[test]
#[ignore = "needs git"]
fn a_conflict_shows_as_it_is_in_the_file() {
    let sandbox = checkout("echo 1 >a");
    sandbox
        .sh("git checkout -qb topic; echo 2 >a; git commit -qam two; git checkout -q main
        echo 3 >a; git commit -qam three; ! git merge -q topic")
        .ok();
    assert!(diff(&sandbox, "--changed HEAD").contains("+<<<<<<< HEAD\n 3\n+=======\n+2\n"));
}

#[test]
#[ignore = "needs git"]
fn a_range_gives_its_commits_and_their_files_whatever_is_checked_out() {
    let sandbox = checkout("echo 1 | tee a b gone >/dev/null");
    sandbox
        .sh("git checkout -qb topic; echo 2 >a; git commit -qam 'Fix a' -m 'It was off by one.'
             git rm -q gone; git commit -qm 'Drop gone'; git checkout -q main
             echo 2 >b; git commit -qam 'Fix b'; echo dirty >a; echo new >untracked")
        .ok();
    assert_eq!(names(&sandbox, "--changed main...topic"), "(diff) (commits) a ");
    assert_eq!(names(&sandbox, "--changed main..topic"), "(diff) (commits) a b ");
    assert_eq!(names(&sandbox, "--changed topic..."), "(diff) (commits) b ");
    let pack = sandbox.sh("ctx-pack -q . --changed main...topic --budget 9k --rank").ok();
    assert!(!pack.contains("dirty") && !pack.contains("SECTION: gone"), "{pack}");
    let messages = "ctx-pack --changed main...topic | ctx-pack --extract '(commits)' | sed 's/^commit [^ ]* //'";
    assert_eq!(sandbox.sh(messages).ok(), "Fix a\n\nIt was off by one.\n\nDrop gone\n");
    sandbox.sh("ctx-pack --changed main..nowhere").fails(2, &["nowhere", "no such revision"]);
}

#[test]
#[ignore = "needs git"]
fn a_budget_keeps_whole_hunks_of_every_file_beside_binary_and_huge_ones() {
    let sandbox = checkout("seq -f 'step_%g()' 4000 >big.py; echo 'limit = 1' >small.py");
    sandbox
        .sh("sed '/0()/s/$/ # checked/' big.py >new; mv new big.py; echo 'limit = 2' >small.py
             git stash -q; git clone -q . ../base; git stash pop -q
             printf '\\0' >image; yes 'a line of the log' | head -c 20000000 >huge.log
             for n in 1 2 3; do head -c 2000000 huge.log >$n.log; done")
        .ok();
    let patch = diff(&sandbox, "--changed HEAD --budget 2k --max-bytes 5M");
    for part in ["image is new", "huge.log is new", "+limit = 2\n", "# checked\n", "hunks cut]"] {
        assert!(patch.contains(part), "{part}: {patch}");
    }
    sandbox.write("../patch", patch);
    sandbox.sh("git -C ../base apply ../patch").ok();
}

#[test]
#[ignore = "needs git"]
fn a_hunk_s_header_names_its_function() {
    let sandbox = checkout(
        r"(echo 'class Cart:'; for f in add drop total; do echo; echo '    def '$f'(self):'
           seq -f '        '$f'_%g()' 20; done) >a.py",
    );
    sandbox.sh("sed -e 's/add_15/other/' -e '/total/d' a.py >new; mv new a.py").ok();
    let patch = diff(&sandbox, "--changed HEAD");
    let headings: Vec<&str> =
        patch.lines().filter_map(|it| Some(it.split_once(" @@ ")?.1)).collect();
    assert_eq!(headings, ["def add(self):", "def total(self):"]);
}

#[test]
#[ignore = "needs git"]
fn a_budget_gives_the_lines_that_a_change_touches_before_the_rest_of_its_file() {
    let sandbox = checkout(
        r#"filler() { for n in $(seq 150); do printf 'def %s_%s():\n    return %s\n\n' $1 $n $n; done; }
           (filler a; echo 'def fetch_rate(day):'; seq -f '    step_%g()' 20; echo; filler b) >rates.py
           for name in bill report; do
             (filler $name; printf "def make_$name():\n    return fetch_rate('$name')\n\n"; filler c) >$name.py
           done
           (filler test; printf 'def test_today():\n    assert fetch_rate(0)\n') >test_rates.py
           for n in $(seq 20); do filler other$n >other$n.py; done; echo 'wire = 1' >schema.py"#,
    );
    sandbox
        .sh("for n in 1 2; do echo \"# $n\" | tee -a rates.py >>schema.py; git commit -qam $n; done
             sed 's/step_9()/check(day)/' rates.py >new; mv new rates.py")
        .ok();
    let pack = sandbox.sh("ctx-pack -q . --changed HEAD --budget 2k").ok();
    for line in
        ["step_20()", "fetch_rate('bill')", "fetch_rate('report')", "assert fetch_rate", "wire"]
    {
        assert!(pack.contains(line), "{line}: {pack}");
    }
    assert!(!pack.contains("def a_70") && !pack.contains("def other"), "{pack}");
}

#[test]
#[ignore = "needs git"]
fn a_report_prefers_the_file_that_commits_about_its_subject_have_changed() {
    let sandbox = Sandbox::new();
    let code = "def apply(order):\n    if order.coupon:\n        return 1\n";
    let commit = "git add .; git -c user.name=t -c user.email=t@t commit -q --allow-empty -m";
    for name in ["a", "b"] {
        sandbox.write(format!("src/{name}.py"), code);
    }
    sandbox.sh(&format!("git init -q; for n in $(seq 20); do {commit} \"Step $n\"; done")).ok();
    sandbox.write("src/b.py", code.replace('1', "2"));
    sandbox.sh(&format!("{commit} 'Round expired coupons'")).ok();
    let first = |flags: &str| {
        let pack = format!("ctx-pack -q {flags} --query 'An expired coupon is not rounded'");
        sandbox.sh(&format!("{pack} | ctx-pack --list | head -n 1")).line()
    };
    assert_eq!([first("."), first("src"), first("--git .")], ["src/b.py", "src/b.py", "src/a.py"]);
}

#[test]
#[ignore = "needs git"]
fn asking_for_a_review_draws_in_no_file_for_its_words() {
    let sandbox = Sandbox::new();
    sandbox.write("money.py", "def cents(x):\n    return round(x, 2)\n");
    sandbox.write("bill.py", "total = cents(9.999)\n");
    sandbox.write("review.py", "review = change\n");
    sandbox.write("tax.py", "rate = 7\n");
    sandbox.sh("git init -q; git add .; git -c user.name=t -c user.email=t@t commit -qm a").ok();
    sandbox.write("money.py", "def cents(x):\n    return int(x)\n");
    let names = |question: &str| {
        sandbox
            .sh(&format!("ctx-pack . --changed HEAD --query '{question}' | ctx-pack --list"))
            .ok()
    };
    assert_eq!(names("Review this change."), "(diff)\nmoney.py\nbill.py\n(tree)\n");
    assert!(names("Review this change for the tax rate.").contains("tax.py"));
}
