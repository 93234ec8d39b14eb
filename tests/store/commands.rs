//! Each command, against a file and against a server.

use serde_json::json;

use super::{id_of, on_each_store, sha256, with_file};
use crate::common::{Sandbox, noise, prose};

#[test]
fn content_comes_back_exactly() {
    let contents = [
        Vec::new(),
        b"\xef\xbb\xbf---\r\n\0\xff\n\n".to_vec(),
        prose(95_000),
        noise(1, 512 << 10),
        vec![0; 3 << 20],
        noise(2, 9_000_001),
    ];
    on_each_store(|sandbox| {
        for content in &contents {
            let id = sandbox.add(content, "--allow-empty");
            assert_eq!(id, id_of(content));
            assert!(sandbox.store(&format!("get {id}")).bytes() == *content);
        }
        sandbox.write("a", &contents[5]);
        sandbox.write("b", "new");
        let chunks = sandbox.stat("chunks");
        assert_eq!(sandbox.store("add a b").ok(), sandbox.sh("ctx-hash --id a b").ok());
        assert_eq!(sandbox.stat("chunks"), chunks + 1);
        assert_eq!(sandbox.store("verify").ok(), "");
    });
}

#[test]
fn an_entry_goes_by_any_start_of_its_hash_and_by_its_pins() {
    on_each_store(|sandbox| {
        let (a, b, hash) = (sandbox.add("a", ""), sandbox.add("b\n", ""), sha256("a"));
        sandbox.store(&format!("pin rules {a}")).ok();
        for name in [&hash[..6], &hash[..7], &hash.to_uppercase(), "ctx:rules", "rules"] {
            assert_eq!(sandbox.store(&format!("get {name}")).ok(), "a");
        }
        let joined = "b\n\n\n---\n\na\n\n---\n\nb\n";
        assert_eq!(sandbox.store(&format!("get {b},{a} {b}")).ok(), joined);
        sandbox.store(&format!("get {a} ctx:000000")).fails(1, &["ctx:000000: not in"]);
        sandbox.store(&format!("get {}", &hash[..5])).fails(2, &["6 to 64 hex digits, not 5"]);
        sandbox.store(&format!("pin cafe {a}")).fails(2, &["hex digits alone"]);
        sandbox.store(&format!("pin a/b {a}")).fails(2, &["no space, slash"]);
        sandbox.store("pin new ctx:000000").fails(1, &["not in"]);

        sandbox.store(&format!("pin rules {b}")).ok();
        assert_eq!(sandbox.store("get rules").ok(), "b\n");
        sandbox.store("unpin ctx:rules").ok();
        sandbox.store("get rules").fails(1, &["ctx:rules: not in"]);
        sandbox.store("unpin rules").fails(1, &["ctx:rules: not in"]);
    });
}

#[test]
fn a_start_that_two_hashes_share_is_refused() {
    let mut seen = std::collections::HashMap::new();
    let twin = |n: u32| seen.insert(sha256(n.to_string())[..6].to_owned(), n).map(|m| [m, n]);
    let [a, b] = (0..).find_map(twin).unwrap().map(|n| n.to_string());
    on_each_store(|sandbox| {
        let (id_a, id_b) = (sandbox.add(&a, ""), sandbox.add(&b, ""));
        for command in ["get", "rm", "pin name", "export", "add /dev/null --ref"] {
            sandbox
                .store(&format!("{command} {}", &id_a[..10]))
                .fails(2, &["ambiguous", &id_a, &id_b]);
        }
        assert_eq!(sandbox.store(&format!("get {id_b}")).ok(), b);
    });
}

#[test]
fn adding_again_merges_tags_and_references() {
    on_each_store(|sandbox| {
        let (a, b) = (sandbox.add("a", "--tag x"), sandbox.add("b", ""));
        let c = sandbox.add("c", &format!("--tag 'one two' --ref {b}"));
        sandbox.add("c", &format!("--tag x --tag 'one two' --ref {a},{b}"));
        sandbox.store(&format!("pin top {c}")).ok();
        let mut listed = sandbox.store("list --json top").json()[0].take();
        let created = listed["created"].take().as_str().unwrap()[..19].to_owned();
        let expected = json!({
            "id": c, "hash": sha256("c"), "size": 1, "created": null, "expires": null,
            "tags": ["one two", "x"], "refs": [b, a], "pins": ["top"],
        });
        assert_eq!(listed, expected);
        let tagged = sandbox.store("list --tag 'one two'").line();
        assert_eq!(tagged, format!("{c}\t1\t{created}Z\t-\ttop\tone two,x"));
        assert_eq!(sandbox.store("list --tag x").ok().lines().count(), 2);
        assert_eq!(sandbox.ids(), [a, b, c]);
        sandbox.store("add /dev/null --ref 000000").fails(1, &["not in"]);
        sandbox.store("add /dev/null --tag ''").fails(2, &["a tag has"]);
    });
}

#[test]
fn rm_refuses_what_is_needed_unless_forced() {
    on_each_store(|sandbox| {
        let (a, other) = (sandbox.add("a", ""), sandbox.add("other", ""));
        let b = sandbox.add("b", &format!("--ref {a}"));
        sandbox.store(&format!("pin keep {b}")).ok();
        sandbox.store(&format!("rm {other} {a}")).fails(1, &[&format!("{a}: referred to by {b}")]);
        sandbox.store(&format!("rm {b}")).fails(1, &["pinned as keep", "--force"]);
        assert_eq!(sandbox.ids().len(), 3);

        sandbox.store(&format!("rm --force {a} 000000")).ok();
        assert_eq!(sandbox.store("get --expand keep").ok(), "b");
        sandbox.store("rm --force keep").ok();
        sandbox.store(&format!("rm {other} {b}")).fails(1, &[&format!("{b}: not in")]);
        assert_eq!(["entries", "pins", "chunks"].map(|name| sandbox.stat(name)), [0; 3]);

        let ids = [sandbox.add("a", ""), sandbox.add("b", &format!("--ref {a}"))];
        sandbox.store(&format!("rm {}", ids.join(" "))).ok();
    });
}

#[test]
fn an_empty_pipe_gives_no_id() {
    let sandbox = with_file();
    let good = sandbox.add("good", "");
    for script in ["false | ctx-store add", "echo \"$(false)\" | ctx-store add -"] {
        sandbox.sh(script).fails(2, &["stdin", "empty", "--allow-empty"]);
    }
    sandbox.sh("false | ctx-store import").fails(2, &["stdin"]);
    let script = format!("ctx-store pin p {good}; ctx-store pin p \"$(false | ctx-store add)\"");
    assert_eq!((sandbox.sh(&script).status, sandbox.store("get p").ok()), (2, "good".into()));
    assert_eq!(sandbox.add("", "--allow-empty"), id_of(""));
    assert_eq!(sandbox.sh(": >empty; ctx-store add empty").line(), id_of(""));
    assert_eq!(sandbox.sh("(echo; sleep 0.1; echo a) | ctx-store add").line(), id_of("\na\n"));
}

#[test]
fn fifty_versions_take_little_more_than_one() {
    let (sandbox, mut rng) = (with_file(), fastrand::Rng::with_seed(1));
    // Random letters, so that the saving is not compression's.
    let mut text: Vec<u8> = (0..500_000).map(|_| rng.lowercase() as u8).collect();
    for version in 0..50 {
        let at = rng.usize(..text.len());
        text.splice(at..at, format!("edit {version}").bytes());
        sandbox.add(&text, "");
    }
    let (logical, stored) = (sandbox.stat("logical_bytes"), sandbox.stat("stored_bytes"));
    let on_disk: u64 = sandbox.sh("cat db* | wc -c").line().parse().unwrap();
    assert!(logical > 25_000_000 && on_disk * 20 <= logical, "{on_disk} of {logical}");
    assert_eq!(stored, sandbox.path("db").metadata().unwrap().len());
    let saved = sandbox.stat("saved_by_dedup") + sandbox.stat("saved_by_compression");
    assert!((stored / 2..stored).contains(&(logical - saved)));
    let table = sandbox.store("stats").ok();
    assert!(table.contains(&format!("logical bytes         {logical}\n")), "{table}");
}

#[test]
fn the_store_is_private_and_is_made_by_the_first_write() {
    let sandbox = Sandbox::new();
    let before = sandbox.listing();
    for command in ["list", "stats", "gc", "export", "rm -f 000000"] {
        sandbox.store(command).ok();
    }
    sandbox.store("get 000000").fails(1, &["not in", "store.db"]);
    sandbox.store("verify").fails(2, &["store.db: No such file"]);
    assert_eq!(sandbox.listing(), before);

    sandbox.sh("umask 0; echo a | ctx-store add").ok();
    let modes = sandbox.sh("cd ~/.local/share; stat -c '%a %n' ctxpipe ctxpipe/*").ok();
    assert_eq!(modes, "700 ctxpipe\n600 ctxpipe/store.db\n600 ctxpipe/store.db-uses\n");
    let elsewhere = "XDG_DATA_HOME=$PWD ctx-store add; ctx-store --store :memory: add; \
        : >'file:a?b'; CTX_STORE=no ctx-store add --store 'file:a?b'; find . -size +1 -type f | sort";
    let found = sandbox.sh(elsewhere).ok();
    assert!(found.ends_with("./:memory:\n./ctxpipe/store.db\n./file:a?b\n"), "{found}");
}

#[test]
fn a_producer_that_uses_the_store_is_not_locked_out() {
    on_each_store(|sandbox| {
        let script = "{ seq 2000000; echo inner | ctx-store add; } | ctx-store add";
        let id = sandbox.sh(script).line();
        assert_eq!(sandbox.ids(), [id_of("inner\n"), id]);
    });
}
