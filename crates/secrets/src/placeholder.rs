//! Telling what documentation puts in a secret's place from a secret.

use bstr::ByteSlice;

/// Too long to turn up in a random token. The last starts the public key of Azure's emulator.
const MARKS: &[&str] = &[
    "xxxxxxxx",
    "000000000000",
    "example",
    "placeholder",
    "redacted",
    "changeme",
    "yourapi",
    "yourkey",
    "yourtoken",
    "eby8vdm02xnocqflquwjpl",
];

/// What the passwords of examples are put together from. A word comes before its own prefixes.
const WORDS: &str = "password passwd passphrase pass pwd pw word secret token apikey api key \
                     access auth username user name my your the some new old test dummy fake \
                     sample example change me here redacted hidden foo bar baz db proxy \
                     personal oauth basic x";

/// Whether `body`, the part of a token after its prefix, is made up.
pub fn is_token(body: &[u8]) -> bool {
    let lower = body.to_ascii_lowercase();
    MARKS.iter().any(|mark| lower.contains_str(mark))
        || body.iter().all(|&byte| byte == body[0])
        || is_phrase(body)
}

/// As in `put-your-key-here`.
fn is_phrase(body: &[u8]) -> bool {
    let parts = || body.split(|byte| b"-_.".contains(byte));
    let is_word = |part: &&[u8]| part.len() > 1 && part.iter().all(u8::is_ascii_alphabetic);
    parts().all(|part| part.len() <= 14 && !has_both_cases(part))
        && parts().filter(is_word).count() >= 2
}

pub fn has_both_cases(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_lowercase) && text.iter().any(u8::is_ascii_uppercase)
}

/// Whether a password is a variable, a template's gap, a mask, or words such as `my_password`.
pub fn is_password(password: &[u8]) -> bool {
    is_gap(password) || is_stock_words(password)
}

fn is_gap(password: &[u8]) -> bool {
    let is_name = |name: &[u8]| {
        name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && !(has_both_cases(name) && name.iter().any(u8::is_ascii_digit))
    };
    match password {
        [b'$', b'{' | b'(', ..] | [b'%', b'(', ..] | [b'%', b's' | b'v'] => true,
        [b'{' | b'<' | b'[', .., b'}' | b'>' | b']'] => true,
        [b'#' | b'\\', b'{' | b'(', .., b'}' | b')'] => true,
        [b'%', name @ .., b'%'] | [b'$', name @ ..] => is_name(name),
        [b'_', b'_', name @ .., b'_', b'_'] => is_name(name),
        _ => {
            password.contains_str("${")
                || password.ends_with(b"_PASSWORD")
                || password.ends_with(b"_TOKEN")
        }
    }
}

/// Whether `text` is only `WORDS` and punctuation.
pub fn is_stock_words(text: &[u8]) -> bool {
    let kept = text.iter().filter(|byte| !byte.is_ascii_punctuation());
    let letters: Vec<u8> = kept.map(u8::to_ascii_lowercase).collect();
    let mut rest = letters.as_slice();
    while let Some(after) = WORDS.split(' ').find_map(|word| rest.strip_prefix(word.as_bytes())) {
        rest = after;
    }
    rest.is_empty()
}
