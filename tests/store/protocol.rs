//! The server, as a client of our own making sees it.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::{Service, id_of, sha256};
use crate::common::{Sandbox, noise};

pub struct Client(BufReader<UnixStream>);

fn request(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

impl Client {
    pub fn new(sandbox: &Sandbox) -> Self {
        let stream = UnixStream::connect(sandbox.path("s")).unwrap();
        stream.set_read_timeout(Some(std::time::Duration::from_secs(120))).unwrap();
        Self(BufReader::new(stream))
    }

    fn send(&mut self, line: impl AsRef<[u8]>) -> &mut Self {
        self.0.get_mut().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
        self
    }

    fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.0.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(request(method, params).to_string()).receive()
    }

    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        let response = self.call(method, params);
        assert_eq!((&response["jsonrpc"], &response["id"]), (&json!("2.0"), &json!(1)));
        response.get("result").unwrap_or_else(|| panic!("{response}")).clone()
    }
}

fn served(flags: &str) -> (Sandbox, Service, Client) {
    let mut sandbox = Sandbox::new();
    let server = Service::server(&mut sandbox, flags);
    let client = Client::new(&sandbox);
    (sandbox, server, client)
}

#[test]
fn an_empty_array_is_no_params_however_it_is_spaced() {
    let (_sandbox, _server, mut client) = served("--memory");
    let mut list = |params: &str| {
        let line =
            format!(r#"{{"jsonrpc":"2.0","id":1,"method":"context/list","params":{params}}}"#);
        client.send(line).receive()
    };
    for params in ["[]", "[ ]", " [\t\r] ", "{ }"] {
        assert_eq!(list(params)["result"], json!([]), "{params}");
    }
    assert_eq!(list("[null]")["error"]["code"], -32602);
}

#[test]
fn the_four_context_methods_have_their_documented_shapes() {
    let (_sandbox, _server, mut client) = served("--store db");
    let set = client
        .result("context/set", json!({"content": "é\n", "metadata": {"ttl": 60.5, "tags": ["t"]}}));
    let id = id_of("é\n");
    assert_eq!(
        [&set["id"], &set["hash"], &set["size"]],
        [&json!(id), &json!(sha256("é\n")), &json!(3)]
    );
    let time = |name: &str| humantime::parse_rfc3339(set[name].as_str().unwrap()).unwrap();
    assert_eq!(time("expires").duration_since(time("created")).unwrap().as_millis(), 60_500);
    assert_eq!(set["deduplicated"], false);
    assert_eq!(
        client.result("context/set", json!({"content_base64": "w6kK"}))["deduplicated"],
        true
    );
    let binary =
        client.result("context/set", json!({"content_base64": "/w==", "refs": [id]}))["id"].take();

    let got = client.result("context/get", json!({"ids": [id]}));
    assert_eq!(
        [&got["content"], &got["id"], &got["created"]],
        [&json!("é\n"), &set["id"], &set["created"]]
    );
    assert_eq!(
        client.result("context/get", json!({"ids": [id, id]})),
        json!({"content": "é\n\n\n---\n\né\n"})
    );
    let expanded = client.result("context/get", json!({"ids": [binary], "expand": true}));
    assert_eq!((&expanded["content_base64"], expanded.get("content")), (&json!("/woKw6kK"), None));

    let listed = client.result("context/list", json!({"tag": "t"}));
    assert_eq!(
        (listed.as_array().unwrap().len(), &listed[0]["id"], listed[0].get("content")),
        (1, &set["id"], None)
    );
    assert_eq!(client.call("context/delete", json!({"ids": [id]}))["error"]["code"], -32001);
    assert_eq!(
        client.result("context/delete", json!({"ids": [id, binary, "000000"]}))["deleted"],
        2
    );
    assert_eq!(client.call("context/get", json!({"ids": [id]}))["error"]["code"], -32001);
}

#[test]
fn bad_messages_get_the_standard_codes_and_the_connection_lives_on() {
    let (_sandbox, _server, mut client) = served("--memory --max-bytes 1M");
    let call = |method: &str, params: Value| request(method, params).to_string().into_bytes();
    let envelope = |members: &str| format!(r#"{{"jsonrpc":"2.0",{members}}}"#).into_bytes();
    for (line, code, id) in [
        (b"{\"jsonrpc\":".to_vec(), -32700, json!(null)),
        (b"\"\xff\"".to_vec(), -32700, json!(null)),
        (vec![b'['; 1_000_000], -32700, json!(null)),
        (vec![b' '; 3_000_000], -32600, json!(null)),
        (b"[]".to_vec(), -32600, json!(null)),
        (b"7".to_vec(), -32600, json!(null)),
        (br#"{"id":"a","method":"store/stats"}"#.to_vec(), -32600, json!("a")),
        (envelope(r#""method":1"#), -32600, json!(null)),
        (envelope(r#""id":{},"method":"store/stats""#), -32600, json!(null)),
        (envelope(r#""id":2,"method":"store/stats","params":"x""#), -32600, json!(2)),
        (envelope(r#""id":null,"method":"nothing""#), -32601, json!(null)),
        (call("Unknown", json!({"a": 1})), -32601, json!(1)),
        (call("context/get", json!({})), -32602, json!(1)),
        (call("context/get", json!({"ids": []})), -32602, json!(1)),
        (call("context/get", json!({"ids": "a".repeat(9000)})), -32602, json!(1)),
        (call("context/get", json!({"ids": ["ctx:12"]})), -32602, json!(1)),
        (call("context/get", json!([["000000"]])), -32602, json!(1)),
        (call("context/list", json!({"content": ""})), -32602, json!(1)),
        (call("context/set", json!({})), -32602, json!(1)),
        (call("context/set", json!({"content": 1})), -32602, json!(1)),
        (call("context/set", json!({"content": "", "content_base64": ""})), -32602, json!(1)),
        (call("context/set", json!({"content_base64": "?"})), -32602, json!(1)),
        (call("context/set", json!({"content": "", "ttl": 1})), -32602, json!(1)),
        (call("context/set", json!({"content": "", "metadata": {"ttl": -1}})), -32602, json!(1)),
    ] {
        let response = client.send(&line).receive();
        assert_eq!(
            (&response["error"]["code"], &response["id"]),
            (&json!(code), &id),
            "{response}"
        );
        assert!(
            response["error"]["message"].as_str().unwrap().len() < 200
                && response.get("result").is_none()
        );
    }
    assert_eq!(client.result("context/list", json!([])), json!([]));
}

#[test]
fn batches_and_notifications_follow_the_specification() {
    let (_sandbox, _server, mut client) = served("--memory");
    let set = json!({"jsonrpc": "2.0", "method": "context/set", "params": {"content": "quiet"}});
    let unknown = json!({"jsonrpc": "2.0", "method": "nothing"});
    client.send(format!("\u{feff}{set}\r")).send("").send(json!([set, unknown]).to_string());
    let big_id: Value = serde_json::from_str("123456789012345678901234567890").unwrap();
    let list = json!({"jsonrpc": "2.0", "id": big_id, "method": "context/list"});
    let streamed = request("store/export", json!({"stream": true}));
    let batch = client.send(json!([list, set, 1, streamed]).to_string()).receive();
    assert_eq!((&batch[0]["id"], &batch[0]["result"][0]["id"]), (&big_id, &json!(id_of("quiet"))));
    assert_eq!(
        [&batch[1]["error"]["code"], &batch[2]["error"]["code"], &batch[3]],
        [&json!(-32600), &json!(-32602), &json!(null)]
    );
}

#[test]
fn an_upload_with_a_hole_is_never_stored() {
    let (sandbox, _server, mut client) = served("--store db --max-bytes 1M");
    let part = json!({"content": "x".repeat(600_000)});
    for bad in [json!({"content_base64": "?"}), part.clone()] {
        client.result("upload/append", part.clone());
        assert!(client.call("upload/append", bad).get("error").is_some());
        client.call("upload/append", json!({"content": "end"}));
        assert_eq!(client.call("context/set", json!({"stream": true}))["error"]["code"], -32000);
    }
    for part in ["a", "b"] {
        client.result("upload/append", json!({"content": part}));
    }
    assert_eq!(client.result("context/set", json!({"stream": true}))["id"], id_of("ab"));
    sandbox.sh("yes | ctx-store add").fails(2, &["the upload: larger than the limit"]);
    assert_eq!(sandbox.ids(), [id_of("ab")]);
}

#[test]
fn silent_and_slow_clients_hold_up_no_other() {
    for flags in ["--store db", "--memory"] {
        let (sandbox, server, mut never_reads) = served(flags);
        let large = sandbox.add(noise(1, 4_000_000), "");
        never_reads
            .send(request("context/get", json!({"ids": [large], "stream": true})).to_string());
        let mut clients: Vec<Client> = (0..200).map(|_| Client::new(&sandbox)).collect();
        std::thread::scope(|scope| {
            for (number, client) in clients.iter_mut().enumerate() {
                match number % 5 {
                    0 => {}
                    1 => client.0.get_mut().write_all(b"{\"jsonrpc\":").unwrap(),
                    2 => _ = client.result("upload/append", json!({"content": "never finished"})),
                    _ => {
                        _ = scope.spawn(move || {
                            let id = client
                                .result("context/set", json!({"content": number.to_string()}))["id"]
                                .take();
                            assert_eq!(
                                client.result("context/get", json!({"ids": [id]}))["content"],
                                number.to_string()
                            );
                        })
                    }
                }
            }
        });
        assert_eq!(sandbox.store("gc --unpinned").ok().lines().count(), 81);
        server.stop(Signal::SIGINT).ok();
        let left = sandbox.sh("ls -A . ../home ../tmp | grep -v -e : -e '^$' || :").ok();
        assert_eq!(left, if flags == "--memory" { "" } else { "db\ndb-uses\n" });
    }
}

#[test]
fn the_socket_is_private_and_only_a_stale_one_is_replaced() {
    let (sandbox, _server, mut client) = served("--memory");
    assert_eq!(sandbox.sh("stat -c %a s").ok(), "600\n");
    sandbox.store("serve --memory --socket s").fails(2, &["s: a server is listening here already"]);
    sandbox.sh("echo mine >f; ctx-store serve --memory --socket f").fails(2, &["not a socket"]);
    sandbox.store("serve").fails(2, &["a server already"]);
    sandbox.store("serve --memory --store db").fails(2, &["rules out"]);
    assert_eq!(client.result("store/stats", json!({}))["entries"], 0);

    let script = r#"export XDG_RUNTIME_DIR=$PWD; mkfifo ready; ctx-store serve --memory >ready &
        read -r CTX_STORE <ready; ctx-store list; echo "${CTX_STORE#unix:$PWD}"; kill $!; wait $!; ls ctxpipe"#;
    assert_eq!(sandbox.sh(script).ok(), "/ctxpipe/store.sock\n");
}

#[test]
#[ignore = "needs root, to be two users"]
fn another_user_is_refused_even_where_the_mode_would_let_them_in() {
    let mut sandbox = Sandbox::unprivileged();
    let _server = Service::server(&mut sandbox, "--memory");
    let mut root = Client::new(&sandbox);
    assert_eq!(root.receive()["error"]["message"], "the server admits only its own user");
    assert_eq!(root.0.read_line(&mut String::new()).unwrap(), 0);
    let address = format!("--store={}", sandbox.env[0].1);
    Sandbox::new().run(&["ctx-store", "list", &address]).fails(2, &["another user's"]);
    sandbox.store("list").ok();
}
