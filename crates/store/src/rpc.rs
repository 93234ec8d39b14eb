//! What the two ends of the protocol share: JSON-RPC 2.0, a message a line.
//!
//! Both ends write through `UnixStream`'s `write`, which raises no SIGPIPE when the peer has gone.
//! Its `write_vectored`, and a `File` on the same socket, would.

use std::os::unix::net::UnixStream;

use base::system::platform;
use base::{Error, Kind, Watcher};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

/// The request that adds to a connection's upload.
pub const UPLOAD: &str = "upload/append";
/// The notification that carries a part of a streamed answer.
pub const DOWNLOAD: &str = "download/append";

pub const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
/// Ours, from the range that JSON-RPC leaves to servers: the two exit statuses of a failure.
pub const TROUBLE: i32 = -32000;
pub const NO: i32 = -32001;

#[derive(Debug, Serialize, Deserialize)]
pub struct Failure {
    pub code: i32,
    pub message: String,
}

impl Failure {
    pub fn new(code: i32, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }

    /// `error` as the client gets it, with its remedies in the words of the server's host.
    pub fn of(error: Error, watcher: &Watcher) -> Self {
        Self::new(if error.kind() == Kind::No { NO } else { TROUBLE }, watcher.worded(error))
    }
}

impl From<Failure> for Error {
    fn from(Failure { code, message }: Failure) -> Self {
        Self::new(message).of_kind(if code == NO { Kind::No } else { Kind::Other })
    }
}

/// The line that carries `bytes` by `UPLOAD` or `DOWNLOAD`. `id` is its member of that name, if any.
pub fn append(method: &str, id: &str, bytes: &[u8]) -> String {
    let mut line =
        format!(r#"{{"jsonrpc":"2.0",{id}"method":"{method}","params":{{"content_base64":""#);
    BASE64_STANDARD.encode_string(bytes, &mut line);
    line + "\"}}\n"
}

pub fn is_own_user(peer: &UnixStream) -> bool {
    platform::peer_user(peer).is_ok_and(|user| user == nix::unistd::geteuid())
}
