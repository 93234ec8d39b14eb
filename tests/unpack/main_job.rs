//! The README's first pipeline, with the real `claude`, mends a real bug: Django's ticket 33367.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::json;

use crate::agents::Rig;
use crate::common::{peers, project};
use crate::manual::blocks;

const TEST: &str = "import pytest\nfrom django import forms\nfrom django.conf import settings\n\n\
    settings.configure(USE_I18N=False)\n\n\ndef test_bad_url():\n    \
    with pytest.raises(forms.ValidationError):\n        forms.URLField().clean('////]@N.AN')\n";
const OLD: &str = "        if len(urlsplit(value).hostname) > 253:\n";
const NEW: &str = "        if len(urlsplit(value).hostname or '') > 253:\n";
const UNGUARDED: &str =
    "            host_match = re.search(r'^\\[(.+)\\](?::\\d{1,5})?$', urlsplit(value).netloc)\n";

/// It can quote only what the request has shown it, and drops the indentation as models do.
fn reply(request: &str) -> String {
    let is_shown = |line: &str| request.contains(json!(line).to_string().trim_matches('"'));
    if ![OLD, UNGUARDED, "<<<<<<< SEARCH", "1 failed"].into_iter().all(is_shown) {
        return "I cannot see the code that fails.".into();
    }
    let line = UNGUARDED.trim_start();
    let guarded = format!(
        "try:\n    {line}except ValueError:\n    raise ValidationError(self.message, code=self.code)\n"
    );
    let edits = [(OLD, NEW), (line, &*guarded)]
        .map(|(old, new)| super::edits::search("django/core/validators.py", old, new));
    format!(
        "`urlsplit` raises it.\n\n<edits>\n{}</edits>\n\nIt is now a `ValidationError`.",
        edits.concat()
    )
}

fn answer(mut stream: TcpStream) -> Option<()> {
    let mut reader = BufReader::new(&stream);
    let head = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let length = head
        .filter_map(|it| it.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
    let mut body = vec![0; length.last().unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let message = json!({"id": "m", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage});
    let text = reply(&String::from_utf8_lossy(&body));
    let events = [
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}),
        json!({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage}),
        json!({"type": "message_stop"}),
    ];
    let events = events
        .map(|it| format!("event: {}\ndata: {it}\n\n", it["type"].as_str().unwrap()))
        .concat();
    write!(
        stream,
        "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n{events}"
    )
    .ok()
}

#[test]
#[ignore = "needs .ci/install-project, the agent programs and a network namespace"]
fn the_first_pipeline_mends_django() {
    let rig = Rig::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, installed) = (listener.local_addr().unwrap(), peers("project"));
    std::thread::spawn(move || {
        listener.incoming().flatten().for_each(|it| _ = std::thread::spawn(|| answer(it)))
    });
    rig.sandbox.sh(&format!("cp -r '{}/django/django' .", installed.display())).ok();
    rig.sandbox.write("test_url.py", TEST);
    let set_up = format!(
        "export ANTHROPIC_BASE_URL=http://{url} PATH=\"$PATH:{}/venv/bin\"",
        installed.display()
    );
    let run = |script: &str| rig.run(&format!("{set_up}\n{script}"));

    assert_eq!(run("pytest").status, 1);
    let mended = run(&blocks(&project().join("README.md"))[0].text);
    assert_eq!(mended.status, 0, "{}", mended.stderr);
    assert_eq!(run("pytest").status, 0);
    let changed = format!("diff -rq -x __pycache__ django '{}/django/django'", installed.display());
    assert_eq!(run(&changed).text().lines().count(), 1);
    assert_eq!(run(&format!("ctx-unpack --undo && {changed}")).ok(), "");
}
