//! Telling a secret from what else stands in its place: names, sentences, hashes and placeholders.

use bstr::ByteSlice;

use crate::secret::{is_one_of, list, run};

/// Too long to turn up in a random token. The last starts the public key of Azure's emulator.
const MADE_UP: &str = "xxxxxxxx 000000000000 example placeholder redacted changeme yourapi yourkey \
                       yourtoken deadbeef 123e4567-e89b 550e8400-e29b eby8vdm02xnocqflquwjpl";

/// What the passwords of examples are put together from. A word comes before its own prefixes.
const STOCK: &str = "password passwd passphrase pass pwd pw word secret sekret token apikey api \
    key access auth username user name mysql my your the some new old testing test dummy fake \
    sample example changeit change me here redacted hidden foo bar baz db proxy personal oauth \
    basic x postgres root admin guest default none null true false undefined required optional \
    string value client super abcdef abcd abc qwerty letmein dev local demo app jwt bad other \
    plain";

/// A password with one of these words in it is made up.
const TELLING: &str = "test testing fake dummy mock sample your foo bar wrong invalid incorrect \
    change replace insert enter todo not some my new old here xxx another unused";

/// How hashes of passwords, sealed values and references to a vault start.
const NOT_PLAIN: &str = "$1$ $2a$ $2b$ $2y$ $5$ $6$ $y$ $apr1$ $argon $pbkdf2 $scrypt $ansible \
    pbkdf2 argon2 bcrypt scrypt md5$ md5: sha1$ sha1: sha256 sha384 sha512 scram-sha {ssha {sha \
    {bcrypt {pbkdf2 {scrypt {argon2 {md5 {cipher enc[ enc( vault: arn: urn: ref+ env: file: \
    classpath: 0x pk_live_ pk_test_ ssh- ---- miibijan mfkwewyh";

/// Each letter, and those that commonly follow it in English and in names.
const PAIRS: &str = "abcdfgiklmnprstuvy baeilorsu cacehiklortu dabdeilosu eabcdefgilmnpqrstvwxy \
    faefilortu gaeghilnorsu haeiort iabcdefglmnoprstvxz jaeosuw keis ladeilopstuvy mabeimopsuy \
    nacdefgiklnopstuv oabcdfgiklmnoprstuvw paehiloprstuy qu racdefgiklmnoprstuvy \
    sacefhiklopqstuwy tacdehiloprstuy uabcdegilmnprst vaeio waehinors xceipt yinpst zaei";

const FOLLOWERS: [u32; 26] = {
    let (pairs, mut followers, mut letter, mut at) = (PAIRS.as_bytes(), [0; 26], 0, 1);
    while at < pairs.len() {
        if pairs[at] == b' ' {
            (letter, at) = (letter + 1, at + 1);
        } else {
            followers[letter] |= 1 << (pairs[at] - b'a');
        }
        at += 1;
    }
    followers
};

pub fn has_both_cases(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_lowercase) && text.iter().any(u8::is_ascii_uppercase)
}

pub fn is_in_capitals(text: &[u8]) -> bool {
    !text.iter().any(u8::is_ascii_lowercase)
}

pub fn is_hex(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_hexdigit)
}

pub fn is_uuid(text: &[u8]) -> bool {
    text.split_str("-").map(|part| part.len() * usize::from(is_hex(part))).eq([8, 4, 4, 4, 12])
}

/// As `0x1f_u32` and `10UL`, or plain digits that end a statement.
pub fn is_number_in_code(text: &[u8], is_statement: bool) -> bool {
    let (digits, is_digit): (&[u8], fn(&u8) -> bool) = match text.strip_prefix(b"0x") {
        Some(hex) => (hex, u8::is_ascii_hexdigit),
        None => (text.strip_prefix(b"-").unwrap_or(text), u8::is_ascii_digit),
    };
    let (number, suffix) = digits.split_at(run(digits, |it| is_digit(&it) || it == b'_'));
    (1..=26).contains(&number.len())
        && (is_one_of(suffix, list!("u l ul ll ull n i32 u32 i64 u64 isize usize"))
            || suffix.is_empty() && is_statement)
}

/// The runs of letters, split where the case says that a word starts: `XMLHttp_id` has three.
pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.iter().position(u8::is_ascii_alphabetic)?..];
        let capitals = rest.iter().take_while(|it| it.is_ascii_uppercase()).count();
        let small = rest[capitals..].iter().take_while(|it| it.is_ascii_lowercase()).count();
        rest.split_off(..if capitals > 1 && small > 0 { capitals - 1 } else { capitals + small })
    })
}

/// The last of the [`words`], and what stands before it.
pub fn last_word(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = &text[..=text.iter().rposition(u8::is_ascii_alphabetic)?];
    let start_of =
        |test: fn(&u8) -> bool| text.iter().rposition(|it| !test(it)).map_or(0, |at| at + 1);
    let start = match start_of(u8::is_ascii_lowercase) {
        at if at == text.len() => start_of(u8::is_ascii_uppercase),
        at => at - usize::from(text[..at].last().is_some_and(u8::is_ascii_uppercase)),
    };
    Some(text.split_at(start))
}

/// Whether most of `text` can be pronounced, as a name can and random characters cannot.
pub fn is_wordy(text: &[u8]) -> bool {
    let index = |letter: u8| (letter | 0x20) - b'a';
    let is_odd = |pair: &&[u8]| FOLLOWERS[usize::from(index(pair[0]))] >> index(pair[1]) & 1 == 0;
    let is_word = |it: &&[u8]| it.len() > 2 && it.windows(2).filter(is_odd).count() <= it.len() / 6;
    // Among small letters, a run of capitals is seldom a word.
    let has_small = text.iter().any(u8::is_ascii_lowercase);
    let weight = |word: &[u8]| {
        if has_small && word[1].is_ascii_uppercase() { word.len().min(4) / 2 } else { word.len() }
    };
    let in_words: usize = words(text).filter(is_word).map(weight).sum();
    let count = |test: fn(&u8) -> bool| text.iter().filter(|it| test(it)).count();
    // Hex spells words by chance.
    let is_hash = text.len() >= 12 && text.iter().all(|&it| it.is_ascii_hexdigit() || it == b'-');
    let is_clean = |word: &[u8]| {
        (word.len() > 2 || is_one_of(word, list!("on to of in is id at by or as")))
            && word[1].is_ascii_lowercase()
            && word.find_byteset("aeiouyAEIOU").is_some()
    };
    let is_camel_case = has_both_cases(text)
        && text.trim_end_with(|it| it.is_ascii_digit()).iter().all(u8::is_ascii_alphabetic)
        && words(text).all(is_clean)
        && words(text).flat_map(|it| it.windows(2)).filter(is_odd).count() * 4 <= text.len();
    is_camel_case
        || !is_hash
            && in_words * 10 >= count(u8::is_ascii_alphabetic) * 6 + count(u8::is_ascii_digit) * 4
}

/// Whether `value` looks made by a generator.
pub fn is_random(value: &[u8]) -> bool {
    let value = &value[..value.len().min(128)];
    let count = |test: fn(&u8) -> bool| value.iter().filter(|it| test(it)).count();
    let (digits, letters) = (count(u8::is_ascii_digit), count(u8::is_ascii_alphabetic));
    let pieces = value.split(|byte| b"-_./:".contains(byte));
    let longest = pieces.map(<[u8]>::len).max().unwrap_or(0);
    let turns =
        value.windows(2).filter(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
    let is_mixed = has_both_cases(value) && turns.count() * 12 >= letters;
    letters > 0
        && (digits + letters) * 5 >= value.len() * 3
        && (longest >= 8 || is_mixed && value.len() >= 16)
        && (digits > 0 || has_both_cases(value) && value.len() >= 10 || longest >= 12)
        && value.iter().all(u8::is_ascii_graphic)
        && !is_wordy(value)
        && !is_compound(value)
        && (value.len() > 24 || !is_stock(value))
        && !is_sequence(value)
        && !is_made_up(value)
        && !is_other(value)
}

/// As `CURLAUTH_SIGV4` and `x86_64-linux-gnu`: each piece is one word or none, and perhaps a
/// number.
fn is_compound(value: &[u8]) -> bool {
    let is_piece = |piece: &[u8]| {
        let letters = piece.trim_end_with(|it| it.is_ascii_digit());
        // As in `xformOp`.
        let letters = match last_word(letters) {
            Some((front, [_, b'a'..=b'z', ..])) if front.len() >= 4 => front,
            _ => letters,
        };
        piece.len() <= 14 && words(letters).next().unwrap_or_default() == letters
    };
    value.split(|byte| b"-_./:".contains(byte)).all(is_piece)
        && value.find_byteset("-_./:").is_some()
}

/// How many pieces of `value` no name would have: stray letters, and numbers between words. Now and
/// then a short random password can be pronounced, and this tells it.
pub fn oddities(value: &[u8]) -> usize {
    let strays = words(value).filter(|word| word.len() < 3 || word[1].is_ascii_uppercase()).count();
    let numbers =
        value.windows(2).filter(|it| it[0].is_ascii_digit() && it[1].is_ascii_alphabetic());
    let is_one = value.len() <= 24
        && value.iter().all(|it| it.is_ascii_alphanumeric() || b"!@#$%^&*~".contains(it));
    if is_one && has_both_cases(value) && is_word(value) { strays + numbers.count() } else { 0 }
}

/// Whether `value` looks like a password that a person chose, such as `Summer2024!`.
pub fn is_chosen(value: &[u8]) -> bool {
    let is_symbol = |byte: &u8| b"!@#$%^&*+?~".contains(byte);
    let inside = value.trim_with(|it| !it.is_alphanumeric());
    let is_marked = inside.iter().any(|it| it.is_ascii_digit() || is_symbol(it));
    let is_constant = value.contains(&b'_') && is_in_capitals(value);
    is_marked && !is_constant && value.find_byteset("/\\:.()[]{}<>|=,").is_none() && is_word(value)
}

/// Whether `value` can be a password at all, where nothing else can stand.
pub fn is_word(value: &[u8]) -> bool {
    (6..=128).contains(&value.len())
        && value.iter().all(u8::is_ascii_graphic)
        && !is_placeholder(value)
        && !is_sequence(value)
        && !is_other(value)
        && !words(value).any(|word| is_one_of(word, list!(TELLING)))
        && !has_mark(value)
}

/// As in `abcdef123456`, `a1b2c3d4` and `aaaabbbb`.
pub fn is_sequence(value: &[u8]) -> bool {
    let counts = |stride: usize| {
        let is_step = |it: &&[u8]| (it[0] | 0x20).abs_diff(it[stride] | 0x20) <= 1;
        value.windows(stride + 1).filter(is_step).count() * 3
    };
    let most = 2 * value.len();
    counts(1) + 2 >= most + usize::from(value.len() > 8)
        || value.len() >= 12 && counts(2) > most + 4
        || ["12345678", "abcdefgh"]
            .iter()
            .any(|run| value.windows(8).any(|it| it == run.as_bytes()))
}

/// Whether `value` is four or more words in small letters, and no sentence.
pub fn is_passphrase(value: &[u8]) -> bool {
    const GRAMMAR: &str = "must have than your with that this from will should please enter does \
        been cannot required invalid password used when only";
    let is_content =
        |word: &[u8]| word.len() > 3 && !is_one_of(word, list!(GRAMMAR)) && !is_stock(word);
    value.iter().all(|it| it.is_ascii_lowercase() || b" -".contains(it))
        && words(value).count() >= 4
        && words(value).all(is_content)
}

/// A gap in a template, a hash, a reference, a URL or a regular expression.
fn is_other(value: &[u8]) -> bool {
    let starts = |it: &str| {
        value.get(..it.len()).is_some_and(|head| head.eq_ignore_ascii_case(it.as_bytes()))
    };
    is_gap(value)
        || NOT_PLAIN
            .split(' ')
            .any(|it| starts(it) && (it != "0x" || value.len() <= 42 && is_hex(&value[2..])))
        || ["://", "a-z", "A-Z", "0-9]", r"\d", r"\w", r"\s", r"\x", r"\u"].iter().any(|it| {
            value.contains_str(it) && (it.len() != 3 || *it == "://" || value.contains(&b'['))
        })
}

fn has_mark(text: &[u8]) -> bool {
    let lower = text.to_ascii_lowercase();
    MADE_UP.split(' ').any(|mark| lower.contains_str(mark))
}

/// Whether `body`, the part of a token after its prefix, is made up.
pub fn is_made_up(body: &[u8]) -> bool {
    let parts = || body.split(|byte| b"-_.".contains(byte));
    let is_word =
        |part: &&[u8]| part.len() > 1 && part.iter().all(u8::is_ascii_alphabetic) && !is_hex(part);
    // As in `put-your-key-here`.
    let is_phrase = parts().all(|part| part.len() <= 14 && !has_both_cases(part))
        && parts().filter(is_word).count() >= 2
        && is_wordy(body);
    is_phrase || body.iter().all(|&byte| byte == body[0]) || has_mark(body)
}

/// Whether a password is a variable, a template's gap, a mask, or words such as `my_password1`.
pub fn is_placeholder(password: &[u8]) -> bool {
    is_gap(password) || is_stock(password)
}

pub fn is_gap(value: &[u8]) -> bool {
    let is_name = |name: &[u8]| {
        name.iter().all(|&byte| byte.is_ascii_alphanumeric() || b"_.:".contains(&byte))
            && (is_wordy(name) || name.len() < 8 || !has_both_cases(name))
    };
    match value {
        [b'%', b'(', ..]
        | [b'%', .., b')', b'%']
        | [b'%', b's' | b'v' | b'q']
        | [b'$', b'(', ..] => true,
        [b'{', .., b'}'] | [b'<', .., b'>'] | [b'[', .., b']'] | [b'\\', b'(', .., b')'] => true,
        [b'%', name @ .., b'%'] | [b'@', name @ .., b'@'] | [b'$', name @ ..] if is_name(name) => {
            true
        }
        [b'_', b'_', name @ .., b'_', b'_'] => is_name(name),
        _ => {
            ["${", "$env", "{{", "#{", "%{", "<%", "...", "****"]
                .iter()
                .any(|it| value.contains_str(it))
                || value.ends_with(b"_PASSWORD")
                || value.ends_with(b"_TOKEN")
        }
    }
}

/// Whether `text` is only [`STOCK`] words, punctuation, and a number that is short or counts up.
pub fn is_stock(text: &[u8]) -> bool {
    let digits: Vec<u8> = text.iter().copied().filter(u8::is_ascii_digit).collect();
    let kept = text.iter().filter(|byte| !byte.is_ascii_punctuation() && !byte.is_ascii_digit());
    let letters: Vec<u8> = kept.map(u8::to_ascii_lowercase).collect();
    let mut rest = letters.as_slice();
    while let Some(after) = STOCK.split(' ').find_map(|word| rest.strip_prefix(word.as_bytes())) {
        rest = after;
    }
    rest.is_empty() && (digits.len() <= 2 || is_sequence(&digits))
}

#[test]
fn the_last_word_is_the_last_of_the_words() {
    for number in 0..3usize.pow(6) {
        let text: Vec<u8> = (0..6).map(|at| b"aB_"[number / 3usize.pow(at) % 3]).collect();
        assert_eq!(last_word(&text).map(|it| it.1), words(&text).last());
    }
}
