//! Sections that are lines of JSON.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use bstr::ByteSlice;
use format::Record;

use crate::file::{Entry, File, Label};
use crate::lines::{Fault, Line};
use crate::title::looks_like_path;

/// The section on `line`, or `None` if that is other JSON or none at all.
///
/// The sum is not checked, since a model that changes the text cannot work out a new one.
pub fn entry(line: Line) -> Result<Option<Entry<'static>>, Fault> {
    let json = line.text.strip_suffix(b",").unwrap_or(line.text);
    if !json.starts_with(b"{") || !json.contains_str("\"name\"") {
        return Ok(None);
    }
    let record: Record = match serde_json::from_slice(json) {
        Ok(record) => record,
        Err(error) if error.is_eof() => return Err(line.unclosed("the line of JSON")),
        Err(error) if error.is_syntax() && json.contains_str("\"text\"") => {
            return Err(line.fault(format!("the JSON is not valid at column {}", error.column())));
        }
        Err(_) => return Ok(None),
    };
    let bytes = |plain: Option<Cow<str>>, base64: Option<String>| match base64 {
        Some(base64) => BASE64_STANDARD
            .decode(base64)
            .map(Some)
            .map_err(|_| line.fault("the base64 is not valid")),
        None => Ok(plain.map(|plain| plain.into_owned().into_bytes())),
    };
    let is_file =
        record.sha256.is_some() || record.bytes.is_some() || looks_like_path(&record.name);
    let label = record.level.is_some_and(|level| level != "whole").then_some(Label::Part);
    let name = bytes(Some(record.name), record.name_base64)?.unwrap_or_default();
    let text = bytes(record.text, record.text_base64)?;
    Ok(match (text, bytes(record.same_as, record.same_as_base64)?, record.skipped) {
        (Some(text), ..) => is_file
            .then(|| Entry::File(File { label, ..File::new(name, text.into(), line.number) })),
        (_, Some(first), _) => Some(Entry::SameAs { name, first }),
        (.., reason) => reason.map(|reason| Entry::Skipped { name, reason: reason.into() }),
    })
}
