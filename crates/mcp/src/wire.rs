//! Messages and batches of them, one to a line.
//!
//! The SDK's own transport is silent about a line that is not JSON, and gives up on the requests
//! that are not answered five seconds after the input ends. This one answers them all.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::{Arc, Mutex, PoisonError};

use base::{At, Error, Result};
use bstr::ByteSlice;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage, ProtocolVersion,
    RequestId, ServerJsonRpcMessage, ServerResult,
};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde_json::Value;
use tokio::sync::mpsc;

use crate::arguments::unquoted;

const LONGEST_LINE: u64 = 16 << 20;
/// How much is kept of each end of a longer one.
const KEPT: usize = 1024;
/// So many lines are read ahead, for a client that writes much before it reads.
const READ_AHEAD: usize = 4096;

/// The first failure to read or write.
#[derive(Clone, Default)]
pub struct Failure(Arc<Mutex<Option<Error>>>);

impl Failure {
    fn set(&self, error: Error) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
    }

    fn is_set(&self) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).is_some()
    }

    pub fn take(&self) -> Option<Error> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

pub struct Wire {
    lines: mpsc::Receiver<Line>,
    output: File,
    /// Messages that are read, and not yet handed on.
    waiting: VecDeque<ClientJsonRpcMessage>,
    /// The requests that have yet to be answered, each with the number of its batch.
    open: HashMap<RequestId, Option<usize>>,
    /// The answers so far, of each batch that is not complete.
    batches: HashMap<usize, Vec<ServerJsonRpcMessage>>,
    /// How many batches there have been. `None` in a version of the protocol that has none.
    batch_count: Option<usize>,
    failure: Failure,
}

/// The JSON of a line, or why there is none and the id that could be made out.
type Line = Result<Value, (ErrorData, Option<RequestId>)>;

impl Wire {
    pub fn new(input: File, output: File, failure: &Failure) -> Result<Self> {
        let ((sender, lines), of_reader) = (mpsc::channel(READ_AHEAD), failure.clone());
        let read = move || read_lines(input, &sender).at("stdin").map_err(|it| of_reader.set(it));
        std::thread::Builder::new().spawn(read).at("stdin")?;
        let (waiting, open, batches) = Default::default();
        Ok(Self {
            lines,
            output,
            waiting,
            open,
            batches,
            batch_count: None,
            failure: failure.clone(),
        })
    }

    fn write(&mut self, message: &impl serde::Serialize) {
        let line = serde_json::to_string(message).map_err(io::Error::from);
        if let Err(error) = line.and_then(|line| self.output.write_all((line + "\n").as_bytes())) {
            self.failure.set(Error::system("stdout", error));
        }
    }

    fn answer(&mut self, message: ServerJsonRpcMessage, batch: Option<usize>) {
        match batch {
            Some(batch) => self.batches.entry(batch).or_default().push(message),
            None => self.write(&message),
        }
    }

    /// A batch is answered in one array, once all its requests are answered or cancelled.
    fn write_complete_batches(&mut self) {
        let is_complete =
            |batch: &usize, _: &mut _| !self.open.values().any(|it| *it == Some(*batch));
        for (_, answers) in Vec::from_iter(self.batches.extract_if(is_complete)) {
            self.write(&answers);
        }
    }

    fn take_in(&mut self, mut value: Value, batch: Option<usize>) {
        if let Some(arguments) = value.pointer_mut("/params/arguments") {
            *arguments = unquoted(arguments.take());
        }
        let (id, has) = (value.get("id").cloned(), |key| value.get(key).is_some());
        // To reply to a bad answer could start an endless exchange.
        let needs_no_answer = if has("method") {
            id.is_none() && value["method"].is_string()
        } else {
            has("result") || has("error")
        };
        let message = match serde_json::from_value(value) {
            Ok(message @ JsonRpcMessage::Request(_)) => message,
            Ok(message) if needs_no_answer => message,
            _ if needs_no_answer => return,
            _ => {
                let error = ErrorData::invalid_request("not a request of JSON-RPC 2.0", None);
                let id = id.and_then(|id| serde_json::from_value(id).ok());
                return self.answer(JsonRpcMessage::error(error, id), batch);
            }
        };
        match &message as &ClientJsonRpcMessage {
            // A subscription has no answer until it ends.
            JsonRpcMessage::Request(it)
                if !matches!(it.request, ClientRequest::SubscriptionsListenRequest(_)) =>
            {
                self.open.insert(it.id.clone(), batch);
            }
            JsonRpcMessage::Notification(it) => {
                if let ClientNotification::CancelledNotification(cancelled) = &it.notification {
                    cancelled.params.request_id.iter().for_each(|id| _ = self.open.remove(id));
                }
            }
            _ => {}
        }
        self.waiting.push_back(message);
    }
}

fn read_lines(input: File, sender: &mpsc::Sender<Line>) -> io::Result<()> {
    let mut input = BufReader::new(input);
    let mut read =
        |line: &mut Vec<u8>| input.by_ref().take(LONGEST_LINE + 1).read_until(b'\n', line);
    loop {
        let mut line = Vec::new();
        let count = read(&mut line)?;
        let parsed = if count as u64 > LONGEST_LINE && !line.ends_with(b"\n") {
            // The id stands at one end or the other, so only the middle is dropped.
            while !line.ends_with(b"\n") && read(&mut line)? > 0 {
                line.drain(KEPT..line.len() - KEPT);
            }
            let cause = format!("a message may have at most {LONGEST_LINE} bytes");
            Err((ErrorData::invalid_request(cause, None), id_in(&line)))
        } else {
            match line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii() {
                [] if count == 0 => return Ok(()),
                [] => continue,
                json => serde_json::from_slice(json)
                    .or_else(|_| serde_json::from_str(&mended(json)))
                    .map_err(|error| {
                        (ErrorData::parse_error(format!("not JSON: {error}"), None), id_in(json))
                    }),
            }
        };
        if sender.blocking_send(parsed).is_err() {
            return Ok(());
        }
    }
}

/// `json` with U+FFFD for half a character, which JavaScript sends where it has cut a string.
fn mended(json: &[u8]) -> String {
    let unit = |escape: &str| u16::from_str_radix(escape.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut json, mut at) = (String::from_utf8_lossy(json).into_owned().into_bytes(), 0);
    while let Some(found) = json.get(at..).and_then(|rest| rest.find_byte(b'\\')) {
        at += found;
        let units = [at, at + 6].map(|at| unit(json.get(at..at + 6)?.to_str().ok()?));
        match units {
            [Some(0xd800..0xdc00), Some(0xdc00..0xe000)] => at += 6,
            [Some(0xd800..0xe000), _] => json[at..at + 6].copy_from_slice(b"\\ufffd"),
            _ => {}
        }
        at += 2;
    }
    String::from_utf8_lossy(&json).into()
}

/// The id of a request that cannot be parsed, so that its sender does not wait for ever.
fn id_in(line: &[u8]) -> Option<RequestId> {
    let value = line.rsplit_once_str("\"id\"")?.1.trim_ascii_start().strip_prefix(b":")?;
    serde_json::Deserializer::from_slice(value).into_iter().next()?.ok()
}

impl Transport<RoleServer> for Wire {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let id = match &message {
            JsonRpcMessage::Response(it) => {
                if let ServerResult::InitializeResult(agreed) = &it.result {
                    self.batch_count =
                        (agreed.protocol_version < ProtocolVersion::V_2025_06_18).then_some(0);
                }
                Some(&it.id)
            }
            JsonRpcMessage::Error(it) => it.id.as_ref(),
            _ => None,
        };
        let batch = id.and_then(|id| self.open.remove(id)).flatten();
        self.answer(message, batch);
        self.write_complete_batches();
        std::future::ready(if self.failure.is_set() {
            Err(io::ErrorKind::Other.into())
        } else {
            Ok(())
        })
    }

    /// The SDK drops this future to send, and then asks again.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while self.waiting.is_empty() && !self.failure.is_set() {
            match (self.lines.recv().await, self.batch_count) {
                (None, _) if self.open.is_empty() => break,
                (None, _) => std::future::pending().await,
                (Some(Ok(Value::Array(batch))), Some(count)) if !batch.is_empty() => {
                    self.batch_count = Some(count + 1);
                    batch.into_iter().for_each(|value| self.take_in(value, Some(count)));
                }
                (Some(Ok(value)), _) => self.take_in(value, None),
                (Some(Err((error, id))), _) => self.answer(JsonRpcMessage::error(error, id), None),
            }
            self.write_complete_batches();
        }
        self.waiting.pop_front()
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
