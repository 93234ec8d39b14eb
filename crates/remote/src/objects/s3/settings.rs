//! The keys, the region and the endpoint, from the `AWS_*` variables and a profile.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use base::{At, Error, MaxBytes, Reader, Result, text};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey, S3ConditionalPut};
use reqwest::{Certificate, Url};

use super::keys::{CONTAINER, Issuer, Keys};
use super::profile::Profile;
use super::transport::Transport;
use crate::objects::interface::Remedy;

const KEY: &str = "AWS_ACCESS_KEY_ID";
const SECRET: &str = "AWS_SECRET_ACCESS_KEY";
const TOKEN: &str = "AWS_SESSION_TOKEN";
const METADATA: &str = "AWS_EC2_METADATA_SERVICE_ENDPOINT";
/// The first that is set counts.
const ENDPOINTS: [&str; 3] = ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"];
const REGIONS: [&str; 2] = ["AWS_REGION", "AWS_DEFAULT_REGION"];
const STS_ENDPOINTS: [&str; 2] = ["AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL"];
const ENCRYPTION: &str = "AWS_SERVER_SIDE_ENCRYPTION";
const KMS_KEY: &str = "AWS_SSE_KMS_KEY_ID";
const IDENTITY: &str = "AWS_WEB_IDENTITY_TOKEN_FILE";
const ROLE: &str = "AWS_ROLE_ARN";
const TASK: &str = "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI";
const CONTAINER_TOKEN: &str = "AWS_CONTAINER_AUTHORIZATION_TOKEN";
const CONTAINER_TOKEN_FILE: &str = "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE";

/// It has no `Debug`, as it holds keys.
#[derive(Clone, Default)]
pub struct Settings {
    variables: BTreeMap<String, String>,
    /// Whether the cloud may be asked for keys, where the variables have none.
    asks_metadata: bool,
    /// The profile whose keys the AWS command line must give.
    computed: Option<String>,
}

impl Settings {
    /// An empty variable counts as unset, since that is what CI makes of a secret that it lacks.
    pub fn new(variables: impl Iterator<Item = (OsString, OsString)>, asks_metadata: bool) -> Self {
        let text = |it: OsString| it.to_string_lossy().trim().to_owned();
        let variables = variables.map(|(name, value)| (text(name), text(value)));
        let is_ours = |(name, value): &(String, String)| {
            (name.starts_with("AWS_") || name == "HOME") && !value.is_empty()
        };
        Self { variables: variables.filter(is_ours).collect(), asks_metadata, computed: None }
    }

    /// With the profile's settings where no variable is set. Keys in variables come first, as in
    /// AWS's own tools, and then only a profile that is named is read.
    pub(super) fn with_profile(&self) -> Result<Self> {
        let named = self.get("AWS_PROFILE").or(self.get("AWS_DEFAULT_PROFILE"));
        let needs_keys = self.get(KEY).or(self.get(SECRET)).is_none() && !self.is_anonymous();
        if named.is_none() && !needs_keys {
            return Ok(self.clone());
        }
        let file = |variable: &str, usual: &str| {
            let path = self.get(variable).unwrap_or(usual);
            let in_home = path.strip_prefix("~/").zip(self.get("HOME"));
            in_home.map_or_else(|| path.into(), |(rest, home)| Path::new(home).join(rest))
        };
        let (name, config) = (named.unwrap_or("default"), file("AWS_CONFIG_FILE", "~/.aws/config"));
        let credentials = file("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials");
        let mut settings = self.clone();
        let Some(profile) = Profile::find(name, &config, &credentials)? else {
            let (config, credentials) = (text::name(config), text::name(credentials));
            let cause = format_args!("no such profile in {config} or {credentials}");
            return if named.is_some() && needs_keys {
                Err(Error::at(name, cause))
            } else {
                Ok(settings)
            };
        };
        let mut fill = |names: &[&str], value: Option<String>| {
            if names.iter().all(|name| self.get(name).is_none()) {
                settings.variables.extend(value.map(|value| (names[0].into(), value)));
            }
        };
        fill(&REGIONS, profile.get("region"));
        fill(&ENDPOINTS, profile.endpoint());
        fill(&["AWS_CA_BUNDLE"], profile.get("ca_bundle"));
        if needs_keys && profile.is_computed() {
            settings.computed = Some(name.into());
        } else if needs_keys {
            settings.variables.remove(TOKEN);
            let written = |name: &str| Some((name.into(), profile.get(&name.to_lowercase())?));
            settings.variables.extend([KEY, SECRET, TOKEN].into_iter().filter_map(written));
        }
        Ok(settings)
    }

    fn is_anonymous(&self) -> bool {
        self.get("AWS_SKIP_SIGNATURE") == Some("true")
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

    fn first_url(&self, names: &[&str]) -> Result<Option<String>> {
        names.iter().find_map(|name| self.url(name).transpose()).transpose()
    }

    /// Whether any request may go by TLS. Reading the system's certificates takes longer than a
    /// small push, and they may be missing.
    pub(super) fn needs_tls(&self) -> Result<bool> {
        let is_plain = self.first_url(&ENDPOINTS)?.is_some_and(|it| it.starts_with("http:"));
        Ok(!is_plain || self.get(KEY).is_none() && self.computed.is_none())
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

    /// Gives `builder` these variables, which mean what `object_store` takes them to mean.
    fn pass_on(&self, builder: AmazonS3Builder, names: &[&str]) -> AmazonS3Builder {
        let setting = |name: &&str| Some((name.to_lowercase().parse().ok()?, self.get(name)?));
        names
            .iter()
            .filter_map(setting)
            .fold(builder, |it, (key, value)| it.with_config(key, value))
    }

    /// Chooses the one source of keys. Left to itself, `object_store` asks the instance's metadata
    /// service whenever another source is only half set.
    fn with_keys(
        &self,
        builder: AmazonS3Builder,
        place: &OsString,
        transport: &Transport,
    ) -> Result<AmazonS3Builder> {
        let has = |name: &str| self.get(name).is_some();
        let pair = |one: &str, other: &str| match has(one) && !has(other) {
            true => Err(Error::at(place, format_args!("{one} is set, but {other} is not"))),
            false => Ok(has(one)),
        };
        for name in [KEY, SECRET, TOKEN] {
            self.checked(name, |byte| matches!(byte, b' '..=b'~'))?;
        }
        let asks_metadata = self.asks_metadata;
        let no_keys = || {
            Error::at(place, "there are no keys")
                .advise(format_args!("set AWS_PROFILE, or {KEY} and {SECRET}"))
        };
        if self.is_anonymous() {
            // These are never sent. They only keep the library from looking for others.
            Ok(builder.with_skip_signature(true).with_access_key_id("").with_secret_access_key(""))
        } else if pair(KEY, SECRET)? | pair(SECRET, KEY)? {
            Ok(self.pass_on(builder, &[KEY, SECRET, TOKEN]))
        } else if let Some(profile) = self.computed.clone() {
            Ok(builder.with_credentials(Keys::from(Issuer::CommandLine { profile, asks_metadata })))
        } else if !asks_metadata {
            Err(no_keys().suggest(Remedy::AskMetadata))
        } else if pair(IDENTITY, ROLE)? | pair(ROLE, IDENTITY)? {
            let builder = self.pass_on(builder, &[IDENTITY, ROLE, "AWS_ROLE_SESSION_NAME"]);
            let endpoint = self.first_url(&STS_ENDPOINTS)?.into_iter();
            Ok(endpoint
                .fold(builder, |it, url| it.with_config(AmazonS3ConfigKey::StsEndpoint, url)))
        } else if let Some(path) = self.checked(TASK, |byte| byte.is_ascii_graphic())? {
            // It is put right behind the address of the service.
            let is_path = path.starts_with('/').then(|| self.pass_on(builder, &[TASK]));
            is_path.ok_or_else(|| Error::at(TASK, "it must start with a slash"))
        } else if pair(CONTAINER_TOKEN_FILE, CONTAINER)? {
            Ok(self.pass_on(builder, &[CONTAINER, CONTAINER_TOKEN_FILE]))
        } else if let (_, Some(url)) = (pair(CONTAINER_TOKEN, CONTAINER)?, self.get(CONTAINER)) {
            let (token, transport) = (self.get(CONTAINER_TOKEN).map(Into::into), transport.clone());
            Ok(builder.with_credentials(Keys::from(Issuer::Container {
                url: url.into(),
                token,
                transport,
            })))
        } else if self
            .get("AWS_EC2_METADATA_DISABLED")
            .is_some_and(|it| it.eq_ignore_ascii_case("true"))
        {
            Err(no_keys())
        } else {
            Ok(self
                .url(METADATA)?
                .into_iter()
                .fold(builder, AmazonS3Builder::with_metadata_endpoint))
        }
    }

    pub(super) fn builder(
        &self,
        place: &OsString,
        transport: Transport,
    ) -> Result<AmazonS3Builder> {
        let builder = AmazonS3Builder::new().with_conditional_put(S3ConditionalPut::ETagMatch);
        let builder = self.with_keys(builder, place, &transport)?.with_http_connector(transport);
        let mut builder = self.pass_on(builder, &["AWS_VIRTUAL_HOSTED_STYLE_REQUEST", ENCRYPTION]);
        match (self.get(KMS_KEY), self.get(ENCRYPTION)) {
            (Some(key), None) => builder = builder.with_sse_kms_encryption(key),
            (Some(_), Some(kind)) if !kind.starts_with("aws:kms") => {
                return Err(Error::at(KMS_KEY, format_args!("it needs {ENCRYPTION}=aws:kms")));
            }
            _ => builder = self.pass_on(builder, &[KMS_KEY]),
        }
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        if let Some(region) = REGIONS.iter().find_map(|it| self.checked(it, is_plain).transpose()) {
            builder = builder.with_region(region?);
        }
        Ok(self.first_url(&ENDPOINTS)?.into_iter().fold(builder, AmazonS3Builder::with_endpoint))
    }
}
