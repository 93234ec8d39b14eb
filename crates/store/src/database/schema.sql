-- Format version 1. No table has a foreign key, so one that is damaged can be repaired by itself.
-- Times are milliseconds since 1970, and hashes are SHA-256. `verify` compares this text with
-- the text in a store, so it stays as it is, to the letter.

CREATE TABLE IF NOT EXISTS entries (
    hash BLOB PRIMARY KEY,
    size INTEGER NOT NULL,
    created INTEGER NOT NULL,
    expires INTEGER,
    manifest INTEGER NOT NULL,
    refs BLOB NOT NULL,
    tags TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS manifests (id INTEGER PRIMARY KEY, chunks BLOB NOT NULL);

CREATE TABLE IF NOT EXISTS chunks (id INTEGER PRIMARY KEY, size INTEGER NOT NULL, data BLOB NOT NULL);

CREATE TABLE IF NOT EXISTS chunk_ids (hash BLOB PRIMARY KEY, chunk INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS pins (name TEXT PRIMARY KEY, entry BLOB NOT NULL) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS results (
    key BLOB PRIMARY KEY,
    entry BLOB NOT NULL,
    created INTEGER NOT NULL,
    expires INTEGER
) WITHOUT ROWID;
