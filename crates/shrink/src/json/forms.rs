//! Choosing between JSON and TOON by their tokens.

use std::ffi::OsStr;

use base::{Drain, Error};
use toon::{Dialect, Document, Form, Framing, Indentation, ParseOptions};

use super::tree;
use crate::job::Job;

const NAME: &str = "JSON";

/// The form of a valid JSON text that has the fewest tokens, and their number.
pub fn cheapest(job: &Job, json: String) -> base::Result<(String, u64)> {
    let form = cheapest_form(job, json)?;
    Ok((String::from_utf8(form.text).map_err(|error| Error::at(NAME, error))?, form.tokens))
}

fn cheapest_form(job: &Job, json: String) -> base::Result<Form> {
    let (name, options) = (OsStr::new(NAME), ParseOptions::default());
    let counter = &mut **job.counter();
    let document = match Document::parse(name, json.clone().into(), &options) {
        Ok(document) if !document.is_empty_object() && !document.repeats_a_key() => document,
        // TOON has no form for a repeated key, half a surrogate pair or very deep nesting, and an
        // empty one for `{}`.
        _ => return Form::new((tree::minified(&json) + "\n").into(), None, counter),
    };
    drop(json);
    let framing = Framing { indentation: Indentation::default(), before_toon: b"", after: b"\n" };
    let minified = framing.json(&document, counter)?;
    framing.cheapest(name, document, &options, minified, counter)
}

/// Valid JSON Lines as one array.
pub fn array(lines: &str) -> String {
    let mut array = String::with_capacity(lines.len() + 128) + "[";
    let ends = memchr::memchr_iter(b'\n', lines.as_bytes()).chain([lines.len()]);
    let mut start = 0;
    for end in ends {
        let record = lines[std::mem::replace(&mut start, end)..end].trim_ascii();
        if array.len() > 1 && !record.is_empty() {
            array.push(',');
        }
        array += record;
    }
    array + "]"
}

/// An array that is shorter and clearly cheaper than these valid JSON Lines, if there is one.
///
/// This is for a stream. Counting each form in full would take most of its time, so they are judged
/// by samples.
pub fn cheaper_array(job: &Job, lines: &str) -> base::Result<Option<String>> {
    let sample = lines.floor_char_boundary(2048);
    let sample = &lines[..lines[sample..].find('\n').map_or(lines.len(), |at| sample + at)];
    let delimiter = cheapest_form(job, array(sample))?.delimiter;
    let dialect = Dialect { delimiter: delimiter.unwrap_or_default(), ..Dialect::default() };
    let options = ParseOptions { dialect, ..ParseOptions::default() };
    let forms = match Document::parse(OsStr::new(NAME), array(lines).into(), &options) {
        Ok(document) if !document.repeats_a_key() => [
            written(lines.len(), |drain| document.write_json(drain)),
            written(lines.len(), |drain| document.write_toon(Indentation::default(), drain)),
        ],
        _ => [Some(tree::minified(&array(lines)) + "\n"), None],
    };
    // The margin is for the error of the samples.
    let (mut best, mut least) = (None, estimate(job, lines)? * 0.95);
    for form in forms.into_iter().flatten().filter(|form| form.len() < lines.len()) {
        let tokens = estimate(job, &form)?;
        if tokens < least {
            (best, least) = (Some(form), tokens);
        }
    }
    Ok(best)
}

/// What `write` gives, and a line feed, unless it passes `most` bytes.
fn written(most: usize, write: impl Fn(&mut Drain) -> base::Result<()>) -> Option<String> {
    let mut text = Vec::with_capacity(most);
    let mut append = |more: &[u8]| {
        if text.len() + more.len() >= most {
            return Err(Error::new("too long"));
        }
        text.extend_from_slice(more);
        Ok(())
    };
    write(&mut append).ok()?;
    text.push(b'\n');
    String::from_utf8(text).ok()
}

/// About the tokens of `text`, from slices spread evenly over it.
fn estimate(job: &Job, text: &str) -> base::Result<f64> {
    const SLICES: usize = 64;
    const SLICE: usize = 256;
    let slice = |at| &text[text.floor_char_boundary(at)..text.floor_char_boundary(at + SLICE)];
    let sample: String =
        (0..text.len()).step_by(SLICE.max(text.len() / SLICES)).map(slice).collect();
    Ok(job.count(&sample)? as f64 * text.len() as f64 / sample.len().max(1) as f64)
}
