//! Writing a new file from start to finish.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use rusqlite::{Connection, Params, params};

use super::format::{APPLICATION_ID, ARRAY_BLOCK_BYTES, checksum, settings};
use super::keys::{ContentHash, CutsKey, content_hash};
use super::open::plain;
use super::postings::{FIRST_CHUNK, Segment, SkillPostings};
use super::spellings::WordCounts;
use super::{Array, Format, Settings, SkillRows, StoredExample, StoredVector, sign_bits, sql, sqlite_vec};
use crate::error::{Failure, Result};
use crate::math::Jaccard;
use crate::model::QuantisedModel;
use crate::skill::{
    BundledFile, Chunk, Document, Kind, Placement, Reference, Script, Skill, Source, Unusable, folder_of,
};
use crate::text::tier;

/// Postings held in memory before they are written as a segment.
const SEGMENT_BYTES: usize = 48 << 20;

/// A Markdown file, cut into chunks.
pub struct ChunkedFile {
    pub document: Document,
    pub cuts_key: CutsKey,
    pub chunks: Vec<Chunk>,
}

/// All that is written for one skill before the other skills are known.
pub struct NewSkill<'a> {
    pub skill: &'a Skill,
    /// `SKILL.md` first.
    pub files: &'a [ChunkedFile],
    pub bundle: &'a [BundledFile],
    pub postings: SkillPostings,
    /// The plain words of its card and its `SKILL.md`.
    pub words: foldhash::HashSet<String>,
    /// The card's, then one for each embedded chunk.
    pub vectors: &'a [StoredVector],
    pub scripts: &'a [Script],
    /// Its source is a number among those that `add_source` is given.
    pub placement: &'a Placement,
    pub hash: &'a str,
}

/// A pair of skills in the overlap matrices, with `a < b`.
pub struct OverlapRow {
    pub a: u32,
    pub b: u32,
    pub jaccard: Jaccard,
    pub cosine: f32,
}

/// A skill's mention of another, with the skill that it resolves to, if any.
pub struct LinkRow<'a> {
    pub skill: u32,
    pub reference: &'a Reference,
    pub target: Option<u32>,
}

/// A new file in [`Format::CURRENT`]. Skills go in by id and then documents, and are numbered from 0 as they come.
pub struct Writer {
    path: PathBuf,
    connection: Connection,
    /// The unwritten block of each array.
    arrays: BTreeMap<Array, Vec<u8>>,
    /// The rows of the skills and of the documents, which wait to learn which are copies.
    rows: [Vec<SkillRows>; 2],
    postings: Segment,
    spellings: WordCounts,
    /// The number of each bundled content, by its hash.
    contents: HashMap<ContentHash, u32>,
    // The rows written so far, which are also the next numbers.
    segments: u32,
    skills: u32,
    files: u32,
    chunks: u32,
    vectors: u32,
}

impl Writer {
    /// Starts the file, with its settings and model. `path` must be empty or not exist.
    pub fn create(path: &Path, settings: &Settings, model: &QuantisedModel) -> Result<Self> {
        let create = || -> rusqlite::Result<Connection> {
            let connection = Connection::open(plain(path))?;
            sqlite_vec::load(&connection)?;
            connection.execute_batch(sql("begin_build"))?;
            connection.pragma_update(None, "application_id", APPLICATION_ID)?;
            connection.pragma_update(None, "user_version", Format::CURRENT.version())?;
            connection.execute_batch(&Format::CURRENT.schema().create(model.info.dimensions))?;
            Ok(connection)
        };
        let writer = Self {
            connection: create().map_err(|cause| Failure::unwritten(path, cause))?,
            path: path.to_owned(),
            arrays: BTreeMap::new(),
            rows: Default::default(),
            postings: Segment::default(),
            spellings: WordCounts::default(),
            contents: HashMap::new(),
            segments: 0,
            skills: 0,
            files: 0,
            chunks: 0,
            vectors: 0,
        };
        writer.run("insert_meta", [settings::META_KEY, &settings::to_json(settings)])?;
        for (name, data) in &model.parts {
            writer.run("insert_encoder_part", params![name, data])?;
        }
        for (token, data) in (0u32..).zip(&model.words) {
            writer.run("insert_encoder_word", params![token, data])?;
        }
        Ok(writer)
    }

    pub fn add_skill(&mut self, new: NewSkill) -> Result<()> {
        self.add_skill_row(&new)?;
        let (group, lengths, signs) = match new.placement.kind {
            Kind::Skill => (0, Array::ChunkLengths, Array::ChunkSignBits),
            Kind::Document => (1, Array::DocumentChunkLengths, Array::DocumentSignBits),
        };
        let (card_lengths, chunk_lengths) = new.postings.lengths.split_at(FIRST_CHUNK as usize);
        let number = self.rows[group].len() as u32;
        let last = self.rows[group].last().copied().unwrap_or_default();
        let rows = SkillRows {
            first_chunk: last.first_chunk + last.chunks,
            chunks: chunk_lengths.len() as u32,
            first_vector: last.first_vector + last.vectors,
            vectors: new.vectors.len() as u32 - 1,
            original: number,
            card_terms: card_lengths.iter().sum(),
            body_terms: chunk_lengths.iter().sum(),
        };
        self.rows[group].push(rows);
        for &length in chunk_lengths {
            self.append(lengths, &u16::try_from(length).unwrap_or(u16::MAX).to_le_bytes())?;
        }
        let in_tables = SkillRows { first_chunk: self.chunks, first_vector: self.vectors, ..rows };
        new.files.iter().try_for_each(|file| self.add_file(file, &in_tables))?;
        new.bundle.iter().try_for_each(|file| self.add_bundled(file))?;
        for Script { path, executable, hash } in new.scripts {
            self.run("insert_script", params![self.skills, path, executable, hash])?;
        }
        self.add_vectors(new.vectors, signs)?;

        self.spellings.add(new.words);
        self.postings.add(number, new.postings);
        if self.postings.bytes() > SEGMENT_BYTES {
            self.flush_postings()?;
        }
        self.skills += 1;
        Ok(())
    }

    /// Gives each skill, or each document, the number among its kind of the one that stands for its copies.
    pub fn set_originals(&mut self, kind: Kind, originals: &[u32]) {
        for (rows, &original) in self.rows[usize::from(kind == Kind::Document)].iter_mut().zip(originals) {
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

    fn add_skill_row(&self, &NewSkill { skill, placement, hash, .. }: &NewSkill) -> Result<()> {
        let Skill { id, name, declared_domain, description, model_invocable, .. } = skill;
        let Placement { kind, source, plugin, kept_from } = placement;
        let frontmatter = skill.frontmatter.to_string();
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
        for trigger in &skill.triggers {
            let tier = tier(&trigger.term, [folder_of(id), name]).as_str();
            self.run(
                "insert_trigger",
                params![self.skills, trigger.term, tier, trigger.source.as_str(), trigger.line as u32],
            )?;
        }
        Ok(())
    }

    fn add_file(&mut self, file: &ChunkedFile, rows: &SkillRows) -> Result<()> {
        let Document { path, text, encoding, body_start, .. } = &file.document;
        let first_chunk = self.chunks;
        let mut stored_to = *body_start;
        for Chunk { range, heading, start_line, end_line, .. } in &file.chunks {
            let place = self.chunks - rows.first_chunk;
            let vector = (place < rows.vectors).then_some(rows.first_vector + place);
            let gap = &text[stored_to..range.start];
            let content = &text[range.clone()];
            self.run(
                "insert_chunk",
                params![
                    self.chunks,
                    self.files,
                    vector,
                    *start_line as u32,
                    *end_line as u32,
                    heading,
                    gap,
                    content
                ],
            )?;
            stored_to = range.end;
            self.chunks += 1;
        }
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
        self.run("insert_card_vector", params![self.skills, bytemuck::cast_slice::<_, u8>(&card.values)])?;
        self.append(Array::CardOrigins, bytemuck::bytes_of(&card.origin))?;
        for StoredVector { origin, values } in &vectors[1..] {
            self.run("insert_chunk_vector", params![self.vectors, bytemuck::cast_slice::<_, u8>(values)])?;
            self.append(Array::ChunkOrigins, bytemuck::bytes_of(origin))?;
            self.append(signs, &sign_bits(values))?;
            self.vectors += 1;
        }
        Ok(())
    }

    pub fn add_example(&mut self, skill: u32, text: &str, vector: &StoredVector) -> Result<()> {
        self.append(Array::Examples, &StoredExample::record(skill, text, vector))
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

    /// Completes and closes the file. The caller syncs it.
    pub fn finish(mut self) -> Result<()> {
        self.flush_postings()?;
        for (array, rows) in
            [Array::SkillRows, Array::DocumentRows].into_iter().zip(std::mem::take(&mut self.rows))
        {
            rows.iter().try_for_each(|rows| self.append(array, bytemuck::bytes_of(rows)))?;
        }
        for record in std::mem::take(&mut self.spellings).into_records() {
            self.append(Array::Spellings, record.as_bytes())?;
        }
        for (array, block) in &self.arrays {
            self.run("insert_array_block", params![array.stored_name(), block])?;
        }
        let checksums = checksum::of_all_tables(&self.connection, Format::CURRENT)
            .map_err(|cause| Failure::unwritten(&self.path, cause))?;
        self.run("insert_meta", [checksum::META_KEY, &serde_json::json!(checksums).to_string()])?;
        let closed = self
            .connection
            .execute_batch("COMMIT")
            .and_then(|()| self.connection.close().map_err(|(_, cause)| cause));
        closed.map_err(|cause| Failure::unwritten(&self.path, cause))
    }

    fn flush_postings(&mut self) -> Result<()> {
        for (term, list) in std::mem::take(&mut self.postings).into_lists() {
            self.run("insert_postings", params![self.segments, term, list])?;
        }
        self.segments += 1;
        Ok(())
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
        let done =
            self.connection.prepare_cached(sql(name)).and_then(|mut statement| statement.execute(params));
        done.map(drop).map_err(|cause| Failure::unwritten(&self.path, cause))
    }
}
