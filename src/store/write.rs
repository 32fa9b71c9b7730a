//! Writing a new file from start to finish.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use rusqlite::{Connection, Params, params};

use super::open::{APPLICATION_ID, FORMAT_VERSION, load_sqlite_vec, plain};
use super::schema::schema;
use super::{Array, checksum, sql};
use crate::error::{Failure, Result};
use crate::math::hash_of;
use crate::model::QuantisedModel;
use crate::skill::{BundledFile, Reference, Skill, Unusable, folder_of};
use crate::store::postings::{Analysis, FIRST_CHUNK, Segment};
use crate::store::{ChunkedFile, Layout, Overlap, Settings, StoredVector, sketch};
use crate::text::tier;

/// Postings held in memory before they are written as a segment.
const SEGMENT_BYTES: usize = 48 << 20;
/// The size at which an array's block is written. Smaller than this, the allocator reuses SQLite's buffer.
const ARRAY_BLOCK_BYTES: usize = 96 << 10;

pub struct NewSkill<'a> {
    pub skill: &'a Skill,
    /// `SKILL.md` first.
    pub files: &'a [ChunkedFile],
    pub bundle: &'a [BundledFile],
    pub analysis: Analysis,
    /// The card's, then one for each embedded chunk.
    pub vectors: &'a [StoredVector],
    /// The number of the first skill that this is a copy of, or its own.
    pub original: u32,
}

pub struct Link<'a> {
    pub skill: u32,
    pub reference: &'a Reference,
    pub target: Option<u32>,
}

/// Skills go in by id, and are numbered from 0 as they come.
pub struct Writer {
    path: PathBuf,
    connection: Connection,
    arrays: BTreeMap<Array, Vec<u8>>,
    postings: Segment,
    /// The number of each bundled content, by its hash.
    contents: HashMap<[u8; 16], u32>,
    segments: u32,
    skills: u32,
    files: u32,
    chunks: u32,
    vectors: u32,
}

impl Writer {
    /// `path` must be empty or not exist.
    pub fn create(path: &Path, settings: &Settings, model: &QuantisedModel) -> Result<Self> {
        let create = || -> rusqlite::Result<Connection> {
            let connection = Connection::open(plain(path))?;
            load_sqlite_vec(&connection)?;
            connection.execute_batch(sql("begin_build"))?;
            connection.pragma_update(None, "application_id", APPLICATION_ID)?;
            connection.pragma_update(None, "user_version", FORMAT_VERSION)?;
            connection.execute_batch(&schema(model.info.dimensions))?;
            Ok(connection)
        };
        let writer = Self {
            connection: create().map_err(|cause| Failure::unwritten(path, cause))?,
            path: path.to_owned(),
            arrays: BTreeMap::new(),
            postings: Segment::default(),
            contents: HashMap::new(),
            segments: 0,
            skills: 0,
            files: 0,
            chunks: 0,
            vectors: 0,
        };
        writer.run("insert_meta", ["settings", &serde_json::json!(settings).to_string()])?;
        model
            .parts
            .iter()
            .try_for_each(|(name, data)| writer.run("insert_encoder_part", params![name, data]))?;
        (0u32..)
            .zip(&model.words)
            .try_for_each(|(token, data)| writer.run("insert_encoder_word", params![token, data]))?;
        Ok(writer)
    }

    pub fn add_skill(&mut self, new: NewSkill) -> Result<()> {
        let (number, skill) = (self.skills, new.skill);
        let frontmatter = skill.frontmatter.to_string();
        self.run(
            "insert_skill",
            params![
                number,
                skill.id,
                skill.name,
                skill.declared_domain,
                skill.description,
                skill.model_invocable,
                frontmatter
            ],
        )?;
        for trigger in &skill.triggers {
            let tier = tier(&trigger.term, [folder_of(&skill.id), &skill.name]).as_str();
            self.run(
                "insert_trigger",
                params![number, trigger.term, tier, trigger.source.as_str(), trigger.line as u32],
            )?;
        }

        let (card_lengths, chunk_lengths) = new.analysis.lengths.split_at(FIRST_CHUNK as usize);
        let layout = Layout {
            first_chunk: self.chunks,
            chunks: chunk_lengths.len() as u32,
            first_vector: self.vectors,
            vectors: new.vectors.len() as u32 - 1,
            original: new.original,
            card_terms: card_lengths.iter().sum(),
            body_terms: chunk_lengths.iter().sum(),
        };
        self.append(Array::Layouts, bytemuck::bytes_of(&layout))?;
        for &length in chunk_lengths {
            self.append(Array::ChunkLengths, &u16::try_from(length).unwrap_or(u16::MAX).to_le_bytes())?;
        }
        new.files.iter().try_for_each(|file| self.add_file(file, &layout))?;
        new.bundle.iter().try_for_each(|file| self.add_bundled(file))?;
        self.add_vectors(new.vectors)?;

        self.postings.add(number, new.analysis);
        if self.postings.bytes() > SEGMENT_BYTES {
            self.flush_postings()?;
        }
        self.skills += 1;
        Ok(())
    }

    fn add_file(&mut self, file: &ChunkedFile, layout: &Layout) -> Result<()> {
        let (document, first_chunk) = (&file.document, self.chunks);
        let (text, mut done) = (&document.text, document.body_start);
        for chunk in &file.chunks {
            let place = self.chunks - layout.first_chunk;
            let vector = (place < layout.vectors).then_some(layout.first_vector + place);
            let (gap, lines) =
                (&text[done..chunk.range.start], [chunk.start_line as u32, chunk.end_line as u32]);
            self.run(
                "insert_chunk",
                params![
                    self.chunks,
                    self.files,
                    vector,
                    lines[0],
                    lines[1],
                    chunk.heading,
                    gap,
                    &text[chunk.range.clone()]
                ],
            )?;
            done = chunk.range.end;
            self.chunks += 1;
        }
        let (head, tail, count) = (&text[..document.body_start], &text[done..], self.chunks - first_chunk);
        self.run(
            "insert_file",
            params![
                self.files,
                self.skills,
                document.path,
                document.encoding,
                file.cuts_key,
                first_chunk,
                count,
                head,
                tail
            ],
        )?;
        self.files += 1;
        Ok(())
    }

    fn add_bundled(&mut self, BundledFile { path, executable, content }: &BundledFile) -> Result<()> {
        let mut number = None;
        if let Some(data) = content {
            let (hash, next) = (hash_of(&[data]), self.contents.len() as u32);
            if *number.insert(*self.contents.entry(hash).or_insert(next)) == next {
                self.run("insert_bundled_content", params![next, hash, data])?;
            }
        }
        self.run("insert_bundled_file", params![self.skills, path, executable, number])
    }

    fn add_vectors(&mut self, vectors: &[StoredVector]) -> Result<()> {
        let StoredVector { origin, values } = &vectors[0];
        self.run("insert_card_vector", params![self.skills, bytemuck::cast_slice::<_, u8>(values)])?;
        self.append(Array::CardOrigins, bytemuck::bytes_of(origin))?;
        for StoredVector { origin, values } in &vectors[1..] {
            self.run("insert_chunk_vector", params![self.vectors, bytemuck::cast_slice::<_, u8>(values)])?;
            self.append(Array::ChunkOrigins, bytemuck::bytes_of(origin))?;
            self.append(Array::ChunkSketches, &sketch(values))?;
            self.vectors += 1;
        }
        Ok(())
    }

    pub fn add_unusable(&self, Unusable { id, file, line, reason }: &Unusable) -> Result<()> {
        self.run("insert_unusable", params![id, file, line.map(|line| line as u32), reason])
    }

    pub fn set_domain(&self, skill: u32, domain: &str) -> Result<()> {
        self.run("set_domain", params![skill, domain])
    }

    pub fn add_link(&self, Link { skill, reference, target }: &Link) -> Result<()> {
        self.run(
            "insert_link",
            params![skill, reference.text, target, reference.source.as_str(), reference.line as u32],
        )
    }

    pub fn add_overlap(&self, overlap: &Overlap) -> Result<()> {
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
        for (array, block) in &self.arrays {
            self.run("insert_array_block", params![array.name(), block])?;
        }
        let checksums =
            checksum::checksums(&self.connection).map_err(|cause| Failure::unwritten(&self.path, cause))?;
        self.run("insert_meta", ["checksums", &serde_json::json!(checksums).to_string()])?;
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
        self.run("insert_array_block", params![array.name(), block])
    }

    fn run(&self, name: &str, params: impl Params) -> Result<()> {
        let done =
            self.connection.prepare_cached(sql(name)).and_then(|mut statement| statement.execute(params));
        done.map(drop).map_err(|cause| Failure::unwritten(&self.path, cause))
    }
}
