//! `ctx-rank` and `ctx-pack` with something to steer by, on Django 4.2's source release and on Linux.

use std::fs;
use std::path::PathBuf;

use crate::race::Bench;

const QUESTION: &str = "Why does URLField raise ValueError?";

/// Gives the scratch directory a link to something that `install-peers` has fetched.
fn link(bench: &Bench, name: &str, link: &str) {
    let peers = std::env::var_os("CTXPIPE_PEERS").expect("CTXPIPE_PEERS");
    let fetched = PathBuf::from(peers).join("bench").join(name).canonicalize();
    std::os::unix::fs::symlink(fetched.expect("see install-peers"), bench.path(link)).unwrap();
}

pub fn rank(bench: &Bench) {
    link(bench, "django", "release");
    bench.run("cp -R release/. django");
    bench.write("question", QUESTION);
    bench.write("long", long_question(bench));
    let plain = [("plain `ctx-pack`", "ctx-pack django")];
    bench.race(
        ("`ctx-pack`, Django 4.2", plain[0].1),
        &[("no secret check", "ctx-pack django --no-secret-check")],
    );
    bench.race(("`ctx-rank`, Django", "ctx-rank django --query-file question"), &plain);
    bench.race(("`ctx-pack --query`, Django", "ctx-pack django --query-file question"), &plain);
    bench.race(("the same, a question of 1 MB", "ctx-pack django --query-file long"), &plain);

    let log = "ERROR: test_urlfield_clean_invalid (forms_tests.field_tests.test_urlfield.URLFieldTest)\n\
        Traceback (most recent call last):\n  \
        File \"tests/forms_tests/field_tests/test_urlfield.py\", line 120, in test_urlfield_clean_invalid\n  \
        File \"django/core/validators.py\", line 130, in __call__\nValueError: Invalid IPv6 URL\n";
    bench.write("tests.log", log);
    let failure = "ctx-pack django --run 'tests=cat tests.log; exit 1' --budget 32k";
    bench.race(("`ctx-pack --run`, Django", failure), &plain);
    bench.run("cd django && git init -q && git add . && git -c user.name=b -c user.email=b@b commit -qm b");
    bench.run("cd django && sed -i 's/def get_default(self/&, strict/' django/db/models/fields/__init__.py");
    let change =
        ("`ctx-pack --changed`, Django", "cd django && ctx-pack . --changed HEAD --budget 32k");
    bench.race(change, &[("plain `ctx-pack`", "cd django && ctx-pack .")]);
}

/// Debian's linux-source-6.1 without its `.gitignore`. ripgrep counts the lines with the same words.
pub fn kernel(bench: &Bench) {
    link(bench, "linux", "linux");
    bench.write("question", "How does the OOM killer choose which process to kill?");
    let peer = [("`rg -ci`", "rg -ci -e oom -e killer -e choose -e process -e kill linux/")];
    bench.race(("`ctx-rank`, Linux", "ctx-rank linux/ --query-file question"), &peer);
    bench.race(("`ctx-pack --query`, Linux", "ctx-pack linux/ --query-file question"), &peer);
}

/// The release notes: prose and code in the project's own words, so nearly every word matches.
fn long_question(bench: &Bench) -> String {
    let notes = fs::read_dir(bench.path("django/docs/releases")).unwrap();
    let mut notes: Vec<PathBuf> = notes.map(|entry| entry.unwrap().path()).collect();
    notes.sort();
    let mut text = format!("{QUESTION}\n");
    text.extend(notes.iter().map(|path| fs::read_to_string(path).unwrap()));
    assert!(text.len() >= 1_000_000);
    text.truncate(text.floor_char_boundary(1_000_000));
    text
}
