//! The passes over a text. Each finds clues quickly, and leaves them to a reader.
//!
//! A reader looks only so far from its clue, or else says where the search goes on. That keeps the
//! time linear.

use std::ops::Range;
use std::path::Path;

use crate::bits::bits;
use crate::columns::Table;
use crate::files::{self, Shape};
use crate::plain::Plain;
use crate::repeats::Known;
use crate::secret::{Secret, window};
use crate::{assignments, encoded, keys, logins, names, nearby, vendors};

/// Adds the secrets at a clue, given where that starts and ends. Returns where to search on.
type Reader = fn(&[u8], usize, usize, &mut Vec<Secret>) -> usize;

/// What stands at or near a secret, separated by `|`. A clue in small letters is found in any case.
/// Those of private keys come first.
const PLACES: [(&str, Reader); 11] = [
    ("BEGIN", keys::pem),
    ("Private-Lines:", keys::putty),
    ("\"kty\"", keys::jwk),
    (
        "pass|pwd|_pw|_pat|code=|psk|secret|token|key|auth|crede|creds|cookie|sys__com|bearer|sig=|ture=|\
         onid|sessid|salt|gin(|gin=|nnection(|nect(|PDO(|elize(|Fernet(|jwt.|hmac|eruser(|bindpw|fied ",
        assignments::read,
    ),
    ("://", logins::url),
    (" -p|'-p|\"-p| -u| -a| -w| -k| -b| -N| /p:| /p |--user|--proxy-user|--body", logins::flag),
    ("curl ", logins::curl),
    ("htpasswd -|add_user |change_password |net use |add-mask::", logins::last_word),
    ("@tcp(|thin:|sqlplus ", logins::database),
    ("-stdin|chpasswd|sudo -S", logins::piped),
    ("d: Secret|d\": \"Secret\"", files::kubernetes),
];
const OF_KEYS: usize = 3;

/// What is searched for in a text.
#[derive(Clone, Copy)]
pub struct Scope {
    /// Only vendors' tokens and private keys, whose search needs no setting up.
    pub only_tokens: bool,
    /// That of a credential file.
    pub shape: Option<Shape>,
    pub has_logins: bool,
    pub table: Table,
    /// How many levels of base64 are opened. A kubeconfig in a Kubernetes secret takes two.
    pub depth: u8,
}

impl Scope {
    pub const TOKENS: Self =
        Self { only_tokens: true, shape: None, has_logins: false, table: Table::START, depth: 2 };

    pub fn of(path: Option<&Path>) -> Self {
        let shape = path.and_then(files::known).map(|(_, shape)| shape);
        let has_logins = path.is_some_and(files::may_hold_logins);
        Self { only_tokens: false, shape, has_logins, ..Self::TOKENS }
    }

    pub fn secrets(self, text: &[u8]) -> Vec<Secret> {
        self.secrets_after(&mut Known::default(), text)
    }

    /// For a part of a stream, whose earlier parts have made some secrets `known`.
    pub fn secrets_after(self, known: &mut Known, text: &[u8]) -> Vec<Secret> {
        let mut found = Vec::new();
        if let Some(plain) = Plain::of(text) {
            self.in_plain(&plain.text, &mut found);
            // A colour code may be all that separates a token from the word before it.
            let mut done = 0;
            for at in plain.joints() {
                if at >= done {
                    done = vendors::at_joint(&plain.text, at, &mut found);
                }
            }
            found.iter_mut().for_each(|it| it.span = plain.original(&it.span));
        } else {
            self.in_plain(text, &mut found);
        }
        found.retain(|it| !self.only_tokens || it.kind != vendors::JWT);
        if self.has_logins {
            found.splice(..0, files::logins(text));
        }
        if !self.only_tokens {
            self.table.secrets(text, &mut found);
            known.add_repeats(text, &mut found);
        }
        found.extend(self.shape.into_iter().flat_map(|shape| shape.values(text)));
        in_order(found)
    }

    fn in_plain(self, text: &[u8], found: &mut Vec<Secret>) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") {
            #[target_feature(enable = "avx2,bmi2")]
            fn with_avx2(scope: Scope, text: &[u8], found: &mut Vec<Secret>) {
                scope.both_passes(text, found)
            }
            // SAFETY: the processor has just been found to have these instructions.
            return unsafe { with_avx2(self, text, found) };
        }
        self.both_passes(text, found)
    }

    /// This and its hot loops are inlined, so that they are compiled for AVX2 too.
    #[inline(always)]
    fn both_passes(self, text: &[u8], found: &mut Vec<Secret>) {
        let inside = |text: &[u8]| {
            let mut found = Vec::new();
            Self { depth: self.depth - 1, ..self }.in_plain(text, &mut found);
            found.first().map(|secret| secret.kind)
        };
        let mut decoded = 0;
        long_runs(text, |span| {
            if is_only_words(text, &span) {
                return;
            }
            vendors::read(text, span.clone(), found);
            if !self.only_tokens {
                found.extend(names::after_vendor(text, span.clone()));
            }
            if self.depth > 0 {
                decoded = encoded::read(text, span.start.max(decoded)..span.end, inside, found);
            }
            if !self.only_tokens {
                found.extend(nearby::in_command(text, span));
            }
        });
        let mut done = [0; PLACES.len()];
        clues(text, |place, clue| {
            if clue.start >= done[place] && (place < OF_KEYS || !self.only_tokens) {
                done[place] = PLACES[place].1(text, clue.start, clue.end, found);
            }
        });
    }
}

/// Secrets that overlap become one, of the first one's kind.
pub fn in_order(mut found: Vec<Secret>) -> Vec<Secret> {
    found.sort_by_key(|secret| secret.span.start);
    found.dedup_by(|next, last| {
        let overlaps = next.span.start < last.span.end;
        if overlaps {
            last.span.end = last.span.end.max(next.span.end);
        }
        overlaps
    });
    found
}

/// Letters, digits, `+-./:=_~`, and a few more. Without branches, so that a loop over it is
/// vectorised.
fn is_in_token(byte: u8) -> bool {
    let within = |low: u8, high: u8| byte.wrapping_sub(low) <= high - low;
    within(b'-', b':') | within(b'=', b'Z') | within(b'_', b'~') | (byte == b'+')
}

/// Most long runs are paths and dotted names. They have at most one digit or capital that starts no
/// word, where a token has many. Bytes after the run may be counted too, which is safe.
#[inline(always)]
fn is_only_words(text: &[u8], span: &Range<usize>) -> bool {
    let is_small = |byte: u8| byte.wrapping_sub(b'a') < 26;
    let mut odd = 0;
    for at in span.clone().step_by(16) {
        let Some(block) = text[at..].first_chunk::<18>() else { return false };
        let flags: [u8; 16] = std::array::from_fn(|i| {
            let starts_word = is_small(block[i + 1]) & is_small(block[i + 2]);
            let is_stray = (block[i].wrapping_sub(b'A') < 26) & !starts_word;
            u8::from(is_stray | (block[i].wrapping_sub(b'0') < 10))
        });
        odd += flags.iter().sum::<u8>();
        if odd > 1 {
            return false;
        }
    }
    !text[span.end - 16..span.end].iter().fold(true, |all, &byte| all & is_small(byte))
}

/// Calls `each` with every run of such characters that is long enough to be a token.
///
/// This hot loop makes a bit of each byte, 64 at a time, and finds the runs by shifting.
#[inline(always)]
fn long_runs(text: &[u8], mut each: impl FnMut(Range<usize>)) {
    const _: () = assert!(vendors::SHORTEST == 1 + 1 + 2 + 4 + 8 + 4);
    let (blocks, rest) = text.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    let (mut before, mut start) = (0, None);
    for (index, block) in blocks.iter().chain([&last]).enumerate() {
        let bits = bits(block, is_in_token);
        // A bit stays set if the 19 before it are set too.
        let both = u128::from(bits) << 64 | u128::from(std::mem::replace(&mut before, bits));
        let long = ([1, 2, 4, 8, 4].iter().fold(both, |all, by| all & all << by) >> 64) as u64;
        let mut edges = long ^ (long << 1 | u64::from(start.is_some()));
        while edges != 0 {
            let at = index * 64 + edges.trailing_zeros() as usize;
            edges &= edges - 1;
            match start.take() {
                Some(start) => each(start..at),
                None => start = Some(at + 1 - vendors::SHORTEST),
            }
        }
    }
}

/// A clue is found by four bytes at an even place: two pairs, each cut to five bits a byte. A clue
/// may start at an odd place, so it has two forms. Each form has a bit, which it sets in `first`
/// and `second` for its pairs.
struct Filter {
    first: [u64; 1024],
    second: [u64; 1024],
    /// Form N has the bit N % 64.
    forms: [Form; 128],
}

#[derive(Clone, Copy)]
struct Form {
    /// The clue's first eight bytes, and the bits of them that a text must match.
    head: u64,
    mask: u64,
    place: u8,
    /// The clue, in its place's list.
    from: u8,
    length: u8,
    /// How far the clue starts after the byte before the four.
    shift: u8,
}

#[allow(long_running_const_eval, reason = "it takes the compiler a second")]
static FILTER: Filter = {
    /// Sets `bit` for each pair that `list[at..at + 2]` may be, when only `start..end` is known.
    const fn set(
        table: &mut [u64; 1024],
        bit: u64,
        list: &[u8],
        at: isize,
        start: isize,
        end: isize,
    ) {
        let mut pair = 0;
        while pair < 1024 {
            let low = at < start || list[at as usize] as usize % 32 == pair % 32;
            if low && (at + 1 >= end || list[(at + 1) as usize] as usize % 32 == pair / 32) {
                table[pair] |= bit;
            }
            pair += 1;
        }
    }
    let none = Form { head: 1, mask: 0, place: 0, from: 0, length: 0, shift: 0 };
    let mut filter = Filter { first: [0; 1024], second: [0; 1024], forms: [none; 128] };
    let (mut place, mut count) = (0, 0);
    while place < PLACES.len() {
        let (list, mut from) = (PLACES[place].0.as_bytes(), 0);
        while from < list.len() {
            let mut to = from;
            while to < list.len() && list[to] != b'|' {
                to += 1;
            }
            let (start, end, length) = (from as isize, to as isize, (to - from) as u8);
            let (mut head, mut mask, mut at) = ([0; 8], [0; 8], 0);
            while at < 8 && from + at < to {
                let byte = list[from + at];
                mask[at] = if byte.is_ascii_lowercase() { !0x20 } else { !0 };
                (head[at], at) = (byte & mask[at], at + 1);
            }
            let (head, mask) = (u64::from_le_bytes(head), u64::from_le_bytes(mask));
            let other = if length > 4 { 0 } else { 2 };
            let mut shift = 1;
            loop {
                let (bit, at) = (1 << (count % 64), start + 1 - shift as isize);
                set(&mut filter.first, bit, list, at, start, end);
                set(&mut filter.second, bit, list, at + 2, start, end);
                filter.forms[count] =
                    Form { head, mask, place: place as u8, from: from as u8, length, shift };
                count += 1;
                if shift == other {
                    break;
                }
                shift = other;
            }
            from = to + 1;
        }
        place += 1;
    }
    filter
};

/// Calls `each` with the number of each clue's place, and where the clue stands.
///
/// This hot loop tests eight bytes with no branch between them.
#[inline(never)]
fn clues(text: &[u8], mut each: impl FnMut(usize, Range<usize>)) {
    const LOW: u64 = 0x001f_001f_001f_001f;
    let (words, rest) = text.as_chunks::<8>();
    let mut last = [[0; 8]; 2];
    last[0][..rest.len()].copy_from_slice(rest);
    let mut before = 0;
    for (offset, words) in [(0, words), (words.len(), &last)] {
        for (index, word) in words.iter().enumerate() {
            let word = u64::from_le_bytes(*word);
            let pairs = word & LOW | word >> 3 & LOW << 5;
            let hits = [0, 16, 32, 48].map(|by| {
                let pair = (pairs >> by) as usize % 1024;
                std::mem::replace(&mut before, FILTER.first[pair]) & FILTER.second[pair]
            });
            if hits[0] | hits[1] | hits[2] | hits[3] != 0 {
                std::hint::cold_path();
                verify(text, (offset + index) * 8, &hits, &mut each);
            }
        }
    }
}

/// `hits[0]` has the bits of the four bytes around `at`, and each other those two bytes further on.
#[inline(never)]
fn verify(text: &[u8], at: usize, hits: &[u64; 4], each: &mut impl FnMut(usize, Range<usize>)) {
    // Which step has the hit cannot be predicted, so it is not found by a branch for each.
    let mut steps = hits.iter().rev().fold(0u32, |steps, &bits| steps << 1 | u32::from(bits != 0));
    while steps != 0 {
        let step = steps.trailing_zeros() as usize % 4;
        steps &= steps - 1;
        let mut bits = hits[step];
        while bits != 0 {
            let bit = bits.trailing_zeros() as usize;
            bits &= bits - 1;
            let start = |form: &Form| (at + 2 * step + usize::from(form.shift)).wrapping_sub(3);
            for form in [&FILTER.forms[bit], &FILTER.forms[bit + 64]] {
                if form.is_at(text, start(form)) {
                    each(form.place.into(), start(form)..start(form) + usize::from(form.length));
                }
            }
        }
    }
}

impl Form {
    #[inline(always)]
    fn is_at(&self, text: &[u8], start: usize) -> bool {
        if let Some(&head) = text.get(start..).and_then(<[u8]>::first_chunk) {
            let has_head = u64::from_le_bytes(head) & self.mask == self.head;
            if !has_head || self.length <= 8 {
                return has_head;
            }
        }
        let clue = &PLACES[usize::from(self.place)].0.as_bytes()[self.from.into()..];
        let here = window(text, start, self.length.into());
        let is_same =
            |(clue, here): (&u8, &u8)| *clue == *here || *clue == here.to_ascii_lowercase();
        !here.is_empty()
            && here.len() == usize::from(self.length)
            && clue.iter().zip(here).all(is_same)
    }
}
