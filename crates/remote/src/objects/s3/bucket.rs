//! The requests to a bucket. Each blocks its thread, and any number of threads may make them.

use std::ffi::OsString;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use base::{At, Error, Result, Watcher, text};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::aws::AmazonS3;
use object_store::path::Path;
use object_store::{
    BackoffConfig, Error as Failure, GetOptions, ObjectStore, PutMode, PutPayload, RetryConfig,
    UpdateVersion,
};
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use super::refusal::Refusal;
use super::settings::Settings;
use super::transport::Transport;
use crate::layout::key::Id;
use crate::objects::interface::{Objects, Patience, Remedy, Version};

/// The object on which conditional writes are tried.
const PROBE: &str = "probe";
/// An upload is handed over in pieces, each of which shows that it is moving.
const PIECE: usize = 64 << 10;

pub struct Bucket {
    name: OsString,
    prefix: Path,
    client: AmazonS3,
    settings: Settings,
    patience: Patience,
    /// Whether `If-Match` wants an ETag without the quotes that it came with, or the reverse. Some
    /// Ceph servers do.
    swaps_quotes: AtomicBool,
    runtime: Handle,
    /// Dropping it ends the thread that drives the connections.
    _running: oneshot::Sender<()>,
}

fn payload(content: Bytes) -> PutPayload {
    content.chunks(PIECE).map(|piece| content.slice_ref(piece)).collect()
}

fn cause<T: std::error::Error + 'static>(failure: &Failure) -> Option<&T> {
    std::iter::successors(Some(failure as &dyn std::error::Error), |it| it.source())
        .find_map(|cause| cause.downcast_ref())
}

impl Bucket {
    pub fn new(
        name: OsString,
        (bucket, prefix): (&str, &str),
        settings: &Settings,
        patience: Patience,
        watcher: &Watcher,
    ) -> Result<Self> {
        let settings = settings.with_profile()?;
        let roots = settings.needs_tls()?.then(|| settings.certificates()).transpose()?;
        let builder = settings.builder(&name, Transport::new(roots, patience.stall, watcher)?)?;
        let backoff = BackoffConfig {
            init_backoff: Duration::from_millis(100),
            max_backoff: Duration::from_secs(1),
            base: 3.0,
        };
        // A request is signed once, and S3 takes a signature for 15 minutes.
        let retry_timeout = Duration::from_secs(600);
        let client = builder
            .with_bucket_name(bucket)
            .with_retry(RetryConfig { backoff, max_retries: patience.retries, retry_timeout })
            .build()
            .map_err(|error| Error::at(&name, settings.redact(&error.to_string())))?;
        let prefix = Path::parse(prefix).map_err(|error| Error::at(&name, error))?;

        let driver =
            tokio::runtime::Builder::new_current_thread().enable_all().build().at(&name)?;
        let (runtime, (_running, ended)) = (driver.handle().clone(), oneshot::channel());
        let drive = move || _ = driver.block_on(ended);
        std::thread::Builder::new().spawn(drive).at("a new thread")?;
        let swaps_quotes = false.into();
        Ok(Self { name, prefix, client, settings, patience, swaps_quotes, runtime, _running })
    }

    fn path(&self, key: &str) -> Path {
        self.prefix.parts().chain(key.split('/').map(Into::into)).collect()
    }

    fn explain(&self, failure: Failure) -> Error {
        if let Some(error) = cause::<Error>(&failure) {
            return Error::new(error.to_string());
        }
        let refusal = cause::<Refusal>(&failure);
        let words = refusal.map_or_else(|| failure.to_string(), Refusal::to_string);
        let error =
            Error::at(&self.name, text::abridged(self.settings.redact(&words).as_bytes(), 240));
        match refusal {
            Some(Refusal::Stalled { .. }) => error.suggest(Remedy::WaitLonger),
            _ => error,
        }
    }

    fn read(
        &self,
        key: &str,
        range: Option<Range<u64>>,
    ) -> Result<Option<(Bytes, Option<String>)>> {
        let options = GetOptions::new().with_range(range);
        let outcome = self.runtime.block_on(async {
            let found = self.client.get_opts(&self.path(key), options).await?;
            let tag = found.meta.e_tag.clone();
            Ok((found.bytes().await?, tag))
        });
        match outcome {
            Err(Failure::NotFound { .. }) => Ok(None),
            other => other.map(Some).map_err(|failure| self.explain(failure)),
        }
    }

    /// R2 allows one write a second to an object, so a write that comes too soon waits that long.
    fn write(&self, key: &str, content: Bytes, mode: PutMode) -> Result<Option<String>, Failure> {
        let (path, start) = (self.path(key), Instant::now());
        loop {
            let put = self.client.put_opts(&path, payload(content.clone()), mode.clone().into());
            match self.runtime.block_on(put) {
                Err(failure)
                    if matches!(cause(&failure), Some(Refusal::TooSoon { .. }))
                        && start.elapsed() < self.patience.stall =>
                {
                    // The random part keeps two writers from coming back together.
                    std::thread::sleep(Duration::from_millis(1000 + (Id::random().0 % 250) as u64));
                }
                other => return Ok(other?.e_tag),
            }
        }
    }

    fn version(&self, tag: Option<String>) -> Result<Version> {
        tag.map(Version).ok_or_else(|| Error::at(&self.name, Refusal::NoConditions))
    }
}

impl Objects for Bucket {
    fn get(&self, key: &str) -> Result<Option<Bytes>> {
        Ok(self.read(key, None)?.map(|(content, _)| content))
    }

    fn get_with_version(&self, key: &str) -> Result<Option<(Bytes, Version)>> {
        self.read(key, None)?.map(|(content, tag)| Ok((content, self.version(tag)?))).transpose()
    }

    fn get_range(&self, key: &str, range: Range<u64>) -> Result<Option<Bytes>> {
        Ok(self.read(key, Some(range))?.map(|(content, _)| content))
    }

    fn put(&self, key: &str, content: Bytes) -> Result<()> {
        self.write(key, content, PutMode::Overwrite).map(drop).map_err(|it| self.explain(it))
    }

    fn put_if(&self, key: &str, content: Bytes, over: Option<&Version>) -> Result<Option<Version>> {
        let mode = over.map_or(PutMode::Create, |Version(tag)| {
            let tag = match self.swaps_quotes.load(Ordering::Relaxed) {
                true if tag.contains('"') => tag.replace('"', ""),
                true => format!("\"{tag}\""),
                false => tag.clone(),
            };
            PutMode::Update(UpdateVersion { e_tag: Some(tag), version: None })
        });
        match self.write(key, content, mode) {
            Ok(tag) => self.version(tag).map(Some),
            // S3 answers 412 to the loser of a race, or 409 while the winner is still writing.
            Err(Failure::Precondition { .. } | Failure::AlreadyExists { .. }) => Ok(None),
            Err(failure) => Err(self.explain(failure)),
        }
    }

    fn list(&self, folder: &str) -> Result<Vec<(String, SystemTime)>> {
        let folder = self.path(folder);
        // This follows the continuation tokens to the last page.
        let found = self.runtime.block_on(self.client.list_with_delimiter(Some(&folder)));
        let objects = found.map_err(|failure| self.explain(failure))?.objects.into_iter();
        Ok(objects
            .filter_map(|it| Some((it.location.filename()?.into(), it.last_modified.into())))
            .collect())
    }

    fn delete(&self, keys: &[String]) -> Result<()> {
        let paths: Vec<Path> = keys.iter().map(|key| self.path(key)).collect();
        let deleted = self.client.delete_stream(stream::iter(paths).map(Ok).boxed());
        let deleted = self.runtime.block_on(deleted.try_collect::<Vec<Path>>());
        deleted.map(drop).map_err(|failure| self.explain(failure))
    }

    /// Some servers ignore the conditions and some refuse them all, so each is tried where it must
    /// fail, and `If-Match` also where it must succeed. That is the only write that goes through,
    /// unless the object is new.
    fn prepare_to_write(&self) -> Result<()> {
        let put = |over: Option<&Version>| self.put_if(PROBE, Bytes::from_static(b"probe\n"), over);
        let refusal = || Error::at(&self.name, Refusal::NoConditions);
        let must_fail = |over: Option<&Version>| put(over)?.map_or(Ok(()), |_| Err(refusal()));
        let read = || self.get_with_version(PROBE)?.map(|it| it.1).ok_or_else(refusal);
        let mut version = match put(None)? {
            Some(created) => must_fail(None).map(|()| created)?,
            None => read()?,
        };
        for _ in 0..10 {
            let wrong = Version(version.0.replace(|c: char| c.is_ascii_alphanumeric(), "0"));
            for swaps_quotes in [false, true] {
                self.swaps_quotes.store(swaps_quotes, Ordering::Relaxed);
                must_fail(Some(&wrong))?;
                if put(Some(&version))?.is_some() {
                    return Ok(());
                }
            }
            // With KMS, another writer's probe changes the ETag.
            let before = std::mem::replace(&mut version, read()?);
            if before.0 == version.0 {
                break;
            }
        }
        Err(refusal().advise("it refuses even the right ETag, with quotes and without"))
    }
}
