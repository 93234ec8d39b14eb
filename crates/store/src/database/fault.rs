//! SQLite's errors, in the user's words.

use std::io;
use std::path::Path;

use base::Error;
use nix::errno::Errno;
use rusqlite::{Connection, ErrorCode, ffi};

use crate::store::Remedy;

pub type Outcome<T> = Result<T, Fault>;

#[derive(Debug)]
pub enum Fault {
    Sql(rusqlite::Error),
    /// Stored bytes are not what they were.
    Damage,
    /// Another writer came between two steps, so what is left must be planned again.
    Overtaken,
    Other(Error),
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::{ConstraintViolation, DatabaseCorrupt, TypeMismatch, Unknown};
        use rusqlite::Error::{
            FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnIndex,
            InvalidColumnType, SqlInputError,
        };
        match (&error, error.sqlite_error_code()) {
            (
                FromSqlConversionFailure(..) | IntegralValueOutOfRange(..) | InvalidColumnType(..),
                _,
            )
            | (_, Some(DatabaseCorrupt)) => Self::Damage,
            // The statements are fixed, so one is refused only where a table's definition is hit.
            (SqlInputError { .. } | InvalidColumnIndex(_), _)
            | (_, Some(Unknown | ConstraintViolation | TypeMismatch)) => Self::Damage,
            _ => Self::Sql(error),
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl Fault {
    pub fn code(&self) -> Option<ErrorCode> {
        match self {
            Self::Sql(error) => error.sqlite_error_code(),
            _ => None,
        }
    }

    /// Puts SQLite's error into words while `sql` still knows the system's part in it.
    pub fn with_cause(self, place: &Path, sql: &Connection) -> Self {
        match self {
            Self::Sql(_) => Self::Other(self.explain(place, Some(sql))),
            other => other,
        }
    }

    /// `sql` is the connection on which it happened, if that is still open.
    pub fn explain(self, place: &Path, sql: Option<&Connection>) -> Error {
        let error = match self {
            Self::Other(error) => return error,
            Self::Damage => {
                return Error::at(place, "the store is damaged").suggest(Remedy::Verify);
            }
            Self::Overtaken => return Error::at(place, "another writer came in between"),
            Self::Sql(error) => error,
        };
        // SAFETY: the handle is that of an open connection, which only this thread uses.
        let errno = sql.map_or(0, |sql| unsafe { ffi::sqlite3_system_errno(sql.handle()) });
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => not_a_store(place),
            Some(ErrorCode::ReadOnly) => read_only(place),
            Some(ErrorCode::DiskFull) => Error::system(place, Errno::ENOSPC),
            Some(ErrorCode::SystemIoFailure | ErrorCode::CannotOpen) if errno != 0 => {
                Error::system(place, io::Error::from_raw_os_error(errno))
            }
            _ => Error::at(place, error),
        }
    }
}

pub fn not_a_store(place: &Path) -> Error {
    Error::at(place, "not a ctx-store database, so it is left alone")
}

pub fn read_only(place: &Path) -> Error {
    Error::at(place, "the store is read-only").advise("its directory must be writable too")
}
