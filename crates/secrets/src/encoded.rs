//! Secrets in base64, as Kubernetes, CI settings and many configuration files keep them.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use crate::keys;
use crate::secret::{Kind, Secret, is_base64, padded, run};

/// A run of twice this length holds a whole block, wherever it starts.
const BLOCK: usize = 16;
const SHORTEST: usize = 2 * BLOCK;
/// Encoders wrap at 60, 64 or 76 columns.
const NARROWEST_WRAP: usize = 60;

/// Adds the runs of base64 in `span` that are a private key, or text in which `inside` finds a
/// secret. Gives how far it has read.
pub fn read(
    content: &[u8],
    span: Range<usize>,
    inside: impl Fn(&[u8]) -> Option<Kind>,
    found: &mut Vec<Secret>,
) -> usize {
    let mut at = span.start;
    while at + SHORTEST <= span.end
        && let Some(line) = next_run(&content[..span.end], at)
    {
        at = line.end;
        if line.len() < SHORTEST {
            continue;
        }
        // The run may start with the end of an escape, as in `\n` and `%20`, or a diff's `+`.
        for start in line.start..line.start + 3 {
            let mut head = [0; 21];
            if !may_start_text(content[start])
                || STANDARD_NO_PAD.decode_slice(&content[start..start + 28], &mut head).is_err()
            {
                continue;
            }
            if is_private_key(&head) && line.end - start >= 60 {
                at = padded(content, line.end);
                if !is_whole(&head, line.end - start) {
                    at = keys::end_of_key(content, at);
                }
                found.push(Secret { kind: keys::KIND, span: start..at });
                break;
            }
            if head.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()) {
                let (digits, end) = unwrapped(content, start..line.end);
                at = padded(content, end);
                found.extend(
                    decoded(digits)
                        .and_then(|text| inside(&text))
                        .map(|kind| Secret { kind, span: start..at }),
                );
                break;
            }
        }
    }
    at
}

/// Text and keys start with a byte below 128, and so with one of the first 32 digits.
fn may_start_text(digit: u8) -> bool {
    matches!(digit, b'A'..=b'Z' | b'a'..=b'f')
}

/// Tests a block at a time, with no branch inside it.
fn next_run(content: &[u8], from: usize) -> Option<Range<usize>> {
    let (blocks, _) = content[from..].as_chunks::<BLOCK>();
    let is_full = |block: &[u8; BLOCK]| block.iter().fold(true, |all, &byte| all & is_base64(byte));
    let inside = from + BLOCK * blocks.iter().position(is_full)?;
    let before = content[from..inside].iter().rev().take_while(|&&byte| is_base64(byte)).count();
    Some(inside - before..inside + run(&content[inside..], is_base64))
}

/// The digits of `line` and of the lines that it is wrapped onto, and where they end.
fn unwrapped(content: &[u8], mut line: Range<usize>) -> (Vec<u8>, usize) {
    let mut digits = content[line.clone()].to_vec();
    while line.len() >= NARROWEST_WRAP {
        let rest = &content[line.end..];
        let gap =
            if rest.starts_with(br"\n") { 2 } else { run(rest, |it| it.is_ascii_whitespace()) };
        let next = line.end + gap..line.end + gap + run(&rest[gap..], is_base64);
        let after = content.get(padded(content, next.end));
        let is_alone = matches!(after, None | Some(b'\r' | b'\n' | b'\\' | b'"' | b'\'' | b'<'));
        if next.is_empty() || next.len() > line.len() || !is_alone {
            break;
        }
        digits.extend_from_slice(&content[next.clone()]);
        line = next;
    }
    (digits, line.end)
}

pub fn decoded(mut digits: Vec<u8>) -> Option<Vec<u8>> {
    // Zeros complete the last group, so that a run that was cut short is read too.
    digits.resize(digits.len().next_multiple_of(4), b'A');
    STANDARD_NO_PAD.decode(digits).ok()
}

/// Whether so many digits hold as many bytes as a key in DER says that it has.
fn is_whole(head: &[u8], digits: usize) -> bool {
    let length = match *head {
        [0x30, 0x82, high, low, ..] => 4 + usize::from(u16::from_be_bytes([high, low])),
        [0x30, 0x81, length, ..] => 3 + usize::from(length),
        [0x30, length, ..] => 2 + usize::from(length),
        _ => return false,
    };
    digits * 3 / 4 >= length
}

/// Whether these are the first bytes of a key in OpenSSH's format or in DER.
fn is_private_key(head: &[u8]) -> bool {
    let fields = match head {
        [0x30, 0x82, _, _, fields @ ..] | [0x30, 0x81, _, fields @ ..] => fields,
        [0x30, _, fields @ ..] => fields,
        _ => return head.starts_with(b"openssh-key-v1\0"),
    };
    // A version, and then an algorithm (PKCS #8), a modulus (PKCS #1) or a scalar (SEC 1).
    matches!(
        fields,
        [2, 1, 0 | 1, 0x30, _, 6, ..]
            | [2, 1, 0, 2, 0x81 | 0x82, ..]
            | [2, 1, 1, 4, 32 | 48 | 66, ..]
    )
}
