-- The journal, version 1. It is user data: harnesses delete their old logs.

CREATE TABLE places (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    folder TEXT NOT NULL,       -- empty if unknown
    root TEXT NOT NULL,
    project TEXT NOT NULL,
    birthmark TEXT NOT NULL
);
CREATE INDEX places_by_folder ON places (folder);

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    harness TEXT NOT NULL,
    name TEXT NOT NULL,         -- the harness's own id
    messages INTEGER NOT NULL DEFAULT 0,
    last_time REAL NOT NULL DEFAULT 0,
    last_seq INTEGER NOT NULL DEFAULT 0,
    committed_seq INTEGER NOT NULL DEFAULT 0,   -- a commit is owed while this is below last_seq
    UNIQUE (name, harness)
);

CREATE TABLE messages (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,   -- a hash of the message's identity: what prevents duplicates
    session INTEGER NOT NULL REFERENCES sessions,
    position INTEGER NOT NULL,  -- order in the source
    place INTEGER NOT NULL REFERENCES places,
    id TEXT NOT NULL,
    role TEXT NOT NULL,
    time REAL NOT NULL,
    owner INTEGER NOT NULL,
    peer_id TEXT NOT NULL,
    sender TEXT,
    model TEXT,
    tokens INTEGER NOT NULL,
    text TEXT NOT NULL          -- redacted
);
CREATE INDEX messages_in_order ON messages (session, position);

CREATE TABLE cursors (
    harness TEXT NOT NULL,
    lane TEXT NOT NULL,         -- 'all', or 'watch' for a reading that passes over earlier history
    source BLOB NOT NULL,
    cursor BLOB,
    stamp INTEGER,              -- the source's stamp when it was last read to its end
    size INTEGER NOT NULL,
    skipped INTEGER NOT NULL,
    drift TEXT,
    error TEXT,
    PRIMARY KEY (harness, lane, source)
) WITHOUT ROWID;

CREATE TABLE marks (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

-- Names the history index. It changes whenever stored messages do, which makes the old index worthless.
INSERT INTO marks VALUES ('epoch', lower(hex(randomblob(6))));
