//! Reading whole entries back from a file that this very build sealed, for a new file to take over.

use std::collections::HashMap;
use std::ops::Range;

use rusqlite::Row;

use super::entry::EntryVectors;
use super::format::seal::{self, Seal};
use super::{
    Array, Digest, Entry, EntryPostings, EntryRow, EntryTerms, SkillRows, Store, StoredExample, StoredVector,
    TriggerRow, VectorOrigin, VectorTable,
};
use crate::error::Result;
use crate::math::NEIGHBOURS;
use crate::skill::{Kind, Placement};

/// Stored cosines have four decimal places, so two that differ by less than this may be in either order.
const ROUNDING: f32 = 2e-4;

/// A sealed file, with the arrays that its entries are read from.
pub struct SealedEntries<'a> {
    pub store: &'a Store,
    /// There is one for each entry, by number.
    pub digests: Vec<Digest>,
    /// Those of the documents follow those of the skills, and count from the file's first chunk and vector.
    rows: Vec<SkillRows>,
    chunk_lengths: Vec<u16>,
    card_origins: Vec<VectorOrigin>,
    chunk_origins: Vec<VectorOrigin>,
    examples: HashMap<u32, Vec<StoredExample>>,
}

impl Store {
    /// Returns the file's seal if that matches, in which case nothing in the file needs another check.
    pub fn check_seal(&self) -> Option<Seal> {
        let seal = seal::intact(&self.path)?;
        self.verified().tables.extend(self.format.schema().tables);
        Some(seal)
    }

    /// The overlaps in which one card may be among the other's nearest. The rest, which share triggers or links, can
    /// be hundreds for each skill.
    pub fn near_card_pairs(&self) -> Result<Vec<(u32, u32)>> {
        let read = |row: &Row| <(u32, u32, f32)>::try_from(row);
        let mut highest = vec![[f32::MIN; NEIGHBOURS]; self.skill_count()? as usize];
        self.rows("overlap_cosines", [], |row| {
            let (a, b, cosine) = read(row)?;
            for skill in [a, b] {
                if let Some(own) = highest.get_mut(skill as usize).filter(|own| cosine > own[0]) {
                    own[0] = cosine;
                    own.sort_by(f32::total_cmp);
                }
            }
            Ok(())
        })?;
        let mut pairs = Vec::new();
        self.rows("overlap_cosines", [], |row| {
            let (a, b, cosine) = read(row)?;
            let is_near =
                |skill: u32| highest.get(skill as usize).is_some_and(|own| cosine + ROUNDING >= own[0]);
            pairs.extend((is_near(a) || is_near(b)).then_some((a, b)));
            Ok(())
        })?;
        Ok(pairs)
    }
}

impl<'a> SealedEntries<'a> {
    /// The store has passed [`Store::check_seal`].
    pub fn load(store: &'a Store) -> Result<Self> {
        let mut rows: Vec<SkillRows> = store.array(Array::SkillRows)?;
        let last = rows.last().copied().unwrap_or_default();
        rows.extend(store.array(Array::DocumentRows)?.into_iter().map(|own: SkillRows| SkillRows {
            first_chunk: own.first_chunk.saturating_add(last.first_chunk).saturating_add(last.chunks),
            first_vector: own.first_vector.saturating_add(last.first_vector).saturating_add(last.vectors),
            ..own
        }));
        let lines = store.array_bytes(Array::Digests)?;
        let digests: Option<Vec<_>> =
            lines.split_inclusive(|&byte| byte == b'\n').map(Digest::read).collect();
        let digests = digests.filter(|digests| digests.len() == rows.len());
        let mut examples: HashMap<u32, Vec<_>> = HashMap::new();
        for example in store.examples()? {
            examples.entry(example.skill).or_default().push(example);
        }
        Ok(Self {
            store,
            digests: digests.ok_or_else(|| store.damaged("its digests are malformed"))?,
            rows,
            chunk_lengths: [store.array(Array::ChunkLengths)?, store.array(Array::DocumentChunkLengths)?]
                .concat(),
            card_origins: store.array(Array::CardOrigins)?,
            chunk_origins: store.array(Array::ChunkOrigins)?,
            examples,
        })
    }

    pub fn chunk_count(&self) -> usize {
        self.chunk_lengths.len()
    }

    /// What each of its vectors was made from.
    pub fn origins(&self) -> impl Iterator<Item = &VectorOrigin> {
        let examples = self.examples.values().flatten().map(|example| &example.vector.origin);
        self.card_origins.iter().chain(&self.chunk_origins).chain(examples)
    }

    /// The entry with this number, given its place in the new file.
    pub fn entry(&self, number: u32, placement: Placement) -> Result<(Entry, EntryVectors)> {
        let store = self.store;
        let (rows, digest) = (self.rows[number as usize], self.digests[number as usize].clone());
        let row = store.row("entry", [number], |row| {
            Ok(EntryRow {
                id: row.get(0)?,
                name: row.get(1)?,
                declared_domain: row.get::<_, Option<String>>(2)?.filter(|_| digest.declares_domain),
                description: row.get(3)?,
                model_invocable: row.get(4)?,
                frontmatter: row.get(5)?,
                hash: row.get(6)?,
            })
        })?;
        let triggers = store.rows("trigger_rows", [number], |row| {
            Ok(TriggerRow { term: row.get(0)?, tier: row.get(1)?, source: row.get(2)?, line: row.get(3)? })
        })?;
        let files: Vec<_> =
            store.files(number)?.into_iter().map(|file| store.chunked_file(file)).collect::<Result<_>>()?;
        let chunks: usize = files.iter().map(|file| file.chunks.len()).sum();
        if files.is_empty() || chunks != rows.chunks as usize || rows.vectors > rows.chunks {
            return Err(store.damaged("a skill's files, chunks and vectors do not agree"));
        }
        let bundle = store.bundle(number)?.into_iter().map(|entry| store.bundled_file(entry));
        let before_its_kind = store.first_document.filter(|_| store.kind(number) == Kind::Document);
        let terms = EntryTerms {
            on_card: rows.card_terms,
            in_body: rows.body_terms,
            chunk_lengths: self.part(&self.chunk_lengths, run(rows.first_chunk, rows.chunks))?.to_vec(),
            postings: EntryPostings::Carried(number - before_its_kind.unwrap_or(0)),
        };
        let examples = self.examples.get(&number).map_or(&[][..], Vec::as_slice);
        let mut vectors = self.vectors(VectorTable::Cards, &self.card_origins, run(number, 1))?;
        let chunk_rows = run(rows.first_vector, rows.vectors);
        vectors.extend(self.vectors(VectorTable::Chunks, &self.chunk_origins, chunk_rows)?);
        vectors.extend(examples.iter().map(|example| example.vector.clone()));
        let entry = Entry {
            row,
            placement,
            triggers,
            files,
            bundle: bundle.collect::<Result<_>>()?,
            scripts: store.scripts(number)?,
            terms,
            examples: examples.iter().map(|example| example.text.clone()).collect(),
            digest,
        };
        Ok((entry, vectors))
    }

    fn vectors(
        &self,
        table: VectorTable,
        origins: &[VectorOrigin],
        rows: Range<usize>,
    ) -> Result<EntryVectors> {
        let origins = self.part(origins, rows.clone())?;
        let values = self.store.vectors(table, rows)?;
        let each = origins.iter().zip(values.chunks(self.store.settings.model.dimensions));
        Ok(each.map(|(&origin, values)| StoredVector { origin, values: values.to_vec() }).collect())
    }

    fn part<'b, T>(&self, array: &'b [T], rows: Range<usize>) -> Result<&'b [T]> {
        array.get(rows).ok_or_else(|| self.store.damaged("one of its arrays is too short"))
    }
}

fn run(first: u32, count: u32) -> Range<usize> {
    first as usize..first as usize + count as usize
}
