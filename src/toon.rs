//! JSON to TOON and back, by version 4.4 of the TOON specification.
//!
//! Key order is kept, and a number keeps its exact value, however many digits it has.
//!
//! ```
//! use ctxpipe::toon::{self, DecodeOptions, EncodeOptions};
//!
//! let json = r#"[{"id":1,"name":"Ada"},{"id":2,"name":"Bob"}]"#;
//! let table = toon::from_json(json, &EncodeOptions::default())?;
//! assert_eq!(table, "[2]{id,name}:\n  1,Ada\n  2,Bob");
//! assert_eq!(toon::to_json(&table, &DecodeOptions::default())?, json);
//! # Ok::<(), ctxpipe::Error>(())
//! ```

use std::ffi::OsStr;

use base::{Drain, MaxBytes, Reader};

use crate::Error;

/// What separates the values of an array or a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delimiter {
    /// `,`
    #[default]
    Comma,
    /// A tab.
    Tab,
    /// `|`
    Pipe,
}

/// How [`from_json`] writes TOON. Start from the default, and set what differs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EncodeOptions {
    /// A comma by default.
    pub delimiter: Delimiter,
    /// Spaces for each level: 2 by default, and at least 1.
    pub indent: u8,
    /// The most bytes that the TOON may have: 1 GiB by default. Indentation can make deeply nested
    /// JSON hundreds of times larger.
    pub max_bytes: u64,
}

impl Default for EncodeOptions {
    fn default() -> Self {
        Self { delimiter: Delimiter::default(), indent: 2, max_bytes: MaxBytes::default().0 }
    }
}

/// How [`to_json`] reads TOON. Start from the default, and set what differs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DecodeOptions {
    /// Spaces for each level of the input: 2 by default, and at least 1.
    pub indent: u8,
    /// The most bytes that the JSON may have: 1 GiB by default. Each row of a table repeats the
    /// header's keys, so JSON can be far larger than its TOON.
    pub max_bytes: u64,
}

impl Default for DecodeOptions {
    fn default() -> Self {
        Self { indent: 2, max_bytes: MaxBytes::default().0 }
    }
}

/// Writes one JSON value as TOON, with no final newline.
///
/// ```
/// use ctxpipe::ErrorKind;
/// use ctxpipe::toon::{self, Delimiter, EncodeOptions};
///
/// let mut options = EncodeOptions::default();
/// options.delimiter = Delimiter::Pipe;
/// options.indent = 4;
/// assert_eq!(toon::from_json(r#"{"a": {"b": [1.50, "x,y"]}}"#, &options)?, "a:\n    b[2|]: 1.5|x,y");
///
/// let error = toon::from_json("[1,\n]", &options).unwrap_err();
/// assert_eq!(error.to_string(), "JSON:2:1: invalid JSON: expected a value, found ']'");
///
/// options.max_bytes = 8;
/// assert_eq!(toon::from_json("[1,2,3]", &options).unwrap_err().kind(), ErrorKind::TooLarge);
/// # Ok::<(), ctxpipe::Error>(())
/// ```
///
/// # Errors
///
/// [`Syntax`](crate::ErrorKind::Syntax), with the line and column, if `json` is not one JSON value
/// or nests deeper than 1000 levels. [`TooLarge`](crate::ErrorKind::TooLarge) past `max_bytes`.
pub fn from_json(json: &str, options: &EncodeOptions) -> Result<String, Error> {
    let delimiter = match options.delimiter {
        Delimiter::Comma => ::toon::Delimiter::Comma,
        Delimiter::Tab => ::toon::Delimiter::Tab,
        Delimiter::Pipe => ::toon::Delimiter::Pipe,
    };
    let dialect = ::toon::Dialect { delimiter, ..Default::default() };
    collect("TOON", options.max_bytes, |drain| {
        let indentation = ::toon::Indentation { width: width(options.indent)?, base: 0 };
        let text = reader("JSON", json).whole(MaxBytes::UNLIMITED)?;
        let options = ::toon::ParseOptions { dialect, ..Default::default() };
        ::toon::Document::parse(OsStr::new("JSON"), text, &options)?.write_toon(indentation, drain)
    })
}

/// Writes a TOON document as minified JSON, with no final newline.
///
/// It reads strictly, so a text that was cut off inside an array is an error. An object or array
/// that is JSON already is only minified.
///
/// ```
/// use ctxpipe::ErrorKind;
/// use ctxpipe::toon::{self, DecodeOptions};
///
/// let mut options = DecodeOptions::default();
/// assert_eq!(toon::to_json("tags[2]: a,b\r\n", &options)?, r#"{"tags":["a","b"]}"#);
///
/// let error = toon::to_json("tags[3]: a,b", &options).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Syntax);
/// assert_eq!(error.to_string(), "TOON:1:5: found 2 values, the header declares 3");
///
/// options.max_bytes = 7;
/// assert_eq!(toon::to_json("a: 1", &options)?, r#"{"a":1}"#);
/// assert_eq!(toon::to_json("a: 10", &options).unwrap_err().kind(), ErrorKind::TooLarge);
/// # Ok::<(), ctxpipe::Error>(())
/// ```
///
/// # Errors
///
/// [`Syntax`](crate::ErrorKind::Syntax), with the line and column, if `toon` is invalid or nests
/// deeper than 1000 levels. [`TooLarge`](crate::ErrorKind::TooLarge) past `max_bytes`.
pub fn to_json(toon: &str, options: &DecodeOptions) -> Result<String, Error> {
    collect("JSON", options.max_bytes, |drain| {
        let options = ::toon::DecodeOptions {
            indent: Some(width(options.indent)?),
            strict: true,
            lenient: false,
            structured: false,
            expected: ::toon::Expected::default(),
            layout: ::toon::Layout::Compact,
            limit: MaxBytes::UNLIMITED,
        };
        // Minified JSON has no newline but the final one.
        let mut unended = |json: &[u8]| drain(json.strip_suffix(b"\n").unwrap_or(json));
        ::toon::decode(&mut reader("TOON", toon), &options, &mut unended).map(|_| ())
    })
}

/// Without a byte order mark, which a file that was read into a string still has.
fn reader<'a>(name: &str, text: &'a str) -> Reader<'a> {
    Reader::of_bytes(OsStr::new(name), text.as_bytes()).text()
}

fn width(indent: u8) -> base::Result<usize> {
    match indent {
        0 => Err(base::Error::new("the indent must be at least 1").of_kind(base::Kind::No)),
        _ => Ok(indent.into()),
    }
}

/// What `write` gives to its drain, up to `max_bytes`.
fn collect(
    name: &str,
    max_bytes: u64,
    write: impl FnOnce(&mut Drain) -> base::Result<()>,
) -> Result<String, Error> {
    let mut text = Vec::new();
    write(&mut |more| {
        MaxBytes(max_bytes).check(name, (text.len() + more.len()) as u64)?;
        text.extend_from_slice(more);
        Ok(())
    })
    .and_then(|()| String::from_utf8(text).map_err(|error| base::Error::at(name, error)))
    .map_err(Error::new)
}
