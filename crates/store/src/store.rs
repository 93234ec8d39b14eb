//! The interface of a store, which a database and the client of a server both have.

use base::{Drain, Error, Reader, Result};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::request::Request;

/// The answer to a request, as JSON.
pub type Answer = Box<RawValue>;

/// A database file, or the client of a server.
pub trait Store: Send {
    /// `input` and `output` carry the content of the requests that have some.
    fn carry_out(
        &mut self,
        request: &Request,
        input: &mut Reader,
        output: &mut Drain,
    ) -> Result<Answer>;
}

impl dyn Store + '_ {
    pub fn ask<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T> {
        self.send(request, &mut Reader::empty())
    }

    pub fn send<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        input: &mut Reader,
    ) -> Result<T> {
        parse(&self.carry_out(request, input, &mut |_| Ok(()))?)
    }

    /// As `receive`, with the answer.
    pub fn fetch<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        output: &mut Drain,
    ) -> Result<T> {
        parse(&self.carry_out(request, &mut Reader::empty(), output)?)
    }

    /// Fails if the store cannot be read, so that a server or a mount fails at its start.
    pub fn check(&mut self) -> Result<()> {
        let nothing = Request::Recall { key: hash::Digest([0; 32]), ttl: None };
        self.receive(&nothing, &mut |_| Ok(()))
    }

    pub fn receive(&mut self, request: &Request, output: &mut Drain) -> Result<()> {
        self.carry_out(request, &mut Reader::empty(), output).map(drop)
    }
}

fn parse<T: DeserializeOwned>(answer: &Answer) -> Result<T> {
    serde_json::from_str(answer.get())
        .map_err(|error| Error::new(format!("the store's answer makes no sense: {error}")))
}

pub fn answer(value: impl serde::Serialize) -> Answer {
    serde_json::value::to_raw_value(&value).expect("every key is a string")
}

/// The ways out of the store's errors. Each caller puts them into its own words.
#[derive(Clone, Copy, Debug)]
pub enum Remedy {
    /// Remove an entry although it is pinned or referred to.
    Force,
    /// Verify the store, which is damaged somewhere.
    Verify,
    /// Verify the store, to learn which other entries are damaged.
    ListDamage,
    /// Say where the store is.
    NameStore,
    /// Say where the server is to listen.
    NameSocket,
    /// Start a server on the socket.
    StartServer,
    /// Serve a file or a store in memory, and not another server.
    ServeFileOrMemory,
}
