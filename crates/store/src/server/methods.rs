//! Turning a method and its params into a request, with content inline or streamed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use base::{Drain, Error, Held, MaxBytes, Reader, Result, Watcher, text};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::database::Database;
use crate::request::Request;
use crate::rpc::{self, Failure};
use crate::store::{Answer, Store, answer};

/// What messages call the content that a client sends in parts.
const UPLOAD: &str = "the upload";

/// An object whose members are still JSON text, so that an id comes back as it was written.
pub type Members<'a> = BTreeMap<String, &'a RawValue>;

pub enum Backend {
    /// Each client has a connection of its own to it.
    File(PathBuf),
    Memory(Box<Mutex<Database>>),
}

/// What the server keeps for one client.
pub struct Methods<'a> {
    backend: &'a Backend,
    limit: MaxBytes,
    watcher: &'a Watcher,
    database: Option<Database>,
    /// It becomes an error when a part of the upload is lost.
    upload: Option<Result<Held>>,
}

/// Why a call has no result.
enum Refusal {
    /// The call breaks the protocol's rules.
    Protocol(Failure),
    Store(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Store(error)
    }
}

/// Serde quotes what it refuses, which may be all of a client's content.
fn invalid(cause: impl ToString) -> Refusal {
    let cause = cause.to_string();
    let cause = cause.rsplit_once(" at line 1 column").map_or(&*cause, |(cause, _)| cause);
    Refusal::Protocol(Failure::new(rpc::INVALID_PARAMS, text::abridged(cause.as_bytes(), 160)))
}

fn take<T: DeserializeOwned>(params: &mut Members, name: &str) -> Result<Option<T>, Refusal> {
    let value = params.remove(name).map_or("null", RawValue::get);
    serde_json::from_str(value).map_err(|error| invalid(format_args!("{name}: {error}")))
}

fn take_content(params: &mut Members) -> Result<Vec<u8>, Refusal> {
    match (take::<String>(params, "content")?, take::<String>(params, "content_base64")?) {
        (Some(text), None) => Ok(text.into()),
        (None, Some(encoded)) => BASE64_STANDARD
            .decode(encoded)
            .map_err(|error| invalid(format_args!("content_base64: {error}"))),
        _ => Err(invalid("give either content or content_base64")),
    }
}

fn parse(method: &str, params: &Members) -> Result<Request, Refusal> {
    let request = format!(r#"{{"method":{},"params":{}}}"#, answer(method), answer(params));
    serde_json::from_str(&request).map_err(invalid)
}

impl<'a> Methods<'a> {
    pub fn new(backend: &'a Backend, limit: MaxBytes, watcher: &'a Watcher) -> Self {
        Self { backend, limit, watcher, database: None, upload: None }
    }

    /// `stream` takes content ahead of the response. There is none within a batch.
    pub fn call(
        &mut self,
        method: &str,
        params: Option<&RawValue>,
        stream: Option<&mut Drain>,
    ) -> Result<Answer, Failure> {
        self.dispatch(method, params, stream).map_err(|refusal| match refusal {
            Refusal::Protocol(failure) => failure,
            Refusal::Store(error) => Failure::of(error, self.watcher),
        })
    }

    fn dispatch(
        &mut self,
        method: &str,
        params: Option<&RawValue>,
        stream: Option<&mut Drain>,
    ) -> Result<Answer, Refusal> {
        let bare = serde_json::from_str(&format!(r#"{{"method":{}}}"#, answer(method)));
        if matches!(bare, Ok(Request::Unknown)) && method != rpc::UPLOAD {
            let method = text::excerpt(method.as_bytes());
            return Err(Refusal::Protocol(Failure::new(
                rpc::METHOD_NOT_FOUND,
                format_args!("{method}: no such method"),
            )));
        }
        let mut params: Members = match params.map(RawValue::get) {
            None => Members::new(),
            Some(text) if serde_json::from_str::<[(); 0]>(text).is_ok() => Members::new(),
            Some(text) => serde_json::from_str(text).map_err(|_| invalid("params go by name"))?,
        };
        if method == rpc::UPLOAD {
            return self.append(take_content(&mut params));
        }
        let is_streamed = take(&mut params, "stream")?.unwrap_or(false);
        let has_content = params.keys().any(|name| name.starts_with("content"));
        let content = has_content.then(|| take_content(&mut params)).transpose()?;
        let upload = if is_streamed { self.upload.take() } else { None };
        let request = parse(method, &params)?;
        if matches!(&request, Request::Get { ids, .. } if ids.is_empty()) {
            return Err(invalid("ids is empty"));
        }
        let nowhere: &mut Drain = &mut |_| Ok(());
        Ok(match (content, is_streamed) {
            (Some(content), false) if request.takes_content() => {
                let mut content = Reader::of_bytes("content".as_ref(), &content);
                self.carry_out(&request, &mut content, nowhere)?
            }
            (None, true) if request.takes_content() => {
                let upload = upload.unwrap_or_else(|| self.new_upload())?;
                match self.backend {
                    Backend::File(path) => {
                        self.database(path).take_in(&request, UPLOAD.as_ref(), upload)?
                    }
                    Backend::Memory(_) => {
                        self.carry_out(&request, &mut upload.reader(UPLOAD.as_ref())?, nowhere)?
                    }
                }
            }
            _ if request.takes_content() => {
                return Err(invalid("give one of content, content_base64 and stream"));
            }
            (None, true) if request.gives_content() => {
                let stream = stream.ok_or_else(|| invalid("a batch cannot be streamed to"))?;
                self.carry_out(&request, &mut Reader::empty(), stream)?
            }
            (None, false) if request.gives_content() => self.with_content(&request)?,
            (None, false) => self.carry_out(&request, &mut Reader::empty(), nowhere)?,
            _ => return Err(invalid(format_args!("{method} takes no content"))),
        })
    }

    fn database(&mut self, path: &Path) -> &mut Database {
        self.database.get_or_insert_with(|| Database::at(path, self.limit, self.watcher))
    }

    fn new_upload(&self) -> Result<Held> {
        match self.backend {
            Backend::File(path) => Database::at(path, self.limit, self.watcher).holder(),
            Backend::Memory(_) => Ok(Held::new(self.limit)),
        }
    }

    /// A failure sticks, so that an upload with a hole in it is never stored.
    fn append(&mut self, part: Result<Vec<u8>, Refusal>) -> Result<Answer, Refusal> {
        let upload = self.upload.take().unwrap_or_else(|| self.new_upload());
        self.spoil_upload();
        let mut upload = upload?;
        upload.push(UPLOAD.as_ref(), &part?)?;
        self.upload = Some(Ok(upload));
        Ok(answer(()))
    }

    fn spoil_upload(&mut self) {
        self.upload = Some(Err(Error::new("a part of the upload was refused")));
    }

    /// The answer, with the content as one of its members.
    fn with_content(&mut self, request: &Request) -> Result<Answer> {
        let (mut content, limit) = (Vec::new(), self.limit);
        let rest = self.carry_out(request, &mut Reader::empty(), &mut |bytes| {
            limit.check("the answer", (content.len() + bytes.len()) as u64)?;
            content.extend_from_slice(bytes);
            Ok(())
        })?;
        let mut members: Map<String, Value> = serde_json::from_str(rest.get()).unwrap_or_default();
        let (name, content) = match String::from_utf8(content) {
            Ok(text) => ("content", text),
            Err(other) => ("content_base64", BASE64_STANDARD.encode(other.as_bytes())),
        };
        members.insert(name.into(), content.into());
        Ok(answer(members))
    }

    fn carry_out(
        &mut self,
        request: &Request,
        input: &mut Reader,
        output: &mut Drain,
    ) -> Result<Answer> {
        match self.backend {
            Backend::File(path) => self.database(path).carry_out(request, input, output),
            // All clients share this one, so it is not kept while one of them takes its time.
            Backend::Memory(shared) => {
                let mut given = Held::new(self.limit);
                let mut database = shared.lock().unwrap_or_else(PoisonError::into_inner);
                let answer = database.carry_out(request, input, &mut |bytes| {
                    given.push("the answer".as_ref(), bytes)
                })?;
                drop(database);
                given.for_each_block(output).map(|()| answer)
            }
        }
    }
}
