//! TOON to JSON, as it is read.

mod header;
mod keys;
mod layout;
mod lines;
mod reply;
mod structure;
mod tokens;

pub use layout::Layout;
pub use reply::MARKER;

use self::layout::Styler;
use self::lines::Lines;
use self::structure::{Decoder, Rules};
use super::{Document, ParseOptions};
use crate::io::{Drain, Error, MaxBytes, Reader, Result};

#[derive(Clone, Copy, Debug)]
pub struct DecodeOptions {
    /// `None` is 2, or with `lenient` whatever the text uses.
    pub indent: Option<usize>,
    pub strict: bool,
    /// Also read what models and older encoders write.
    pub lenient: bool,
    /// Refuse a bare scalar and an empty document.
    pub structured: bool,
    pub layout: Layout,
    pub limit: MaxBytes,
}

/// Writes the JSON and a newline, and says whether the input was JSON already.
/// After an error, what was written is not a complete document.
pub fn decode(input: &mut Reader, options: &DecodeOptions, drain: &mut Drain) -> Result<bool> {
    let mut styler = Styler::new(options.layout, drain);
    let result = match options.lenient {
        true => decode_reply(input, options, &mut styler),
        false => decode_lines(
            Lines::new(input, 0, options.limit),
            Rules::new(options),
            options,
            &mut styler,
        ),
    };
    match result {
        Ok(_) => styler.finish()?,
        Err(_) => styler.abandon(),
    }
    result
}

fn decode_reply(input: &mut Reader, options: &DecodeOptions, styler: &mut Styler) -> Result<bool> {
    let text = input.whole(options.limit)?;
    let decode_part = |part: reply::Part, styler: &mut Styler| {
        let mut input = Reader::of_bytes(input.name(), part.text);
        let width = options.indent.unwrap_or_else(|| reply::indent_width(part.text));
        let rules = Rules { width, ..Rules::new(options) };
        decode_lines(
            Lines::new(&mut input, part.lines_before, options.limit),
            rules,
            options,
            styler,
        )
    };
    let whole = reply::Part::unmarked(&text, 0);
    // A table's cell may look like a fence, so a text that is valid as it stands is taken whole.
    let is_valid =
        || decode_part(whole, &mut Styler::new(Layout::Compact, &mut |_| Ok(()))).is_ok();
    let part = match reply::fenced(&text).transpose() {
        Some(block) if text.trim_ascii().starts_with(b"```") || !is_valid() => {
            block.map_err(|fault| fault.locate(input.name(), &text, 1))?
        }
        _ => whole,
    };
    decode_part(part, styler)
}

fn decode_lines(
    mut lines: Lines,
    rules: Rules,
    options: &DecodeOptions,
    styler: &mut Styler,
) -> Result<bool> {
    let name = lines.name().to_owned();
    let as_json = |text: Vec<u8>, lines_before: usize, styler: &mut Styler| {
        let options =
            ParseOptions { lines_before, lenient: options.lenient, ..ParseOptions::default() };
        Document::parse(&name, text, &options)?.write_json(&mut |json| styler.write(json))
    };
    if lines.skip_to_content()?.is_some_and(header::is_json) {
        let (text, lines_before) = lines.into_rest()?;
        return as_json(text, lines_before, styler).map(|()| true);
    }
    if options.strict {
        return run(lines, rules, &mut |json| styler.write(json)).map(|_| false);
    }
    // A later key may replace an earlier one's value (§14.4), so nothing is final before the end.
    let mut json = Vec::new();
    let has_repeats = run(lines, rules, &mut |more| {
        json.extend_from_slice(more);
        options.limit.check(&name, json.len() as u64)
    })?;
    if has_repeats { as_json(json, 0, styler) } else { styler.write(&json) }.map(|()| false)
}

/// Says whether a key was repeated.
fn run(mut lines: Lines, rules: Rules, drain: &mut Drain) -> Result<bool> {
    let name = lines.name().to_owned();
    let mut decoder = Decoder::new(&name, rules, drain);
    let result: Result<(), Error> = (|| {
        while let Some(batch) = lines.next()? {
            let count = decoder.feed(batch)?;
            lines.advance(count);
            decoder.flush()?; // before a read that may wait
        }
        decoder.finish()
    })();
    // What was decoded before an error stands.
    let flushed = decoder.flush();
    result.and(flushed).map(|()| decoder.has_repeats())
}
