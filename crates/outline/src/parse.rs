//! Parsing with a bound on the work. It counts steps and bytes, not time, so that the same input
//! gives the same result on any machine.

use std::{cell::Cell, ops::ControlFlow};

use tree_sitter::{Language, ParseOptions, ParseState, Parser, Tree};

use crate::refusal::NoOutline;

/// The lexer gets its input in pieces of this size, so that reading the same text again and again
/// shows in the count of reads. The parser's steps do not include that work.
const PIECE: usize = 128;

pub fn parse(parser: &mut Parser, language: &Language, source: &[u8]) -> Result<Tree, NoOutline> {
    // A parse that was stopped would otherwise be resumed.
    parser.reset();
    parser.set_language(language).map_err(|_| NoOutline::UnknownLanguage)?;

    // The parser reports once in 100 steps, so this allows 5 steps for each byte.
    let mut reports_left = 500 + source.len() / 20;
    let reads_left = Cell::new(10_000 + source.len() / 4);
    let mut read = |offset: usize, _| {
        reads_left.set(reads_left.get().saturating_sub(1));
        let rest = source.get(offset..).filter(|_| reads_left.get() > 0).unwrap_or_default();
        &rest[..rest.len().min(PIECE)]
    };
    let mut progress = |_: &ParseState| {
        reports_left = reports_left.saturating_sub(1);
        if reports_left == 0 || reads_left.get() == 0 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    let tree = parser.parse_with_options(&mut read, None, Some(options));
    tree.filter(|_| reads_left.get() > 0).ok_or(NoOutline::TooSlow)
}
