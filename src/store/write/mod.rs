//! Writing a new file from start to finish.

mod tables;
mod text_index;
mod vectors;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::mpsc::sync_channel;

use foldhash::HashSet;
use rusqlite::types::ValueRef::{Blob, Integer, Null, Text};
use rusqlite::{Connection, Params, params};

use self::tables::NewTables;
use self::text_index::TextIndex;
use self::vectors::VectorBlocks;
use super::format::{APPLICATION_ID, ARRAY_BLOCK_BYTES, checksum, seal, settings};
use super::keys::{ContentHash, content_hash};
use super::open::plain;
use super::spellings::{Word, WordCounts};
use super::{
    Array, ChunkedFile, Entry, EntryRow, Format, LinkRow, OverlapRow, Seal, Settings, SkillRows, Store,
    StoredExample, StoredVector, TriggerRow, VectorTable, sign_bits, sql, sqlite_vec,
};
use crate::error::{Failure, Result};
use crate::math::joined;
use crate::model::QuantisedModel;
use crate::skill::{BundledFile, Chunk, Document, Kind, Placement, Script, Source, Unusable};

/// A new file in [`Format::CURRENT`]. Skills go in by id and then documents, and are numbered from 0 as they come.
pub struct Writer {
    path: PathBuf,
    tables: NewTables,
    /// The unwritten block of each array.
    arrays: BTreeMap<Array, Vec<u8>>,
    /// The rows of the skills and of the documents, which wait to learn which are copies.
    rows: [Vec<SkillRows>; 2],
    /// It is taken when it is written.
    text_index: Option<TextIndex>,
    card_vectors: VectorBlocks,
    chunk_vectors: VectorBlocks,
    spellings: WordCounts,
    /// The number of each bundled content, by its hash.
    contents: HashMap<ContentHash, u32>,
    // The rows written so far, which are also the next numbers.
    skills: u32,
    files: u32,
    chunks: u32,
}

impl Writer {
    /// Starts the file, with its settings and model. `path` must be empty or not exist.
    ///
    /// Entries may be carried over from the `sealed` file.
    pub fn create(
        path: &Path,
        settings: &Settings,
        model: &QuantisedModel,
        sealed: Option<&Store>,
    ) -> Result<Self> {
        let create = || -> rusqlite::Result<Connection> {
            let connection = Connection::open(plain(path))?;
            sqlite_vec::load(&connection)?;
            connection.set_prepared_statement_cache_capacity(32);
            connection.pragma_update(None, "page_size", seal::PAGE_BYTES as u32)?;
            connection.execute_batch(sql("begin_build"))?;
            connection.pragma_update(None, "application_id", APPLICATION_ID)?;
            connection.pragma_update(None, "user_version", Format::CURRENT.version())?;
            connection.execute_batch(&Format::CURRENT.schema().create(model.info.dimensions))?;
            Ok(connection)
        };
        let writer = Self {
            tables: NewTables::new(create().map_err(|cause| Failure::unwritten(path, cause))?),
            path: path.to_owned(),
            arrays: BTreeMap::new(),
            rows: Default::default(),
            text_index: Some(TextIndex::new(path, sealed.cloned())),
            card_vectors: VectorBlocks::new(VectorTable::Cards, model.info.dimensions),
            chunk_vectors: VectorBlocks::new(VectorTable::Chunks, model.info.dimensions),
            spellings: WordCounts::default(),
            contents: HashMap::new(),
            skills: 0,
            files: 0,
            chunks: 0,
        };
        writer.run("insert_blank_seal", [])?;
        writer.run("insert_meta", [settings::META_KEY, &settings::to_json(settings)])?;
        for (name, data) in &model.parts {
            writer.run("insert_encoder_part", params![name, data])?;
        }
        for (token, data) in (0u32..).zip(&model.words) {
            writer.run("insert_encoder_word", params![token, data])?;
        }
        Ok(writer)
    }

    /// `vectors` has the card's, then one for each embedded chunk, and then one for each example.
    pub fn add_entry(&mut self, entry: Entry, words: &HashSet<Word>, vectors: &[StoredVector]) -> Result<()> {
        self.add_skill_row(&entry)?;
        let (vectors, example_vectors) = vectors.split_at(vectors.len() - entry.examples.len());
        for (text, vector) in entry.examples.iter().zip(example_vectors) {
            self.append(Array::Examples, &StoredExample::record(self.skills, text, vector))?;
        }
        let kind = entry.placement.kind;
        let (lengths, signs) = match kind {
            Kind::Skill => (Array::ChunkLengths, Array::ChunkSignBits),
            Kind::Document => (Array::DocumentChunkLengths, Array::DocumentSignBits),
        };
        let of_its_kind = &mut self.rows[kind as usize];
        let number = of_its_kind.len() as u32;
        let last = of_its_kind.last().copied().unwrap_or_default();
        let rows = SkillRows {
            first_chunk: last.first_chunk + last.chunks,
            chunks: entry.terms.chunk_lengths.len() as u32,
            first_vector: last.first_vector + last.vectors,
            vectors: vectors.len() as u32 - 1,
            original: number,
            card_terms: entry.terms.on_card,
            body_terms: entry.terms.in_body,
        };
        of_its_kind.push(rows);
        for length in &entry.terms.chunk_lengths {
            self.append(lengths, &length.to_le_bytes())?;
        }
        let in_tables =
            SkillRows { first_chunk: self.chunks, first_vector: self.chunk_vectors.count(), ..rows };
        entry.files.iter().try_for_each(|file| self.add_file(file, &in_tables))?;
        entry.bundle.iter().try_for_each(|file| self.add_bundled(file))?;
        for Script { path, executable, hash } in &entry.scripts {
            self.run("insert_script", params![self.skills, path, executable, hash])?;
        }
        self.add_vectors(vectors, signs)?;
        self.append(Array::Digests, entry.digest.record().as_bytes())?;
        self.spellings.add(words);
        self.skills += 1;
        self.text_index.as_mut().map_or(Ok(()), |index| index.add(kind, number, entry.terms.postings))
    }

    /// Gives each skill, or each document, the number among its kind of the one that stands for its copies.
    pub fn set_originals(&mut self, kind: Kind, originals: &[u32]) {
        for (rows, &original) in self.rows[kind as usize].iter_mut().zip(originals) {
            rows.original = original;
        }
    }

    pub fn add_source(&self, number: u32, source: &Source) -> Result<()> {
        let Source { label, kind, holds, origin, reference, folder, revision, stale } = source;
        self.run(
            "insert_source",
            params![number, label, kind.as_str(), holds.as_str(), origin, reference, folder, revision, stale],
        )
    }

    fn add_skill_row(&self, Entry { row, placement, triggers, .. }: &Entry) -> Result<()> {
        let EntryRow { id, name, declared_domain, description, model_invocable, frontmatter, hash } = row;
        let Placement { kind, source, plugin, kept_from } = placement;
        self.run(
            "insert_skill",
            params![
                self.skills,
                id,
                name,
                declared_domain,
                description,
                model_invocable,
                frontmatter,
                kind.as_str(),
                hash,
                source,
                plugin,
                kept_from.is_some(),
                kept_from
            ],
        )?;
        for TriggerRow { term, tier, source, line } in triggers {
            self.run("insert_trigger", params![self.skills, term, tier, source, line])?;
        }
        Ok(())
    }

    fn add_file(&mut self, file: &ChunkedFile, rows: &SkillRows) -> Result<()> {
        let Document { path, text, encoding, body_start, .. } = &file.document;
        let first_chunk = self.chunks;
        let mut stored_to = *body_start;
        let chunk_rows = (first_chunk..).zip(&file.chunks).map(|(number, chunk)| {
            let Chunk { range, heading, start_line, end_line, .. } = chunk;
            let place = number - rows.first_chunk;
            let gap = std::mem::replace(&mut stored_to, range.end)..range.start;
            [
                Integer(number.into()),
                Integer(self.files.into()),
                if place < rows.vectors { Integer((rows.first_vector + place).into()) } else { Null },
                Integer(*start_line as i64),
                Integer(*end_line as i64),
                Text(heading.as_bytes()),
                Text(&text.as_bytes()[gap]),
                Text(&text.as_bytes()[range.clone()]),
            ]
        });
        self.tables
            .append("stored_chunks", chunk_rows)
            .map_err(|cause| Failure::unwritten(&self.path, cause))?;
        self.chunks += file.chunks.len() as u32;
        let head = &text[..*body_start];
        let tail = &text[stored_to..];
        let count = self.chunks - first_chunk;
        self.run(
            "insert_file",
            params![self.files, self.skills, path, encoding, file.cuts_key, first_chunk, count, head, tail],
        )?;
        self.files += 1;
        Ok(())
    }

    fn add_bundled(&mut self, file: &BundledFile) -> Result<()> {
        let content = file.content.as_ref().map(|data| self.add_content(data)).transpose()?;
        self.run("insert_bundled_file", params![self.skills, file.path, file.executable, content])
    }

    /// Stores equal contents once, and returns the content's number.
    fn add_content(&mut self, data: &[u8]) -> Result<u32> {
        let hash = content_hash(data);
        if let Some(&number) = self.contents.get(&hash) {
            return Ok(number);
        }
        let number = self.contents.len() as u32;
        self.run("insert_bundled_content", params![number, hash, data])?;
        self.contents.insert(hash, number);
        Ok(number)
    }

    fn add_vectors(&mut self, vectors: &[StoredVector], signs: Array) -> Result<()> {
        let card = &vectors[0];
        let added = self.card_vectors.add(&mut self.tables, &card.values);
        added.map_err(|cause| Failure::unwritten(&self.path, cause))?;
        self.append(Array::CardOrigins, bytemuck::bytes_of(&card.origin))?;
        for StoredVector { origin, values } in &vectors[1..] {
            let added = self.chunk_vectors.add(&mut self.tables, values);
            added.map_err(|cause| Failure::unwritten(&self.path, cause))?;
            self.append(Array::ChunkOrigins, bytemuck::bytes_of(origin))?;
            self.append(signs, &sign_bits(values))?;
        }
        Ok(())
    }

    pub fn add_unusable(&self, Unusable { id, file, line, reason }: &Unusable) -> Result<()> {
        self.run("insert_unusable", params![id, file, line.map(|line| line as u32), reason])
    }

    pub fn set_domain(&self, skill: u32, domain: &str) -> Result<()> {
        self.run("set_domain", params![skill, domain])
    }

    pub fn add_link(&self, LinkRow { skill, reference, target }: &LinkRow) -> Result<()> {
        self.run(
            "insert_link",
            params![skill, reference.text, target, reference.source.as_str(), reference.line as u32],
        )
    }

    pub fn add_overlap(&self, overlap: &OverlapRow) -> Result<()> {
        // Vectors of bytes are good to about three places.
        let cosine = (f64::from(overlap.cosine) * 1e4).round() / 1e4;
        self.run(
            "insert_overlap",
            params![overlap.a, overlap.b, overlap.jaccard.value(), overlap.jaccard.shared, cosine],
        )
    }

    pub fn add_overlap_cut(&self, skill: u32, omitted: usize) -> Result<()> {
        self.run("insert_overlap_cut", params![skill, omitted as u32])
    }

    /// Writes the text index and the spellings. It follows the last entry.
    pub fn end_entries(&mut self) -> Result<()> {
        if let Some(index) = self.text_index.take() {
            self.write_text_index(index)?;
        }
        for record in std::mem::take(&mut self.spellings).into_records() {
            self.append(Array::Spellings, record.as_bytes())?;
        }
        for blocks in [&mut self.card_vectors, &mut self.chunk_vectors] {
            blocks.flush(&mut self.tables).map_err(|cause| Failure::unwritten(&self.path, cause))?;
        }
        Ok(())
    }

    /// One thread merges the lists while this one writes them.
    fn write_text_index(&mut self, index: TextIndex) -> Result<()> {
        let (queue, merged) = sync_channel(1);
        std::thread::scope(|scope| {
            let merging = scope.spawn(move || index.finish(|lists| queue.send(lists).is_ok()));
            let written = merged.into_iter().try_for_each(|lists| {
                let rows = lists.iter().map(|(term, list)| [Integer(0), Text(term.as_bytes()), Blob(list)]);
                self.tables.append("postings", rows).map_err(|cause| Failure::unwritten(&self.path, cause))
            });
            written.and(joined(merging))
        })
    }

    /// Completes, closes and seals the file. The caller syncs it.
    pub fn finish(mut self) -> Result<Seal> {
        for (array, rows) in
            [Array::SkillRows, Array::DocumentRows].into_iter().zip(std::mem::take(&mut self.rows))
        {
            rows.iter().try_for_each(|rows| self.append(array, bytemuck::bytes_of(rows)))?;
        }
        for (array, block) in &self.arrays {
            self.run("insert_array_block", params![array.stored_name(), block])?;
        }
        let checksums = self.tables.checksums().map_err(|cause| Failure::unwritten(&self.path, cause))?;
        self.run("insert_meta", [checksum::META_KEY, &serde_json::json!(checksums).to_string()])?;
        let connection = self.tables.connection;
        let closed =
            connection.execute_batch("COMMIT").and_then(|()| connection.close().map_err(|(_, cause)| cause));
        closed.map_err(|cause| Failure::unwritten(&self.path, cause))?;
        seal::apply(&self.path).map_err(|cause| Failure::unwritten(&self.path, cause))
    }

    fn append(&mut self, array: Array, record: &[u8]) -> Result<()> {
        let block = self.arrays.entry(array).or_default();
        block.extend(record);
        if block.len() < ARRAY_BLOCK_BYTES {
            return Ok(());
        }
        let block = std::mem::take(block);
        self.run("insert_array_block", params![array.stored_name(), block])
    }

    fn run(&self, name: &str, params: impl Params) -> Result<()> {
        let done = self
            .tables
            .connection
            .prepare_cached(sql(name))
            .and_then(|mut statement| statement.execute(params));
        done.map(drop).map_err(|cause| Failure::unwritten(&self.path, cause))
    }
}
