//! The secret check. Each token is made up, and put together here so that this file can be packed.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex::{Captures, Regex};

use crate::common::{Sandbox, noise};

fn random(length: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(length as u64);
    (0..length).map(|_| rng.alphanumeric()).collect()
}

fn github() -> String {
    format!("ghp_{}", random(36))
}

fn url(login: &str, host: &str) -> String {
    format!("postgres:{}{login}@{host}/app", "//")
}

fn marker(edge: &str) -> String {
    format!("-----{edge} RSA {} KEY-----", "PRIVATE")
}

/// Base64 in lines of 64, joined by `newline`.
fn wrapped(bytes: impl AsRef<[u8]>, newline: &str) -> String {
    let digits = STANDARD.encode(bytes);
    let lines = digits.as_bytes().chunks(64).map(|line| str::from_utf8(line).unwrap());
    lines.collect::<Vec<_>>().join(newline)
}

fn pem(newline: &str) -> String {
    [marker("BEGIN"), wrapped(noise(1, 292), newline), marker("END")].join(newline)
}

/// A file's name, its text, and that text when redacted.
type Case = (String, String, String);

/// `secret` in the place of the `§` in `around`.
fn case(around: &str, secret: &str, kind: &str) -> Case {
    file("file", &around.replace('§', &format!("«{secret}»")), kind)
}

/// `text` with each secret between `«` and `»`.
fn file(name: &str, text: &str, kind: &str) -> Case {
    let parts = text.split(['«', '»']).enumerate();
    let mark = |secret: &str| {
        let breaks = secret
            .split_inclusive('\n')
            .map(|line| &line[line.trim_end_matches(['\r', '\n']).len()..]);
        format!("[REDACTED: {kind}]{}", breaks.collect::<String>())
    };
    let redacted =
        parts.map(|(index, it)| if index % 2 == 0 { it.into() } else { mark(it) }).collect();
    (name.into(), text.replace(['«', '»'], ""), redacted)
}

/// The sections of a pack of these files, in their order.
fn packed(cases: &[Case], options: &str) -> Vec<serde_json::Value> {
    let sandbox = Sandbox::new();
    for (index, (name, text, _)) in cases.iter().enumerate() {
        sandbox.write(format!("{index:04}/{name}"), text);
    }
    let run = sandbox.sh(&format!("ctx-pack . --hidden --format json {options}"));
    let sections: Vec<_> = run.text().lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    assert_eq!((run.status, sections.len()), (0, cases.len()), "{}", run.stderr);
    sections
}

fn assert_caught(cases: &[Case]) {
    for (section, (_, text, _)) in packed(cases, "--secrets skip").iter().zip(cases) {
        assert!(section["skipped"].as_str().is_some_and(|it| it.contains("secret")), "{text}");
    }
    for (section, (_, text, redacted)) in packed(cases, "").iter().zip(cases) {
        assert_eq!(section["text"], **redacted, "{text}");
    }
}

/// The lines of a file of cases, with their gaps filled. Each is written twice, with other values.
fn filled(lines: &str) -> Vec<String> {
    let (mut rng, gap) = (fastrand::Rng::with_seed(3), Regex::new("<([a-zA-Z])([0-9]+)>").unwrap());
    let (small, digits) = ("abcdefghijklmnopqrstuvwxyz", "0123456789");
    let letters = format!("{small}{}", small.to_uppercase());
    let mut fill = |gap: &Captures| -> String {
        let alphabet = match &gap[1] {
            "a" => letters.clone(),
            "m" => format!("{letters}{digits}"),
            "u" => format!("{letters}{digits}-_"),
            "b" => format!("{letters}{digits}+/"),
            "p" => format!("{letters}{digits}!*^~"),
            "l" => format!("{small}{digits}"),
            "C" => format!("{}234567", small.to_uppercase()),
            "h" => format!("{digits}abcdef"),
            "H" => format!("{digits}ABCDEF"),
            _ => digits.into(),
        };
        let mut draw = |_| char::from(*rng.choice(alphabet.as_bytes()).unwrap());
        (0..gap[2].parse().unwrap()).map(&mut draw).collect()
    };
    let cases = lines.lines().filter(|line| !line.is_empty() && !line.starts_with("## "));
    let cases =
        cases.flat_map(|line| ["\n", "\r\n"].map(|end| format!("{line}⏎").replace('⏎', end)));
    let repeated = |line: String| {
        line.replace("«=»", &format!("«{}»", line.split(['«', '»']).nth(1).unwrap_or_default()))
    };
    cases.map(|line| repeated(gap.replace_all(&line, &mut fill).replace('␛', "\x1b"))).collect()
}

/// Exactly what stands between `«` and `»` is replaced, by a mark of any kind.
fn assert_marked(texts: &[String]) -> String {
    let cases: Vec<Case> = texts.iter().map(|text| file("file", text, "kind")).collect();
    let (mark, mut whole) = (Regex::new(r"\[REDACTED: [^\]]+\]").unwrap(), String::new());
    for (section, (_, text, redacted)) in packed(&cases, "").iter().zip(&cases) {
        let sent = section["text"].as_str().unwrap();
        assert_eq!(mark.replace_all(sent, "§"), mark.replace_all(redacted, "§"), "{text}");
        whole += &format!("{sent}---\n");
    }
    whole
}

#[test]
fn a_secret_is_known_by_its_place() {
    let redacted = assert_marked(&filled(include_str!("secrets/places.txt")));
    // Or else a pack could not be packed, shrunk or launched.
    assert_eq!(secrets::find(None, redacted.as_bytes()), None);
}

#[test]
fn what_only_looks_like_a_secret_is_left_alone() {
    assert_marked(&filled(include_str!("secrets/harmless.txt")));
}

#[test]
fn a_vendors_token_is_known_anywhere() {
    let lines = filled(include_str!("secrets/vendors.txt"));
    let tokens = lines.iter().flat_map(|line| line.split_whitespace());
    assert_marked(&tokens.clone().map(|token| format!("use «{token}» now")).collect::<Vec<_>>());
    let in_url = |token| format!("GET https://api.acme.io/«{token}»/send");
    let ends_at_slash = |token: &&str| token.bytes().all(|byte| byte != b'/') && token.len() < 50;
    assert_marked(
        &tokens
            .clone()
            .filter(ends_at_slash)
            .filter(|it| !it.starts_with("whsec_"))
            .map(in_url)
            .collect::<Vec<_>>(),
    );
    tokens.for_each(|token| assert!(secrets::find_token(token.as_bytes()).is_some(), "{token}"));
    let others = format!("password = \"{}\" {}", random(20), url("app:k7Qz2mVx", "corp.io"));
    assert_eq!(secrets::find_token(others.as_bytes()), None);
}

#[test]
fn a_key_in_several_strings_leaves_valid_json() {
    let lines: Vec<String> = pem("\n").lines().map(|line| format!("{line}\n")).collect();
    let json = serde_json::to_string_pretty(&lines).unwrap();
    let sent = &packed(&[file("a.ipynb", &json, "")], "")[0]["text"];
    let strings: Vec<String> = serde_json::from_str(sent.as_str().unwrap()).unwrap();
    assert_eq!((strings.len(), &*strings.concat()), (lines.len(), "[REDACTED: private key]\n"));
}

#[test]
fn a_stream_is_redacted_as_a_whole_text_is() {
    let cases = filled(include_str!("secrets/places.txt")).join("---\n").replace(['«', '»'], "");
    let long = [marker("BEGIN"), wrapped(noise(7, 60_000), "\n"), marker("END")].join("\n");
    // The first window ends inside the long key, and the second among the cases.
    let blank = |length: usize| ".\n".repeat(length / 2);
    let text = [blank(500 << 10), long, blank(680 << 10), cases.clone(), cases].join("\n");
    let whole = secrets::redact(None, text.as_bytes()).unwrap();
    let (mut redactor, mut out) = (secrets::Redactor::new(None), Vec::new());
    text.as_bytes().chunks(4099).for_each(|block| redactor.feed(block, &mut out));
    assert!(out.len() > 900 << 10, "it is all held");
    assert_eq!(redactor.finish(&mut out), whole.findings);
    assert!(out == whole.text);
}

#[test]
fn a_stream_remembers_a_secret_for_where_it_has_no_name() {
    let (secret, gap) = (random(24), ".\n".repeat(1 << 20));
    let (mut redactor, mut out) = (secrets::Redactor::new(None), Vec::new());
    redactor.feed(format!("TOKEN={secret}\n{gap}sent {secret}\n").as_bytes(), &mut out);
    assert_eq!(redactor.finish(&mut out).count, 2);
    assert!(out.ends_with(b"\nsent [REDACTED: token]\n"));
}

#[test]
fn a_stream_remembers_the_columns_of_each_sheet() {
    let rows = "1,marmot\n".repeat(70_000);
    let sheet = |(at, name)| format!("[sheet {at}: A]\nid,{name}\n{rows}");
    let sheets = (1..).zip(["name", "password", "name"]).map(sheet).collect();
    for text in [sheets, format!("id,password\n{rows}")] {
        let (mut redactor, mut out) = (secrets::Redactor::new(None), Vec::new());
        redactor.feed(text.as_bytes(), &mut out);
        assert_eq!(redactor.finish(&mut out).count, 70_000);
    }
}

#[test]
fn a_live_stream_holds_back_only_a_key_under_way() {
    let (mut redactor, mut out) = (secrets::Redactor::new(None), Vec::new());
    let text = format!("a {}\n{}\nb\n", github(), pem("\n"));
    for line in text.split_inclusive('\n') {
        redactor.feed(line.as_bytes(), &mut out);
        redactor.flush(&mut out);
    }
    let out = String::from_utf8(out).unwrap();
    assert!(out.starts_with("a [REDACTED: GitHub token]\n") && out.ends_with("\n\nb\n"), "{out}");
    assert_eq!(out.lines().count(), text.lines().count());
    assert!(pem("\n").lines().skip(1).all(|line| !out.contains(line)), "{out}");
}

#[test]
fn no_mutation_panics_or_moves_a_line() {
    let cases =
        filled(concat!(include_str!("secrets/places.txt"), include_str!("secrets/harmless.txt")));
    let (mut rng, keys) = (fastrand::Rng::with_seed(4), ["password".to_string()]);
    let line_ends = |text: &[u8]| text.iter().filter(|&&byte| byte == b'\n').count();
    for _ in 0..20_000 {
        let mut text = Vec::new();
        for _ in 0..rng.usize(1..4) {
            let case = rng.choice(&cases).unwrap().replace(['«', '»'], "").into_bytes();
            let start = if rng.bool() { 0 } else { rng.usize(..case.len()) };
            text.extend(&case[start..rng.usize(start..=case.len())]);
            text.extend(rng.choice(b"\"'\\\n =:<>[({&\x1b\xff").filter(|_| rng.bool()));
        }
        let path =
            rng.choice(["a", "a", "a", ".env", ".npmrc", ".netrc"]).map(std::path::Path::new);
        let stripped = secrets::redact_keys(&text, &keys).ok().flatten();
        for redacted in secrets::redact(path, &text).into_iter().chain(stripped) {
            assert_eq!(line_ends(&redacted.text), line_ends(&text), "{}", text.escape_ascii());
        }
    }
}

#[test]
fn each_vendors_token_is_caught_whole() {
    let jwt = format!("1234_{}.{}-_.{}", random(40), random(380), random(86));
    let routable = format!("{}.01.{}", random(40), random(9));
    let forms = [
        ("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", random(36)),
        ("GitHub token", "ghs_", jwt),
        ("GitHub token", "github_pat_", format!("{}_{}", random(22), random(59))),
        ("GitLab token", "glpat- gloas- gldt- glrt- glrtr- glcbt- glptt- glft-", random(20)),
        ("GitLab token", "glimt- glagent- glwt- glsoat- glffct- GR1348941", random(25)),
        ("GitLab token", "glpat- glrt-t1_", routable),
        ("Slack token", "xoxb- xoxp- xoxe- xapp-", format!("1-A04-4821-{}", random(64))),
        ("model vendor's API key", "sk-", hex::encode(noise(2, 16))),
        ("model vendor's API key", "sk- gsk_ xai- pplx-", random(52)),
        ("model vendor's API key", "sk-ant-api03- sk-proj- sk-or-v1- ABSK", random(140)),
        ("model vendor's API key", "r8_", random(37)),
        ("Stripe key", "sk_live_ rk_live_ whsec_", random(32)),
        ("Google API key", "AIza", random(35)),
        ("Google API key", "AQ.", random(50)),
        ("Google OAuth secret", "GOCSPX- ya29.", random(60)),
        ("AWS access key", "AKIA ASIA", random(16).to_uppercase()),
        ("npm token", "npm_", random(36)),
        ("PyPI token", "pypi-AgE", random(150)),
        ("Hugging Face token", "hf_", random(34)),
        ("SendGrid key", "SG.", format!("{}.{}", random(22), random(43))),
        ("DigitalOcean token", "dop_v1_", hex::encode(noise(3, 32))),
        ("private key", "AGE-SECRET-KEY-1", random(58).to_uppercase()),
    ];
    let cases = forms.iter().flat_map(|(kind, prefixes, body)| {
        prefixes.split(' ').map(move |prefix| case("Use §.\n", &format!("{prefix}{body}"), kind))
    });
    assert_caught(&cases.collect::<Vec<_>>());
}

#[test]
fn a_token_is_caught_after_an_escape() {
    let places =
        ["§", r"a\t§", r"a\n§", "Bearer%20§", "a%253D§", r"\u003d§", "\x1b[1;32m§", "§ §\r\n"];
    assert_caught(&places.map(|around| case(around, &github(), "GitHub token")));
}

#[test]
fn a_label_gives_away_a_secret_with_no_prefix() {
    let id = format!("AKIA{}", random(16).to_uppercase());
    assert_caught(&[
        case("aws_secret_access_key = §\n", &random(40), "AWS secret key"),
        case(r#"{"SecretAccessKey": "§"}"#, &random(40), "AWS secret key"),
        (
            "keys.csv".into(),
            format!("{id},{}\r\n", random(40)),
            "[REDACTED: AWS access key],[REDACTED: AWS secret key]\r\n".into(),
        ),
        case("AccountKey=§;", &STANDARD.encode(noise(4, 64)), "Azure storage key"),
        case("https://hooks.slack.com/services/§", &random(44), "Slack webhook"),
        case(&url("app:§", "db.example.com:5432"), &random(12), "password in a URL"),
        case(&url(":§", "cache.internal"), "hunter2", "password in a URL"),
        case(&url("me@corp.io:§", "corp.io"), "k9@z%21q", "password in a URL"),
        case(&url("app:§", "db").replace('/', r"\/"), &random(12), "password in a URL"),
    ]);
}

#[test]
fn a_private_key_is_caught_in_each_encoding() {
    let key = |around: &str, secret: &str| case(around, secret, "private key");
    let der = [&[0x30, 0x82, 1, 40, 2, 1, 0, 0x30, 13, 6][..], &noise(5, 290)].concat();
    let cipher = "-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0F\n\n";
    let account = format!(r#"{{"type": "service_account", "key": "{}"}}"#, pem(r"\n"));
    let config = format!("apiVersion: v1\nclient-key-data: {}\n", STANDARD.encode(pem("\n")));
    assert_caught(&[
        key("a\n§\nb\n", &pem("\n")),
        key("\u{feff}§\r\n", &pem("\r\n")),
        key("§\n", &pem("\n").replacen("-----\n", cipher, 1)),
        key("key: |\n  §\nnext: 1\n", &pem("\n  ")),
        key(r#"{"key": "§\n", "id": 1}"#, &pem(r"\n")),
        key("KEY=§ run", &pem(" ")),
        key("<key>§</key>", &pem("&#10;")),
        key("-§\n", &pem("\n-")),
        key("§\nThe rest was cut.\n", pem("\n").rsplit_once('\n').unwrap().0),
        key("client-key-data: §\n", &STANDARD.encode(pem("\n"))),
        key("tls.key: |\n  §\nkind: Secret\n", &wrapped(pem("\n"), "\n  ")),
        key("ACCOUNT=§\n", &STANDARD.encode(account)),
        key("CONFIG=§\n", &STANDARD.encode(config)),
        key(&format!("key=§\nid={}\n", random(40)), &STANDARD.encode(&der)),
        key("§\nport=1\n", &wrapped(&der, "\n")),
        key("Private-Lines: 2\n§\nPrivate-MAC: 0f\n", &wrapped(noise(6, 70), "\n")),
        key(r#"{"d": "§", "kty": "RSA", "e": "AQAB", "p": "§"}"#, &random(43)),
        case("+token: §\n", &STANDARD.encode(github()), "GitHub token"),
    ]);
}

#[test]
fn a_credential_file_keeps_only_its_names() {
    assert_caught(&[
        file(".env", "A=«1»\nEMPTY=\n\n# OLD=«x»\n# «was x»\nexport B = «'x y' # z»\n", "value"),
        file(".env.local", "\u{feff}A=«\"x\r\nY=z\"»\r\nB=«x\\\r\nC=y»\r\n«c2Vj==»", "value"),
        file("PROD.ENV", "A=«x»\n", "value"),
        file(".envrc", "export A=«x»\n«login x»\n", "value"),
        file(".env~", "A=«\"never closed\nB=x\n»", "value"),
        file(
            ".netrc",
            "machine a.io login «me»\n password «\"x y\"» default password «login»",
            "value",
        ),
        file(".aws/credentials", "[default]\nkey = «x»\n", "value"),
        file(".docker/config.json", r#"{"auths": {"a.io": {"auth": "«x\"y»"}}}"#, "value"),
        file(".docker/config.json", "«{\"broken\": x»\n", "credential file"),
        file("config/master.key", "«0f0f»\n", "credential file"),
        file("prod.tfstate", r#"{"version": 4, "a": ["«x»"]}"#, "value"),
        file("terraform.tfstate.1700000000.backup", r#"{"a": "«x»"}"#, "value"),
        file(".pgpass", "«db:5432:app:me:x»\n", "credential file"),
        file(".npmrc", "fund=false\n//a.io/:_authToken=«4f1c9e»\n", "password or token"),
        file(".yarnrc.yml", "npmAuthToken: \"«4f1c9e==»\"\n", "password or token"),
    ]);
}

#[test]
fn what_is_no_secret_goes_in_unchanged() {
    let (begin, end) = (marker("BEGIN"), marker("END"));
    let texts = [
        format!(
            "if line == \"{begin}\" {{\n    readPrivateKeyFromTheRestOfThisFileAndReturnIt()\n}}"
        ),
        format!("{begin}\n...\n{end}\n{}", random(64)),
        format!("{begin}\nMIIEpAIBAAKCAQEA...\n{end}\n"),
        format!("{begin}\nYOUR_KEY_HERE\n{end}\n"),
        pem("\n").replace("PRIVATE", "PUBLIC"),
        STANDARD.encode(pem("\n").replace("RSA PRIVATE KEY", "CERTIFICATE")),
        format!(r#"{{"kty": "EC", "x": "{}"}}"#, random(43)),
        format!("AKIA{0}EXAMPLE, {1}EXAMPLEKEY", "IOSFODNN7", random(30)),
        format!("ghp_{} sk-{} AKIA{}", "x".repeat(36), "0".repeat(32), "X".repeat(16)),
        "sk-ant-api03-put-your-own-key-right-here xoxb-your-bot-token glpat-<token>".into(),
        format!("task-{} x{}", random(40), github()),
        "http://host:8080?to=me@corp.io ssh://git@corp.io:22/a".into(),
        url("app:password", "corp.io"),
        url("app:${DB_PASSWORD}", "corp.io"),
        url("app:<password>", "corp.io"),
        url("app:********", "corp.io"),
        url("postgres:postgres", "corp.io"),
        url("scott:tiger", "localhost"),
    ];
    let named = [
        (".env.example", "A=1"),
        (".npmrc", "fund=false\n//a.io/:_authToken=${NPM_TOKEN}\n"),
        ("docs/credentials", "How to log in"),
        ("app/config.json", "{}"),
    ];
    let all = texts.iter().map(|text| ("file", text.as_str())).chain(named);
    let cases: Vec<Case> = all.map(|(name, text)| file(name, text, "")).collect();
    for options in ["", "--secrets fail"] {
        for (section, (_, text, _)) in packed(&cases, options).iter().zip(&cases) {
            assert_eq!(section["text"], **text);
        }
    }
}

#[test]
fn no_jumble_of_clues_hides_a_token() {
    let (begin, end, line) = (marker("BEGIN"), marker("END"), random(64));
    let pieces = [
        &begin,
        &end,
        &line,
        "\"kty\"",
        "\"d\"",
        "://",
        ":",
        "@",
        "\"",
        "'",
        "\\",
        "\n",
        "=",
        "{",
        "}",
        "#",
        " ",
        "é",
        "AKIA",
        "sk-",
        "Private-Lines:",
        "MC4CAQAwBQYDK2Vw",
        "password",
    ];
    let mut rng = fastrand::Rng::with_seed(9);
    let mut jumble =
        || -> String { (0..rng.usize(..12)).map(|_| pieces[rng.usize(..pieces.len())]).collect() };
    let names = ["file", "file", ".env", ".netrc", ".npmrc", ".dockercfg"].iter().cycle().take(600);
    let cases: Vec<Case> = names
        .map(|name| file(name, &format!("{} {} {}", jumble(), github(), jumble()), ""))
        .collect();
    for section in packed(&cases, "") {
        let text = section["text"].as_str().unwrap();
        assert!(text.contains("[REDACTED: ") && !text.contains(&random(36)[..12]), "{text}");
    }
}
