//! Generated JSON that is rich in what TOON treats specially, and comparing values exactly.

use fastrand::Rng;
use serde_json::{Map, Value};

use super::pick;

const PIECES: &[&str] = &[
    "a",
    "b",
    "word",
    "",
    " ",
    ",",
    "|",
    "\t",
    "\n",
    "\r",
    ":",
    "\"",
    "\\",
    "/",
    "-",
    "- ",
    "#",
    "[",
    "]",
    "{",
    "}",
    "[2]: x",
    "true",
    "null",
    "false",
    "0",
    "05",
    "+1",
    "1.5",
    "e",
    "3",
    ".",
    "é",
    "世界",
    "😀",
    "\u{feff}",
    "\u{a0}",
    "\u{1}",
    "\u{8}",
    "\u{7f}",
    "\u{2028}",
    "```",
    "a long run of plain words, well past one block",
];
/// Each is a double's shortest digits, so that the reference library keeps its value.
const NUMBERS: &[&str] = &[
    "0",
    "-0",
    "-0.0",
    "1",
    "-7",
    "42",
    "1.0",
    "1.50",
    "0.1",
    "-0.25",
    "1e3",
    "1E+2",
    "12.5e-1",
    "1e-6",
    "0.000001",
    "0.0000001",
    "1.5e-7",
    "1e20",
    "1e21",
    "100000000000000000000",
    "1000000000000000000000",
    "9007199254740991",
    "123456.789",
    "5e-324",
    "1.7976931348623157e308",
    "0e5",
    "120e-1",
];

fn string(rng: &mut Rng) -> String {
    (0..pick(rng, &[0, 1, 1, 1, 2, 2, 3, 6])).map(|_| pick(rng, PIECES)).collect()
}

/// Never like an integer: JavaScript would move it to the front.
fn key(rng: &mut Rng) -> String {
    let key = if rng.u8(..4) == 0 {
        string(rng)
    } else {
        pick(rng, &["a", "b", "c", "id", "x.y", "_z", "__proto__"]).into()
    };
    if key.parse::<u64>().is_ok() { key + "k" } else { key }
}

fn scalar(rng: &mut Rng) -> Value {
    match rng.u8(..8) {
        0 => serde_json::from_str(pick(rng, &["true", "false", "null"])).unwrap(),
        1..4 => serde_json::from_str(pick(rng, NUMBERS)).unwrap(),
        _ => string(rng).into(),
    }
}

/// Mostly of the same columns as `model`.
fn row_like(rng: &mut Rng, model: &Value) -> Value {
    match model {
        _ if rng.u8(..60) == 0 => value(rng, 1),
        Value::Object(columns) => {
            let mut cells: Vec<_> =
                columns.iter().map(|(key, column)| (key.clone(), row_like(rng, column))).collect();
            if rng.u8(..4) == 0 {
                rng.shuffle(&mut cells);
            }
            Value::Object(cells.into_iter().collect())
        }
        _ => scalar(rng),
    }
}

fn object(rng: &mut Rng, mut member: impl FnMut(&mut Rng) -> Value) -> Value {
    Value::Object(
        (0..pick(rng, &[0, 1, 1, 2, 2, 3, 5]))
            .map(|_| (key(rng), member(rng)))
            .collect::<Map<_, _>>(),
    )
}

pub fn value(rng: &mut Rng, depth: u32) -> Value {
    let kind = if depth == 0 { 0 } else { rng.u8(..9) };
    let count = pick(rng, &[0, 1, 2, 3, 4]);
    let model = object(rng, |rng| if rng.u8(..4) == 0 { object(rng, scalar) } else { Value::Null });
    match kind {
        0 => scalar(rng),
        1 => (0..count * count).map(|_| scalar(rng)).collect(),
        2 | 3 => (0..count).map(|_| value(rng, depth - 1)).collect(),
        4 => (0..count).map(|_| row_like(rng, &model)).collect(),
        5 => object(rng, |rng| row_like(rng, &model)),
        _ => object(rng, |rng| value(rng, depth - 1)),
    }
}

/// One of the ways in which programs write `value`.
pub fn spelled(rng: &mut Rng, value: &Value) -> String {
    let ascii = |c: char| match c {
        '/' => "\\/".into(),
        ..='\x7f' => c.to_string(),
        _ => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04X}")).collect(),
    };
    match rng.u8(..4) {
        0 => format!("{value:#}"),
        1 => value.to_string().chars().map(ascii).collect(),
        _ => value.to_string(),
    }
}

pub fn parse(text: &[u8]) -> Value {
    serde_json::from_slice(text)
        .unwrap_or_else(|error| panic!("{error}: {}", text[..text.len().min(500)].escape_ascii()))
}

/// A number's sign, significant digits and power of ten.
fn exact(number: &str) -> (bool, String, i128) {
    let (digits, power) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (whole, fraction) = digits
        .trim_start_matches('-')
        .split_once('.')
        .unwrap_or((digits.trim_start_matches('-'), ""));
    let all = format!("{whole}{fraction}");
    let power = power.parse::<i128>().unwrap() + whole.len() as i128
        - all.trim_end_matches('0').len() as i128;
    match all.trim_matches('0') {
        "" => (false, String::new(), 0),
        significant => (number.starts_with('-'), significant.into(), power),
    }
}

/// Equality with numbers by their exact value. Key order counts only if `ordered`, since a table
/// gives all its rows the first one's.
pub fn same(ours: &Value, theirs: &Value, ordered: bool) -> bool {
    match (ours, theirs) {
        (Value::Number(ours), Value::Number(theirs)) => {
            exact(ours.as_str()) == exact(theirs.as_str())
        }
        (Value::Array(ours), Value::Array(theirs)) => {
            ours.len() == theirs.len()
                && ours.iter().zip(theirs).all(|(ours, theirs)| same(ours, theirs, ordered))
        }
        (Value::Object(ours), Value::Object(theirs)) => {
            ours.len() == theirs.len()
                && (!ordered || ours.keys().eq(theirs.keys()))
                && ours.iter().all(|(key, ours)| {
                    theirs.get(key).is_some_and(|theirs| same(ours, theirs, ordered))
                })
        }
        _ => ours == theirs,
    }
}
