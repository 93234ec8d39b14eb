//! Why a request failed, in our own words. A server's words are never shown: they quote keys.

use std::fmt;
use std::time::Duration;

use object_store::client::{HttpError, HttpErrorKind};

#[derive(Debug)]
pub enum Refusal {
    Stalled {
        server: String,
        after: Duration,
    },
    Broken {
        server: String,
        cause: String,
    },
    Answered {
        server: String,
        status: u16,
        code: String,
        region: Option<String>,
    },
    /// Status 429, to a write.
    TooSoon {
        server: String,
    },
    TooLarge,
    NoConditions,
}

/// `text`, if it is a short word.
pub fn word(text: &str) -> Option<String> {
    let is_word =
        text.len() < 48 && text.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-');
    is_word.then(|| text.into())
}

/// The code of an S3 error document, such as `NoSuchBucket`.
pub fn code_in(body: &[u8]) -> String {
    let body = String::from_utf8_lossy(body);
    let code = body.split_once("<Code>").and_then(|(_, rest)| rest.split_once("</Code>"));
    code.and_then(|(code, _)| word(code)).unwrap_or_default()
}

impl Refusal {
    /// A stall is not tried again, so that its error comes in the stated time.
    fn is_temporary(&self) -> bool {
        match self {
            Self::Broken { .. } => true,
            Self::Answered { status, code, .. } => {
                matches!(status, 408 | 429 | 500 | 502..=504) || code == "RequestTimeout"
            }
            Self::Stalled { .. } | Self::TooSoon { .. } | Self::TooLarge | Self::NoConditions => {
                false
            }
        }
    }
}

impl From<Refusal> for HttpError {
    /// `object_store` retries after an error of the kind `Request`, and never after `Unknown`.
    fn from(refusal: Refusal) -> Self {
        let kind =
            if refusal.is_temporary() { HttpErrorKind::Request } else { HttpErrorKind::Unknown };
        Self::new(kind, refusal)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (server, status, code, region) = match self {
            Self::Stalled { server, after } => {
                return write!(f, "{server} was silent for {after:?}");
            }
            Self::Broken { server, cause } => return write!(f, "cannot talk to {server}: {cause}"),
            Self::TooSoon { server } => {
                return write!(f, "{server} allows no more writes for now (429)");
            }
            Self::TooLarge => return f.write_str("an object is far larger than any of a remote"),
            Self::NoConditions => {
                return f.write_str(
                    "the server has no conditional writes (If-Match and If-None-Match), without \
                     which two pushes could undo each other",
                );
            }
            Self::Answered { server, status, code, region } => (server, status, code, region),
        };
        match (status, code.as_str(), region) {
            (_, "NoSuchBucket", _) => write!(f, "{server} has no such bucket"),
            (_, "InvalidAccessKeyId", _) => {
                write!(f, "{server} does not know the key; check AWS_ACCESS_KEY_ID")
            }
            (_, "SignatureDoesNotMatch", _) => {
                write!(f, "{server} refuses the signature; check AWS_SECRET_ACCESS_KEY")
            }
            (_, "ExpiredToken" | "InvalidToken", _) => {
                write!(f, "{server} refuses the session's token; renew AWS_SESSION_TOKEN")
            }
            (_, "RequestTimeTooSkewed", _) => {
                write!(f, "this machine's clock is far from {server}'s")
            }
            (301 | 307 | 400, _, Some(region)) => {
                write!(f, "the bucket is in the region {region}; set AWS_REGION")
            }
            (300..400, ..) | (_, "AuthorizationHeaderMalformed", _) => {
                write!(f, "the bucket is not at {server} in this region; check AWS_REGION")
            }
            (401 | 403, ..) => write!(f, "{server} denies access; check the keys and their rights"),
            (_, "", _) => write!(f, "{server} answers with status {status}"),
            _ => write!(f, "{server} answers with status {status} ({code})"),
        }
    }
}

impl std::error::Error for Refusal {}
