//! Faults are loud and harmless.

use nix::sys::signal::Signal;

use super::{Service, id_of, sha256, with_file};
use crate::common::{Sandbox, noise, prose};

const COMMANDS: [&str; 9] = [
    "add /dev/null",
    "get 000000",
    "list",
    "stats",
    "gc",
    "verify",
    "export",
    "run true",
    "serve --socket s",
];

#[test]
fn a_file_that_is_not_a_store_or_is_newer_is_refused_untouched() {
    let is_refused = |sandbox: &Sandbox, cause: &str| {
        let before = (sandbox.read("db"), sandbox.listing());
        for command in COMMANDS {
            sandbox.store(command).fails(2, &["db: ", cause]);
        }
        assert!(before == (sandbox.read("db"), sandbox.listing()));
    };
    for content in [&b"\n"[..], b"my notes\n", &prose(50_000)] {
        let sandbox = with_file();
        sandbox.write("db", content);
        is_refused(&sandbox, "not a ctx-store database");
    }
    let sandbox = with_file();
    sandbox.database().execute_batch("CREATE TABLE mine (a)").unwrap();
    is_refused(&sandbox, "not a ctx-store database");

    let sandbox = with_file();
    sandbox.add("a", "");
    sandbox.database().pragma_update(None, "user_version", 2).unwrap();
    is_refused(&sandbox, "format version 2, not 1; upgrade");

    for place in [".", "/dev/null"] {
        sandbox.store(&format!("--store {place} add")).fails(2, &["not a ctx-store database"]);
    }
    sandbox.store("--store db/below add").fails(2, &["db"]);
    sandbox.store("--store unix:absent list").fails(2, &["absent: No such file", "serve"]);
}

#[test]
fn the_store_is_never_its_own_input_or_output() {
    let sandbox = with_file();
    let id = sandbox.add("a", "");
    for command in ["add db", "add <db", "import db", "export -o db", "list >>db"] {
        sandbox.store(command).fails(2, &["part of the store itself"]);
    }
    assert_eq!(sandbox.ids(), [id]);
}

#[test]
fn a_read_only_store_is_read_and_not_written() {
    for locked in ["d/db", "d", "d d/*"] {
        let mut sandbox = Sandbox::unprivileged();
        sandbox.env = vec![("CTX_STORE", "d/db".into())];
        let id = sandbox.add("a", "");
        sandbox.sh(&format!("chmod a-w {locked}")).ok();
        let before = sandbox.listing();
        assert_eq!(sandbox.store(&format!("get {id}")).ok(), "a");
        for command in ["add /dev/null".into(), format!("rm {id}"), "gc".into()] {
            sandbox.store(&command).fails(2, &["d/db: the store is read-only"]);
        }
        assert_eq!(sandbox.listing(), before);
        sandbox.sh("chmod -R u+w d; chmod 0 d/db; ctx-store list").fails(2, &["Permission denied"]);
        sandbox.sh("chmod 600 d/db; ctx-store add").ok();
    }
}

#[test]
#[ignore = "needs unshare, and the right to make namespaces"]
fn a_full_disk_loses_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("large", noise(1, 9_000_000));
    let script = r#"mkdir d; mount -t tmpfs -o size=1m none d; export CTX_STORE=d/db; exec 2>&1
        id=$(echo old | ctx-store add)
        ctx-store add large; echo $?; cat large | ctx-store add; echo $?
        cat /dev/zero >d/fill 2>&-; echo new | ctx-store add; echo $?; ctx-store get $id
        rm d/fill; ctx-store verify && echo new | ctx-store add && ctx-store list | wc -l"#;
    let full = |place: &str| format!("ctx-store: {place}: No space left on device\n2\n");
    assert_eq!(
        sandbox.run(&["unshare", "-rm", "sh", "-c", script]).ok(),
        [full("d/db"), full("d"), full("d/db"), format!("old\n{}\n2\n", id_of("new\n"))].concat()
    );
}

fn flip(sandbox: &Sandbox, at: usize) {
    let mut file = sandbox.read("db");
    file[at] ^= 0x10;
    sandbox.write("db", file);
}

#[test]
fn a_flipped_byte_is_found_named_and_healed() {
    for is_served in [false, true] {
        let mut sandbox = with_file();
        let first = noise(1, 2_000_000);
        let [hit, also_hit, spared] = [&first, &[&first[..], b"more"].concat(), &noise(2, 9000)]
            .map(|it| sandbox.add(it, ""));
        // Noise is kept as it is, so it can be found in the file.
        flip(
            &sandbox,
            memchr::memmem::find(&sandbox.read("db"), &first[1_500_000..][..16]).unwrap(),
        );
        let _server = is_served.then(|| Service::server(&mut sandbox, "--store db"));

        let got = sandbox.store(&format!("get {hit}"));
        assert!(got.stdout.len() <= 1_500_000 && first.starts_with(&got.stdout));
        got.says(2, &[&format!("{hit}: the stored content is damaged"), "add it again"]);
        sandbox.store("export -o out").fails(2, &["damaged"]);
        sandbox.sh(&format!("ctx-launch -c {hit} -- wc")).fails(125, &["damaged"]);
        let named = sandbox.store("verify").says(1, &["damage touches 2 ids"]);
        assert!(named.contains(&hit) && named.contains(&also_hit) && !named.contains(&spared));

        sandbox.add(&first, "");
        sandbox.store("verify").ok();
        assert!(sandbox.store(&format!("get {also_hit}")).bytes().starts_with(&first));
    }
}

#[test]
fn damage_to_any_table_is_healed_by_adding_again() {
    for damage in [
        "DELETE FROM chunks WHERE id = 2",
        "UPDATE chunks SET size = 5 WHERE id = 2",
        "UPDATE chunks SET data = 7 WHERE id = 2",
        "UPDATE chunks SET data = (SELECT data FROM chunks WHERE id = 3) WHERE id = 2",
        "UPDATE manifests SET chunks = x'0100000000000000' WHERE id = 2",
        "DELETE FROM manifests WHERE id = 2",
        "UPDATE entries SET manifest = 1",
        "UPDATE entries SET size = 'large' WHERE manifest = 2",
        "UPDATE entries SET size = 3 WHERE manifest = 2; UPDATE chunk_ids SET chunk = 1",
    ] {
        println!("{damage}");
        let (sandbox, content) = (with_file(), noise(1, 50_000));
        let (other, id) = (sandbox.add("other", ""), sandbox.add(&content, ""));
        sandbox.database().execute_batch(damage).unwrap();
        sandbox.store(&format!("get {id}")).fails(2, &["damaged"]);
        assert_eq!(sandbox.store("verify").says(1, &["1 id"]), format!("{id}\n"));
        sandbox.add(&content, "");
        sandbox.sh("ctx-store gc && ctx-store verify").ok();
        assert!(sandbox.store(&format!("get {id} {other}")).bytes().ends_with(b"---\n\nother"));
    }
}

#[test]
fn a_pin_or_reference_to_a_lost_entry_is_damage() {
    let sandbox = with_file();
    let lost = sandbox.add("lost", "");
    let top = sandbox.add("top", &format!("--ref {lost}"));
    sandbox.store(&format!("pin name {lost}")).ok();
    sandbox.database().execute_batch("DELETE FROM entries WHERE size = 4").unwrap();
    assert_eq!(sandbox.store("verify").says(1, &["2 ids"]), format!("{top}\nctx:name\n"));
    sandbox.store(&format!("get --expand {top}")).fails(2, &["damaged"]);
    sandbox.add("lost", "");
    sandbox.store("verify").ok();
}

#[test]
fn the_list_of_a_plain_no_reaches_its_file() {
    let sandbox = with_file();
    let [kept, dropped] = ["kept", "dropped"].map(|it| sandbox.add(it, ""));
    sandbox.store(&format!("pin k {kept}")).ok();
    sandbox.store("gc --max-size 1 -o list").fails(1, &["bytes stay"]);
    assert_eq!(sandbox.read("list"), format!("{dropped}\n").as_bytes());

    sandbox.database().execute_batch("UPDATE chunks SET data = x'00'").unwrap();
    sandbox.store("verify -o list").fails(1, &["1 id"]);
    assert_eq!(sandbox.read("list"), format!("{kept}\n").as_bytes());
}

#[test]
#[cfg(target_os = "linux")]
fn what_gc_has_dropped_is_told_even_if_its_output_fails() {
    let sandbox = with_file();
    let id = sandbox.add("a", "");
    let run = sandbox.store("gc --unpinned -o /dev/full");
    assert!(run.status == 2 && run.stderr.contains(&format!("dropped {id}")), "{}", run.stderr);
}

#[test]
fn a_damaged_result_is_run_again() {
    let sandbox = with_file();
    sandbox.store("run echo result").ok();
    sandbox.database().execute_batch("UPDATE chunks SET data = x'00'").unwrap();
    assert_eq!(sandbox.store("run echo result").says(0, &["damaged", "running"]), "result\n");
    assert_eq!(sandbox.store("run echo result").ok(), "result\n");
}

#[test]
fn wherever_a_byte_flips_get_is_right_or_fails() {
    let (sandbox, content) = (with_file(), prose(60_000));
    let id = sandbox.add(&content, "--tag a");
    sandbox.store(&format!("pin name {id}")).ok();
    let (sound, mut rng) = (sandbox.read("db"), fastrand::Rng::with_seed(1));
    let in_use: Vec<usize> = (0..sound.len()).filter(|&at| sound[at] != 0).collect();
    let mut failures = 0;
    for round in 0..200 {
        sandbox.sh("rm -f db-*").ok();
        sandbox.write("db", &sound);
        // Every other flip is in a page's header.
        let header = rng.usize(..sound.len() / 4096) * 4096 + rng.usize(..12);
        flip(&sandbox, if round % 2 == 0 { header } else { in_use[rng.usize(..in_use.len())] });
        let (got, verified) = (sandbox.store("get name"), sandbox.store("verify"));
        assert!((0..=2).contains(&verified.status), "{}", verified.stderr);
        match got.status {
            0 => assert!(got.stdout == content),
            status @ (1 | 2) => {
                assert!(status == 1 || verified.status != 0, "{}", got.stderr);
                got.fails(status, &["ctx-store: "]);
                failures += 1;
            }
            other => panic!("status {other}: {}", got.stderr),
        }
    }
    assert!(failures > 50, "{failures}");
}

#[test]
fn two_contents_with_one_short_id_are_not_confused() {
    // Finding a real pair takes 2³² hashes, so the twin's row is forged.
    let (sandbox, hash) = (with_file(), sha256("real"));
    sandbox.add("twin", "");
    let twin = format!("{}{}", &hash[..16], "0".repeat(48));
    sandbox.database().execute_batch(&format!("UPDATE entries SET hash = x'{twin}'")).unwrap();
    assert_eq!(sandbox.add("real", ""), format!("ctx:{hash}"));
    assert_eq!(sandbox.ids(), [format!("ctx:{twin}"), format!("ctx:{hash}")]);
    sandbox.store(&format!("get {}", id_of("real"))).fails(2, &["ambiguous", &twin, &hash]);
    assert_eq!(sandbox.store(&format!("get {hash}")).ok(), "real");
}

#[test]
fn a_server_that_is_killed_has_lost_no_write_that_it_acknowledged() {
    let mut sandbox = Sandbox::new();
    let server = Service::server(&mut sandbox, "--store db");
    let mut client = super::protocol::Client::new(&sandbox);
    let id = client.result("context/set", serde_json::json!({"content": "kept"}))["id"].take();
    server.stop(Signal::SIGKILL);
    sandbox.store("list").fails(2, &["Connection refused"]);
    let _in_place_of_the_stale_socket = Service::server(&mut sandbox, "--store db");
    assert_eq!(sandbox.store(&format!("get {id}")).ok(), "kept");
}
