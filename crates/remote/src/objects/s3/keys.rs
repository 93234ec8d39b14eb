//! Temporary keys that `object_store` cannot get by itself. They are renewed before they expire.

use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use base::{Error, Result};
use futures_util::future::BoxFuture;
use object_store::CredentialProvider;
use object_store::aws::AwsCredential;
use object_store::client::{HttpRequest, HttpRequestBody, HttpService};
use reqwest::header::{AUTHORIZATION, HeaderValue};
use tokio::sync::Mutex;

use super::transport::Transport;

pub const CONTAINER: &str = "AWS_CONTAINER_CREDENTIALS_FULL_URI";
/// Keys are renewed this long before they expire.
const MARGIN: Duration = Duration::from_secs(120);

pub enum Issuer {
    /// `aws configure export-credentials`, for single sign-on, roles and `credential_process`.
    CommandLine { profile: String, asks_metadata: bool },
    /// A container's own service, whose token is in a variable or is not needed.
    Container { url: String, token: Option<String>, transport: Transport },
}

/// What both issuers answer.
#[derive(serde::Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Issued {
    access_key_id: String,
    secret_access_key: String,
    #[serde(alias = "Token")]
    session_token: Option<String>,
    expiration: Option<String>,
}

pub struct Keys {
    issuer: Issuer,
    /// With the time when they are to be renewed.
    current: Mutex<Option<(Arc<AwsCredential>, Option<SystemTime>)>>,
}

impl Issuer {
    /// No message repeats what the issuer says, as that may hold a key.
    async fn ask(&self) -> Result<Issued> {
        let (place, answer) = match self {
            Self::CommandLine { profile, asks_metadata } => {
                (format!("the profile {profile}"), export(profile, *asks_metadata)?)
            }
            Self::Container { url, token, transport } => {
                let invalid =
                    |_| Error::at(CONTAINER, "it or its token cannot be part of a request");
                let mut request = HttpRequest::new(HttpRequestBody::empty());
                *request.uri_mut() = url.parse().map_err(drop).map_err(invalid)?;
                if let Some(token) = token {
                    let token = HeaderValue::from_str(token).map_err(drop).map_err(invalid)?;
                    request.headers_mut().insert(AUTHORIZATION, token);
                }
                let answer = async { transport.call(request).await?.into_body().bytes().await };
                let cause = |error: object_store::client::HttpError| {
                    Error::at(CONTAINER, std::error::Error::source(&error).unwrap_or(&error))
                };
                (CONTAINER.into(), answer.await.map_err(cause)?.into())
            }
        };
        // The library panics at what cannot stand in a header.
        let is_usable = |keys: &Issued| {
            let mut texts = keys.session_token.iter().chain([&keys.access_key_id]);
            texts.all(|text| text.bytes().all(|byte| matches!(byte, b' '..=b'~')))
        };
        let keys = serde_json::from_slice(&answer).ok().filter(is_usable);
        keys.ok_or_else(|| Error::at(place, "it gives no usable keys"))
    }
}

fn export(profile: &str, asks_metadata: bool) -> Result<Vec<u8>> {
    let mut command = Command::new("aws");
    command.args(["configure", "export-credentials", "--format=process"]);
    command.arg(format!("--profile={profile}")).stdin(Stdio::null());
    if !asks_metadata {
        command.env("AWS_EC2_METADATA_DISABLED", "true");
    }
    let place = format!("the profile {profile}");
    match command.output() {
        Ok(output) if output.status.success() => Ok(output.stdout),
        Ok(_) => Err(Error::at(place, "`aws configure export-credentials` failed")
            .advise("run it to see why; single sign-on may need `aws sso login`")),
        Err(error) => Err(Error::at(place, Error::system("aws", error))
            .advise("its keys are not in a file, so it needs version 2 of the AWS command line")),
    }
}

impl Keys {
    pub fn from(issuer: Issuer) -> Arc<Self> {
        Arc::new(Self { issuer, current: Mutex::default() })
    }

    async fn get(&self) -> Result<Arc<AwsCredential>> {
        let mut current = self.current.lock().await;
        if let Some((keys, renewal)) = &*current
            && renewal.is_none_or(|renewal| SystemTime::now() < renewal)
        {
            return Ok(Arc::clone(keys));
        }
        let Issued {
            access_key_id: key_id,
            secret_access_key: secret_key,
            session_token: token,
            expiration,
        } = self.issuer.ask().await?;
        let expires = expiration.and_then(|it| it.parse::<chrono::DateTime<chrono::Utc>>().ok());
        let renewal = expires.and_then(|it| SystemTime::from(it).checked_sub(MARGIN));
        let keys = Arc::new(AwsCredential { key_id, secret_key, token });
        *current = Some((Arc::clone(&keys), renewal));
        Ok(keys)
    }
}

impl std::fmt::Debug for Keys {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Keys")
    }
}

impl CredentialProvider for Keys {
    type Credential = AwsCredential;

    // What `#[async_trait]` makes of `async fn get_credential`.
    fn get_credential<'a, 'f>(&'a self) -> BoxFuture<'f, object_store::Result<Arc<AwsCredential>>>
    where
        'a: 'f,
        Self: 'f,
    {
        let failure =
            |error: Error| object_store::Error::Generic { store: "S3", source: error.into() };
        Box::pin(async move { self.get().await.map_err(failure) })
    }
}
