//! Reading and answering one client's messages, in JSON-RPC 2.0.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::os::unix::net::UnixStream;

use base::{At, Drain, MaxBytes, Watcher};
use serde_json::value::RawValue;

use super::methods::{Members, Methods};
use crate::rpc::{self, Failure};
use crate::store::{Answer, answer};

/// Answers `client` until it leaves.
pub fn serve(
    client: &UnixStream,
    mut methods: Methods,
    limit: MaxBytes,
    watcher: &Watcher,
) -> io::Result<()> {
    let (mut lines, mut out) = (BufReader::new(client), BufWriter::new(client));
    loop {
        let mut line = Vec::new();
        if (&mut lines).take(limit.0 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let size = line.strip_suffix(b"\n").unwrap_or(&line).len() as u64;
        if let Err(error) = limit.check("the line", size) {
            drop(line);
            let refusal = Failure::new(rpc::INVALID_REQUEST, watcher.worded(error));
            writeln!(out, "{}", response(None, Err(refusal)))?;
            out.flush()?;
            lines.skip_until(b'\n')?;
            continue;
        }
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        if !line.is_empty() {
            answer_line(line, &mut methods, &mut out)?;
            out.flush()?;
        }
    }
}

fn answer_line(line: &[u8], methods: &mut Methods, out: &mut impl Write) -> io::Result<()> {
    let parsed = match line.starts_with(b"[") {
        true => serde_json::from_slice::<Vec<&RawValue>>(line).map(|batch| (batch, true)),
        false => serde_json::from_slice::<&RawValue>(line).map(|one| (vec![one], false)),
    };
    let refusal = match parsed {
        Err(error) => Failure::new(rpc::PARSE_ERROR, format_args!("not JSON: {error}")),
        Ok((batch, _)) if batch.is_empty() => Failure::new(rpc::INVALID_REQUEST, "an empty batch"),
        Ok((batch, true)) => return answer_batch(&batch, methods, out),
        Ok((one, false)) => {
            let mut stream = |bytes: &[u8]| {
                out.write_all(rpc::append(rpc::DOWNLOAD, "", bytes).as_bytes()).at("the client")
            };
            let response = answer_message(one[0], methods, Some(&mut stream));
            return response.map_or(Ok(()), |response| writeln!(out, "{response}"));
        }
    };
    writeln!(out, "{}", response(None, Err(refusal)))
}

/// A batch of notifications alone gets no answer at all.
fn answer_batch(
    batch: &[&RawValue],
    methods: &mut Methods,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut before = '[';
    for response in batch.iter().filter_map(|message| answer_message(message, methods, None)) {
        write!(out, "{}{response}", std::mem::replace(&mut before, ','))?;
    }
    if before == ',' { writeln!(out, "]") } else { Ok(()) }
}

/// `None` for a notification.
fn answer_message(
    message: &RawValue,
    methods: &mut Methods,
    stream: Option<&mut Drain>,
) -> Option<String> {
    let members: Members = serde_json::from_str(message.get()).unwrap_or_default();
    let string = |name: &str| serde_json::from_str::<String>(members.get(name)?.get()).ok();
    let (id, params) = (members.get("id").copied(), members.get("params").copied());
    let has_bad_id = id.is_some_and(|id| id.get().starts_with(['{', '[', 't', 'f']));
    let cause = match string("method") {
        _ if has_bad_id => "an id is a string, a number or null",
        _ if string("jsonrpc").is_none_or(|version| version != "2.0") => {
            r#"a request is an object with "jsonrpc":"2.0""#
        }
        _ if params.is_some_and(|params| !params.get().starts_with(['{', '['])) => {
            "params must be an object"
        }
        None => "a request has a method, which is a string",
        Some(method) => {
            let outcome = methods.call(&method, params, stream);
            return id.map(|id| response(Some(id), outcome));
        }
    };
    Some(response(id.filter(|_| !has_bad_id), Err(Failure::new(rpc::INVALID_REQUEST, cause))))
}

pub fn response(id: Option<&RawValue>, outcome: Result<Answer, Failure>) -> String {
    let id = id.map_or("null", RawValue::get);
    match outcome {
        Ok(result) => format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#),
        Err(failure) => format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{}}}"#, answer(failure)),
    }
}
