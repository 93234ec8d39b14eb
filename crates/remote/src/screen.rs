//! Keeping vendors' tokens and private keys off a remote, where a whole team could read them.

use std::ffi::OsStr;

use base::{Drain, Error, Kind, Result};
use hash::Digest;
use hashbrown::HashMap;
use secrets::TokenSearch;
use store::request::Request;
use store::{PinName, Tag};

use crate::layout::catalog::Record;
use crate::local::{Local, Pins};
use crate::objects::Remedy;

/// Fails if what `read` gives to its drain has a secret.
pub fn check(place: impl AsRef<OsStr>, read: impl FnOnce(&mut Drain) -> Result<()>) -> Result<()> {
    let (mut search, mut found) = (TokenSearch::default(), None);
    read(&mut |block| {
        found = found.take().or_else(|| search.feed(block));
        Ok(())
    })?;
    found.or_else(|| search.finish()).map_or(Ok(()), |finding| {
        let cause = format_args!("it has {finding}, so nothing was sent to the remote");
        Err(Error::at(place, cause).of_kind(Kind::No).suggest(Remedy::SendSecret))
    })
}

/// Checks all that a push writes: tags, pins' names, and the content of each entry that `is_new`.
pub fn push(
    local: &mut Local,
    records: &[Record],
    is_new: impl Fn(Digest) -> bool,
    pins: &Pins,
) -> Result<()> {
    let names: Vec<&str> = pins.keys().map(PinName::as_str).collect();
    check("the list of pins", |each| each(names.join("\n").as_bytes()))?;
    let pin_of: HashMap<&Digest, &PinName> = pins.iter().map(|(pin, hash)| (hash, pin)).collect();
    for Record { hash, tags, .. } in records {
        let tags: Vec<&str> = tags.iter().map(Tag::as_str).collect();
        check(format!("the list of tags of {}", hash.id()), |each| {
            each(tags.join("\n").as_bytes())
        })?;
        if is_new(*hash) {
            let name =
                pin_of.get(hash).map_or_else(|| hash.id(), |it| format!("ctx:{}", it.as_str()));
            check(name, |each| local.store.receive(&Request::get((*hash).into()), each))?;
        }
    }
    Ok(())
}
