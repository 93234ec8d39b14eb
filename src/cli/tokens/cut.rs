//! Writing the ends or the pieces of a text.

use base::{At, Output, Result, Source, text};
use hash::Digest;
use serde::Serialize;
use tokens::{Ends, Piece, Splitter};

/// With a line between them that says what is missing, if anything is.
pub fn write_ends(ends: &Ends, output: &mut Output) -> Result<()> {
    output.write(&ends.head)?;
    if ends.left_out > 0 {
        let start = if ends.head.last().is_none_or(|&byte| byte == b'\n') { "" } else { "\n" };
        let bytes = text::counted(ends.left_out, "byte");
        output.write(format!("{start}[... {bytes} left out ...]\n").as_bytes())?;
    }
    output.write(&ends.tail)
}

#[derive(Serialize)]
struct Line<'a> {
    text: &'a str,
    hash: String,
    tokens: u64,
    #[serde(flatten)]
    place: Option<Place>,
}

#[derive(Serialize)]
struct Place {
    index: u64,
    first_line: u64,
    last_line: u64,
}

pub fn write_pieces(
    splitter: Splitter,
    source: &mut Source,
    with_places: bool,
    output: &mut Output,
) -> Result<()> {
    let (mut lines, mut index): (Vec<u8>, u64) = (Vec::new(), 0);
    let result = splitter.run(source, |piece| {
        let Some(Piece { text, tokens, first_line, last_line }) = piece else {
            return output.write(&std::mem::take(&mut lines));
        };
        let hash = Digest::of(text.as_bytes()).to_string();
        let place = with_places.then_some(Place { index, first_line, last_line });
        serde_json::to_writer(&mut lines, &Line { text, hash, tokens, place }).at("piece")?;
        lines.push(b'\n');
        index += 1;
        Ok(())
    });
    output.write(&lines).and(result)
}
