//! Numbers, as digits. None is ever converted, so none is ever rounded.

use crate::lanes::{Block, Lanes, block};
use crate::sink::Sink;

/// A number in the JSON grammar, which is also TOON's (§4).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub end: usize,
    /// Known to be in canonical form (§2) as it stands.
    pub is_canonical: bool,
}

/// The longest number at `start`, if one is there.
#[inline(always)]
pub fn scan(lanes: impl Lanes, padded: &[u8], start: usize) -> Option<Number> {
    match canonical_length(lanes, block(padded, start)) {
        Some(length) => Some(Number { end: start + length, is_canonical: true }),
        None => length(&padded[start..]).map(|it| Number { end: start + it, is_canonical: false }),
    }
}

/// Of the usual number, which lies in one block, is canonical, and needs no loop.
#[inline(always)]
pub fn canonical_length(lanes: impl Lanes, bytes: &Block) -> Option<usize> {
    let others = u64::from(!lanes.within(bytes, b'0', b'9')) | u64::MAX << 31;
    let first = usize::from(bytes[0] == b'-');
    let whole = (others >> first).trailing_zeros() as usize;
    if !(1..=21).contains(&whole) {
        return None;
    }
    let (point, starts_with_zero) = (first + whole, bytes[first] == b'0');
    if bytes[point] != b'.' {
        return (bytes[point] | 0x20 != b'e' && (!starts_with_zero || point == 1)).then_some(point);
    }
    let end = point + 1 + (others >> (point + 1)).trailing_zeros() as usize;
    let has_plain_end = end < 31 && bytes[end] | 0x20 != b'e' && bytes[end - 1] > b'0';
    (has_plain_end && (!starts_with_zero || whole == 1 && !bytes[point..].starts_with(b".000000")))
        .then_some(end)
}

/// Of the longest number that `text` starts with.
pub fn length(text: &[u8]) -> Option<usize> {
    Parts::of(text).map(|parts| parts.length)
}

struct Parts<'a> {
    is_negative: bool,
    whole: &'a [u8],
    fraction: &'a [u8],
    /// With its sign, if it has one.
    exponent: &'a [u8],
    length: usize,
}

fn digits(text: &[u8]) -> &[u8] {
    &text[..text.iter().take_while(|byte| byte.is_ascii_digit()).count()]
}

impl<'a> Parts<'a> {
    fn of(text: &'a [u8]) -> Option<Self> {
        let is_negative = text.first()? == &b'-';
        let mut at = usize::from(is_negative);
        let whole = match &text[at..] {
            [b'0', ..] => &text[at..=at],
            [b'1'..=b'9', ..] => digits(&text[at..]),
            _ => return None,
        };
        at += whole.len();
        let fraction = text[at..].strip_prefix(b".").map_or(&[][..], digits);
        at += fraction.len() + usize::from(!fraction.is_empty());
        let exponent = match &text[at..] {
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
                &text[at + 1..][..1 + digits(&text[at + 2..]).len()]
            }
            [b'e' | b'E', rest @ ..] => digits(rest),
            _ => &[],
        };
        let length = at + exponent.len() + usize::from(!exponent.is_empty());
        Some(Self { is_negative, whole, fraction, exponent, length })
    }
}

/// Writes `number` as JavaScript would write its exact value, which is the form of §2.
pub fn write_canonical(number: &[u8], sink: &mut Sink) {
    let Some(Parts { is_negative, whole, fraction, exponent, .. }) = Parts::of(number) else {
        return;
    };
    let all = || whole.iter().chain(fraction);
    let Some(leading) = all().position(|&digit| digit != b'0') else { return sink.byte(b'0') };
    let count =
        whole.len() + fraction.len() - leading - all().rev().take_while(|&&it| it == b'0').count();
    let exponent: i64 = match str::from_utf8(exponent).unwrap_or_default().parse() {
        _ if exponent.is_empty() => 0,
        Ok(exponent) => exponent,
        Err(_) => return sink.put(number), // beyond 64 bits: valid as it stands, and exact
    };
    // The significant digits from `from` to `to`, which may lie on both sides of the old point.
    let put = |sink: &mut Sink, from: usize, to: usize| {
        let (from, to, gap) = (leading + from, leading + to, whole.len());
        sink.put(&whole[from.min(gap)..to.min(gap)]);
        sink.put(&fraction[from.saturating_sub(gap)..to.saturating_sub(gap)]);
    };
    if is_negative {
        sink.byte(b'-');
    }
    // How many of the significant digits stand before the point.
    let point = i128::from(exponent) + whole.len() as i128 - leading as i128;
    // What no double holds, such as a long id, stays in plain digits unless that is longer.
    let most_plain = if count > 17 { (count + 5).max(21) } else { 21 };
    if (1..=most_plain as i128).contains(&point) {
        let point = point as usize;
        put(sink, 0, point.min(count));
        (count..point).for_each(|_| sink.byte(b'0'));
        if point < count {
            sink.byte(b'.');
            put(sink, point, count);
        }
    } else if (-5..=0).contains(&point) {
        sink.prefix(b"0.00000", (2 - point) as usize);
        put(sink, 0, count);
    } else {
        put(sink, 0, 1);
        sink.prefix(b".", usize::from(count > 1));
        put(sink, 1, count);
        sink.prefix(b"e+", if point > 0 { 2 } else { 1 });
        sink.put(itoa::Buffer::new().format(point - 1).as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lanes::Portable;

    #[test]
    fn the_fast_scan_agrees_with_the_plain_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        let pieces = ["0", "0", "1", "9", "-", ".", ".", "e", "+", "00000", "1234567890", ",", "E"];
        for _ in 0..50_000 {
            let text: String =
                (0..rng.usize(1..9)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let found = scan(Portable, &[text.as_bytes(), &[0; 64]].concat(), 0);
            assert_eq!(
                found.map(|it| it.end),
                Parts::of(text.as_bytes()).map(|it| it.length),
                "{text}"
            );
            if let Some(Number { end, is_canonical: true }) = found {
                let mut written = Vec::new();
                let mut drain = |bytes: &[u8]| {
                    written.extend_from_slice(bytes);
                    Ok(())
                };
                let mut sink = Sink::new(&mut drain);
                write_canonical(&text.as_bytes()[..end], &mut sink);
                sink.flush().unwrap();
                assert_eq!(written, &text.as_bytes()[..end], "{text}");
            }
        }
    }
}
