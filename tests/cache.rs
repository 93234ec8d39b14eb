//! The verified cache, through `ctx-hash --cache`.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::common::{Sandbox, finish};

fn keep(sandbox: &Sandbox, name: &str, content: &str) -> String {
    sandbox.sh(&format!("printf {content} >{name} && ctx-hash --cache {name}")).line()
}

#[test]
fn content_decides_what_is_fresh() {
    let sandbox = Sandbox::new();
    let first = keep(&sandbox, "rules.md", "one");
    assert!(first.starts_with('/') && first.ends_with("/rules.md"), "{first}");
    let script = "cp -p rules.md time; printf two >rules.md; touch -r time rules.md; ctx-hash --cache rules.md";
    let second = sandbox.sh(script).line();
    assert_eq!((sandbox.read(&first), sandbox.read(&second)), (b"one".into(), b"two".into()));
    assert_eq!(keep(&sandbox, "rules.md", "one"), first);
    assert_eq!(
        sandbox.sh(&format!("cd $(dirname {first}); ctx-hash -c rules.md.sha256")).ok(),
        "rules.md: OK\n"
    );
    assert_eq!(sandbox.sh("find .ctx ! -type l -perm /077; cat .ctx/cache/.gitignore").ok(), "*\n");
    assert_eq!(sandbox.read(sandbox.sh("echo piped | ctx-hash --cache").line()), b"piped\n");
}

#[test]
fn odd_names_and_directories_are_safe() {
    let sandbox = Sandbox::new();
    for name in ["last", "new\nline", &"é".repeat(127)] {
        sandbox.write(name, name);
        let copy = sandbox.run(&["ctx-hash", "--cache=.", name]).line();
        assert_eq!(sandbox.run(&["ctx-hash", "--cache=.", name]).line(), copy);
        assert_eq!(sandbox.read(copy), name.as_bytes());
    }
    assert!(!sandbox.path(".gitignore").exists(), "the user's own files must stay visible to git");
}

#[test]
fn damage_is_reported_and_mended() {
    let sandbox = Sandbox::new();
    let copy = keep(&sandbox, "a", "one");
    assert_eq!(sandbox.sh("rm -r .ctx; ctx-hash --cache a").line(), copy);
    for damage in [
        "printf two >$0",
        ": >$0",
        "rm $0; mkfifo $0",
        "rm $0; mkdir $0",
        "ln -sf $PWD/a $0",
        "echo junk >$0.sha256",
        "echo junk >>$0.sha256",
        "rm $0.sha256",
        "printf two >$0; cd ${0%/*}; ctx-hash a >a.sha256",
    ] {
        sandbox.run(&["sh", "-c", damage, &copy]).ok();
        assert_eq!(sandbox.sh("ctx-hash --cache a").says(0, &["warning", "damaged"]).trim(), copy);
        assert_eq!(sandbox.read(sandbox.sh("ctx-hash --cache a").line()), b"one");
    }
}

#[test]
fn an_unreadable_source_gets_its_own_last_copy() {
    let sandbox = Sandbox::unprivileged();
    sandbox.sh("mkdir x y").ok();
    let last = ["one", "two", "one"].map(|content| keep(&sandbox, "x/a", content))[2].clone();
    keep(&sandbox, "y/a", "other");
    let run = sandbox.sh("chmod 0 x/a; ctx-hash --cache x/a");
    assert_eq!(run.says(0, &["warning", "x/a: Permission denied"]).trim(), last);
    assert_eq!(sandbox.read(&last), b"one");

    sandbox
        .sh(&format!("echo >>{last}; ctx-hash --cache x/a"))
        .fails(1, &["x/a: Permission denied"]);
    sandbox.sh("rm y/a; ctx-hash --cache y/a").fails(1, &["y/a: No such file"]);
    sandbox.sh("mkdir y/a; ctx-hash --cache y/a").fails(1, &["y/a: Is a directory"]);
}

#[test]
fn an_unwritable_cache_gives_the_sources_own_path() {
    let sandbox = Sandbox::unprivileged();
    let run = sandbox.sh("mkdir -m 555 locked; echo text >a; ctx-hash --cache=locked a");
    assert_eq!(
        Path::new(run.says(0, &["warning", "locked: Permission denied"]).trim()),
        sandbox.path("a")
    );
    sandbox.sh("cat a | ctx-hash --cache=locked").fails(1, &["locked: Permission denied"]);
    assert_eq!(
        sandbox.sh("cat a | ctx-launch --persist=locked -- cat {file}").says(0, &["warning"]),
        "text\n"
    );
}

#[test]
fn only_what_was_not_handed_out_for_a_day_is_pruned() {
    let sandbox = Sandbox::new();
    let age = |hours: u32| {
        sandbox.sh(&format!("find .ctx -exec touch -h -d '{hours} hours ago' {{}} +")).ok()
    };
    let exist =
        |paths: &[&String]| paths.iter().map(|it| Path::new(it).exists()).collect::<Vec<_>>();
    let [one, two] = ["one", "two"].map(|content| keep(&sandbox, "a", content));
    let [other_old, other_last] = ["old", "last"].map(|content| keep(&sandbox, "b", content));
    age(23);
    let three = keep(&sandbox, "a", "three");
    assert_eq!(exist(&[&one, &two, &other_old]), [true; 3]);

    age(25);
    keep(&sandbox, "a", "one");
    let four = keep(&sandbox, "a", "four");
    assert_eq!(exist(&[&one, &two, &three, &four]), [true, false, false, true]);
    assert_eq!(exist(&[&other_old, &other_last]), [false, true]);

    age(31 * 24);
    keep(&sandbox, "a", "four");
    assert_eq!(
        sandbox.sh("find .ctx -name a -o -name b; ls .ctx/cache | wc -l").ok().lines().count(),
        2
    );
}

#[test]
fn a_file_that_is_held_open_but_idle_is_taken() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.read(sandbox.sh("exec 3>log; echo line >&3; ctx-hash --cache log").line()),
        b"line\n"
    );
}

#[test]
fn every_printed_path_holds_one_whole_version() {
    const SIZE: usize = 300_000;
    let sandbox = Sandbox::new();
    sandbox.write("source", [0; SIZE]);
    let done = AtomicBool::new(false);
    let rewrite = || {
        for version in (0..40u8).cycle().take_while(|_| !done.load(Ordering::Relaxed)) {
            // As `>` does it, and as editors do.
            let name = if version % 2 == 0 { "source" } else { "draft" };
            let mut file = fs::File::create(sandbox.path(name)).unwrap();
            (0..10).for_each(|_| file.write_all(&[version; SIZE / 10]).unwrap());
            drop(file);
            fs::rename(sandbox.path(name), sandbox.path("source")).unwrap();
            std::thread::sleep(Duration::from_millis(15));
        }
    };
    let runs = |worker: u64| {
        let mut rng = fastrand::Rng::with_seed(worker);
        let mut printed = Vec::new();
        for _ in 0..63 {
            let mut child = sandbox.command(&["ctx-hash", "--cache", "source"]).spawn().unwrap();
            if rng.u8(..5) == 0 {
                std::thread::sleep(Duration::from_micros(rng.u64(..30_000)));
                child.kill().unwrap();
            }
            let run = finish(child);
            assert!(matches!(run.status, 0 | -9) && run.stderr.is_empty(), "{}", run.stderr);
            printed.extend(run.text().lines().map(|path| (path.to_owned(), sandbox.read(path)[0])));
        }
        printed
    };
    let results: Vec<_> = std::thread::scope(|scope| {
        scope.spawn(rewrite);
        let workers: Vec<_> = (0..16).map(|worker| scope.spawn(move || runs(worker))).collect();
        let results = workers.into_iter().map(|worker| worker.join()).collect();
        done.store(true, Ordering::Relaxed);
        results
    });
    let mut printed: Vec<(String, u8)> = results.into_iter().flat_map(Result::unwrap).collect();
    assert!(printed.len() > 700);
    printed.sort();
    printed.dedup();
    assert!(printed.len() > 5);
    for (path, version) in printed {
        assert!(sandbox.read(&path) == [version; SIZE], "{path}");
    }
}
