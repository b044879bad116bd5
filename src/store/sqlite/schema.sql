-- The main tree has the key ''. A partition's key is its parent's, then '/', then its own.
-- An id is never used twice, so a stale one cannot reach another tenant.
CREATE TABLE trees (
    id  INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE
);
INSERT INTO trees (key) VALUES ('');

CREATE TABLE entries (
    tree     INTEGER NOT NULL,
    parent   TEXT NOT NULL,    -- '/memories/a/' for /memories/a/b.md
    name     TEXT NOT NULL,
    size     INTEGER NOT NULL,
    modified INTEGER NOT NULL, -- nanoseconds since 1970
    content  INTEGER,          -- NULL for a directory
    PRIMARY KEY (tree, parent, name)
) WITHOUT ROWID;

-- Kept apart, so that a listing or a rename touches no content, and content can be streamed.
CREATE TABLE contents (
    id    INTEGER PRIMARY KEY,
    bytes BLOB NOT NULL
);

CREATE TRIGGER content_goes_with_its_entry AFTER DELETE ON entries BEGIN
    DELETE FROM contents WHERE id = old.content;
END;

CREATE TABLE notes (
    tree  INTEGER NOT NULL,
    key   TEXT NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (tree, key)
) WITHOUT ROWID;
