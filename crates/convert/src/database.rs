//! An SQLite database as its schema, and each table's row count and a sample of its rows.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use format::marks::{self, Gaps};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, MAIN_DB, OpenFlags, Result};

use crate::faults::damaged;

/// How many rows are shown from each end of a table.
const FIRST: u64 = 7;
const LAST: u64 = 3;
/// A longer value goes whole, since a part of it could be a part of a secret.
const LONGEST_VALUE: usize = 2000;

pub fn text(bytes: &[u8], path: Option<&Path>) -> Result<String, String> {
    path.map_or_else(|| in_memory(bytes), in_place).and_then(|it| describe(&it)).map_err(damaged)
}

fn in_memory(bytes: &[u8]) -> Result<Connection> {
    // These two bytes ask for a write-ahead log, which a copy in memory cannot have.
    let mut bytes = bytes.to_vec();
    bytes.iter_mut().skip(18).take(2).for_each(|version| *version = 1);
    let mut database = Connection::open_in_memory()?;
    database.deserialize_read_exact(MAIN_DB, &bytes[..], bytes.len(), true)?;
    Ok(database)
}

/// Even a reader makes files beside a database that has a write-ahead log, unless it is told that
/// nothing changes. It must not be told so while a log or a journal holds changes.
fn in_place(path: &Path) -> Result<Connection> {
    let path = path.canonicalize().unwrap_or(path.to_owned());
    let is_in_use = ["-wal", "-journal"].iter().any(|ending| {
        let mut beside = path.clone().into_os_string();
        beside.push(ending);
        Path::new(&beside).metadata().is_ok_and(|it| it.len() > 0)
    });
    let escaped: String =
        path.as_os_str().as_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let address = format!("file:{escaped}?immutable={}", u8::from(!is_in_use));
    Connection::open_with_flags(
        address,
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI,
    )
}

fn describe(database: &Connection) -> Result<String> {
    database.execute_batch("PRAGMA trusted_schema = OFF; BEGIN")?;
    let mut schema = database.prepare(
        "SELECT type = 'table', name, sql FROM sqlite_schema \
         WHERE sql NOT NULL AND substr(name, 1, 7) != 'sqlite_'",
    )?;
    let (mut out, mut samples) = ("[schema]\n".to_owned(), String::new());
    for entry in schema.query_map([], |row| <(bool, String, String)>::try_from(row))? {
        let (is_table, name, sql) = entry?;
        out += &format!("{sql};");
        if is_table {
            match sample(database, &name) {
                Ok((count, rows)) => {
                    let count = base::text::counted(count, "row");
                    out += &format!(" -- {count}");
                    samples += &format!("\n[table {name}: {count}]\n{rows}");
                }
                // A virtual table may need a module that is not here.
                Err(error) if sql.starts_with("CREATE VIRTUAL") => {
                    out += &format!(" -- not read: {error}")
                }
                Err(error) => return Err(error),
            }
        }
        out.push('\n');
    }
    Ok(out + &samples)
}

/// Rows are JSON objects: that tells NULL from an empty text, and the secret check sees each value
/// beside the name of its column.
fn sample(database: &Connection, table: &str) -> Result<(u64, String)> {
    let table = format!("\"{}\"", table.replace('"', "\"\""));
    let count: u64 =
        database.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0))?;
    let mut select = database.prepare(&format!("SELECT * FROM {table} LIMIT ? OFFSET ?"))?;
    let columns: Vec<String> = select.column_names().map(quoted).collect();
    let (mut out, mut gaps) = (String::new(), Gaps::new("row", count));
    for (length, start) in [(FIRST, 0), (LAST, count.saturating_sub(LAST).max(FIRST))] {
        let (mut rows, mut index) = (select.query([length, start])?, start);
        while let Some(row) = rows.next()? {
            out.extend(gaps.before(index).map(|mark| mark + "\n"));
            let field = |(at, name)| Ok(format!("{name}:{}", value(row.get_ref(at)?)));
            let fields: Vec<String> =
                columns.iter().enumerate().map(field).collect::<Result<_>>()?;
            out += &format!("{{{}}}\n", fields.join(","));
            index += 1;
        }
    }
    Ok((count, out))
}

fn value(value: ValueRef) -> String {
    match value {
        ValueRef::Null => "null".to_owned(),
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Real(number) => format!("{number:?}"),
        ValueRef::Text(text) if text.len() <= LONGEST_VALUE => {
            quoted(&String::from_utf8_lossy(text))
        }
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            quoted(&marks::count(bytes.len() as u64, "byte"))
        }
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
