//! Opening the database file, and creating it.

use std::cell::RefCell;
use std::ffi::OsString;
use std::fs::File;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use base::output::created::parent_of;
use base::system::{dirs, disk};
use base::{At, Error};
use nix::unistd::{AccessFlags, access};
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::fault::{self, Fault, Outcome};
use super::schema;
use super::transaction::Known;
use super::uses::Uses;
use super::waiting::{Patience, wait, with_patience};

/// "ctxp".
const APPLICATION_ID: i32 = 0x6374_7870;
const VERSION: i32 = 1;

const LOG: &str = "-wal";
const USES: &str = "-uses";
pub const RESERVE: &str = "-reserve";
/// What the names of a store's files end in.
pub const SUFFIXES: [&str; 5] = ["", LOG, "-shm", USES, RESERVE];

/// A connection, and what is kept with it from one request to the next.
pub struct Open {
    pub sql: Connection,
    pub uses: Uses,
    /// The file, with no symbolic link in its path.
    pub file: Option<PathBuf>,
    /// Whether it sees later changes, and so may serve later requests.
    pub is_lasting: bool,
    pub known: RefCell<Known>,
    pub has_written: bool,
    /// The log, locked while `sql` closes. It must stay below `sql`, since fields drop in order.
    turn_to_close: Option<File>,
}

impl Open {
    fn new(sql: Connection, uses: Uses, file: Option<PathBuf>, is_lasting: bool) -> Self {
        sql.set_prepared_statement_cache_capacity(32);
        let known = RefCell::default();
        Self { sql, uses, file, is_lasting, known, has_written: false, turn_to_close: None }
    }
}

/// The last connection to close moves the log into the file. Two that close at once each see the
/// other, and both leave the log, so connections take turns, also between processes.
impl Drop for Open {
    fn drop(&mut self) {
        // SQLite keeps no lock on the log, so locking and closing it here is harmless.
        let log = self.file.as_ref().and_then(|file| File::open(beside(file, LOG)).ok());
        self.turn_to_close = log.filter(|log| log.lock().is_ok());
    }
}

pub fn beside(file: &Path, suffix: &str) -> PathBuf {
    OsString::from_iter([file.as_os_str(), suffix.as_ref()]).into()
}

pub fn in_memory() -> Outcome<Open> {
    let sql = Connection::open_in_memory()?;
    sql.execute_batch("PRAGMA temp_store = MEMORY")?;
    create_tables(&sql)?;
    Ok(Open::new(sql, Uses::in_memory(), None, true))
}

/// Stands in for a store that has not been written yet. Reading leaves no file behind.
pub fn empty() -> Outcome<Open> {
    let mut open = in_memory()?;
    open.is_lasting = false;
    Ok(open)
}

pub fn open(path: &Path, writes: bool) -> Outcome<Open> {
    // Closing a descriptor drops every lock that the process has on its file. So no thread opens
    // the store while another is creating it.
    static CREATING: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let turn = CREATING.lock();
    if writes && !path.exists() {
        create_file(path)?;
    }
    drop(turn);
    // An absolute path is never one of SQLite's special names.
    let file = path.canonicalize().at(path)?;
    if !file.is_file() {
        return Err(fault::not_a_store(path).into());
    }
    access(&file, AccessFlags::R_OK).at(path)?;
    let is_writable =
        [&file, &parent_of(&file)].iter().all(|it| access(*it, AccessFlags::W_OK).is_ok());
    if writes && !is_writable {
        return Err(fault::read_only(path).into());
    }
    // WAL needs files beside the store even for reading. Where those cannot be made, a store with
    // no log is whole as it stands.
    let can_stand_alone =
        || !writes && !beside(&file, LOG).metadata().is_ok_and(|log| log.len() > 0);
    if !is_writable && can_stand_alone() {
        return open_unchanging(path, &file);
    }
    let mut sql = Connection::open_with_flags(&file, flags(OpenFlags::SQLITE_OPEN_READ_WRITE))?;
    sql.busy_handler(Some(wait))?;
    let is_store = loop {
        match prepare(&sql, path, writes) {
            // SQLite does not call the busy handler while the journal mode changes.
            Err(fault) if fault.code() == Some(ErrorCode::DatabaseBusy) => _ = wait(1),
            Err(fault) if fault.code() == Some(ErrorCode::SystemIoFailure) && can_stand_alone() => {
                drop(sql);
                return open_unchanging(path, &file);
            }
            other => break other.map_err(|fault| fault.with_cause(path, &sql))?,
        }
    };
    if !is_store {
        return empty();
    }
    Ok(Open::new(sql, Uses::at(beside(&file, USES)), Some(file), is_writable))
}

fn flags(access: OpenFlags) -> OpenFlags {
    access | OpenFlags::SQLITE_OPEN_NO_MUTEX | OpenFlags::SQLITE_OPEN_URI
}

/// SQLite would make it readable by all. Its other files get the mode of this one.
fn create_file(path: &Path) -> Outcome<()> {
    let dir = parent_of(path);
    dirs::create_private(&dir).at(&dir)?;
    match File::options().write(true).create_new(true).mode(0o600).open(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => {
            Err(Error::system(path, error).into())
        }
        _ => Ok(()),
    }
}

fn open_unchanging(path: &Path, file: &Path) -> Outcome<Open> {
    let escape = |&byte: &u8| if byte == b'/' { "/".into() } else { format!("%{byte:02x}") };
    let escaped: String = file.as_os_str().as_bytes().iter().map(escape).collect();
    let flags = flags(OpenFlags::SQLITE_OPEN_READ_ONLY);
    let sql = Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)?;
    match has_tables(&sql, path)? {
        true => Ok(Open::new(sql, Uses::in_memory(), None, false)),
        false => empty(),
    }
}

/// Says whether the file is a store now. An empty one becomes one if it is to be written.
fn prepare(sql: &Connection, path: &Path, writes: bool) -> Outcome<bool> {
    let is_new = !has_tables(sql, path)?;
    // FULL, so that a printed id outlasts a power cut. The cache holds the index of a large add.
    sql.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA cache_size = -8000;
         PRAGMA journal_size_limit = 8000000; PRAGMA secure_delete = FAST;
         PRAGMA cell_size_check = ON; PRAGMA trusted_schema = OFF; PRAGMA temp_store = MEMORY",
    )?;
    if is_new && writes {
        create_tables(sql)?;
    }
    Ok(writes || !is_new)
}

/// False for an empty database. One of another kind or a newer format is refused.
fn has_tables(sql: &Connection, path: &Path) -> Outcome<bool> {
    let number = |query: &str| sql.query_row(query, [], |row| row.get::<_, i32>(0));
    let snapshot = sql.unchecked_transaction()?;
    let found = (number("PRAGMA application_id")?, number("PRAGMA user_version")?);
    let is_blank = found == (0, 0) && number("SELECT count(*) FROM sqlite_schema")? == 0;
    snapshot.finish()?;
    match found {
        // SQLite takes a file of one byte for an empty one.
        _ if is_blank && path.metadata().at(path)?.len() != 1 => Ok(false),
        (APPLICATION_ID, VERSION) => Ok(true),
        (APPLICATION_ID, newer @ 2..) => Err(Fault::Other(
            Error::at(path, format_args!("the store has format version {newer}, not {VERSION}"))
                .advise("upgrade ctxpipe"),
        )),
        _ => Err(fault::not_a_store(path).into()),
    }
}

/// Any number of processes may do this at once.
fn create_tables(sql: &Connection) -> Outcome<()> {
    // With auto_vacuum, the commit that frees pages also shortens the file.
    // Larger pages are no faster, and the chunks leave more of them empty.
    sql.execute_batch("PRAGMA page_size = 4096; PRAGMA auto_vacuum = FULL")?;
    sql.pragma_update(None, "journal_mode", "WAL")?;
    let transaction =
        rusqlite::Transaction::new_unchecked(sql, rusqlite::TransactionBehavior::Immediate)?;
    sql.execute_batch(schema::TABLES)?;
    sql.pragma_update(None, "application_id", APPLICATION_ID)?;
    sql.pragma_update(None, "user_version", VERSION)?;
    Ok(transaction.commit()?)
}

/// A copy made by `VACUUM INTO` has left WAL mode, and readers and writers would wait for each other.
pub fn use_log(sql: &Connection) -> Outcome<()> {
    loop {
        match sql.pragma_update(None, "journal_mode", "WAL").map_err(Fault::from) {
            Err(fault) if fault.code() == Some(ErrorCode::DatabaseBusy) => _ = wait(1),
            other => return other,
        }
    }
}

/// Moves the log into the file and empties it, and says whether that was done. What is left is
/// moved when the last connection closes.
pub fn checkpoint(sql: &Connection, patience: Patience) -> bool {
    let is_busy = with_patience(patience, || {
        sql.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0))
    });
    matches!(is_busy, Ok(false))
}

/// For a write that found its work done: whoever did it may have been killed before it synced.
pub fn sync_log(file: &Path) -> Outcome<()> {
    let log = beside(file, LOG);
    if log.metadata().is_ok_and(|log| log.len() > 0) {
        // SQLite keeps no lock on this file, so closing it is harmless.
        File::open(&log).and_then(|log| disk::sync_data(&log)).at(&log)?;
    }
    Ok(())
}
