//! The rows of entries and pins: finding them by name, describing them, and writing them.

use base::{Error, Kind, text};
use hash::Digest;
use hashbrown::HashSet;
use rusqlite::{OptionalExtension, params};

use super::chunks::Content;
use super::fault::{Fault, Outcome};
use super::transaction::{Pins, Row, Transaction, lossy, parse};
use crate::name::Name;
use crate::request::{Entry, Moved};
use crate::time::Moment;

/// What comes with content when it is added.
pub struct Details {
    pub created: Moment,
    pub expires: Option<Moment>,
    pub refs: Vec<Digest>,
    pub tags: Vec<String>,
}

/// `old`, and then what is new in `new`.
fn merged<T: Clone + Eq + std::hash::Hash>(old: Vec<T>, new: Vec<T>) -> Vec<T> {
    let mut seen: HashSet<T> = HashSet::new();
    old.into_iter().chain(new).filter(|item| seen.insert(item.clone())).collect()
}

impl Transaction<'_> {
    /// Every row, expired or not, oldest first.
    pub fn rows(&self) -> Outcome<Vec<Row>> {
        let mut query = self.sql.prepare("SELECT * FROM entries")?;
        let mut rows: Vec<Row> = query.query_map([], parse)?.collect::<Result<_, _>>()?;
        rows.sort_by_key(|row| (row.created, row.manifest));
        Ok(rows)
    }

    /// Two at most of the rows whose hash starts with `digits`.
    fn rows_starting(&self, digits: &str) -> Outcome<Vec<Row>> {
        let bound = |fill: &str| {
            let padded = digits.to_owned() + &fill.repeat(64 - digits.len());
            Digest::from_hex(padded.as_bytes()).map(|hash| hash.0)
        };
        let mut query =
            self.sql.prepare_cached("SELECT * FROM entries WHERE hash BETWEEN ? AND ? LIMIT 2")?;
        let rows: Vec<Row> =
            query.query_map([bound("0"), bound("f")], parse)?.collect::<Result<_, _>>()?;
        // A search through damaged keys can end anywhere.
        match rows.iter().all(|row| row.hash.to_string().starts_with(digits)) {
            true => Ok(rows),
            false => Err(Fault::Damage),
        }
    }

    pub fn row(&self, hash: Digest) -> Outcome<Option<Row>> {
        Ok(self.rows_starting(&hash.to_string())?.pop())
    }

    /// One that a pin or a reference points to, and so must be there.
    pub fn target(&self, hash: Digest) -> Outcome<Row> {
        self.row(hash)?.ok_or(Fault::Damage)
    }

    pub fn pinned_as(&self, name: &str) -> Outcome<Option<Digest>> {
        let mut query = self.sql.prepare_cached("SELECT entry FROM pins WHERE name = ?")?;
        Ok(query.query_row([name], |row| row.get(0)).optional()?.map(Digest))
    }

    pub fn pins(&self) -> Outcome<Pins> {
        let (mut pins, mut query) =
            (Pins::new(), self.sql.prepare_cached("SELECT * FROM pins ORDER BY name")?);
        for pin in query.query_map([], |row| Ok((lossy(row, 0)?, Digest(row.get(1)?))))? {
            let (name, hash) = pin?;
            pins.entry(hash).or_default().push(name);
        }
        Ok(pins)
    }

    pub fn put_pin(&self, name: &str, hash: Digest) -> Outcome<()> {
        let mut insert = self.sql.prepare_cached("REPLACE INTO pins VALUES (?, ?)")?;
        Ok(insert.execute(params![name, hash.0]).map(drop)?)
    }

    /// Sets a pin, and says so if it named another entry.
    pub fn move_pin(&self, name: &str, to: Digest) -> Outcome<Option<Moved>> {
        let before = self.pinned_as(name)?;
        self.put_pin(name, to)?;
        Ok(before.filter(|&from| from != to).map(|from| Moved { name: name.into(), from, to }))
    }

    /// The entry of this name, unless it has expired.
    pub fn try_find(&self, name: &Name) -> Outcome<Option<Row>> {
        let digits = match name {
            Name::Pin(pin) => {
                return self.pinned_as(&pin.0)?.map(|hash| self.target(hash)).transpose();
            }
            Name::Digits(digits) => digits,
        };
        // An expired entry counts here: its id must not come to mean another's content.
        let mut rows = self.rows_starting(digits)?;
        if let [one, other] = &rows[..] {
            let (one, other) = (self.id(one.hash)?, self.id(other.hash)?);
            let cause = format_args!("ambiguous: it starts both {one} and {other}");
            return Err(Error::at(name.to_string(), cause).advise("give more digits").into());
        }
        match rows.pop() {
            Some(row) if self.is_live(&row)? => Ok(Some(row)),
            _ => Ok(None),
        }
    }

    pub fn find(&self, name: &Name) -> Outcome<Row> {
        let cause = format_args!("not in {}", text::name(self.place));
        self.try_find(name)?
            .ok_or_else(|| Error::at(name.to_string(), cause).of_kind(Kind::No).into())
    }

    /// The usual id, or all of the hash if another entry has the same.
    pub fn id(&self, hash: Digest) -> Outcome<String> {
        Ok(match self.rows_starting(&hash.short(16))?.len() {
            ..=1 => hash.id(),
            _ => format!("ctx:{hash}"),
        })
    }

    pub fn describe(&self, row: Row, pins: Vec<String>) -> Outcome<Entry> {
        let Row { hash, size, created, expires, refs, tags, .. } = row;
        let refs = refs.into_iter().map(|hash| self.id(hash)).collect::<Outcome<_>>()?;
        let id = self.id(hash)?;
        Ok(Entry { id, hash, size, created, expires, tags, refs, pins, deduplicated: None })
    }

    /// Makes `content` an entry, or merges it with the one that is there, and says which.
    pub fn put_entry(&self, content: Content, details: Details) -> Outcome<(Row, bool)> {
        let stored = match self.row(content.hash) {
            Err(Fault::Damage) => None,
            other => other?,
        };
        let manifest = match &stored {
            Some(row) if self.manifest(row).is_ok_and(|it| it == content.manifest) => row.manifest,
            _ => (self.sql.prepare_cached("INSERT INTO manifests (chunks) VALUES (?)")?)
                .insert([&content.manifest.0])?,
        };
        // What has expired is as good as gone, whether or not `gc` has been by.
        let old = match stored.clone() {
            Some(row) if self.is_live(&row)? => Some(row),
            _ => None,
        };
        let was_there = old.is_some();
        let Details { mut created, mut expires, mut refs, mut tags } = details;
        let (old_refs, old_tags) = old.map_or_else(Default::default, |old| {
            created = created.min(old.created);
            expires = expires.zip(old.expires).map(|(new, old)| new.max(old));
            (old.refs, old.tags)
        });
        (refs, tags) = (merged(old_refs, refs), merged(old_tags, tags));
        let row =
            Row { hash: content.hash, size: content.size, created, expires, manifest, refs, tags };
        if stored.as_ref() != Some(&row) {
            self.put_row(&row)?;
        }
        self.known.borrow_mut().forget(row.hash);
        self.uses.note(row.manifest);
        Ok((row, was_there))
    }

    pub fn put_row(&self, row: &Row) -> Outcome<()> {
        let refs: Vec<u8> = row.refs.iter().flat_map(|hash| hash.0).collect();
        let (created, expires) =
            (row.created.milliseconds(), row.expires.map(Moment::milliseconds));
        let mut insert =
            self.sql.prepare_cached("REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)")?;
        let tags = row.tags.join("\n");
        insert.execute(params![
            row.hash.0,
            row.size,
            created,
            expires,
            row.manifest,
            refs,
            tags
        ])?;
        Ok(())
    }
}
