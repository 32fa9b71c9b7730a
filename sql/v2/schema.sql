-- The layout of skills.db in format 2.
-- `skills`, `sources` and the views are the public interface, and any SQLite
-- client can read them. Rows refer to each other by `number`, which counts from 0 in the order of
-- the ids, skills before documents, and so changes from one build to the next.
--
-- A reader refuses any table or index that is not written exactly as here, so the statements are frozen:
-- a change is a new format, in a folder of its own.

-- One row, with a hash of all the file's other bytes; src/store/format/seal.rs relies on this table coming first.
CREATE TABLE seal (hash BLOB NOT NULL);

-- `settings` (the model, precision and level) and `checksums` (one for each table), as JSON.
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);

-- `holds` is `skill` or `document`. `origin` has no credentials and no local path.
CREATE TABLE sources (
    number INTEGER PRIMARY KEY,
    label TEXT NOT NULL,
    kind TEXT NOT NULL,
    holds TEXT NOT NULL,
    origin TEXT NOT NULL,
    ref TEXT NOT NULL,
    folder TEXT NOT NULL,
    revision TEXT NOT NULL,
    stale INTEGER NOT NULL
);

-- Skills and documents. `source` is a number in sources. `kept_from` is that source's revision when a stale
-- entry was last good.
CREATE TABLE skills (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    domain TEXT,
    description TEXT NOT NULL,
    model_invocable INTEGER NOT NULL,
    frontmatter TEXT NOT NULL,
    kind TEXT NOT NULL,
    hash TEXT NOT NULL,
    source INTEGER NOT NULL,
    plugin TEXT,
    stale INTEGER NOT NULL,
    kept_from TEXT
);
CREATE INDEX skills_by_kind ON skills (kind);
CREATE INDEX skills_by_domain ON skills (domain);
CREATE INDEX skills_by_invocation ON skills (model_invocable);

-- Skills that were found but could not be read as skills, kept for `audit`.
CREATE TABLE unusable_skills (id TEXT NOT NULL, file TEXT NOT NULL, line INTEGER, reason TEXT NOT NULL);

-- Text is stored once: a file is its `head`, then each chunk's `gap` and `text`, then its `tail`.
-- `cuts_key` hashes the text with all that decides its cuts, so that a later run can reuse them.
-- `encoding` is the source's, or NULL for plain UTF-8.
CREATE TABLE stored_files (
    number INTEGER PRIMARY KEY,
    skill INTEGER NOT NULL,
    path TEXT NOT NULL,
    encoding TEXT,
    cuts_key BLOB NOT NULL,
    first_chunk INTEGER NOT NULL,
    chunks INTEGER NOT NULL,
    head TEXT NOT NULL,
    tail TEXT NOT NULL
);
CREATE INDEX stored_files_by_skill ON stored_files (skill);

-- `vector` is a rowid in chunk_vectors, or NULL where the level of embedding leaves the chunk out.
CREATE TABLE stored_chunks (
    number INTEGER PRIMARY KEY,
    file INTEGER NOT NULL,
    vector INTEGER,
    start_line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    heading TEXT NOT NULL,
    gap TEXT NOT NULL,
    text TEXT NOT NULL
);

-- With `--bundle`, every file of each skill. `content` is a number in bundled_contents, which holds equal
-- files once, or NULL for Markdown whose text in stored_files is its very bytes.
CREATE TABLE bundled_files (skill INTEGER NOT NULL, path TEXT NOT NULL, executable INTEGER NOT NULL, content INTEGER);
CREATE INDEX bundled_files_by_skill ON bundled_files (skill);
CREATE TABLE bundled_contents (number INTEGER PRIMARY KEY, hash BLOB NOT NULL, data BLOB NOT NULL);

-- The files that an agent may run, whether or not they are bundled.
CREATE TABLE stored_scripts (skill INTEGER NOT NULL, path TEXT NOT NULL, executable INTEGER NOT NULL, hash BLOB NOT NULL);
CREATE INDEX stored_scripts_by_skill ON stored_scripts (skill);

CREATE TABLE stored_triggers (
    skill INTEGER NOT NULL,
    term TEXT NOT NULL,
    tier TEXT NOT NULL,
    source TEXT NOT NULL,
    line INTEGER NOT NULL
);
CREATE INDEX stored_triggers_by_skill ON stored_triggers (skill);

CREATE TABLE stored_links (
    skill INTEGER NOT NULL,
    reference TEXT NOT NULL,
    target INTEGER,
    source TEXT NOT NULL,
    line INTEGER NOT NULL
);
CREATE INDEX stored_links_by_skill ON stored_links (skill);

-- The sparse overlap matrices. `cosine` compares the two cards.
CREATE TABLE stored_overlaps (
    a INTEGER NOT NULL,
    b INTEGER NOT NULL,
    jaccard REAL NOT NULL,
    shared INTEGER NOT NULL,
    cosine REAL NOT NULL,
    PRIMARY KEY (a, b)
) WITHOUT ROWID;

-- Skills that have more pairs over the Jaccard limit than are kept, and how many more.
CREATE TABLE overlap_cuts (skill INTEGER PRIMARY KEY, omitted INTEGER NOT NULL);

-- The text index. `segment` is 0, where format 1 had several; src/store/format/postings describes `list`.
CREATE TABLE postings (segment INTEGER NOT NULL, term TEXT NOT NULL, list BLOB NOT NULL);
CREATE UNIQUE INDEX postings_by_term ON postings (term, segment);

-- Arrays that are always read whole, in blocks; src/store/format/arrays.rs lists them.
CREATE TABLE arrays (name TEXT NOT NULL, data BLOB NOT NULL);
CREATE INDEX arrays_by_name ON arrays (name);

-- The query encoder: its tokenizer and int8 layers, and a row for each token's embedding,
-- so that a query reads only the tokens it uses.
CREATE TABLE encoder_parts (name TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE encoder_words (token INTEGER PRIMARY KEY, data BLOB NOT NULL);

-- These two need the sqlite-vec extension. A card's rowid is its skill's number.
CREATE VIRTUAL TABLE card_vectors USING vec0(vector int8[{dimensions}] distance_metric=cosine, chunk_size={block_vectors});
CREATE VIRTUAL TABLE chunk_vectors USING vec0(vector int8[{dimensions}] distance_metric=cosine, chunk_size={block_vectors});

CREATE VIEW chunks AS
SELECT s.id AS skill, f.path AS file, c.heading, c.start_line, c.end_line, c.text, c.vector, s.kind
FROM skills s
JOIN stored_files f ON f.skill = s.number
JOIN stored_chunks c ON c.number >= f.first_chunk AND c.number < f.first_chunk + f.chunks AND c.file = f.number;

CREATE VIEW documents AS
SELECT id, name AS title, description, frontmatter FROM skills WHERE kind = 'document';

CREATE VIEW provenance AS
SELECT s.id, s.kind, s.hash, o.label, o.origin, coalesce(s.kept_from, o.revision) AS revision, s.stale,
    (SELECT json_extract(value, '$.stamp') FROM meta WHERE key = 'settings') AS stamp
FROM skills s JOIN sources o ON o.number = s.source;

CREATE VIEW triggers AS
SELECT s.id AS skill, t.term, t.tier, t.source, t.line
FROM stored_triggers t JOIN skills s ON s.number = t.skill;

CREATE VIEW links AS
SELECT s.id AS skill, l.reference, t.id AS target, l.source, l.line
FROM stored_links l JOIN skills s ON s.number = l.skill LEFT JOIN skills t ON t.number = l.target;

CREATE VIEW overlaps AS
SELECT a.id AS a, b.id AS b, o.jaccard, o.shared, o.cosine
FROM stored_overlaps o JOIN skills a ON a.number = o.a JOIN skills b ON b.number = o.b;
