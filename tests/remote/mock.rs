//! Enough of S3 on loopback to misbehave at a chosen moment. It keeps its objects in a team's
//! directory, so other commands can work on the same remote without it.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex};

use sha2::{Digest, Sha256};

use super::Team;
use super::seaweed::{KEY, SECRET};

pub struct Request {
    /// Such as `PUT /team/remote/head`.
    pub line: String,
    pub headers: HashMap<String, String>,
    body: Vec<u8>,
}

pub enum Act {
    Serve,
    Answer(u16, String),
    /// Carries the request out, and answers a success as if it had failed.
    LoseAnswer,
    HangUp,
    Stall,
}

pub struct Mock {
    /// Each request's line, and the bytes of its body and its answer's together.
    log: Arc<Mutex<Vec<(String, usize)>>>,
}

fn read(stream: &TcpStream) -> io::Result<Request> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> =
        (&mut reader).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let line = head.first().ok_or(io::ErrorKind::UnexpectedEof)?.replace(" HTTP/1.1", "");
    let pairs = head.iter().filter_map(|header| header.split_once(": "));
    let headers: HashMap<_, _> =
        pairs.map(|(it, value)| (it.to_lowercase(), value.to_owned())).collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |it| it.parse().unwrap())];
    reader.read_exact(&mut body).map(|()| Request { line, headers, body })
}

/// The status, the headers and the body.
fn serve(root: &Path, request: &Request) -> (u16, String, Vec<u8>) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let tag = |content: &[u8]| format!("\"{}\"", hex::encode(&Sha256::digest(content)[..16]));
    let (method, key) = request.line.split_once(" /team/").unwrap_or_default();
    let (path, header) = (root.join(key), |name: &str| request.headers.get(name));
    match (method, fs::read(&path).ok()) {
        ("PUT", Some(_)) if header("if-none-match").is_some() => (412, String::new(), Vec::new()),
        ("PUT", old)
            if header("if-match")
                .is_some_and(|it| Some(it) != old.as_deref().map(tag).as_ref()) =>
        {
            (412, String::new(), Vec::new())
        }
        ("PUT", _) => {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, &request.body).unwrap();
            (200, format!("ETag: {}\r\n", tag(&request.body)), Vec::new())
        }
        ("GET", Some(content)) => {
            let headers = format!(
                "ETag: {}\r\nLast-Modified: Mon, 01 Jan 2024 00:00:00 GMT\r\n",
                tag(&content)
            );
            let Some(range) = header("range") else { return (200, headers, content) };
            let (first, last) = range["bytes=".len()..].split_once('-').unwrap();
            let part = content[first.parse::<usize>().unwrap()..=last.parse().unwrap()].to_vec();
            (
                206,
                format!("{headers}Content-Range: bytes {first}-{last}/{}\r\n", content.len()),
                part,
            )
        }
        _ => (404, String::new(), b"<Error><Code>NoSuchKey</Code></Error>".into()),
    }
}

impl Mock {
    /// Commands of `team` then know it as `$S3`, and have it as their metadata service too.
    pub fn start(team: &mut Team, act: impl FnMut(&mut Request) -> Act + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        team.sandbox.env.extend([
            ("S3", "s3://team/remote".into()),
            ("AWS_ENDPOINT_URL", url.clone()),
            ("AWS_EC2_METADATA_SERVICE_ENDPOINT", url),
            ("AWS_ACCESS_KEY_ID", KEY.into()),
            ("AWS_SECRET_ACCESS_KEY", SECRET.into()),
        ]);
        let (log, root, act) = (Arc::default(), team.sandbox.path(""), Mutex::new(act));
        let mock = Self { log: Arc::clone(&log) };
        let answer = Arc::new(move |mut stream: TcpStream| -> io::Result<()> {
            let mut request = read(&stream)?;
            let act = (*act.lock().unwrap())(&mut request);
            let (status, headers, body) = match act {
                Act::Serve => serve(&root, &request),
                Act::Answer(status, body) => (status, String::new(), body.into()),
                Act::LoseAnswer => match serve(&root, &request) {
                    (200, ..) => (500, String::new(), Vec::new()),
                    refusal => refusal,
                },
                Act::HangUp => return Ok(()),
                Act::Stall => return stream.read(&mut [0]).map(drop),
            };
            log.lock().unwrap().push((request.line, request.body.len() + body.len()));
            let length = format!("Content-Length: {}\r\nConnection: close\r\n", body.len());
            stream.write_all(format!("HTTP/1.1 {status} -\r\n{headers}{length}\r\n").as_bytes())?;
            stream.write_all(&body)
        });
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let answer = Arc::clone(&answer);
                std::thread::spawn(move || answer(stream));
            }
        });
        mock
    }

    /// The requests that have been answered since the last call, and the bytes that they moved.
    pub fn traffic(&self) -> (usize, usize) {
        let log = std::mem::take(&mut *self.log.lock().unwrap());
        (log.len(), log.iter().map(|(_, bytes)| bytes).sum())
    }
}
