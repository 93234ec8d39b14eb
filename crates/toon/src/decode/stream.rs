//! From the input to the output: finding the data, decoding it, and laying it out.

use base::{Drain, Error, Reader, Result};

use super::expect::Gate;
use super::layout::{Layout, Styler};
use super::lines::Lines;
use super::structure::{Decoder, Rules};
use super::{header, prose, reply};
use crate::json::Document;
use crate::options::{DecodeOptions, Decoded, Expected, Finding, ParseOptions};

/// Writes the JSON and a newline. After an error, what was written is not a complete document.
pub fn decode(input: &mut Reader, options: &DecodeOptions, drain: &mut Drain) -> Result<Decoded> {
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

fn decode_reply(
    input: &mut Reader,
    options: &DecodeOptions,
    styler: &mut Styler,
) -> Result<Decoded> {
    let text = input.whole(options.limit)?;
    let decode_part = |part: reply::Part, options: &DecodeOptions, styler: &mut Styler| {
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
    let is_valid = || {
        let options = DecodeOptions { expected: Expected::default(), ..*options };
        decode_part(whole, &options, &mut Styler::new(Layout::Compact, &mut |_| Ok(()))).is_ok()
    };
    let (part, prose) = match reply::fenced(&text).transpose() {
        Some(block) if text.trim_ascii().starts_with(b"```") || !is_valid() => {
            (Some(block.map_err(|fault| fault.locate(input.name(), &text, 1))?), None)
        }
        _ => prose::trimmed(whole, options.expected.keys),
    };
    let reply = part.filter(|_| prose.is_none()).unwrap_or(whole);
    let refusal = prose::without_data(reply, options.expected);
    let Some(part) = part.filter(|_| refusal.is_none()) else {
        let cut_off = || "found only prose; the reply may be cut off".into();
        let (line, cause) = refusal.unwrap_or_else(|| (prose.map_or(1, |it| it.line), cut_off()));
        return Err(Error::in_text(input.name(), line, 1, cause));
    };
    reply::check_indexes(part.text)
        .map_err(|fault| fault.locate(input.name(), part.text, part.lines_before + 1))?;
    Ok(Decoded { prose, ..decode_part(part, options, styler)? })
}

fn decode_lines(
    mut lines: Lines,
    rules: Rules,
    options: &DecodeOptions,
    styler: &mut Styler,
) -> Result<Decoded> {
    let name = lines.name().to_owned();
    let is_header = |line: &[u8]| options.lenient && line.ends_with(b"}:");
    let is_json = lines.skip_to_content()?.is_some_and(|it| header::is_json(it) && !is_header(it));
    let mut gate = Gate::new(options.expected, (&name, lines.number()), options.limit);
    let mut styled = |json: &[u8]| styler.write(json);
    let mut write = |json: &[u8]| gate.write(json, &mut styled);
    let as_json = |text: Vec<u8>, lines_before: usize, drain: &mut Drain| {
        let options =
            ParseOptions { lines_before, lenient: options.lenient, ..ParseOptions::default() };
        Document::parse(&name, text, &options)?.write_json(drain)
    };
    let mut repeats = None;
    if is_json {
        let (text, lines_before) = lines.into_rest()?;
        as_json(text, lines_before, &mut write)?;
    } else if options.strict {
        run(lines, rules, &mut write)?;
    } else {
        // A later key may replace an earlier one's value (§14.4), so nothing is final before the end.
        let mut json = Vec::new();
        repeats = run(lines, rules, &mut |more| {
            json.extend_from_slice(more);
            options.limit.check(&name, json.len() as u64)
        })?;
        if repeats.is_some() { as_json(json, 0, &mut write) } else { write(&json) }?;
    }
    gate.finish(&mut styled)?;
    Ok(Decoded { is_json, repeats, prose: None })
}

/// Gives the keys that were repeated.
fn run(mut lines: Lines, rules: Rules, drain: &mut Drain) -> Result<Option<Finding>> {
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
    result.and(flushed).map(|()| decoder.into_repeats())
}
