//! Where a remote is.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use base::{Error, Result};

#[derive(Clone, Debug)]
pub enum Address {
    Bucket { bucket: String, prefix: String },
    Directory(PathBuf),
}

impl Address {
    /// `s3://BUCKET/PREFIX`, or a path.
    pub fn parse(text: &OsStr) -> Result<Self> {
        let lossy = text.to_string_lossy();
        let url = lossy.split_once("://").filter(|(scheme, _)| !scheme.contains('/'));
        let rest = match url {
            None if text.is_empty() => return Err(Error::new("the name of the remote is empty")),
            None if !lossy.starts_with("s3:") => return Ok(Self::Directory(text.into())),
            Some(("s3", rest)) if text.to_str().is_some() => rest,
            // The text is not shown, as a URL may hold a password.
            _ => return Err(Error::new("a remote is s3://BUCKET/PREFIX, or a directory's path")),
        };
        let (bucket, prefix) = rest.split_once('/').unwrap_or((rest, ""));
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
        if !bucket.starts_with(|c: char| c.is_ascii_alphanumeric()) || !bucket.chars().all(is_plain)
        {
            return Err(Error::new("a bucket's name has letters, digits, dots and hyphens"));
        }
        let prefix = prefix.trim_end_matches('/');
        if prefix.starts_with('/') || object_store::path::Path::parse(prefix).is_err() {
            return Err(Error::at(text, "a part of the prefix is empty, . or .., or is not text"));
        }
        Ok(Self::Bucket { bucket: bucket.into(), prefix: prefix.into() })
    }

    /// What messages call it.
    pub fn name(&self) -> OsString {
        match self {
            Self::Bucket { bucket, prefix } if prefix.is_empty() => format!("s3://{bucket}").into(),
            Self::Bucket { bucket, prefix } => format!("s3://{bucket}/{prefix}").into(),
            Self::Directory(path) => path.into(),
        }
    }
}
