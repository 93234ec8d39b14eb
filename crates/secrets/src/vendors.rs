//! Vendors' tokens, which their form gives away.

use std::ops::Range;

use bstr::ByteSlice;

use crate::secret::{Kind, Secret, is_alphanumeric, is_base64, is_url_safe, run, window};
use crate::values;

/// A row is `prefixes | what follows | kind`. In what follows, `{m36}` is 36 characters of the
/// alphabet `m` (see [`alphabet`]), `{m36+}` is 36 or more, and `^` says that the secret starts
/// only there. A row with no prefixes has, in their place, the lengths of its first word and the
/// character after that word, as in `#14.`.
///
/// It is one string, indexed by the compiler, so a program that holds it starts no slower.
const TABLE: &str = "\
sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or- sk-service- | {u24+} | a model vendor's API key
sk- | {m32+} | a model vendor's API key
gsk_ xai- pplx- csk- tgp_v1_ nvapi- | {u40+} | a model vendor's API key
r8_ | {m37} | a model vendor's API key
ABSK bedrock-api-key- | {b100+} | a model vendor's API key
hf_ api_org_ | {m34} | a Hugging Face token
lsv2_pt_ lsv2_sk_ | {h32}{u0+} | a LangSmith key
sk-lf- | {x36} | a Langfuse key
pcsk_ | {u50+} | a Pinecone key
tvly- | {u32+} | a Tavily key
wandb_v1_ | {u60+} | a Weights & Biases key
sk_ | {h48} | an ElevenLabs key
ghp_ gho_ ghu_ ghr_ | {m36+} | a GitHub token
ghs_ | {t36+} | a GitHub token
github_pat_ | {u40+} | a GitHub token
glpat- gloas- gldt- glrt- glrtr- glcbt- glptt- glft- glimt- glagent- | {t20+} | a GitLab token
glwt- glsoat- glffct- GR1348941 | {t20+} | a GitLab token
_gitlab_session= | ^{m32} | a GitLab token
ATATT3 ATCTT3 | {q100+} | an Atlassian token
ATBB | {q28+} | an Atlassian token
BBDC- | {b40+} | an Atlassian token
sgp_ | {u40+} | a Sourcegraph token
AKIA ASIA ABIA ACCA | {C16} | an AWS access key
A3T | {C17} | an AWS access key
IQoJb3JpZ2lu FwoGZXIvYXdz FQoGZXIvYXdz | {b100+} | an AWS session token
amzn.mws. | {x36} | an Amazon token
AIza | {u35} | a Google API key
AQ. | {u40+} | a Google API key
GOCSPX- | {u28+} | a Google OAuth secret
ya29. | {t50+} | a Google OAuth secret
1//0 | {u40+} | a Google OAuth secret
AccountKey= | ^{b88} | an Azure storage key
#5~ | {z3}{d1}Q~{z31+} | an Azure client secret
LTAI | {m16+} | an Alibaba access key
AQVN | {u35+} | a Yandex key
dop_v1_ doo_v1_ dor_v1_ | {m64} | a DigitalOcean token
HRKU- | {u36+} | a Heroku key
fo1_ | {u43} | a Fly.io token
fm1a_ fm1r_ fm2_ | {b100+} | a Fly.io token
nfp_ nfc_ nfo_ nfu_ nfb_ | {m36+} | a Netlify token
vcp_ vck_ vci_ vca_ vcr_ | {m24+} | a Vercel token
rnd_ | {m28+} | a Render key
tk-us- | {u48} | a Scalingo token
v1.0- | {h24}-{h146} | a Cloudflare key
cfk_ cfut_ cfat_ | {m40+} | a Cloudflare key
sha256~ | {u43} | an OpenShift token
tskey- | {u30+} | a Tailscale key
dnkey- | {q79} | a Defined Networking key
hvs. hvb. hvr. | {u24+} | a Vault token
s. | {m24} | a Vault token
#14. | {m14}.atlasv1.{q60+} | a Terraform token
pul- | {h40} | a Pulumi token
ico- | {m32} | an Infracost key
dp.pt. dp.st. dp.ct. dp.sa. dp.scim. dp.audit. | {t40+} | a Doppler token
ops_eyJ | {e100+} | a 1Password token
A3- | {C6}-{K26+} | a 1Password key
AGE-SECRET-KEY-1 | {m58} | a private key
npm_ | {m36+} | an npm token
pypi-Ag | {u40+} | a PyPI token
rubygems_ | {h48} | a RubyGems key
oy2 | {m43} | a NuGet key
cio | {m32} | a crates.io token
CLOJARS_ | {m60} | a Clojars token
dckr_pat_ dckr_oat_ | {u24+} | a Docker token
AKCp | {m69} | an Artifactory key
cmVmd | {m59} | an Artifactory key
CCIPAT_ CCIPRJ_ | {u50+} | a CircleCI token
bkua_ | {m40+} | a Buildkite token
pat. sat. | {u22}.{m24}.{m20} | a Harness key
API- | {C26+} | an Octopus key
squ_ sqp_ sqa_ | {m40} | a Sonar token
PMAK- | {h24}-{h34} | a Postman key
rdme_ | {m70} | a ReadMe key
pnu_ pnb_ | {m36} | a Prefect key
dapi | {h32}{u0+} | a Databricks token
pscale_tkn_ pscale_pw_ pscale_oauth_ | {t32+} | a PlanetScale token
sbp_ | {u40+} | a Supabase key
sb_secret_ | {u22+} | a Supabase key
napi_ | {m64} | a Neon key
AVNS_ | {u16+} | an Aiven password
glsa_ | {m32}_{h8} | a Grafana token
glc_ eyJrIjoi | {b32+} | a Grafana token
sntrys_ | {e60+} | a Sentry token
sntryu_ sntrya_ | {h64} | a Sentry token
NRAK- NRII- NRJS- NRAA- NRIQ- | {u19+} | a New Relic key
dt0c01. dt0s01. dt0s02. dt0s16. | {m8+}.{m64} | a Dynatrace token
phx_ | {m40+} | a PostHog key
xoxa- xoxb- xoxc- xoxe- xoxo- xoxp- xoxr- xoxs- xapp- | {d1}{u14+} | a Slack token
xoxe.xoxb- xoxe.xoxp- xoxd- | {e40+} | a Slack token
xoxa- xoxr- | {m20+} | a Slack token
slack.com/services/ slack.com/workflows/ slack.com/triggers/ | ^{b40+} | a Slack webhook
discord.com/api/webhooks/ discordapp.com/api/webhooks/ | {d15+}/^{u60+} | a Discord webhook
#24. #26. | {m24+}.{u6}.{u27+} | a Discord token
infura.io/v3/ | ^{h32} | an Infura key
alchemy.com/v2/ | ^{u20+} | an Alchemy key
IncomingWebhook/ | ^{m32}{e37+} | a Teams webhook
bot | ^{d6+}:A{u34} | a Telegram token
#8: #9: #10: | {d8+}:AA{u33} | a Telegram token
SK | {h32} | a Twilio key
SG. | {t66} | a SendGrid key
xkeysib- xsmtpsib- | {h64}-{m16} | a Brevo key
key- | {h32} | a Mailgun key
#32- | {h32}-{h8}-{h8} | a Mailgun key
#32- | {h32}-us{d1+} | a Mailchimp key
re_ | {m8}_{m24} | a Resend key
EAAM EAAC EAAG EAAB | {m100+} | a Facebook token
AAAAAAAAAAAAAAAAAAAAA | {p60+} | a Twitter token
sk_live_ rk_live_ sk_test_ rk_test_ sk_prod_ rk_prod_ | {m20+} | a Stripe key
whsec_ | {b32+} | a Stripe key
sq0atp- sq0csp- | {u22+} | a Square token
EAAA | {u60} | a Square token
access-sandbox- access-development- access-production- | {x36} | a Plaid token
FLWSECK- FLWSECK_TEST- | {u12+} | a Flutterwave key
shpat_ shpca_ shppa_ shpss_ | {m32} | a Shopify token
shippo_live_ shippo_test_ | {h40} | a Shippo token
EZAK EZTK | {m54} | an EasyPost key
duffel_live_ duffel_test_ | {q43} | a Duffel token
lin_api_ lin_oauth_ | {m40+} | a Linear key
ntn_ | {m40+} | a Notion token
secret_ | {m43} | a Notion token
pat | {m14}.{h64} | an Airtable token
pat-na1- pat-eu1- | {x36} | a HubSpot token
figd_ | {u40+} | a Figma token
tfp_ | {t40+} | a Typeform token
CFPAT- | {u40+} | a Contentful token
sl. | {t130+} | a Dropbox token
fio-u- | {q64} | a Frame.io token
p8e- | {u32} | an Adobe secret
sk.eyJ pk.eyJ | {u30+}.{u20+} | a Mapbox token
#6_ | {m6}_{m29}_mmk | a MaxMind key
apify_api_ | {m36} | an Apify token
4b1d | {m38} | a ClickHouse key
s-s4t2ud- s-s4t2af- | {h64} | an Intra42 secret
sm_aat_ sm_pat_ sm_sat_ | {m16+} | a SettleMint token
sc_ ext_ scauth_ authress_ | {m5+}.{m4+}.acc{u11+}.{e30+} | an Authress key
eyJ | {u10+}.{u0+}.{t16+} | a JWT
";

/// Whoever runs a service may issue one, so it is no vendor's token.
pub const JWT: Kind = "a JWT";
/// No token is shorter.
pub const SHORTEST: usize = 20;

fn alphabet(name: u8) -> fn(u8) -> bool {
    match name {
        b'd' => |it| it.is_ascii_digit(),
        b'h' => |it| it.is_ascii_hexdigit(),
        b'x' => |it| it.is_ascii_hexdigit() || it == b'-',
        b'C' => |it| it.is_ascii_uppercase() || it.is_ascii_digit(),
        b'K' => |it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == b'-',
        b'm' => |it| it.is_ascii_alphanumeric(),
        b'p' => |it| it.is_ascii_alphanumeric() || it == b'%',
        b'u' => is_url_safe,
        b't' => |it| is_url_safe(it) || it == b'.',
        b'q' => |it| is_url_safe(it) || it == b'=',
        b'z' => |it| is_url_safe(it) || it == b'.' || it == b'~',
        b'b' => |it| is_base64(it) || it == b'=',
        _ => |it| is_base64(it) || is_url_safe(it) || it == b'=',
    }
}

/// Where a prefix and its row's pattern start in [`TABLE`], and the next entry of its slot.
#[derive(Clone, Copy)]
struct Entry {
    prefix: u16,
    length: u8,
    pattern: u16,
    next: u16,
}

/// The entries are counted from 1, and are found by their first two bytes.
struct Index {
    slots: [u16; SLOTS],
    entries: [Entry; 320],
}

const SLOTS: usize = 2048;

const fn slot(first: u8, second: u8) -> usize {
    (first as usize * 67 + second as usize) % SLOTS
}

static INDEX: Index = {
    const fn find(byte: u8, mut at: usize) -> usize {
        while TABLE.as_bytes()[at] != byte {
            at += 1;
        }
        at
    }
    let none = Entry { prefix: 0, length: 0, pattern: 0, next: 0 };
    let mut index = Index { slots: [0; SLOTS], entries: [none; 320] };
    let (table, mut at, mut count) = (TABLE.as_bytes(), 0, 0);
    while at < table.len() {
        let end = find(b' ', at);
        let (key, length) = match table[at] {
            b'#' if end - at == 3 => (slot(table[at + 1] - b'0', table[end - 1]), 0),
            b'#' => (slot((table[at + 1] - b'0') * 10 + table[at + 2] - b'0', table[end - 1]), 0),
            first => (slot(first, table[at + 1]), (end - at) as u8),
        };
        let (prefix, pattern) = (at as u16, find(b'|', at) as u16 + 2);
        count += 1;
        index.entries[count] = Entry { prefix, length, pattern, next: index.slots[key] };
        index.slots[key] = count as u16;
        at = if table[end + 1] == b'|' { find(b'\n', end) + 1 } else { end + 1 };
    }
    index
};

/// Adds the tokens that start in `span`, a run of the characters that tokens have.
pub fn read(text: &[u8], span: Range<usize>, found: &mut Vec<Secret>) {
    let mut at = span.start;
    while at + SHORTEST <= span.end {
        let word = run(&text[at..span.end], is_alphanumeric);
        let mut next = at + word + 1;
        let mut look = |start: usize, key: usize| {
            if INDEX.slots[key] != 0 {
                next = next.max(token(text, start, INDEX.slots[key], found));
            }
        };
        look(at, slot(text[at], text[at + 1]));
        match (word, text.get(at + word)) {
            // Azure's secret may have punctuation among its first five characters.
            (2.., Some(b'~')) if at + word >= 5 => look(at + word - 5, slot(5, b'~')),
            (6..=32, Some(&after)) => look(at, slot(word as u8, after)),
            _ => {}
        }
        if at > 0 && matches!(text[at - 1], b'\\' | b'%' | b'=' | b'[' | b';') {
            for start in (at + 1..at + word.min(6)).filter(|&it| ends_in_escape(&text[..it])) {
                look(start, slot(text[start], text[start + 1]));
            }
        }
        if word == 34 {
            found.extend(twilio(text, at));
        }
        at = next;
    }
}

/// Adds the token that starts at `at`, within a word. Gives how far there is no need to look again.
pub fn at_joint(text: &[u8], at: usize, found: &mut Vec<Secret>) -> usize {
    let [first, second, ..] = text[at..] else { return at };
    token(text, at, INDEX.slots[slot(first, second)], found)
}

/// Tries the entries of one slot at `start`. Gives how far there is no need to look again.
fn token(text: &[u8], start: usize, mut number: u16, found: &mut Vec<Secret>) -> usize {
    let mut reached = start;
    while number != 0 {
        let entry = INDEX.entries[usize::from(number)];
        number = entry.next;
        let prefix = &TABLE.as_bytes()[entry.prefix.into()..][..entry.length.into()];
        if prefix.last().is_some_and(|last| text.get(start + prefix.len() - 1) != Some(last))
            || !text[start..].starts_with(prefix)
        {
            continue;
        }
        let (row, body) = (&TABLE[entry.pattern.into()..], start + prefix.len());
        let mut span = start..body;
        if (matches(row.as_bytes(), text, &mut span)
            || prefix.len() >= 4 && is_broken(row.as_bytes(), text, body, &mut span))
            && let Some((_, rest)) = row.split_once("| ")
        {
            let head = window(&text[..span.end], body.max(span.start), 128);
            if !is_chance(prefix, head, &text[..start], &text[span.end..])
                && !values::is_made_up(head)
            {
                let (kind, end) = (rest.lines().next().unwrap_or_default(), span.end);
                found.push(Secret { kind, span });
                found.extend(partner(text, end, kind));
                return end;
            }
        }
        // Not to read a long run again for each prefix in it.
        reached = reached.max(span.end.saturating_sub(256));
    }
    reached
}

/// Whether `span`, which is too short for its pattern, is a token that a terminal has wrapped, or of
/// which a test runner has left out the middle. It then grows over the second part.
fn is_broken(row: &[u8], text: &[u8], body: usize, span: &mut Range<usize>) -> bool {
    let (first, rest) = (&text[body..span.end], window(text, span.end, 300));
    let gap = match rest {
        [b'.', b'.', b'.', ..] => 3,
        [b'\n', ..] | [b'\r', b'\n', ..] => run(rest, |it| it.is_ascii_whitespace()),
        _ => return false,
    };
    let second = &rest[gap..gap + run(&rest[gap..], is_url_safe)];
    let is_token = !second.is_empty()
        && (12..=256).contains(&first.len())
        && values::is_random(first)
        && (rest[0] == b'.' || matches(row, &[first, second].concat(), &mut (0..0)));
    span.end += if is_token { gap + second.len() } else { 0 };
    is_token
}

/// Whether a name, a hash or a piece of base64 only happens to have a token's form.
fn is_chance(prefix: &[u8], body: &[u8], before: &[u8], after: &[u8]) -> bool {
    let is_digits = |text: &[u8]| text.iter().all(|&byte| is_base64(byte));
    match prefix {
        b"4b1d" => values::is_hex(body),
        b"s." => !values::is_random(body),
        // Zeros in base64.
        [b'A' | b'E', b'A', b'A', ..] if body.contains_str("AAA") => !body.contains(&b'%'),
        _ if prefix.len() < 4 && !prefix.starts_with(b"A3") && values::is_wordy(body) => true,
        _ if prefix.len() < 6 && matches!(after, [b'+' | b'/', ..]) => {
            let before = before.last_chunk::<16>().map_or(&b" "[..], |it| it);
            [before, prefix, body].into_iter().all(is_digits) && !values::is_wordy(before)
        }
        _ => false,
    }
}

/// Whether the pattern at the start of `row` follows `span`, which grows as far as it does.
fn matches(mut row: &[u8], text: &[u8], span: &mut Range<usize>) -> bool {
    loop {
        let rest = &text[span.end..];
        row = match row {
            [b'{', name, tail @ ..] => {
                let digits = run(tail, |byte| byte.is_ascii_digit());
                let least = tail[..digits].iter().fold(0, |n, it| n * 10 + usize::from(it - b'0'));
                let is_open = tail[digits] == b'+';
                let tail = &tail[digits + 1 + usize::from(is_open)..];
                // The last part must end where its characters do, or with a sentence's full stop.
                let is_last = tail[0] == b' ';
                let most = if is_open { rest.len() } else { least + 2 * usize::from(is_last) };
                let mut length = run(window(rest, 0, most), alphabet(*name));
                length -=
                    rest[..length].iter().rev().take_while(|&&it| is_last && it == b'.').count();
                span.end += length;
                if length < least || (length > least && !is_open) {
                    return false;
                }
                tail
            }
            [b'^', tail @ ..] => {
                span.start = span.end;
                tail
            }
            [b' ', ..] | [] => return !rest.first().is_some_and(u8::is_ascii_alphanumeric),
            [literal, tail @ ..] if rest.first() == Some(literal) => {
                span.end += 1;
                tail
            }
            _ => return false,
        };
    }
}

/// In the middle of a word, such as a run of base64, a token's form is chance. An escape or a
/// terminal's colour code ends in a letter or a digit too, but is no word.
fn ends_in_escape(before: &[u8]) -> bool {
    match before {
        [.., b'\\', b'n' | b'r' | b't' | b'f' | b'v' | b'b' | b'0'] => true,
        [.., b'%' | b'=', a, b] | [.., b'\\', b'x' | b'0', a, b] | [.., b'%', b'2', b'5', a, b]
            if values::is_hex(&[*a, *b]) =>
        {
            true
        }
        [code @ .., b'm' | b'K'] => {
            let mut back = code.iter().rev().take(24);
            back.find(|&&byte| !byte.is_ascii_digit() && byte != b';') == Some(&b'[')
        }
        _ => false,
    }
}

/// The secret half of a pair of keys, which has no prefix, if it closely follows the other half.
fn partner(text: &[u8], end: usize, kind: Kind) -> Option<Secret> {
    let (kind, length) = match kind {
        "an AWS access key" => ("an AWS secret key", 40),
        "an Alibaba access key" => ("an Alibaba secret key", 30),
        "a Twilio key" => (kind, 32),
        _ => return None,
    };
    following(text, end, 120, length, values::has_both_cases).map(|span| Secret { kind, span })
}

/// Twilio's token is plain hex, and is known by the account's id before it, which is no secret.
fn twilio(text: &[u8], start: usize) -> Option<Secret> {
    let id = text[start..].strip_prefix(b"AC")?;
    (run(window(id, 0, 33), |byte| byte.is_ascii_hexdigit()) == 32).then_some(())?;
    let span = following(text, start + 34, 24, 32, values::is_hex)?;
    Some(Secret { kind: "a Twilio key", span })
}

/// The first word of base64 of this length that starts within `reach` and passes `test`.
fn following(
    text: &[u8],
    from: usize,
    reach: usize,
    length: usize,
    test: fn(&[u8]) -> bool,
) -> Option<Range<usize>> {
    let starts = (from + 1..text.len().min(from + reach))
        .filter(|&at| !is_base64(text[at - 1]) || text[..at].ends_with(br"\n"));
    starts.map(|at| at..at + run(window(text, at, length + 1), is_base64)).find(|span| {
        let word = &text[span.clone()];
        word.len() == length && test(word) && values::is_random(word)
    })
}
