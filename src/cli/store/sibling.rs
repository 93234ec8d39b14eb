//! What `ctx-store` does for `ctx-launch` and `ctx-pack`, when they are given a `ctx:` source.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use base::{Error, MaxBytes, Result, sibling};
use operand::stored::{PROGRAM, request};
use store::request::{Entry, Request};
use store::{Name, Store};

use super::options::locate;
use crate::cli::message::watcher;

pub fn serve() -> Result<()> {
    let mut open: Option<Box<dyn Store>> = None;
    sibling::serve(PROGRAM, watcher(), |parts, answer| {
        let [verb, name, named_store @ ..] = parts else { return Err(sibling::unknown_request()) };
        let name: Name = String::from_utf8_lossy(name).parse().map_err(Error::new)?;
        let store = match &mut open {
            Some(store) => store,
            None => {
                let named = named_store.first().map(|it| OsStr::from_bytes(it).to_owned());
                open.insert(locate(named)?.open(MaxBytes::UNLIMITED, watcher()))
            }
        };
        match *verb {
            request::GET => store.receive(&Request::get(name), answer),
            request::FIND | request::EXPAND => {
                let expand = *verb == request::EXPAND;
                let entries: Vec<Entry> =
                    store.ask(&Request::List { ids: vec![name], expand, tag: None })?;
                entries.iter().try_for_each(|entry| answer(entry.id.as_bytes()))
            }
            _ => Err(sibling::unknown_request()),
        }
    })
}
