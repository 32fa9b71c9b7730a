-- The statements that skilldb runs, each under the name that the code asks for.
-- None reads a view or a virtual table, so opening a stranger's file runs nothing from it.

-- name: begin_build
-- The file is private until it is renamed into place, so it needs no journal.
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA temp_store = MEMORY;
PRAGMA cache_size = -16384;
BEGIN;

-- name: insert_blank_seal
INSERT INTO seal VALUES (zeroblob(16));

-- name: insert_meta
INSERT INTO meta VALUES (?, ?);

-- name: insert_skill
INSERT INTO skills VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: insert_source
INSERT INTO sources VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: insert_script
INSERT INTO stored_scripts VALUES (?, ?, ?, ?);

-- name: set_domain
UPDATE skills SET domain = ?2 WHERE number = ?1 AND domain IS NOT ?2;

-- name: insert_unusable
INSERT INTO unusable_skills VALUES (?, ?, ?, ?);

-- name: insert_file
INSERT INTO stored_files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: insert_bundled_file
INSERT INTO bundled_files VALUES (?, ?, ?, ?);

-- name: insert_bundled_content
INSERT INTO bundled_contents VALUES (?, ?, ?);

-- name: insert_trigger
INSERT INTO stored_triggers VALUES (?, ?, ?, ?, ?);

-- name: insert_link
INSERT INTO stored_links VALUES (?, ?, ?, ?, ?);

-- name: insert_overlap
INSERT INTO stored_overlaps VALUES (?, ?, ?, ?, ?);

-- name: insert_overlap_cut
INSERT INTO overlap_cuts VALUES (?, ?);

-- name: insert_array_block
INSERT INTO arrays VALUES (?, ?);

-- name: insert_encoder_part
INSERT INTO encoder_parts VALUES (?, ?);

-- name: insert_encoder_word
INSERT INTO encoder_words VALUES (?, ?);

-- name: insert_vector_block
INSERT INTO {table}_chunks VALUES (?, ?, ?, ?);

-- name: insert_vector_rowids
WITH RECURSIVE numbers (number) AS (SELECT ?2 UNION ALL SELECT number + 1 FROM numbers WHERE number + 1 < ?3)
INSERT INTO {table}_rowids SELECT number, NULL, ?1, number - ?2 FROM numbers;

-- name: begin_read
-- One transaction for good, so that no later statement pays for a lock.
PRAGMA cell_size_check = ON;
BEGIN;

-- name: definitions
SELECT name, sql FROM sqlite_schema WHERE sql IS NOT NULL AND sql NOT LIKE 'CREATE VIEW %' AND sql NOT LIKE 'CREATE TRIGGER %';

-- name: meta
SELECT value FROM meta WHERE key = ?;

-- name: overlap_pairs
SELECT a, b FROM stored_overlaps;

-- name: overlap_cosines
SELECT a, b, cosine FROM stored_overlaps;

-- name: entry_count
SELECT count(*) FROM skills;

-- name: first_document
SELECT min(number) FROM skills WHERE kind = 'document';

-- name: sources
SELECT label, kind, holds, origin, ref, folder, revision, stale FROM sources ORDER BY number;

-- name: placement
SELECT source, plugin, kept_from, hash FROM skills WHERE number = ?;

-- name: stale_ids
SELECT id FROM skills WHERE stale ORDER BY number;

-- name: scripts
SELECT path, executable, hash FROM stored_scripts WHERE skill = ? ORDER BY rowid;

-- name: entries
SELECT id, name, domain, description, model_invocable, number FROM skills WHERE number >= ? AND number < ? ORDER BY number;

-- name: entry
SELECT id, name, domain, description, model_invocable, frontmatter, hash FROM skills WHERE number = ?;

-- name: skill_ids
SELECT id FROM skills ORDER BY number;

-- name: skill
-- The last column says whether the table's indexes, which hold copies of three values, agree with the row.
SELECT id, name, domain, description, model_invocable, frontmatter,
    (SELECT number FROM skills WHERE id = s.id) IS s.number
    AND EXISTS (SELECT 1 FROM skills INDEXED BY skills_by_domain WHERE domain = s.domain AND number = s.number)
    AND EXISTS (
        SELECT 1 FROM skills INDEXED BY skills_by_invocation WHERE model_invocable = s.model_invocable AND number = s.number
    )
FROM skills s WHERE number = ?;

-- name: frontmatter
SELECT frontmatter FROM skills WHERE number = ?;

-- name: skill_by_id
SELECT number FROM skills WHERE id = ?;

-- name: skills_under
-- '0' is the character after '/'. A range keeps `%` and `_` literal, and uses the index.
SELECT number FROM skills WHERE id = ?1 OR (id > ?1 || '/' AND id < ?1 || '0');

-- name: skills_in_domain
SELECT number FROM skills WHERE domain = ?;

-- name: user_only_skills
SELECT number FROM skills WHERE model_invocable = 0 ORDER BY number;

-- name: triggers
SELECT term FROM stored_triggers WHERE skill = ? ORDER BY rowid;

-- name: trigger_rows
SELECT term, tier, source, line FROM stored_triggers WHERE skill = ? ORDER BY rowid;

-- name: all_triggers
SELECT s.id, t.term FROM stored_triggers t JOIN skills s ON s.number = t.skill ORDER BY t.rowid;

-- name: unusable
SELECT id, file, line, reason FROM unusable_skills;

-- name: related
SELECT s.id FROM stored_links l JOIN skills s ON s.number = l.target
WHERE l.skill = ?1 AND l.target <> ?1 AND (s.model_invocable OR NOT ?2) GROUP BY l.target ORDER BY min(l.rowid);

-- name: files
SELECT path, head, tail, first_chunk, chunks, encoding, number, cuts_key FROM stored_files WHERE skill = ? ORDER BY number;

-- name: file
SELECT path, head, tail, first_chunk, chunks, encoding, number, cuts_key FROM stored_files WHERE number = ?;

-- name: bundle
SELECT f.path, f.executable, f.content, coalesce(length(c.data), 0), c.hash
FROM bundled_files f LEFT JOIN bundled_contents c ON c.number = f.content WHERE f.skill = ? ORDER BY f.rowid;

-- name: bundled_content
SELECT data FROM bundled_contents WHERE number = ?;

-- name: passages
SELECT f.path, c.heading, c.start_line, c.end_line, c.text, c.file
FROM stored_chunks c JOIN stored_files f ON f.number = c.file
WHERE c.number >= ?1 AND c.number < ?1 + ?2 AND c.number - f.first_chunk BETWEEN 0 AND f.chunks - 1 ORDER BY c.number;

-- name: file_chunks
SELECT gap, text, heading, start_line, end_line FROM stored_chunks
WHERE number >= ?1 AND number < ?1 + ?2 AND file = ?3 ORDER BY number;

-- name: file_cuts
SELECT cuts_key, octet_length(head), chunks FROM stored_files ORDER BY number;

-- name: chunk_cuts
SELECT octet_length(gap), octet_length(text) FROM stored_chunks ORDER BY number;

-- name: postings
SELECT list FROM postings WHERE term = ? ORDER BY segment;

-- name: postings_after
-- The writer adds the terms in order.
SELECT rowid, term, list FROM postings WHERE rowid > ? ORDER BY rowid LIMIT 1024;

-- name: has_term
SELECT EXISTS (SELECT 1 FROM postings WHERE term = ?);

-- name: ranking_row
SELECT name, description, (SELECT chunks FROM stored_files WHERE skill = ?1 ORDER BY number LIMIT 1) FROM skills WHERE number = ?1;

-- name: array
SELECT data FROM arrays WHERE name = ? ORDER BY rowid;

-- name: encoder_part
SELECT rowid FROM encoder_parts WHERE name = ?;

-- name: encoder_parts
SELECT name, data FROM encoder_parts;

-- name: encoder_word
SELECT data FROM encoder_words WHERE token = ?;

-- name: encoder_words
SELECT data FROM encoder_words ORDER BY token;

-- name: counts
SELECT
    (SELECT count(*) FROM stored_files),
    (SELECT coalesce(sum(chunks), 0) FROM stored_files),
    (SELECT count(*) FROM card_vectors_rowids) + (SELECT count(*) FROM chunk_vectors_rowids),
    (SELECT count(*) FROM stored_triggers),
    (SELECT count(*) FROM stored_links),
    (SELECT count(*) FROM stored_overlaps),
    (SELECT count(*) FROM overlap_cuts),
    (SELECT count(DISTINCT domain) FROM skills WHERE number < ?),
    (SELECT count(*) FROM bundled_files);

-- name: integrity
PRAGMA integrity_check(1);
