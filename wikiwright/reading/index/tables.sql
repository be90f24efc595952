-- Raise the version in database.py when these tables, or what is put in them, change.
-- Two processes may both find the index missing, so none of this fails a second time.

-- Digests of what was last indexed. `edition` changes whenever the facts' ids may have.
CREATE TABLE IF NOT EXISTS state AS
    SELECT '' AS pages, '' AS sources, '' AS transcripts, '' AS edition;

-- Articles
CREATE TABLE IF NOT EXISTS pages (stem TEXT PRIMARY KEY, stamp TEXT NOT NULL, title TEXT NOT NULL,
    modified INTEGER NOT NULL, infobox TEXT NOT NULL, aliases TEXT NOT NULL, is_private INTEGER,
    kind TEXT NOT NULL, sort_key TEXT NOT NULL, filter_key TEXT NOT NULL, type TEXT NOT NULL,
    facts INTEGER NOT NULL, place TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS pages_in_order ON pages (sort_key);
CREATE INDEX IF NOT EXISTS pages_by_time ON pages (modified);
CREATE INDEX IF NOT EXISTS private_pages ON pages (stem) WHERE is_private;
CREATE INDEX IF NOT EXISTS pages_by_title ON pages (title);
CREATE TABLE IF NOT EXISTS names (stem TEXT REFERENCES pages ON DELETE CASCADE, key TEXT,
    is_alias INTEGER, PRIMARY KEY (stem, key)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS names_by_key ON names (key);
CREATE TABLE IF NOT EXISTS fields (stem TEXT REFERENCES pages ON DELETE CASCADE, field TEXT,
    key TEXT, PRIMARY KEY (stem, field, key)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS fields_by_value ON fields (field, key);
CREATE TABLE IF NOT EXISTS tags (stem TEXT REFERENCES pages ON DELETE CASCADE, tag TEXT,
    PRIMARY KEY (stem, tag)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS links (stem TEXT REFERENCES pages ON DELETE CASCADE,
    target TEXT COLLATE NOCASE, field TEXT, key TEXT, PRIMARY KEY (stem, target, field))
    WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS links_by_key ON links (key);

-- Their sentences and notes
CREATE TABLE IF NOT EXISTS facts (id INTEGER PRIMARY KEY,
    stem TEXT REFERENCES pages ON DELETE CASCADE, section TEXT, text TEXT, kind TEXT, sources TEXT,
    position INTEGER, is_pinned INTEGER, claim_kind TEXT, passage TEXT);
CREATE INDEX IF NOT EXISTS facts_by_page ON facts (stem);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(text, page, setting,
    tokenize = 'porter unicode61 remove_diacritics 2');
CREATE VIRTUAL TABLE IF NOT EXISTS words_terms USING fts5vocab(words, row);
CREATE TRIGGER IF NOT EXISTS facts_leave AFTER DELETE ON facts
    BEGIN DELETE FROM words WHERE rowid = old.id; END;

-- The parts of the notes' replies
CREATE TABLE IF NOT EXISTS parts (id INTEGER PRIMARY KEY,
    note INTEGER REFERENCES facts ON DELETE CASCADE, text TEXT);
CREATE INDEX IF NOT EXISTS parts_by_note ON parts (note);
CREATE VIRTUAL TABLE IF NOT EXISTS part_words USING fts5(text, setting,
    tokenize = 'porter unicode61 remove_diacritics 2');
CREATE TRIGGER IF NOT EXISTS parts_leave AFTER DELETE ON parts
    BEGIN DELETE FROM part_words WHERE rowid = old.id; END;

-- Source pages, and the articles that cite them
CREATE TABLE IF NOT EXISTS sources (id TEXT PRIMARY KEY, stamp INTEGER NOT NULL, is_private INTEGER);
CREATE INDEX IF NOT EXISTS private_sources ON sources (id) WHERE is_private;
CREATE TABLE IF NOT EXISTS citations (stem TEXT REFERENCES pages ON DELETE CASCADE, source TEXT,
    PRIMARY KEY (stem, source)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS citations_by_source ON citations (source);

-- The ledger's messages: their words, and not their text
CREATE TABLE IF NOT EXISTS conversations (id TEXT PRIMARY KEY, digest TEXT, indexed_end INTEGER);
CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY, message TEXT, conversation TEXT,
    weight REAL);
CREATE VIRTUAL TABLE IF NOT EXISTS message_words USING fts5(text, content = '',
    tokenize = 'porter unicode61 remove_diacritics 2');
CREATE VIRTUAL TABLE IF NOT EXISTS message_words_terms USING fts5vocab(message_words, row);

-- Each passage's meaning, by the hash of its text
CREATE TABLE IF NOT EXISTS vectors (key TEXT, model TEXT, vector BLOB, PRIMARY KEY (key, model));
