//! Each request, in terms of rows and chunks.

use base::{Drain, Error, Reader};
use hash::Digest;
use rusqlite::{OptionalExtension, params};

use super::entries::Details;
use super::fault::{Fault, Outcome};
use super::transaction::{Row, Transaction};
use crate::name::{Name, PinName, Tag};
use crate::request::{Entry, Metadata, Request};
use crate::store::{Answer, Remedy, answer};
use crate::time::{Moment, Ttl};

const BETWEEN_ENTRIES: &[u8] = b"\n\n---\n\n";
const BEFORE_REFERENCE: &[u8] = b"\n\n";

impl Transaction<'_> {
    pub fn carry_out(
        &self,
        request: &Request,
        input: &mut Reader,
        output: &mut Drain,
    ) -> Outcome<Answer> {
        match request {
            Request::Add { refs, metadata } => self.add(input, refs, metadata).map(answer),
            Request::Get { ids, expand } => self.get(ids, *expand, output).map(answer),
            Request::List { ids, expand, tag } => self.list(ids, *expand, tag.as_ref()).map(answer),
            Request::Delete { ids, force } => self.delete(ids, *force).map(answer),
            Request::Pin { name, id } => self.pin(name, id).map(answer),
            Request::Unpin { name } => self.unpin(name).map(answer),
            Request::Remember { key, ttl } => self.remember(input, *key, *ttl).map(answer),
            Request::Recall { key, ttl } => self.recall(*key, *ttl).map(answer),
            Request::Stats {} => self.stats().map(answer),
            Request::Collect(how) => self.collect(*how).map(answer),
            Request::Verify {} => self.verify().map(answer),
            Request::Export { ids } => self.export(ids, output).map(answer),
            Request::Import { move_pins } => self.import(input, *move_pins).map(answer),
            Request::ListChunks { ids } => {
                self.list_chunks(&self.select(ids, false)?.concat(), output).map(answer)
            }
            Request::GetChunks { hashes } => self.get_chunks(hashes, output).map(answer),
            Request::ImportChunks { entries } => self.import_chunks(entries, input).map(answer),
            Request::Seen { remote } => self.seen(remote).map(answer),
            Request::NoteSeen { remote, pins, move_pins } => {
                self.note_seen(remote, pins, *move_pins).map(answer)
            }
            Request::Unknown => Err(Error::new("no such method").into()),
        }
    }

    fn describe_one(&self, row: Row) -> Outcome<Entry> {
        let pins = self.pins_of(row.hash)?;
        self.describe(row, pins)
    }

    fn add(&self, input: &mut Reader, refs: &[Name], metadata: &Metadata) -> Outcome<Entry> {
        let refs = refs.iter().map(|name| Ok(self.find(name)?.hash)).collect::<Outcome<_>>()?;
        let content = self.write_chunks(input)?;
        // The lifetime starts once the content is stored, however long that took.
        let created = Moment::now();
        let expires = metadata.ttl.map(|ttl| created.after(ttl));
        let tags = metadata.tags.iter().map(|tag| tag.0.clone()).collect();
        let (row, was_there) = self.put_entry(content, Details { created, expires, refs, tags })?;
        Ok(Entry { deduplicated: Some(was_there), ..self.describe_one(row)? })
    }

    /// For each name its entry, and with `expand` all that the entry refers to.
    fn select(&self, names: &[Name], expand: bool) -> Outcome<Vec<Vec<Row>>> {
        let named: Vec<Row> = names.iter().map(|name| self.find(name)).collect::<Outcome<_>>()?;
        if expand {
            self.expand(named)
        } else {
            Ok(named.into_iter().map(|row| vec![row]).collect())
        }
    }

    /// With no names, every entry that is served.
    pub fn select_or_all(&self, names: &[Name], expand: bool) -> Outcome<Vec<Row>> {
        if names.is_empty() { self.live_rows() } else { Ok(self.select(names, expand)?.concat()) }
    }

    /// As `read_chunks`, with an error that names the entry.
    pub fn read(&self, row: &Row, output: &mut Drain) -> Outcome<()> {
        self.read_chunks(row, output).map_err(|fault| match fault {
            Fault::Damage => Error::at(row.hash.id(), "the stored content is damaged")
                .advise("add it again to heal it")
                .suggest(Remedy::ListDamage)
                .into(),
            other => other,
        })
    }

    fn get(&self, names: &[Name], expand: bool, output: &mut Drain) -> Outcome<Option<Entry>> {
        let selected = self.select(names, expand)?;
        // First, so that nothing can fail once the content has arrived whole.
        let entry = match &selected[..] {
            [rows] => Some(self.describe_one(rows[0].clone())?),
            _ => None,
        };
        for (index, rows) in selected.iter().enumerate() {
            for (depth, row) in rows.iter().enumerate() {
                match (index, depth) {
                    (0, 0) => {}
                    (_, 0) => output(BETWEEN_ENTRIES)?,
                    _ => output(BEFORE_REFERENCE)?,
                }
                self.read(row, output)?;
                self.uses.note(row.manifest);
            }
        }
        Ok(entry)
    }

    fn list(&self, names: &[Name], expand: bool, tag: Option<&Tag>) -> Outcome<Vec<Entry>> {
        let rows = self.select_or_all(names, expand)?;
        let tagged = rows.into_iter().filter(|row| tag.is_none_or(|tag| row.tags.contains(&tag.0)));
        tagged.map(|row| self.describe_one(row)).collect()
    }

    fn pin(&self, name: &PinName, id: &Name) -> Outcome<Entry> {
        let row = self.find(id)?;
        self.put_pin(&name.0, row.hash)?;
        self.describe_one(row)
    }

    fn unpin(&self, name: &PinName) -> Outcome<()> {
        match self.sql.execute("DELETE FROM pins WHERE name = ?", [&name.0])? {
            0 => self.find(&Name::Pin(name.clone())).map(drop),
            _ => Ok(()),
        }
    }

    fn remember(&self, input: &mut Reader, key: Digest, ttl: Option<Ttl>) -> Outcome<Entry> {
        let entry = self.add(input, &[], &Metadata { ttl, tags: Vec::new() })?;
        let expires = ttl.map(|ttl| self.now.after(ttl).milliseconds());
        let values = params![key.0, entry.hash.0, self.now.milliseconds(), expires];
        self.sql.execute("REPLACE INTO results VALUES (?, ?, ?, ?)", values)?;
        Ok(entry)
    }

    fn recall(&self, key: Digest, ttl: Option<Ttl>) -> Outcome<Option<Entry>> {
        let query = "SELECT entry, created FROM results WHERE key = ?1 AND ifnull(expires > ?2, 1)";
        let parse = |row: &rusqlite::Row| Ok((Digest(row.get(0)?), Moment::new(row.get(1)?)));
        let result = self.sql.query_row(query, params![key.0, self.now.milliseconds()], parse);
        match result.optional()? {
            Some((hash, created)) if ttl.is_none_or(|ttl| created.after(ttl) > self.now) => {
                self.try_find(&hash.into())?.map(|row| self.describe_one(row)).transpose()
            }
            _ => Ok(None),
        }
    }
}
