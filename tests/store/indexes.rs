//! The indexes of pins and references, the definitions of tables, and copies of the file.

use nix::sys::signal::Signal;
use serde_json::json;

use super::protocol::Client;
use super::transfer::stream;
use super::{Service, id_of, sha256, with_file};
use crate::common::{Sandbox, eventually};

const AS_FIRST_RELEASED: &str =
    "DROP TRIGGER link; DROP TRIGGER unlink; DROP TABLE links; DROP INDEX pins_by_entry";

/// Writes rows as any release does, with no thought of the indexes.
fn expire(sandbox: &Sandbox, condition: &str) {
    let rows = "SELECT hash, size, created, 1, manifest, refs, tags FROM entries";
    sandbox
        .database()
        .execute(&format!("REPLACE INTO entries {rows} WHERE {condition}"), [])
        .unwrap();
}

fn number(sandbox: &Sandbox, query: &str) -> u64 {
    sandbox.database().query_row(query, [], |row| row.get(0)).unwrap()
}

fn is_served(client: &mut Client, content: &str) -> bool {
    client.call("context/list", json!({"ids": [id_of(content)]})).get("result").is_some()
}

#[test]
fn one_entry_is_served_exactly_if_the_whole_list_has_it() {
    let (mut sandbox, mut rng) = (with_file(), fastrand::Rng::with_seed(1));
    let mut names: Vec<String> = (0..300).map(|number| number.to_string()).collect();
    let mut refs = || (0..rng.usize(..3)).map(|_| sha256(&names[rng.usize(..300)])).collect();
    let entries = stream(names.iter().map(|name| (&**name, refs())));
    sandbox.pipe(entries, &["ctx-store", "import"]).ok();
    sandbox.store(&format!("pin p {}", id_of("7"))).ok();
    expire(&sandbox, "manifest % 10 != 0");
    let served = sandbox.ids();
    assert!((40..260).contains(&served.len()), "{}", served.len());

    let server = Service::server(&mut sandbox, "--store db");
    let mut client = Client::new(&sandbox);
    let mut check = || {
        rng.shuffle(&mut names);
        for name in &names {
            assert_eq!(is_served(&mut client, name), served.contains(&id_of(name)), "{name}");
        }
        assert_eq!(client.result("context/get", json!({"ids": ["p"]}))["pins"], json!(["p"]));
        sandbox.store("verify").ok();
    };
    check();
    sandbox.database().execute_batch(AS_FIRST_RELEASED).unwrap();
    check();
    sandbox.add("new", "");
    assert!(number(&sandbox, "SELECT count(*) FROM links") > 200);
    check();
    server.stop(Signal::SIGTERM).ok();
}

#[test]
fn a_connection_sees_each_change_to_what_keeps_an_entry() {
    let mut sandbox = with_file();
    let low = sandbox.add("low", "");
    sandbox.store(&format!("pin p {}", sandbox.add("high", &format!("--ref {low}")))).ok();
    expire(&sandbox, "1");
    let _server = Service::server(&mut sandbox, "--store db");
    let mut client = Client::new(&sandbox);
    assert!(is_served(&mut client, "low"));
    sandbox.store("unpin p").ok();
    assert!(!is_served(&mut client, "low"));

    let mut set = |content: &str, refs: &[&str], ttl: f64| {
        client.result(
            "context/set",
            json!({"content": content, "refs": refs, "metadata": {"ttl": ttl}}),
        )
    };
    assert_eq!(set("low", &[], 1.5)["deduplicated"], false);
    set("top", &[&low], 4.0);
    std::thread::sleep(std::time::Duration::from_millis(1500));
    assert!(is_served(&mut client, "low") || !is_served(&mut client, "top"));
    eventually("time alone ends it", || !is_served(&mut client, "low"));
}

#[test]
fn a_damaged_definition_is_found_and_never_shown_as_sql() {
    for (sound, damaged) in [
        ("data BLOB NOT NULL", "dbta BLOB NOT NULL"),
        ("CREATE TABLE chunks (", "CREATE TABLF chunks ("),
        ("name TEXT PRIMARY", "nbme TEXT PRIMARY"),
        ("key BLOB PRIMARY", "kez BLOB PRIMARY"),
        ("tags TEXT NOT", "tags TEXU NOT"),
        ("start + 32 FROM", "start + 33 FROM"),
    ] {
        println!("{damaged}");
        let sandbox = with_file();
        sandbox.store(&format!("pin p {}", sandbox.add("content", ""))).ok();
        sandbox.write("db", bstr::ByteSlice::replace(&sandbox.read("db")[..], sound, damaged));
        sandbox.store("verify").says(1, &["the file is damaged"]);
        for command in ["get p", "list", "run true", "gc"] {
            let run = sandbox.store(command);
            assert!(run.status == 0 || run.stderr.contains("is damaged"), "{}", run.stderr);
        }
    }
    let sandbox = with_file();
    sandbox.add("high", &format!("--ref {}", sandbox.add("low", "")));
    sandbox.database().execute_batch("DELETE FROM links").unwrap();
    sandbox.store("verify").fails(1, &["the index of references"]);
}

#[test]
fn a_copy_by_vacuum_into_returns_to_wal_mode() {
    let sandbox = with_file();
    let id = sandbox.add("a", "");
    sandbox.database().execute("VACUUM INTO ?", [sandbox.path("copy").to_str()]).unwrap();
    sandbox.sh("rm db*; mv copy db").ok();
    let is_wal = || number(&sandbox, "SELECT journal_mode = 'wal' FROM pragma_journal_mode") == 1;
    assert_eq!((sandbox.store(&format!("get {id}")).ok(), is_wal()), ("a".into(), false));
    sandbox.add("b", "");
    assert_eq!((is_wal(), number(&sandbox, "PRAGMA auto_vacuum")), (true, 1));
}
