//! An entry as the database holds it.

use hash::Digest;
use hashbrown::HashMap;

use crate::time::Moment;

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub hash: Digest,
    pub size: u64,
    pub created: Moment,
    pub expires: Option<Moment>,
    pub manifest: i64,
    pub refs: Vec<Digest>,
    pub tags: Vec<String>,
}

/// The names of the pins on each entry.
pub type Pins = HashMap<Digest, Vec<String>>;

/// The text of a column, even if damage has made it invalid UTF-8.
pub fn lossy(row: &rusqlite::Row, column: usize) -> rusqlite::Result<String> {
    Ok(String::from_utf8_lossy(row.get_ref(column)?.as_bytes()?).into())
}

pub fn parse(row: &rusqlite::Row) -> rusqlite::Result<Row> {
    Ok(Row {
        hash: Digest(row.get(0)?),
        size: row.get(1)?,
        created: Moment::new(row.get(2)?),
        expires: row.get::<_, Option<u64>>(3)?.map(Moment::new),
        manifest: row.get(4)?,
        refs: row.get_ref(5)?.as_bytes()?.as_chunks::<32>().0.iter().copied().map(Digest).collect(),
        tags: lossy(row, 6)?.lines().map(String::from).collect(),
    })
}
