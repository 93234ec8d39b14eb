//! The `AWS_*` variables: keys, region and endpoint.

use std::collections::BTreeMap;
use std::ffi::OsString;

use base::{At, Error, MaxBytes, Reader, Result};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey, S3ConditionalPut};
use reqwest::{Certificate, Url};

use crate::fault::Remedy;

const KEY: &str = "AWS_ACCESS_KEY_ID";
const SECRET: &str = "AWS_SECRET_ACCESS_KEY";
const TOKEN: &str = "AWS_SESSION_TOKEN";
const METADATA: &str = "AWS_EC2_METADATA_SERVICE_ENDPOINT";
/// The first that is set counts.
const ENDPOINTS: [&str; 3] = ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"];
const REGIONS: [&str; 2] = ["AWS_REGION", "AWS_DEFAULT_REGION"];
/// These mean what `object_store` takes them to mean.
const PASSED_ON: [&str; 13] = [
    KEY,
    SECRET,
    TOKEN,
    "AWS_SKIP_SIGNATURE",
    "AWS_VIRTUAL_HOSTED_STYLE_REQUEST",
    "AWS_SERVER_SIDE_ENCRYPTION",
    "AWS_SSE_KMS_KEY_ID",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_ROLE_ARN",
    "AWS_ROLE_SESSION_NAME",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
    "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
];

/// It has no `Debug`, as it holds keys.
#[derive(Clone, Default)]
pub struct Settings {
    variables: BTreeMap<String, String>,
    /// Whether the cloud may be asked for keys, where the variables have none.
    asks_metadata: bool,
}

impl Settings {
    /// An empty variable counts as unset, since that is what CI makes of a secret that it lacks.
    pub fn new(variables: impl Iterator<Item = (OsString, OsString)>, asks_metadata: bool) -> Self {
        let text = |it: OsString| it.to_string_lossy().trim().to_owned();
        let variables = variables.map(|(name, value)| (text(name), text(value)));
        let is_ours =
            |(name, value): &(String, String)| name.starts_with("AWS_") && !value.is_empty();
        Self { variables: variables.filter(is_ours).collect(), asks_metadata }
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    /// The library panics at what cannot stand in a header or a URL.
    fn checked(&self, name: &str, allows: fn(u8) -> bool) -> Result<Option<&str>> {
        match self.get(name) {
            Some(value) if !value.bytes().all(allows) => {
                Err(Error::at(name, "it holds a character that cannot be part of it"))
            }
            value => Ok(value),
        }
    }

    fn url(&self, name: &str) -> Result<Option<String>> {
        let is_usable = |url: &Url| {
            let has_extras = url.query().or(url.fragment()).or(url.password()).is_some();
            let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._:/[]%~".contains(&byte);
            ["http", "https"].contains(&url.scheme())
                && !has_extras
                && url.as_str().bytes().all(is_plain)
        };
        match self.get(name).map(|text| Url::parse(text).ok().filter(is_usable)) {
            Some(None) => Err(Error::at(name, "not a URL such as https://host:9000")),
            url => Ok(url.flatten().map(|url| url.as_str().trim_end_matches('/').into())),
        }
    }

    pub(super) fn endpoint(&self) -> Result<Option<String>> {
        ENDPOINTS.iter().find_map(|name| self.url(name).transpose()).transpose()
    }

    pub(super) fn has_keys(&self) -> bool {
        self.get(KEY).is_some()
    }

    pub(super) fn certificates(&self) -> Result<Vec<Certificate>> {
        let Some(path) = self.get("AWS_CA_BUNDLE") else { return Ok(Vec::new()) };
        let file = std::fs::File::open(path).at(path)?;
        let pem = Reader::new(path.as_ref(), file, None).text().whole(MaxBytes(16 << 20))?;
        let found = Certificate::from_pem_bundle(&pem).ok();
        let found = found.filter(|it| !it.is_empty());
        found.ok_or_else(|| Error::at(path, "AWS_CA_BUNDLE holds no certificate in PEM"))
    }

    /// `text`, with no key in it.
    pub(super) fn redact(&self, text: &str) -> String {
        let secrets = [TOKEN, SECRET, KEY].into_iter().filter_map(|name| self.get(name));
        secrets.fold(text.into(), |text, secret| text.replace(secret, "…"))
    }

    fn check_keys(&self, place: &OsString) -> Result<()> {
        for name in [KEY, SECRET, TOKEN] {
            self.checked(name, |byte| matches!(byte, b' '..=b'~'))?;
        }
        let is_anonymous = self.get("AWS_SKIP_SIGNATURE") == Some("true");
        match (self.get(KEY), self.get(SECRET)) {
            (Some(_), None) => {
                Err(Error::at(place, format_args!("{KEY} is set, but {SECRET} is not")))
            }
            (None, Some(_)) => {
                Err(Error::at(place, format_args!("{SECRET} is set, but {KEY} is not")))
            }
            (None, None) if !self.asks_metadata && !is_anonymous => {
                Err(Error::at(place, "there are no keys")
                    .advise(format_args!("set {KEY} and {SECRET}"))
                    .suggest(Remedy::AskMetadata))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn builder(&self, place: &OsString) -> Result<AmazonS3Builder> {
        self.check_keys(place)?;
        let mut builder = AmazonS3Builder::new().with_conditional_put(S3ConditionalPut::ETagMatch);
        for name in PASSED_ON {
            let key = name.to_lowercase().parse::<AmazonS3ConfigKey>();
            if let (Ok(key), Some(value)) = (key, self.get(name)) {
                builder = builder.with_config(key, value);
            }
        }
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        if let Some(region) = REGIONS.iter().find_map(|it| self.checked(it, is_plain).transpose()) {
            builder = builder.with_region(region?);
        }
        if let Some(endpoint) = self.endpoint()? {
            builder = builder.with_endpoint(endpoint);
        }
        if let Some(endpoint) = self.url(METADATA)? {
            builder = builder.with_metadata_endpoint(endpoint);
        }
        Ok(builder)
    }
}
