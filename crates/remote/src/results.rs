//! The shared result cache. A result is one object of its own, so that finding or keeping it takes
//! one request however much the remote holds, and never waits for a push.

use std::io::Write;
use std::path::Path;

use base::{At, Error, Held, Kind, MaxBytes, Reader, Result};
use hash::Digest;
use serde::{Deserialize, Serialize};
use store::{Moment, Ttl};

use crate::layout::head::{line, split_line};
use crate::remote::Remote;
use crate::{overlap, screen};

pub const FOLDER: &str = "results";
/// After compression.
const LARGEST: usize = 64 << 20;
const LONGEST_HEADER: u64 = 512;

/// The first line. A zstd frame of the output follows it.
#[derive(Serialize, Deserialize)]
struct Header {
    key: Digest,
    hash: Digest,
    size: u64,
    created: Moment,
    expires: Option<Moment>,
}

impl Header {
    fn has_expired(&self) -> bool {
        self.expires.is_some_and(|expires| expires <= Moment::now())
    }
}

fn object(key: Digest) -> String {
    format!("{FOLDER}/{key}")
}

impl Remote {
    /// The output that is kept under `key`, if it is younger than `ttl`. Damage is a warning, as a
    /// new result can take its place.
    pub fn recall(&self, key: Digest, ttl: Option<Ttl>, limit: MaxBytes) -> Result<Option<Held>> {
        if self.head()?.is_none() {
            return Ok(None);
        }
        let Some(bytes) = self.objects.get(&object(key))? else { return Ok(None) };
        let (place, (first, frame)) = (Path::new(&self.name).join(object(key)), split_line(&bytes));
        if let Some(header) = serde_json::from_slice(first).ok().filter(|it: &Header| it.key == key)
        {
            let is_too_old = ttl.is_some_and(|ttl| header.created.after(ttl) <= Moment::now());
            if header.has_expired() || is_too_old {
                return Ok(None);
            }
            limit.check(&place, header.size)?;
            let mut output = Held::new(MaxBytes(header.size));
            let content = zstd::Decoder::with_buffer(frame).at(&place)?;
            let read = Reader::of_sized(place.as_ref(), content, header.size)
                .for_each_block(|block| output.push(place.as_ref(), block));
            if read.is_ok() && Digest::of_held(&output)? == header.hash {
                return Ok(Some(output));
            }
        }
        self.watcher.warn(Error::at(place, "the result is damaged, and is not used"));
        Ok(None)
    }

    /// Refuses an output that has a secret, unless `sends_secrets`.
    pub fn remember(
        &self,
        key: Digest,
        output: &Held,
        (created, expires): (Moment, Option<Moment>),
        sends_secrets: bool,
    ) -> Result<()> {
        if !sends_secrets {
            screen::check("the output", |each| output.for_each_block(each))?;
        }
        let (hash, size) = (Digest::of_held(output)?, output.size());
        let header = line(&Header { key, hash, size, created, expires });
        let mut encoder = zstd::Encoder::new(header, 1).at(&self.name)?;
        output.for_each_block(|block| match encoder.get_ref().len() > LARGEST {
            true => Err(Error::at(&self.name, "the result is over 64 MiB after compression")
                .of_kind(Kind::TooLarge)),
            false => encoder.write_all(block).at(&self.name),
        })?;
        self.retry(|| self.head()?.map_or_else(|| self.create(), Ok))?;
        self.objects.put(&object(key), encoder.finish().at(&self.name)?.into())
    }

    /// A result that is renewed between the look and the deletion is lost, which costs one run.
    pub(crate) fn collect_results(
        &self,
        all: bool,
        dry_run: bool,
        dropped: &mut Vec<String>,
    ) -> Result<()> {
        let names = self.objects.list(FOLDER)?;
        let keys = names.iter().filter_map(|(name, _)| Digest::from_hex(name.as_bytes()));
        let (mut objects, mut ids) = (Vec::new(), Vec::new());
        let look = |key: Digest| {
            let start =
                self.objects.get_range(&object(key), 0..LONGEST_HEADER)?.unwrap_or_default();
            Ok((key, serde_json::from_slice::<Header>(split_line(&start).0).ok()))
        };
        self.retry(|| {
            overlap::in_order(overlap::SMALL, keys.clone().map(Ok), look, |(key, header)| {
                if all || header.as_ref().is_none_or(Header::has_expired) {
                    objects.push(object(key));
                    ids.extend(header.map(|header| header.hash.id()));
                }
                Ok(())
            })
        })?;
        if !dry_run {
            self.objects.delete(&objects)?;
        }
        dropped.extend(ids);
        Ok(())
    }
}
