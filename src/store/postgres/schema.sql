-- One row. Every later version keeps this table, so that this version can refuse it.
CREATE TABLE pathwarden_schema (version integer NOT NULL);
INSERT INTO pathwarden_schema VALUES (1);

-- The main tree has the key ''. A partition's key is its parent's, then '/', then its own.
-- A writer locks its tree's row. An id is never used twice, so a stale one cannot reach another tenant.
CREATE TABLE pathwarden_trees (
    id  bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key text COLLATE "C" NOT NULL UNIQUE
);
INSERT INTO pathwarden_trees (key) VALUES ('');

-- Names and content are bytes, to which no collation or encoding applies.
CREATE TABLE pathwarden_entries (
    tree     bigint NOT NULL REFERENCES pathwarden_trees ON DELETE CASCADE,
    parent   bytea NOT NULL,  -- '/memories/a/' for /memories/a/b.md
    name     bytea NOT NULL,
    modified bigint NOT NULL, -- nanoseconds since 1970
    content  bytea,           -- NULL for a directory
    PRIMARY KEY (tree, parent, name)
);
-- Uncompressed, so that a piece can be read without all that comes before it.
ALTER TABLE pathwarden_entries ALTER content SET STORAGE EXTERNAL;

CREATE TABLE pathwarden_notes (
    tree  bigint NOT NULL REFERENCES pathwarden_trees ON DELETE CASCADE,
    key   text COLLATE "C" NOT NULL,
    value bytea NOT NULL,
    PRIMARY KEY (tree, key)
);
