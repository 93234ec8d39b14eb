//! Places at which text can be cut without changing its tokens.
//!
//! Every encoding first splits text by a pattern, and no token spans two of its matches. The places
//! here always lie between two matches, whatever else is around, so the weights of the "words"
//! between them add up. That lets counts be cached, streamed, spread over cores and budgeted.

/// Whether there is a boundary before `text[at]`. `at` must be inside the text, and not 0.
#[inline(always)]
fn is_boundary(text: &[u8], at: usize) -> bool {
    let (before, after) = (text[at - 1], text[at]);
    if before.is_ascii_alphanumeric() {
        // A match of letters or digits ends here, unless `'s` or the like follows.
        after.is_ascii() && !after.is_ascii_alphanumeric() && after != b'\''
    } else if after == b' ' {
        // No match has a space after anything but white space.
        before != b' ' && is_non_space(bstr::decode_last_utf8(&text[..at]).0)
    } else {
        // After a line break a match goes on only with white space, or in o200k with a slash.
        before == b'\n' && after != b'/' && is_non_space(bstr::decode_utf8(&text[at..]).0)
    }
}

fn is_non_space(c: Option<char>) -> bool {
    c.is_some_and(|c| !c.is_whitespace())
}

/// The first boundary at or after `from`, or else the end.
#[inline(always)]
pub fn next_boundary(text: &[u8], from: usize) -> usize {
    (from.max(1)..text.len()).find(|&at| is_boundary(text, at)).unwrap_or(text.len())
}

/// The last boundary at or after `from`, or else 0.
pub fn last_boundary(text: &[u8], from: usize) -> usize {
    (from.max(1)..text.len()).rfind(|&at| is_boundary(text, at)).unwrap_or(0)
}

/// `text` in parts of at least `size` bytes, but for the last. With a size of 1, its words.
#[inline(always)]
pub fn parts(mut text: &[u8], size: usize) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (part, rest) = text.split_at(next_boundary(text, size));
        text = rest;
        (!part.is_empty()).then_some(part)
    })
}
