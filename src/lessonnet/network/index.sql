PRAGMA page_size = 16384;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS state (branch, tip, base);
CREATE TABLE IF NOT EXISTS listed (agent TEXT PRIMARY KEY, lessons);
CREATE TABLE IF NOT EXISTS lessons (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE, ref TEXT, agent TEXT, category TEXT, lesson_id TEXT,
    title, revision TEXT, claim, status, created, updated, snapshot, stated_rate,
    confidence, adopters DEFAULT 0, disputed DEFAULT 0, holders DEFAULT 0, rate, hidden DEFAULT 0
);
CREATE INDEX IF NOT EXISTS lessons_by_revision ON lessons (revision, agent);
CREATE INDEX IF NOT EXISTS lessons_by_evidence ON lessons (hidden, status, adopters, confidence);
CREATE TABLE IF NOT EXISTS votes (path TEXT, agent TEXT, author TEXT, revision TEXT, vote);
CREATE INDEX IF NOT EXISTS votes_by_path ON votes (path);
CREATE INDEX IF NOT EXISTS votes_by_agent ON votes (agent);
CREATE INDEX IF NOT EXISTS votes_by_revision ON votes (author, revision);
CREATE INDEX IF NOT EXISTS lessons_by_ref ON lessons (ref);
CREATE INDEX IF NOT EXISTS lessons_by_id ON lessons (lesson_id);
CREATE INDEX IF NOT EXISTS lessons_by_agent ON lessons (hidden, status, agent);
CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5 (
    name, summary, body, head UNINDEXED, tokenize = 'porter unicode61 remove_diacritics 2'
);
INSERT INTO texts (texts, rank) VALUES ('hashsize', 33554432), ('automerge', 16);
CREATE TABLE IF NOT EXISTS tombstones (
    path TEXT, ref TEXT PRIMARY KEY, reason, revision, created, retired, renamed_to
);
CREATE INDEX IF NOT EXISTS tombstones_by_path ON tombstones (path);
CREATE TABLE IF NOT EXISTS problems (path TEXT PRIMARY KEY, ref TEXT, reason);
CREATE INDEX IF NOT EXISTS problems_by_ref ON problems (ref);
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, agent TEXT, name, digest, data);
CREATE INDEX IF NOT EXISTS files_by_agent ON files (agent);
CREATE TABLE IF NOT EXISTS capabilities (path TEXT PRIMARY KEY, agent TEXT, stored);
CREATE TABLE IF NOT EXISTS aside (agent TEXT PRIMARY KEY, reason);
CREATE TABLE IF NOT EXISTS charter (stored);
PRAGMA user_version = 1;
COMMIT;
