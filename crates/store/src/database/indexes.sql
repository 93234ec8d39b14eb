-- What leads to an entry. All of this follows from the tables, and SQLite itself keeps it current,
-- so a release that knows nothing of it can still write the store.

CREATE INDEX pins_by_entry ON pins (entry);

CREATE TABLE links (
    target BLOB NOT NULL,
    referrer BLOB NOT NULL,
    expires INTEGER,
    PRIMARY KEY (target, referrer)
) WITHOUT ROWID;

CREATE INDEX links_by_referrer ON links (referrer);

CREATE TRIGGER link AFTER INSERT ON entries BEGIN
    DELETE FROM links WHERE referrer = new.hash;
    INSERT OR IGNORE INTO links SELECT substr(new.refs, start, 32), new.hash, new.expires FROM (
        WITH RECURSIVE starts (start) AS (
            SELECT 1 UNION ALL SELECT start + 32 FROM starts WHERE start + 32 < length(new.refs)
        ) SELECT start FROM starts
    ) WHERE length(new.refs) >= 32;
END;

CREATE TRIGGER unlink AFTER DELETE ON entries BEGIN
    DELETE FROM links WHERE referrer = old.hash;
END;
