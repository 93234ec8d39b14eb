//! The definitions of the tables and indexes, and whether a store has them.

use hashbrown::HashSet;

use super::fault::Outcome;
use super::transaction::Transaction;

pub const TABLES: &str = include_str!("schema.sql");
pub const INDEXES: &str = include_str!("indexes.sql");

/// Each statement of `script`, as SQLite records it.
fn definitions(script: &str) -> impl Iterator<Item = String> {
    let statements = script.split("\n\n").filter(|part| part.starts_with("CREATE"));
    statements.map(|it| it.trim_end().trim_end_matches(';').replacen(" IF NOT EXISTS", "", 1))
}

/// The kind and the name of what `definition` creates.
fn subject(definition: &str) -> String {
    definition.split(' ').skip(1).take(2).collect::<Vec<&str>>().join(" ").to_lowercase()
}

impl Transaction<'_> {
    /// What `script` defines, and the store lacks or has in other words.
    fn lacking(&self, script: &str) -> Outcome<Vec<String>> {
        let mut query = self.sql.prepare_cached("SELECT sql FROM sqlite_schema")?;
        let text = |row: &rusqlite::Row| Ok(row.get_ref(0)?.as_bytes().unwrap_or(b"").to_vec());
        let found: HashSet<Vec<u8>> = query.query_map([], text)?.collect::<Result<_, _>>()?;
        let lacking = definitions(script).filter(|it| !found.contains(it.as_bytes()));
        Ok(lacking.map(|it| subject(&it)).collect())
    }

    /// False for a store that only the first release has added to.
    pub fn is_indexed(&self) -> Outcome<bool> {
        if self.known.borrow().is_indexed.is_none() {
            self.known.borrow_mut().is_indexed = Some(self.lacking(INDEXES)?.is_empty());
        }
        Ok(self.known.borrow().is_indexed == Some(true))
    }

    pub fn ensure_indexes(&self) -> Outcome<()> {
        if self.is_indexed()? {
            return Ok(());
        }
        for definition in definitions(INDEXES) {
            let subject = subject(&definition).replace(' ', " IF EXISTS ");
            self.sql.execute_batch(&format!("DROP {subject}"))?;
        }
        self.sql.execute_batch(INDEXES)?;
        // Writing a row again has the trigger make its links.
        self.sql.execute("REPLACE INTO entries SELECT * FROM entries WHERE refs != x''", [])?;
        *self.known.borrow_mut() = Default::default();
        Ok(())
    }

    /// SQLite's own check passes any definition that it can parse.
    pub fn damaged_definitions(&self) -> Outcome<Vec<String>> {
        let (mut damaged, indexes) = (self.lacking(TABLES)?, self.lacking(INDEXES)?);
        if indexes.len() < definitions(INDEXES).count() {
            damaged.extend(indexes);
        }
        Ok(damaged)
    }
}
