//! What must hold for any input. Its first byte chooses the options.

pub mod shrink;

use base::{MaxBytes, Reader};
use serde_json::Value;
use toon::*;

const STRICT: DecodeOptions = DecodeOptions {
    indent: None,
    strict: true,
    lenient: false,
    structured: false,
    expected: Expected { keys: &[], array: false },
    layout: Layout::Compact,
    limit: MaxBytes(1 << 26),
};

/// What was written, and whether that ended well.
fn decoded(toon: &[u8], options: &DecodeOptions) -> (Vec<u8>, bool) {
    let mut json = Vec::new();
    let mut input = Reader::of_bytes("input".as_ref(), toon).text();
    let is_ok = decode(&mut input, options, &mut |more| Ok(json.extend(more))).is_ok();
    (json, is_ok)
}

/// `None` beyond serde_json's own limit on nesting.
fn value(json: &[u8]) -> Option<Result<Value, serde_json::Error>> {
    Some(serde_json::from_slice(json)).filter(|result: &Result<Value, _>| {
        !result.as_ref().is_err_and(|error| error.to_string().contains("recursion"))
    })
}

/// The parser agrees with serde_json on what is JSON, and the TOON decodes to the same value.
pub fn json(data: &[u8]) {
    let Some((&bits, text)) = data.split_first() else { return };
    let delimiter = [Delimiter::Comma, Delimiter::Tab, Delimiter::Pipe][usize::from(bits % 4) % 3];
    let strip_keys = ["a".to_owned()];
    let options = ParseOptions {
        dialect: Dialect { delimiter, spec: if bits & 4 == 0 { Spec::V4 } else { Spec::V3 } },
        lenient: bits & 8 != 0,
        slurp: bits & 16 != 0,
        strip_keys: &strip_keys[..usize::from(bits & 32 != 0)],
        ..ParseOptions::default()
    };
    let document = Document::parse("input".as_ref(), text.to_vec(), &options);
    if let Some(theirs) = value(text).filter(|_| !options.lenient && !options.slurp) {
        assert_eq!(document.is_ok(), theirs.is_ok());
    }
    let Ok(document) = document else { return };
    let (mut toon, mut json) = (Vec::new(), Vec::new());
    document.write_toon(Indentation::default(), &mut |more| Ok(toon.extend(more))).unwrap();
    document.write_json(&mut |more| Ok(json.extend(more))).unwrap();
    let (back, is_ok) = decoded(&toon, &STRICT);
    assert!(is_ok);
    assert_eq!(value(&back).map(Result::unwrap), value(&json).map(Result::unwrap));
}

/// The output is a JSON document exactly when there is no error.
pub fn toon(data: &[u8]) {
    let Some((&bits, text)) = data.split_first() else { return };
    let keys = ["a".to_owned()];
    let options = DecodeOptions {
        expected: Expected { keys: &keys[..usize::from(bits & 128 != 0)], array: bits >= 192 },
        strict: bits & 1 == 0,
        lenient: bits & 2 != 0,
        structured: bits & 4 != 0,
        indent: (bits & 8 != 0).then_some(1),
        layout: [Layout::Compact, Layout::Pretty, Layout::Lines][usize::from(bits >> 4) % 3],
        ..STRICT
    };
    let (json, is_ok) = decoded(text, &options);
    if options.layout == Layout::Lines {
        let mut lines = json.split_inclusive(|&byte| byte == b'\n');
        assert!(lines.all(|line| value(line).is_none_or(|line| line.is_ok())));
    } else if let Some(parsed) = value(&json) {
        assert_eq!(parsed.is_ok(), is_ok);
    }
}
