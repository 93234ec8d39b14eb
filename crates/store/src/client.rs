//! A store behind a server.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use base::{At, BLOCK, Drain, Error, Reader, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::json;

use crate::request::Request;
use crate::rpc::{self, Failure};
use crate::store::{Answer, Remedy, Store, answer};

pub struct Client {
    socket: PathBuf,
    /// Dropped after a failure, so that the next request starts afresh.
    connection: Option<BufReader<UnixStream>>,
}

/// A response, or a part of the content that comes before it.
#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    params: Option<Part<'a>>,
    result: Option<Answer>,
    error: Option<Failure>,
}

#[derive(Deserialize)]
struct Part<'a> {
    content_base64: &'a str,
}

impl Client {
    pub fn new(socket: &Path) -> Self {
        Self { socket: socket.into(), connection: None }
    }

    fn connect(&self) -> Result<BufReader<UnixStream>> {
        let stream = UnixStream::connect(&self.socket)
            .at(&self.socket)
            .map_err(|error| error.suggest(Remedy::StartServer))?;
        match rpc::is_own_user(&stream) {
            true => Ok(BufReader::with_capacity(BLOCK, stream)),
            false => Err(Error::at(&self.socket, "the server is another user's")),
        }
    }

    /// Sends one line, and waits for its response.
    fn call(
        &self,
        connection: &mut BufReader<UnixStream>,
        request: &str,
        output: &mut Drain,
    ) -> Result<Answer> {
        let gone = || Error::at(&self.socket, "the server closed the connection");
        let garbled = || Error::at(&self.socket, "the answer is not that of a ctx-store server");
        connection.get_mut().write_all(request.as_bytes()).map_err(|_| gone())?;
        let mut line = Vec::new();
        loop {
            line.clear();
            if connection.read_until(b'\n', &mut line).is_err() || !line.ends_with(b"\n") {
                return Err(gone());
            }
            match serde_json::from_slice(&line).map_err(|_| garbled())? {
                Message { error: Some(failure), .. } => return Err(failure.into()),
                Message { params: Some(part), .. } => {
                    output(&BASE64_STANDARD.decode(part.content_base64).map_err(|_| garbled())?)?;
                }
                Message { result, .. } => return Ok(result.unwrap_or_else(|| answer(()))),
            }
        }
    }
}

impl Store for Client {
    fn carry_out(
        &mut self,
        request: &Request,
        input: &mut Reader,
        output: &mut Drain,
    ) -> Result<Answer> {
        let mut connection = self.connection.take().map_or_else(|| self.connect(), Ok)?;
        let mut message = json!(request);
        (message["jsonrpc"], message["id"]) = (json!("2.0"), json!(0));
        if request.takes_content() {
            input.for_each_block(|block| {
                let line = rpc::append(rpc::UPLOAD, r#""id":0,"#, block);
                self.call(&mut connection, &line, output).map(drop)
            })?;
        }
        if request.takes_content() || request.gives_content() {
            message["params"]["stream"] = json!(true);
        }
        let answer = self.call(&mut connection, &format!("{message}\n"), output)?;
        self.connection = Some(connection);
        Ok(answer)
    }
}
