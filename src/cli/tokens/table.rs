//! The counts of files, as `wc` writes them or as JSON.

use std::borrow::Cow;
use std::ffi::OsStr;

use base::text;
use serde::Serialize;

pub struct Row {
    pub name: Vec<u8>,
    pub tokens: u64,
}

pub fn total(rows: &[Row]) -> u64 {
    rows.iter().map(|row| row.tokens).sum()
}

pub fn lines(rows: &[Row], with_names: bool, with_total: bool) -> Vec<u8> {
    let total = Row { name: "total".into(), tokens: total(rows) };
    let width = total.tokens.to_string().len();
    let line = |row: &Row| {
        let name = match &row.name[..] {
            _ if !with_names => Vec::new(),
            odd if odd.contains(&b'\n') => format!(" {}", text::escaped(odd)).into(),
            name => [b" ", name].concat(),
        };
        [format!("{:width$}", row.tokens).as_bytes(), &name, b"\n"].concat()
    };
    rows.iter().chain(with_total.then_some(&total)).flat_map(line).collect()
}

#[derive(Serialize)]
struct Counts<'a> {
    encoding: Cow<'a, str>,
    files: Vec<File<'a>>,
    total: u64,
}

#[derive(Serialize)]
struct File<'a> {
    name: Cow<'a, str>,
    tokens: u64,
}

pub fn json(rows: &[Row], encoding: &OsStr) -> serde_json::Result<Vec<u8>> {
    let files = rows
        .iter()
        .map(|row| File { name: String::from_utf8_lossy(&row.name), tokens: row.tokens });
    let counts =
        Counts { encoding: encoding.to_string_lossy(), files: files.collect(), total: total(rows) };
    Ok((serde_json::to_string(&counts)? + "\n").into())
}
