//! Lines with their numbers.

use bstr::ByteSlice;

/// Appends `number`, a bar and `text`, which is one line with its line end.
pub fn line(number: usize, text: &[u8], out: &mut Vec<u8>) {
    out.extend_from_slice(number.to_string().as_bytes());
    out.push(b'|');
    out.extend_from_slice(text);
}

/// Each line of `text`, counted from 1.
pub fn all(text: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len() + text.len() / 8);
    (1..).zip(text.lines_with_terminator()).for_each(|(number, text)| line(number, text, &mut out));
    out
}
