//! What the tools and the resources give.

use serde_json::json;

use super::session::{ANSWER, QUESTION, Session, write_project};
use crate::common::{Sandbox, prose};

#[test]
fn rank_and_pack_answer_a_question() {
    let sandbox = Sandbox::new();
    write_project(&sandbox);
    let mut session = Session::start(&sandbox, &[]);
    let ranked = session.call("rank", json!({"query": QUESTION}));
    assert!(ranked.starts_with("src/billing.py:1-2\tdefines parse_invoice"), "{ranked}");
    assert_eq!(session.call("rank", json!({"query": "pen", "top": 3})).lines().count(), 3);
    let narrowed = session.call("rank", json!({"query": QUESTION, "include": ["*.rs"]}));
    assert!(narrowed.starts_with("No file matches") && narrowed.contains("'*.rs' matches nothing"));

    assert!(session.call("pack", json!({"query": QUESTION})).contains(ANSWER));
    assert!(
        !session.call("pack", json!({"query": QUESTION, "exclude": "billing.py"})).contains(ANSWER)
    );
    let one = session.call("pack", json!({"paths": ["src/billing.py"], "line_numbers": true}));
    assert!(one.contains(&format!("\n2|    {ANSWER}\n")), "{one}");
    let part = session.call("pack", json!({"paths": ["src/shape_1.py:5-6,9"]}));
    assert!(part.contains("def draw_1_1(") && part.contains("def draw_1_2("), "{part}");
    assert!(part.contains("[lines 10-160 cut]"), "{part}");
    session.refuses("pack", json!({"paths": ["src/billing.py:0-1"]}), "count from 1");
    session.refuses("pack", json!({"paths": ["src/billing.py:9"]}), "no line 9");
    let outline = session.call("pack", json!({"paths": ["src/shape_1.py"], "outline": true}));
    assert!(outline.contains("def draw_1_39(pen):") && !outline.contains("pen.say"), "{outline}");
    assert_eq!(session.close().ok(), "");
}

#[test]
fn shrink_and_tokens_take_a_file_or_a_text() {
    let sandbox = Sandbox::new();
    let log = [prose(90_000), b"\nerror: the disk is on fire\n".into(), prose(90_000)].concat();
    sandbox.write("build.log", &log);
    sandbox.write("small.txt", "hello world");
    let mut session = Session::start(&sandbox, &[]);
    let shrunk = session.call("shrink", json!({"path": "build.log", "budget": 300}));
    assert!(shrunk.contains("on fire") && shrunk.contains(" cut]"), "{shrunk}");
    let asked =
        session.call("shrink", json!({"path": "build.log", "kind": "text", "query": "fire"}));
    assert!(asked.contains("on fire"));
    let page = "<h1>Setup</h1><script>track(1, 2, 3)</script>";
    assert_eq!(session.call("shrink", json!({"text": page})), "# Setup\n");

    assert_eq!(session.call("tokens", json!({"text": "hello world"})), "2\n");
    assert_eq!(
        session.call("tokens", json!({"text": "hello world", "encoding": "estimate"})),
        "3\n"
    );
    let count: u64 = sandbox.pipe(log, &["ctx-tokens"]).line().trim().parse().unwrap();
    let expected = format!("{}\ttotal, in 2 files\n{count}\tbuild.log\n2\tsmall.txt\n", count + 2);
    assert_eq!(session.call("tokens", json!({})), expected);
}

#[test]
fn answers_fit_the_cap_of_the_client_or_the_budget() {
    let sandbox = Sandbox::new();
    write_project(&sandbox);
    // It has few tokens for its size.
    let wide = |line| format!("{line}{}\"\n", " ".repeat(300));
    sandbox.write("wide.txt", (0..300).map(wide).collect::<String>());
    (0..400)
        .for_each(|file| sandbox.write(format!("many/a_long_name_for_a_pen_{file}.txt"), "pen\n"));
    let calls = [
        ("pack", json!({"query": "draw with a pen"})),
        ("pack", json!({"paths": ["wide.txt"]})),
        ("shrink", json!({"path": "wide.txt", "kind": "text"})),
        ("rank", json!({"query": "pen", "top": 999})),
        ("tokens", json!({})),
    ];
    for (client, sizes) in [("codex-mcp-client", 5_000..=9_600), ("claude-code", 10_000..=32_000)] {
        let mut session = Session::of_client(&sandbox, &[], client);
        for (tool, arguments) in calls.clone() {
            let size =
                json!(session.call(tool, arguments.clone()) + &session.footer).to_string().len()
                    - 2;
            assert!(sizes.contains(&size), "{client}, {tool} {arguments}: {size}");
        }
    }
    let mut session = Session::start(&sandbox, &["--budget", "500"]);
    for (tool, mut arguments) in calls {
        for (budget, most) in [(json!(null), 500), (json!(150), 150)] {
            arguments["budget"] = budget;
            let text = session.call(tool, arguments.clone()) + &session.footer;
            sandbox.pipe(&text, &["ctx-tokens", "--max", &most.to_string()]).ok();
        }
    }
}

#[test]
fn pins_are_resources() {
    let sandbox = Sandbox::new();
    let (before, mut session) = (sandbox.listing(), Session::start(&sandbox, &["--pins"]));
    assert_eq!(session.ask("resources/list", json!({}))["result"]["resources"], json!([]));
    assert_eq!(sandbox.listing(), before);

    sandbox.write("long", prose(200_000));
    let id = sandbox.sh("echo Be brief. | ctx-store add").line();
    sandbox
        .sh(&format!("ctx-store pin 'règles#1' {id}; ctx-store pin long $(ctx-store add long)"))
        .ok();
    let listed = session.ask("resources/list", json!({}))["result"]["resources"].take();
    assert_eq!((&listed[0]["name"], &listed[1]["name"]), (&json!("long"), &json!("règles#1")));
    let mut read = |uri: &serde_json::Value| session.ask("resources/read", json!({"uri": uri}));
    assert_eq!(read(&listed[1]["uri"])["result"]["contents"][0]["text"], "Be brief.\n");
    let long = read(&listed[0]["uri"])["result"]["contents"][0]["text"].to_string();
    assert!(long.starts_with("\"[SHRUNK]") && long.len() < 10_000);
    for uri in [&*id, "ctx://pins/other", "file://long"] {
        assert_eq!(read(&json!(uri))["error"]["code"], -32002, "{uri}");
    }

    sandbox.sh(&format!("for n in $(seq 10 59); do ctx-store pin p$n {id}; done")).ok();
    let first = session.ask("resources/list", json!({}))["result"].take();
    let second =
        session.ask("resources/list", json!({"cursor": first["nextCursor"]}))["result"].take();
    assert_eq!([&first, &second].map(|page| page["resources"].as_array().unwrap().len()), [50, 2]);
    assert!(second["nextCursor"].is_null());

    let mut closed = Session::start(&sandbox, &[]);
    assert_eq!(closed.ask("resources/list", json!({}))["result"]["resources"], json!([]));
    assert!(closed.ask("resources/read", json!({"uri": "ctx://pins/long"}))["error"].is_object());
}

#[test]
fn arguments_are_read_as_real_clients_send_them() {
    let sandbox = Sandbox::new();
    write_project(&sandbox);
    sandbox.write("[id].tsx", "error 404\n");
    let mut session = Session::start(&sandbox, &[]);
    assert_eq!(
        session.call("rank", json!({"query": "pen", "top": "5", "paths": ""})).lines().count(),
        5
    );
    assert!(session.call("rank", json!({"query": 404})).starts_with("[id].tsx"));
    let typed =
        json!({"paths": ["src/billing.py", "[id].tsx"], "line_numbers": true, "budget": 900});
    let expected = session.call("pack", typed.clone());
    for sent in [
        json!({"paths": r#"["src/billing.py", "[id].tsx"]"#, "line_numbers": "true", "budget": "900"}),
        json!({"paths": "['src/billing.py', '[id].tsx']", "line_numbers": "True", "query": null}),
        json!(typed.to_string()),
    ] {
        assert_eq!(session.call("pack", sent), expected);
    }
    assert!(session.call("pack", json!({"paths": "[id].tsx"})).contains("404"));
    assert!(
        !session
            .call("pack", json!({"query": QUESTION, "exclude": r#"["billing.py"]"#}))
            .contains(ANSWER)
    );
    assert_eq!(
        session.call("tokens", json!({"text": {"a": 1}})),
        session.call("tokens", json!({"text": r#"{"a":1}"#}))
    );
}

#[test]
fn each_parameter_has_one_type_and_says_what_it_is() {
    let tools =
        Session::start(&Sandbox::new(), &[]).ask("tools/list", json!({}))["result"]["tools"].take();
    assert!(tools[0]["description"].as_str().unwrap().starts_with("Find where to look."));
    assert_eq!(tools[0]["inputSchema"]["required"], json!(["query"]));
    for tool in tools.as_array().unwrap() {
        for (name, parameter) in tool["inputSchema"]["properties"].as_object().unwrap() {
            assert!(
                parameter["type"].is_string() && parameter["description"].is_string(),
                "{name}"
            );
        }
    }
}

#[test]
fn pack_gives_a_definition_and_its_uses() {
    let sandbox = Sandbox::new();
    write_project(&sandbox);
    sandbox.write("src/main.py", "def main():\n    print(parse_invoice(input()))\n");
    let mut session = Session::start(&sandbox, &[]);
    let one = session.call("pack", json!({"paths": ["src/shape_1.py:draw_1_7"]}));
    assert!(one.contains("line 7\"") && !one.contains("line 8\""), "{one}");
    let uses = session.call("pack", json!({"symbols": "parse_invoice"}));
    assert!(
        uses.contains(ANSWER) && uses.contains("print(parse_invoice(") && !uses.contains("pen.say"),
        "{uses}"
    );
    session.refuses("pack", json!({"paths": ["src/shape_1.py:missing"]}), "missing");
    session.refuses("pack", json!({"paths": ["/etc/passwd:root"]}), "outside the roots");
}

#[test]
#[ignore = "needs git"]
fn pack_gives_the_changes_below_the_roots_only() {
    let sandbox = Sandbox::new();
    let commit = "git add . && git -c user.name=n -c user.email=e commit -qm";
    sandbox.write("app/a.py", "old = 1\n");
    sandbox.write("hr/app/a.py", "private = 1\n");
    sandbox
        .sh(&format!("git init -q && {commit} one && echo 'then = 2' >>app/a.py && {commit} two"))
        .ok();
    sandbox
        .sh("echo 'now = 3' >>app/a.py; echo 'private = 2' | tee -a hr/app/a.py >hr/new.py")
        .ok();
    let (before, mut session) = (sandbox.listing(), Session::start(&sandbox, &["app"]));
    for (arguments, line) in [
        (json!({"changed": "HEAD"}), "+now = 3"),
        (json!({"changed": "HEAD", "paths": "a.py"}), "+now = 3"),
        (json!({"changed": "HEAD~.."}), "+then = 2"),
    ] {
        let pack = session.call("pack", arguments);
        assert!(pack.contains(line) && !pack.contains("private"), "{pack}");
    }
    for revisions in ["HEAD:hr..HEAD", "--output=ran", "nowhere"] {
        session.refuses("pack", json!({"changed": revisions}), "no such revision");
    }
    assert_eq!(sandbox.listing(), before);
}
