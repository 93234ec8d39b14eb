//! Messages, one to a line.
//!
//! The SDK's own transport is silent about a line that is not JSON, and gives up on the requests
//! that are not answered five seconds after the input ends. This one answers them all.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::{Arc, Mutex, PoisonError};

use base::{At, Error, Result};
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage, RequestId,
    ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde_json::Value;
use tokio::sync::mpsc;

const LONGEST_LINE: u64 = 16 << 20;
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
    /// `None` stands for a line that is too long.
    lines: mpsc::Receiver<Option<Vec<u8>>>,
    output: File,
    /// The requests that have yet to be answered.
    open: HashSet<RequestId>,
    failure: Failure,
}

impl Wire {
    pub fn new(input: File, output: File, failure: &Failure) -> Result<Self> {
        let ((sender, lines), of_reader) = (mpsc::channel(READ_AHEAD), failure.clone());
        let read = move || {
            if let Err(error) = read_lines(input, &sender).at("stdin") {
                of_reader.set(error);
            }
        };
        std::thread::Builder::new().spawn(read).at("stdin")?;
        Ok(Self { lines, output, open: HashSet::new(), failure: failure.clone() })
    }

    fn write(&mut self, message: &ServerJsonRpcMessage) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        self.output.write_all(&line).map_err(|error| {
            let kind = error.kind();
            self.failure.set(Error::system("stdout", error));
            kind.into()
        })
    }

    fn note(&mut self, message: &ClientJsonRpcMessage) {
        match message {
            // A subscription has no answer until it ends.
            JsonRpcMessage::Request(it)
                if !matches!(it.request, ClientRequest::SubscriptionsListenRequest(_)) =>
            {
                self.open.insert(it.id.clone());
            }
            JsonRpcMessage::Notification(it) => {
                if let ClientNotification::CancelledNotification(cancelled) = &it.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.open.remove(id);
                }
            }
            _ => {}
        }
    }
}

fn read_lines(input: File, sender: &mpsc::Sender<Option<Vec<u8>>>) -> io::Result<()> {
    let mut input = BufReader::new(input);
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(LONGEST_LINE + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let is_cut = line.len() as u64 > LONGEST_LINE && !line.ends_with(b"\n");
        if sender.blocking_send((!is_cut).then_some(line)).is_err() {
            return Ok(());
        }
        if is_cut {
            input.skip_until(b'\n')?;
        }
    }
}

enum Incoming {
    Message(Box<ClientJsonRpcMessage>),
    Bad(ErrorData, Option<RequestId>),
    /// It asks for no answer.
    Nothing,
}

fn parse(line: Option<Vec<u8>>) -> Incoming {
    let Some(line) = line else {
        let cause = format!("a message may have at most {LONGEST_LINE} bytes");
        return Incoming::Bad(ErrorData::invalid_request(cause, None), None);
    };
    let value: Value = match line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii()
    {
        [] => return Incoming::Nothing,
        json => match serde_json::from_slice(json) {
            Ok(value) => value,
            Err(error) => {
                return Incoming::Bad(
                    ErrorData::parse_error(format!("not JSON: {error}"), None),
                    None,
                );
            }
        },
    };
    let (id, has) = (value.get("id").cloned(), |key| value.get(key).is_some());
    // We ask nothing, so an answer is out of place. To reply to one could start an endless exchange.
    if !has("method") && (has("result") || has("error")) {
        return Incoming::Nothing;
    }
    let is_notification = id.is_none() && value["method"].is_string();
    match serde_json::from_value(value) {
        Ok(message @ JsonRpcMessage::Request(_)) => Incoming::Message(Box::new(message)),
        Ok(message) if is_notification => Incoming::Message(Box::new(message)),
        _ if is_notification => Incoming::Nothing,
        _ => {
            let id = id.and_then(|id| serde_json::from_value(id).ok());
            Incoming::Bad(ErrorData::invalid_request("not a request of JSON-RPC 2.0", None), id)
        }
    }
}

impl Transport<RoleServer> for Wire {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        match &message {
            JsonRpcMessage::Response(it) => _ = self.open.remove(&it.id),
            JsonRpcMessage::Error(it) => it.id.iter().for_each(|id| _ = self.open.remove(id)),
            _ => {}
        }
        std::future::ready(self.write(&message))
    }

    /// The SDK drops this future to send, and then asks again.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while !self.failure.is_set() {
            let Some(line) = self.lines.recv().await else {
                return if self.open.is_empty() { None } else { std::future::pending().await };
            };
            match parse(line) {
                Incoming::Message(message) => {
                    self.note(&message);
                    return Some(*message);
                }
                Incoming::Bad(error, id) => self.write(&JsonRpcMessage::error(error, id)).ok()?,
                Incoming::Nothing => {}
            }
        }
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
