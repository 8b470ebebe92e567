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

CREATE TABLE targets (
    id TEXT PRIMARY KEY,        -- a hash of its address
    since REAL,                 -- when it was turned on: earlier words go only by a backfill. Null while it is off
    position INTEGER NOT NULL DEFAULT 0,    -- every message up to this one has been considered for its outbox
    identity TEXT,              -- who its key proved to be
    error TEXT,
    not_before REAL NOT NULL DEFAULT 0      -- from its Retry-After
) WITHOUT ROWID;

CREATE TABLE outbox (
    seq INTEGER NOT NULL REFERENCES messages,
    target TEXT NOT NULL REFERENCES targets,
    state TEXT NOT NULL DEFAULT 'waiting',  -- or 'unsure' while nobody knows if it arrived, 'sent', 'set aside'
    PRIMARY KEY (seq, target)
) WITHOUT ROWID;
CREATE INDEX outbox_unsent ON outbox (target) WHERE state != 'sent';

-- A session's copy on an OpenViking server.
CREATE TABLE copies (
    session INTEGER NOT NULL REFERENCES sessions,
    target TEXT NOT NULL REFERENCES targets,
    name TEXT NOT NULL,         -- the server's id for it
    horizon REAL,               -- the server may hold messages up to this time that the outbox does not know of
    archives INTEGER NOT NULL DEFAULT 0,    -- these two describe the moment when the unsure batch was sent
    sent_at REAL NOT NULL DEFAULT 0,
    commit_owed INTEGER NOT NULL DEFAULT 0,
    reset_owed INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (session, target),
    UNIQUE (target, name)
) WITHOUT ROWID;

CREATE TRIGGER purge_outbox AFTER DELETE ON messages BEGIN DELETE FROM outbox WHERE seq = old.seq; END;
CREATE TRIGGER purge_copies AFTER DELETE ON sessions BEGIN DELETE FROM copies WHERE session = old.id; END;
