//! What a name such as `password` or `api_key` says of the value that it is given.

use std::ops::Range;

use bstr::ByteSlice;

use crate::encoded;
use crate::secret::{Kind, Secret, is_one_of, is_url_safe, line_before, list};
use crate::values::{self, has_both_cases, is_chosen, is_in_capitals, is_random, last_word, words};

/// Words after a name that do not change what it names, as in `DB_PASSWORD_PROD`.
const QUALIFIERS: &str = "value val prod production staging dev live base b hex plain plaintext \
    raw string str text data confirmation confirm old new default primary secondary v";
/// Words before `key` that make it a credential.
const SECRET_KEYS: &str = "api access secret private priv signing sign encryption encrypt crypto \
    master license licence auth account subscription client app application shared session hmac \
    aes jwt admin service server consumer deploy write ingest routing integration functions \
    webhook validation decryption unseal";
/// Words before `key` or `token` that make it an id, or public.
const NOT_SECRET: &str = "public pub publishable site cache idempotency foreign partition \
    sort row range object unique lookup hash gpg pgp host ssh index map query restore \
    page next continuation sync cursor pagination resume cancel cancellation change request lock \
    message dedup translation issue trace websocket socket item entity record file design";
/// A name with one of these words is about a secret, and holds none.
const ABOUT: &str = "id ids name names url uri path file dir hash hashed digest sha checksum arn \
    ref version type fingerprint thumbprint etag uid uuid guid encoded encrypted pattern regex \
    format prefix chars alphabet address contract header field label commit revision image \
    algorithm";

/// Calls that take a password or a key among their arguments.
const LOGINS: &str = "auth authentication authenticate credential login connection connect pdo sequelize fernet superuser";

/// Vendors whose keys have no prefix. Their name serves as the word `key` does.
const VENDORS: &str = "adafruit airtable algolia algoliasearch asana beamer bitbucket bittrex \
    meraki cloudflare codecov cohere coinbase confluent contentful datadog discord droneci dropbox \
    etsy facebook fastly finicity finnhub flickr freshbooks gitter gocardless heroku hubspot \
    intercom jfrog artifactory kraken kucoin launchdarkly linkedin looker mailchimp mailgun \
    mattermost messagebird mistral netlify newrelic nytimes okta pagerduty plaid postmark rapidapi \
    sendbird snyk squarespace sumologic twilio twitch twitter vercel zendesk";

/// What a name says of its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// A person may have chosen it.
    Password,
    Secret,
    /// It is random.
    Key(Kind),
    /// Ids have such names too, so it must be long and unlike a hash.
    Perhaps,
    /// It may have a scheme before it, such as `Bearer`.
    Authorization,
    Cookies,
    /// A call that takes a user and a password.
    Login,
    /// A call that takes a key, or else test data in hex.
    Keyed,
}

pub const TOKEN: Class = Class::Key("a token");
const API_KEY: Class = Class::Key("an API key");

/// How surely what follows a name is its value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    /// As in `password, "x"`: it may as well be the next item.
    Loose,
    /// As in `password = x`: without quotes it may be a variable.
    Assigned,
    /// As in `PASSWORD=x` and `--password x`.
    Literal,
}

/// What stands in the place of a name's value. It has six bytes or more.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub text: &'a [u8],
    pub tie: Tie,
    pub is_quoted: bool,
    pub is_after_space: bool,
}

/// Of a name that stands between `before` and `after`.
pub fn class(name: &[u8], before: &[u8], after: Option<u8>) -> Option<Class> {
    let (mut front, mut word) = last_word(name).filter(|_| !before.ends_with(b"checksum/"))?;
    while is_one_of(word, list!(QUALIFIERS)) {
        (front, word) = last_word(front)?;
    }
    let last = word.to_ascii_lowercase();
    let last = last.strip_suffix(b"s").filter(|it| !it.ends_with(b"s")).unwrap_or(&last);
    let ends = |end: &str| last.strip_suffix(end.as_bytes());
    // The word before the ending, whether or not it is set off: `apikey`, `api_key`.
    let owner = |stem: &[u8], list| match stem {
        [] => last_word(front).is_some_and(|(_, previous)| is_one_of(previous, list)),
        _ => is_one_of(stem, list),
    };
    let has = |list| words(name).any(|word| is_one_of(word, list));
    let is_query = matches!(before.last(), Some(b'?' | b'&' | b'%'));
    let is_call = after == Some(b'(');
    let password = ends("password").or(ends("passwd")).or(ends("pwd"));
    Some(if let Some(stem) = password.or(ends("passphrase")).or(ends("passcode")) {
        (!owner(stem, list!("hashed encoded encrypted"))).then_some(Class::Password)?
    } else if let Some(stem) = ends("pass") {
        let is_other = owner(stem, list!("by com sur over under multi render first second last"));
        // Apache's directive takes a path.
        (!is_other && name != b"ProxyPass").then_some(Class::Password)?
    } else if is_one_of(last, list!("pw psk rootpw bindpw")) {
        Class::Password
    } else if let Some(stem) = ends("secret") {
        (!owner(stem, list!("existing pull tls"))).then_some(Class::Secret)?
    } else if let Some(stem) = ends("token") {
        (!owner(stem, list!(NOT_SECRET)) && !owner(stem, list!("key"))).then_some(TOKEN)?
    } else if let Some(stem) = ends("key") {
        match owner(stem, list!(SECRET_KEYS)) {
            true if owner(stem, list!("access")) && has(list!("secret")) => {
                Class::Key("an AWS secret key")
            }
            true if owner(stem, list!("api")) => API_KEY,
            true => Class::Key("a key"),
            false if is_query && words(name).count() == 1 || before.ends_with(b"API ") => API_KEY,
            false => (!owner(stem, list!(NOT_SECRET))).then_some(Class::Perhaps)?,
        }
    } else if is_call
        && (is_one_of(last, list!(LOGINS)) || has(list!("jwt")) || name == b"WiFi.begin")
    {
        Class::Login
    } else if ends("authorization").or(ends("auth")).or(ends("credential")).is_some() {
        Class::Authorization
    } else if last == b"cookie" {
        Class::Cookies
    } else if is_one_of(last, list!("bearer sessionid jsessionid phpsessid salt"))
        || name.ends_with(b"sonar.login")
        || name.ends_with(b"_PAT")
        || name.ends_with(b"CONTRIBSYS__COM")
    {
        TOKEN
    } else if name == b"code" {
        is_query.then_some(Class::Perhaps)?
    } else if is_one_of(last, list!("sig signature")) {
        is_query.then_some(Class::Key("a URL's signature"))?
    } else if is_call && has(list!("secret hmac credentials cookie")) && !is_of_an_id(last) {
        Class::Keyed
    } else {
        let is_secret = has(list!("password secret token apikey api"))
            && (has(list!("password secret token apikey")) || has(list!("key")));
        (is_secret && !has(list!(ABOUT)) && !has(list!(NOT_SECRET))).then_some(Class::Perhaps)?
    })
}

impl Class {
    /// The kind of a generated literal that only stands near such a name.
    pub fn of_nearby(self) -> Option<Kind> {
        match self {
            Self::Password => Some("a password"),
            Self::Secret => Some("a secret"),
            Self::Key(kind) => Some(kind),
            Self::Authorization | Self::Login => Some("a credential"),
            Self::Keyed => Some("a key"),
            Self::Perhaps | Self::Cookies => None,
        }
    }

    /// The kind of secret that the value of this name is, if it is one.
    pub fn judge(self, name: &[u8], value: Value) -> Option<Kind> {
        let Value { text: value, tie, is_quoted, is_after_space } = value;
        let least = if tie == Tie::Loose { 12 } else { 8 };
        let is_generated = |least: usize| {
            value.len() >= least && is_random(value) && (is_quoted || !is_expression(value))
        };
        let is_literal = is_quoted || tie == Tie::Literal;
        let is_sure = tie > Tie::Loose && !name.ends_with(b"ds");
        let is_picked = || {
            is_sure && is_chosen(value) && (is_literal || !is_variable(value))
                || value.len() >= least
                    && values::oddities(value) >= if is_sure && is_literal { 2 } else { 3 }
        };
        let kind = match self {
            // The shell's `PWD` is a directory.
            Self::Password if value[0] == b'/' && name.ends_with(b"PWD") && name.len() <= 6 => None,
            Self::Password => {
                let is_plain = tie == Tie::Literal
                    && !is_after_space
                    && value.iter().all(u8::is_ascii_lowercase)
                    && values::is_word(value)
                    && !is_variable(value);
                let is_phrase = is_sure
                    && (is_quoted || !value.contains(&b' '))
                    && values::is_passphrase(value);
                (is_generated(least) || is_picked() || is_plain || is_phrase)
                    .then_some("a password")
            }
            // In Kubernetes a `secret` is mostly the name of one.
            Self::Secret => (is_generated(least)
                || (has_both_cases(value) || !value.contains(&b'-')) && is_picked())
            .then_some("a secret"),
            // Git's names a public key.
            Self::Key(_) if name.ends_with(b"signingkey") && values::is_hex(value) => None,
            Self::Key(kind) => is_generated(least + 2).then_some(kind),
            Self::Authorization => {
                (is_generated(12) && !is_stock_login(value)).then_some("a credential")
            }
            Self::Perhaps => {
                let is_qualified = words(name).nth(1).is_some();
                // Forty digits of hex in capitals are a fingerprint.
                let is_print = value.len() == 40 && is_in_capitals(value);
                let is_setting = is_in_capitals(name) && is_qualified && !is_print;
                let is_plain = value.iter().all(|&it| is_url_safe(it) || b"+/=".contains(&it));
                let is_long = is_generated(if is_qualified { 20 } else { 32 });
                let is_key = is_plain && is_long && (is_setting || is_unlike_id(value));
                (tie > Tie::Loose && is_key).then_some("a key")
            }
            Self::Cookies => (tie > Tie::Loose && is_generated(16)).then_some("a cookie"),
            Self::Login | Self::Keyed => None,
        };
        let is_id = tie == Tie::Loose
            && values::is_uuid(value)
            && !name.eq_ignore_ascii_case(b"bearer")
            && !(is_after_space && words(name).any(|it| is_one_of(it, list!("bearer auth api"))));
        kind.filter(|_| !is_id)
    }
}

/// Whether what follows this word names a thing, and is no secret.
pub fn is_of_an_id(word: &[u8]) -> bool {
    const OWNERS: &str = "u user username account client app tenant project org";
    [list!(ABOUT), list!(NOT_SECRET), list!(OWNERS)].iter().any(|it| is_one_of(word, it))
}

/// The end of this long run, if it is random and is given to a vendor's name or client.
pub fn after_vendor(text: &[u8], run: Range<usize>) -> Option<Secret> {
    let length = text[run.clone()].iter().rev().take_while(|&&it| is_url_safe(it)).count();
    let span = Some(run.end - length..run.end).filter(|span| (20..=128).contains(&span.len()))?;
    let mut before = line_before(text, span.start, 64).trim_end_with(|it| "\"' ".contains(it));
    if before.ends_with(b",") {
        before = &before[..=before.rfind_byte(b'(')?];
    }
    before.last().filter(|it| b"=:(".contains(it))?;
    let is_filler = |word: &&[u8]| is_one_of(word, list!("client api sdk init initialize new v"));
    let is_key = is_one_of(words(before).filter(|it| !is_filler(it)).last()?, list!(VENDORS));
    (is_key && is_random(&text[span.clone()])).then_some(Secret { kind: "a key", span })
}

/// As `user:password` in base64.
fn is_stock_login(value: &[u8]) -> bool {
    let login = encoded::decoded(value.trim_end_with(|it| it == '=').to_vec()).unwrap_or_default();
    let parts = login.trim_end_with(|it| it == '\0').split_once_str(":");
    login.is_ascii()
        && parts.is_some_and(|(_, password)| !password.is_empty() && values::is_stock(password))
}

/// Ids are mostly hex, short, or made of parts.
pub fn is_unlike_id(value: &[u8]) -> bool {
    let mut parts = value.split(|it| b"-_/".contains(it));
    has_both_cases(value)
        && (value.len() >= 32 || parts.clone().count() == 1)
        && !parts.any(|it| it.len() >= 12 && values::is_hex(it))
}

/// As `a1.b2c3`, `self->x2y` and `n=0x1f`: short names between operators.
fn is_expression(value: &[u8]) -> bool {
    let value = value.trim_end_with(|it| it == '=');
    value.find_byteset(".=:").is_some()
        && value.split(|it| b".=:_".contains(it)).all(|it| it.len() < 12 || values::is_wordy(it))
}

/// Whether a value without quotes is more likely a variable or a type than a chosen password.
fn is_variable(value: &[u8]) -> bool {
    const PARTS: &str = "password passwd pass pwd secret token key hash arg args param input str \
        string field option base sha md utf int uint bytes";
    let is_operator = |byte: &u8| b"?!*".contains(byte);
    let is_name = value.iter().all(|it| is_url_safe(*it) || is_operator(it));
    let is_marked = value.iter().any(is_operator) && !value.iter().any(u8::is_ascii_digit);
    let has_part = value.contains(&b'_') || words(value).any(|it| is_one_of(it, list!(PARTS)));
    !value[0].is_ascii_alphanumeric() || is_name && (has_part || is_marked)
}
