//! What the store does for the other tools, when they are given a `ctx:` source.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use base::sibling::{self, Answerer};
use base::{Error, MaxBytes, Result};
use operand::stored::{PROGRAM, request};
use store::request::{Entry, Request};
use store::{Location, Name, Store};

use crate::cli::message::watcher;

pub fn serve() -> Result<()> {
    sibling::serve(PROGRAM, watcher(), answerer())
}

pub fn answerer() -> Answerer {
    let mut open: Option<Box<dyn Store>> = None;
    Box::new(move |parts, answer| {
        let [verb, name, named_store @ ..] = parts else { return Err(sibling::unknown_request()) };
        let name = || String::from_utf8_lossy(name).parse::<Name>().map_err(Error::new);
        let store = match &mut open {
            Some(store) => store,
            None => {
                let named = named_store.first().map(|it| OsStr::from_bytes(it).to_owned());
                open.insert(Location::find(named)?.open(MaxBytes::UNLIMITED, watcher()))
            }
        };
        match *verb {
            request::GET => store.receive(&Request::get(name()?), answer),
            request::FIND | request::EXPAND => {
                let expand = *verb == request::EXPAND;
                let entries: Vec<Entry> =
                    store.ask(&Request::List { ids: vec![name()?], expand, tag: None })?;
                entries.iter().try_for_each(|entry| answer(entry.id.as_bytes()))
            }
            // Answered by two parts for each pin: its name, and its size in decimal.
            b"pins" => {
                let entries: Vec<Entry> = store.ask(&Request::list(Vec::new()))?;
                let mut pins =
                    entries.iter().flat_map(|it| it.pins.iter().map(|pin| (pin, it.size)));
                pins.try_for_each(|(pin, size)| {
                    answer(pin.as_bytes()).and_then(|()| answer(size.to_string().as_bytes()))
                })
            }
            _ => Err(sibling::unknown_request()),
        }
    })
}
