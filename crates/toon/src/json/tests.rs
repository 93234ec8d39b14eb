//! The parser's short cuts, each beside the plain way to the same result.

use std::ffi::OsStr;
use std::io::{self, Read};
use std::sync::mpsc;

use base::{BLOCK, MaxBytes, Reader, Result};
use fastrand::Rng;

use super::Document;
use super::arriving::Arrived;
use super::parse::Parser;
use crate::lanes::{self, PADDING};
use crate::options::ParseOptions;

/// The tokens of a value whose objects are often alike.
fn value(rng: &mut Rng, depth: usize, tokens: &mut Vec<String>) {
    let long = "1234567890".repeat(8);
    let (long_key, escapes) =
        (format!("\"{long}\""), format!("\"{}\"", r"\ud83d\ude00\n".repeat(6)));
    let scalars =
        ["0", "-1.5", "1.0", "2e3", "true", "null", "false", r#""é, x""#, &long, &escapes];
    let keys = [r#""a""#, r#""ab""#, r#""\u0061""#, r#""drop""#, &long_key];
    let kind = if depth == 0 { 0 } else { rng.u8(..3) };
    if kind == 0 {
        return tokens.push(scalars[rng.usize(..scalars.len())].into());
    }
    let is_object = kind == 1;
    tokens.push(if is_object { "{" } else { "[" }.into());
    for member in 0..rng.usize(..6) {
        tokens.extend((member > 0).then(|| ",".into()));
        if is_object {
            let key = if rng.u8(..5) == 0 { rng.usize(..keys.len()) } else { member };
            tokens.extend([keys[key].into(), ":".into()]);
        }
        value(rng, depth - 1, tokens);
    }
    tokens.push(if is_object { "}" } else { "]" }.into());
}

/// Calls `test` with documents, of which a quarter have lost a token, and ways to read them.
fn for_each_case(mut test: impl FnMut(&mut Rng, &[String], &ParseOptions)) {
    let (mut rng, dropped) = (Rng::with_seed(1), ["drop".to_owned()]);
    for _ in 0..500 {
        let mut tokens = Vec::new();
        value(&mut rng, 4, &mut tokens);
        if rng.u8(..4) == 0 {
            let lost = rng.usize(..tokens.len());
            tokens[lost] = " ".into();
        }
        let (strip_keys, lenient, slurp) = (&dropped[..rng.usize(..2)], rng.bool(), rng.bool());
        test(&mut rng, &tokens, &ParseOptions { strip_keys, lenient, slurp, ..Default::default() });
    }
}

fn as_toon(document: Result<Document>) -> Result<Vec<u8>, String> {
    let mut toon = Vec::new();
    let written = document.and_then(|document| {
        document.write_toon(Default::default(), &mut |more| {
            toon.extend_from_slice(more);
            Ok(())
        })
    });
    written.map(|()| toon).map_err(|error| error.to_string())
}

#[test]
fn gaps_and_runs_give_what_single_tokens_give() {
    for_each_case(|rng, tokens, options| {
        let toon = |space: &str| {
            as_toon(Document::parse(OsStr::new("in"), tokens.join(space).into(), options)).ok()
        };
        // So much space leaves no gap short enough to guess, and no run.
        let plain = toon(&" ".repeat(PADDING));
        let spaces = ["", " ", "\r\n", if options.lenient { "/**/ //\n" } else { "\t" }];
        assert_eq!(toon(spaces[rng.usize(..spaces.len())]), plain, "{}", tokens.concat());
    });
}

#[test]
fn a_text_that_arrives_byte_by_byte_is_parsed_as_a_whole_one() {
    for_each_case(|rng, tokens, options| {
        let json = tokens.join(["", "", " ", "\n", "/* */"][rng.usize(..5)]);
        let (padded, size) = ([json.as_bytes(), &[0; PADDING]].concat(), json.len());
        let (sender, arrivals) = mpsc::channel();
        for end in 0..=size {
            sender.send(Arrived { text: &padded[..end], size: None }).unwrap();
        }
        sender.send(Arrived { text: &padded, size: Some(size) }).unwrap();
        drop(sender);
        let outcome = |parser: Parser| match lanes::fastest(parser) {
            Ok((tape, shapes)) => Ok((tape, shapes.names)),
            Err(fault) => Err(format!("{fault:?}")),
        };
        let whole = outcome(Parser::new(&padded, size, options));
        assert_eq!(outcome(Parser::following(arrivals, size, options)), whole, "{json}");
    });
}

/// Leaves rubbish behind what it has read, as a decoder may. At its end it fails, if it is to.
struct Untidy<'a> {
    rest: &'a [u8],
    fails: bool,
}

impl Read for Untidy<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        buffer.fill(b'1');
        match self.rest.read(buffer)? {
            0 if self.fails => Err(io::Error::other("the disk is gone")),
            count => Ok(count),
        }
    }
}

#[test]
fn reading_beside_the_parser_gives_what_reading_first_gives() {
    // Blocks end inside characters, and the spaces make it large but quick to parse.
    let item = format!("\"{}\",{}", "€".repeat(50), " ".repeat(BLOCK - 163));
    let good = format!("[{}1]", item.repeat(6)).into_bytes();
    let with = |at: usize, byte: u8| [&good[..at], &[byte], &good[at..]].concat();
    let size = good.len();
    let texts = [with(0, b' '), with(1, b'x'), with(size - 8, 0xff), with(size, 0xc3), b"7".into()];
    let (name, options) = (OsStr::new("in"), ParseOptions::default());
    for text in &texts {
        for (hint, limit, fails) in [
            (size + 1, 2 * size, false),
            (size, 2 * size, false),
            (size - BLOCK, 2 * size, false),
            (size + BLOCK, 2 * size, false),
            (size - BLOCK, size - 1, false),
            (size + 1, 2 * size, true),
        ] {
            let input = || Reader::of_sized(name, Untidy { rest: text, fails }, hint as u64);
            let limit = MaxBytes(limit as u64);
            let plain = input().whole(limit).and_then(|text| Document::parse(name, text, &options));
            let beside = Document::read(&mut input(), limit, &options);
            assert!(as_toon(beside) == as_toon(plain), "{hint}, {limit:?}, {fails}");
        }
    }
}
