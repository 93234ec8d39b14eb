//! `ctx-pack` on directories.

use crate::common::{Sandbox, pick};

fn tree(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(name, content)| sandbox.write(name, content));
    sandbox
}

fn names(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.sh(&format!("ctx-pack {arguments} | ctx-pack --list")).ok().replace('\n', " ")
}

#[test]
fn files_are_sorted_and_filtered() {
    let sandbox = tree(&[
        ("src/b.rs", ""),
        ("src/a/x.rs", ""),
        ("src/a.md", ""),
        ("src/.hidden", ""),
        ("out.log", ""),
        ("Z", ""),
        (".gitignore", "\u{feff}*.log\r\n"),
        ("src/.ctxignore", "b.rs\n"),
        (".ctx/cache/x", ""),
    ]);
    assert_eq!(names(&sandbox, "."), "Z src/a.md src/a/x.rs ");
    assert_eq!(names(&sandbox, "lib=src/ --no-ignore"), "lib/a.md lib/a/x.rs lib/b.rs ");
    assert_eq!(
        names(&sandbox, ". --hidden"),
        ".gitignore Z src/.ctxignore src/.hidden src/a.md src/a/x.rs "
    );
    assert_eq!(names(&sandbox, ". -q --include '*.rs' --include '*.log'"), "src/a/x.rs ");
    for glob in ["a", "a/", "a/**", "src/a", "**/x.*"] {
        assert_eq!(names(&sandbox, &format!("src --exclude '{glob}'")), "src/a.md ", "{glob}");
        assert_eq!(names(&sandbox, &format!("src --include '{glob}'")), "src/a/x.rs ", "{glob}");
    }
    assert_eq!(names(&sandbox, "s=$PWD/src --include '*.md'"), "s/a.md ");
    assert_eq!(names(&sandbox, "out.log"), "out.log ");
    sandbox.sh("ctx-pack . --include '[a'").fails(2, &["[a"]);
    assert_eq!(
        sandbox.sh("ctx-pack . --tree | ctx-pack --extract '(tree)'").ok(),
        "Z\nsrc/\n  a.md\n  a/\n    x.rs\n"
    );
}

#[test]
fn the_output_is_never_packed() {
    let sandbox = tree(&[("a", "A\n")]);
    let expected = sandbox.sh("ctx-pack .").ok();
    assert_eq!(sandbox.sh("ctx-pack . >out; cat out").ok(), expected);
    assert_eq!(
        sandbox.sh("for n in 1 2; do ctx-pack . -o out --depfile d; done; cat out").ok(),
        expected
    );
    assert_eq!(sandbox.sh("ctx-pack a out -o out; cat out").says(0, &["out: left out"]), expected);
}

#[test]
fn what_is_not_a_readable_file_neither_hangs_nor_vanishes() {
    let sandbox = Sandbox::unprivileged();
    sandbox.sh("ln -s . loop; ln -s gone dangling; mkfifo fifo; echo text >\"$(printf 'new\\nline\\377')\"").ok();
    let run = sandbox.sh("ctx-pack .");
    assert_eq!((run.status, run.stderr.lines().count()), (0, 3));
    for marker in [
        "dangling SKIPPED: a symbolic link",
        "fifo SKIPPED: not a regular file",
        "loop SKIPPED",
        "new%0Aline%FF -->\ntext",
    ] {
        assert!(run.text().contains(marker), "{marker}");
    }
    for (setup, name) in [
        ("echo >d/file; chmod 0 d/file", "d/file"),
        ("mkdir -m 0 d/dir", "d/dir"),
        ("chmod 0 d", "d"),
    ] {
        sandbox
            .sh(&format!("mkdir d; {setup}; ctx-pack d"))
            .fails(2, &[&format!("{name}: Permission denied")]);
        let pack = sandbox.sh("ctx-pack -k d; chmod -R 700 d; rm -r d").says(0, &["warning"]);
        assert_eq!(pack, format!("<!-- SECTION: {name} SKIPPED: Permission denied -->\n"));
    }
}

#[test]
fn secrets_are_skipped_visibly() {
    // In pieces, so that this file can be packed.
    let key = format!("x\n-----BEGIN OPENSSH {} KEY-----\nc2VjcmV0\n", "PRIVATE");
    let (github, aws) =
        (format!("token = 'ghp_{}'", "a1".repeat(18)), format!("AKIA{}", "Q7".repeat(8)));
    let harmless = format!("-----BEGIN PUBLIC KEY-----\ntask-{}\nxx{aws}", "a".repeat(40));
    let sandbox = tree(&[
        ("id", &key),
        ("ci.yml", &github),
        ("aws", &aws),
        (".env", "A=c2VjcmV0"),
        (".env.local", ""),
        ("prod.env", ""),
        (".env.example", "A="),
        ("harmless", &harmless),
    ]);
    for arguments in [". --hidden", "--files-from /dev/fd/3 3<<END\n$(ls -A)\nEND"] {
        let run = sandbox.sh(&format!("ctx-pack --secrets skip {arguments}"));
        let (pack, stderr) = (run.text(), &run.stderr);
        assert_eq!((pack.matches(" SKIPPED: ").count(), stderr.lines().count()), (6, 6), "{pack}");
        assert!(
            pack.contains("id SKIPPED: holds a secret: a private key, in line 2")
                && pack.contains(".env SKIPPED")
        );
        assert!(!pack.contains("c2VjcmV0") && !pack.contains("ghp_") && !stderr.contains("ghp_"));
    }
    assert!(!sandbox.sh("ctx-pack . id --hidden --no-secret-check").ok().contains("SKIPPED"));
}

#[test]
#[ignore = "needs git and ripgrep"]
fn a_checkout_gives_the_files_of_ripgrep() {
    let sandbox = tree(&[
        (".gitignore", "*\n"),
        ("repo/.gitignore", "*.log\n!keep.log\n/top\nbuild/\nsub/**/deep\n"),
        ("repo/sub/.gitignore", "!*.log\n*.txt\n!b.txt\n"),
        ("repo/sub/.ignore", "b.txt\n!c.txt\n"),
        ("../home/.config/git/ignore", "global\n"),
    ]);
    for dir in ["", "sub/", "sub/x/", "build/", "sub/build/", "other/.dir/"] {
        for file in [
            "a.log", "keep.log", "top", "deep", "a.txt", "b.txt", "c.txt", ".shown", ".not",
            "global", "local", "a b",
        ] {
            sandbox.write(format!("repo/{dir}{file}"), "text");
        }
    }
    sandbox
        .sh("cd repo; git init -q . 2>&1; mkdir -p .git/info; echo local >>.git/info/exclude")
        .ok();
    for (dir, flags) in [(".", ""), (".", "--hidden"), (".", "--no-ignore"), ("sub", "")] {
        let theirs = sandbox
            .sh(&format!("cd repo/{dir}; rg --files -g '!.git' {flags} | LC_ALL=C sort"))
            .ok();
        assert!(theirs.lines().count() > 5);
        assert_eq!(
            sandbox.sh(&format!("cd repo/{dir}; ctx-pack . {flags} | ctx-pack --list")).ok(),
            theirs
        );
    }
}

#[test]
#[ignore = "needs GNU make"]
fn make_rebuilds_what_it_must_and_no_more() {
    let makefile = "answer: pack\n\t@echo asked; touch $@\npack:\n\t@echo packed; ctx-pack src -o $@ --depfile pack.d\n-include pack.d\n";
    let sandbox = tree(&[
        ("Makefile", makefile),
        ("src/a", "A"),
        ("src/sub/b", "B"),
        ("src/.ignore", ""),
        (".ignore", ""),
    ]);
    for name in ["a b", "$x", "#c", "d:e", "100%", "[id].tsx", "(group)/f"] {
        sandbox.write(format!("src/{name}"), "odd");
    }
    let make_after = |change: &str| {
        sandbox.sh(&format!("find . .. -exec touch -d '1 hour ago' {{}} +; touch -d '59 min ago' pack answer; {change}; make -s")).ok()
    };
    assert_eq!(sandbox.sh("make -s").ok(), "packed\nasked\n");
    assert_eq!(make_after(":"), "");
    for change in [
        "echo >>src/sub/b",
        "echo >>'src/a b'",
        "echo >>'src/[id].tsx'",
        "echo >src/sub/new",
        "rm src/sub/new",
        "rm -r src/sub",
        "rm src/100% src/d:e src/?c src/?x src/*.tsx",
        "echo a >src/.ignore",
        "echo f >.ignore",
        "echo >'src/x=y;z'",
    ] {
        assert_eq!(make_after(change), "packed\nasked\n", "{change}");
    }
    assert_eq!(make_after("echo >>'src/x=y;z'"), "packed\nasked\n");
    assert_eq!(make_after("touch 'src/a b'"), "packed\n");
}

#[test]
fn an_empty_pack_and_a_stale_list_show_the_way_out() {
    let sandbox = Sandbox::new();
    sandbox.write("dir/.hidden", "text");
    sandbox.sh("ctx-pack dir").fails(0, &["the pack is empty", "--hidden"]);
    sandbox.sh("echo gone | ctx-pack --files-from -").fails(2, &["gone: No such", "--keep-going"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn many_small_files_arrive_whole_among_binary_ones_and_those_of_no_size() {
    let (sandbox, mut expected) = (Sandbox::new(), Vec::new());
    for number in 100..500 {
        let text = format!("{number} ").repeat(number * 97 % 60_000) + "\n";
        sandbox.write(format!("dir/{number}"), &text);
        sandbox.write(format!("dir/{number}.bin"), format!("{text}\0"));
        expected.extend(format!("=== dir/{number} ===\n{text}").bytes());
        expected.extend(format!("=== dir/{number}.bin SKIPPED: binary ===\n").bytes());
    }
    assert!(sandbox.sh("ctx-pack --format plain dir 2>&-").bytes() == expected);
    let kernel = sandbox.sh("ctx-pack k=/proc/version | ctx-pack --extract k").ok();
    assert_eq!(kernel, std::fs::read_to_string("/proc/version").unwrap());
}

#[test]
fn ctxignore_holds_for_named_paths() {
    let sandbox = tree(&[("a", "A\n"), ("pay.csv", "salary\n"), ("hr/x", "salary\n")]);
    sandbox.write(".ctxignore", "*.{csv,tsv}\nhr/\n");
    sandbox.sh("ln -s pay.csv alias; ln -s hr people; mkdir sub; ln -s ../hr sub/to").ok();
    for source in [
        "*",
        "pay.csv:1",
        "n=./pay.csv",
        "$PWD/hr/x",
        "sub/../hr/x",
        "alias",
        "people/x",
        "--diff a pay.csv",
        "--follow sub",
        "--follow .",
    ] {
        let run = sandbox.sh(&format!("ctx-pack a {source}"));
        assert!(run.status == 0 && !run.text().contains("salary"), "{source}: {}", run.text());
        assert_eq!(run.stderr.contains(".ctxignore"), !source.contains("follow"), "{source}");
    }
    let listed = sandbox.sh("ls a alias people/x | ctx-pack --follow --files-from -").ok();
    assert!(!listed.contains("salary"), "{listed}");
    sandbox.sh("ctx-pack pay.csv").fails(2, &["pay.csv", ".ctxignore", "--no-ignore"]);
    sandbox.sh("ctx-rank -q pay.csv --query salary").fails(2, &[".ctxignore"]);
    assert_eq!(names(&sandbox, "pay.csv --no-ignore"), "pay.csv ");
}

#[test]
fn an_ignore_file_is_read_as_users_save_it() {
    let sandbox = tree(&[("a", ""), ("private", "")]);
    let utf16: Vec<u8> = "\u{feff}private\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in ["\u{feff}\r\n# ours\r\nprivate  \r\n".into(), "x\rprivate\r".into(), utf16] {
        sandbox.write(".ctxignore", saved);
        assert_eq!(names(&sandbox, "."), "a ");
    }
    sandbox.write(".ctxignore", "private\n[a\n");
    sandbox.sh("ctx-pack .").says(0, &[".ctxignore: line 2", "[a"]);
    let sandbox = Sandbox::unprivileged();
    let closed = sandbox.sh("echo secret >a; echo a >.ctxignore; chmod 0 .ctxignore; ctx-pack .");
    assert!(closed.text().is_empty() && closed.stderr.contains("held back"), "{}", closed.stderr);
}

#[test]
fn commas_separate_patterns() {
    let sandbox =
        tree(&[("a.md", ""), ("b.c", ""), ("c,d", ""), ("private/x", ""), ("docs/y", "")]);
    for (flags, expected) in [
        ("--exclude private,docs", "a.md b.c c,d "),
        ("--exclude './private, *.{md,c},'", "c,d docs/y "),
        ("--include '*.md,docs/**'", "a.md docs/y "),
        ("--include c,d", "c,d "),
        ("--include 'c\\,d'", "c,d "),
        ("--exclude '*,!a.md'", "a.md "),
    ] {
        assert_eq!(names(&sandbox, &format!(". {flags}")), expected, "{flags}");
    }
    sandbox.sh("ctx-pack . --include '*.md,*.rs'").says(0, &["'*.rs' matches nothing"]);
    let from_below =
        "cd docs; ctx-pack .. --exclude \"$(cd ..; pwd -P)/private\" | ctx-pack --list";
    assert!(!sandbox.sh(from_below).ok().contains("private"));
}

#[test]
fn what_is_installed_stays_out_unless_it_is_named() {
    let sandbox = tree(&[
        ("app.js", "parse\n"),
        ("env/app.py", "parse\n"),
        ("vendor/ours.go", "parse\n"),
        ("web/node_modules/x/i.js", "parse\n"),
        ("any/pyvenv.cfg", ""),
        ("any/.gitignore", "*\n"),
        ("any/lib/x.py", "parse\n"),
        ("out/CACHEDIR.TAG", ""),
        ("go/vendor/modules.txt", "parse\n"),
        ("__pycache__/a.txt", "parse\n"),
    ]);
    let own = "app.js env/app.py vendor/ours.go ";
    assert_eq!(names(&sandbox, "."), own);
    assert_eq!(sandbox.sh("ctx-rank --query parse | sort").ok().replace('\n', " "), own);
    assert_eq!(sandbox.sh("ctx-tokens .").ok().lines().count(), 4);
    assert_eq!(
        names(&sandbox, "web/node_modules any/lib"),
        "web/node_modules/x/i.js any/lib/x.py "
    );
    assert_eq!(names(&sandbox, "web --no-ignore"), "web/node_modules/x/i.js ");
    sandbox.sh("ctx-pack web --include '*.js'").says(0, &["installed", "--no-ignore"]);
    sandbox.write(".ctxignore", "!node_modules\n");
    assert_eq!(names(&sandbox, "web"), "web/node_modules/x/i.js ");
}

#[test]
fn lock_files_maps_and_minified_files_are_only_named() {
    let packed = "function a(b){return b+1};".repeat(200);
    let sandbox = tree(&[
        ("a.js", "a()\n"),
        ("a.js.map", r#"{"version":3,"mappings":"AAAA"}"#),
        ("a.min.js", "a()"),
        ("bundle.js", &packed),
        ("package-lock.json", "{}\n"),
        ("yarn.lock", "a@1:\n  version 1\n"),
    ]);
    assert_eq!(
        sandbox.sh("ctx-pack . --format plain").ok(),
        "=== a.js ===\na()\n=== a.js.map SKIPPED: a source map ===\n\
         === a.min.js SKIPPED: minified ===\n=== bundle.js SKIPPED: minified ===\n\
         === package-lock.json SKIPPED: a lock file ===\n=== yarn.lock SKIPPED: a lock file ===\n"
    );
    for (arguments, expected) in [
        ("yarn.lock .", "yarn.lock a.js "),
        (". --include '*.js,*.json'", "a.js "),
        (". --include '*,*.lock,*.min.js'", "a.js a.min.js yarn.lock "),
        (". --require package-lock.json", "a.js package-lock.json "),
    ] {
        assert_eq!(names(&sandbox, arguments), expected, "{arguments}");
    }
    assert!(names(&sandbox, ". -q --query 'What is in yarn.lock?'").contains("yarn.lock"));
    sandbox.sh("ctx-tokens .").says(0, &["5 files not counted"]);
    sandbox.write("run/server.lock", "4711\n");
    assert_eq!(names(&sandbox, "run"), "run/server.lock ");
}

#[test]
fn a_saved_pack_is_not_packed_again() {
    let sandbox = tree(&[("a.py", "A\n"), ("guide.md", "## Install\n```sh\nmake\n```\n")]);
    let expected = sandbox.sh("ctx-pack .").ok();
    for format in ["sections", "xml", "markdown", "plain", "json"] {
        sandbox.sh(&format!("ctx-pack a.py --format {format} -o saved")).ok();
        assert_eq!(sandbox.sh("ctx-pack .").says(0, &["saved", "is a pack"]), expected, "{format}");
        assert_eq!(names(&sandbox, "saved"), "saved ");
    }
}

#[test]
#[ignore = "needs git"]
fn in_a_checkout_the_files_are_those_of_git() {
    const NAMES: [&str; 9] = ["a", "b.o", "B.O", "{a,b}", "c d", "7", "n", ".h", "!a"];
    const DIRS: [&str; 6] = ["", "a1/", "a1/x/", "x/", "x/a1/y/", ".d/"];
    // Against its own manual, git 2.47 lets `a**/` cross directories, so no part is like that.
    const PARTS: [&str; 20] = [
        "a",
        "*",
        "**",
        "*.o",
        "?",
        "{a,b}",
        "a1",
        "x",
        "[a-b]*",
        "[!a]",
        "[[:digit:]]",
        "\\n",
        "c\\ d",
        "\\!a",
        "?**",
        "y",
        "*1",
        ".h",
        "B.*",
        "[a",
    ];
    for seed in 0..25 {
        let (rng, sandbox) = (&mut fastrand::Rng::with_seed(seed), Sandbox::new());
        let mut tracked = String::new();
        for path in DIRS.iter().flat_map(|dir| NAMES.map(|name| format!("{dir}{name}"))) {
            sandbox.write(&path, "");
            tracked.extend((rng.u8(..8) == 0).then(|| format!("{path}\n")));
        }
        sandbox.write("../tracked", tracked);
        let folds = rng.u8(..4) == 0;
        sandbox.sh(&format!("git init -q; git config core.ignoreCase {folds}; git config core.excludesFile '~/mine'")).ok();
        let mut rules = Vec::new();
        for file in
            [".gitignore", "a1/.gitignore", "x/.gitignore", ".git/info/exclude", "../home/mine"]
        {
            let mut rule = |_| {
                let parts: Vec<&str> =
                    (0..pick(rng, &[1, 1, 2, 3])).map(|_| pick(rng, &PARTS)).collect();
                let (start, end) =
                    (pick(rng, &["", "", "/", "!", "!/"]), pick(rng, &["", "", "/", " "]));
                format!("{start}{}{end}\n", parts.join("/"))
            };
            rules.push((0..3).map(&mut rule).collect::<String>());
            sandbox.write(file, &rules[rules.len() - 1]);
        }
        // Where case is ignored, git takes two names that differ only in it for one.
        let add = if folds { "grep -iv b.o ../tracked" } else { "cat ../tracked" };
        let theirs = sandbox.sh(&format!(
            "{add} | git update-index --add --stdin
             (git ls-files; git ls-files -o --exclude-standard | grep -Ev '(^|/)[.]') | LC_ALL=C sort"
        ));
        assert_eq!(
            sandbox.sh("ctx-pack -q . | ctx-pack --list").ok(),
            theirs.ok(),
            "seed {seed}: {rules:?}"
        );
    }
}
