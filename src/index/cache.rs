//! Vectors that need no embedding: the previous file's, and those in the journal.
//!
//! Every new vector goes into the journal at once, so equal text is embedded once and a killed run resumes.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use foldhash::HashMap;

use super::workspace::Workspace;
use crate::error::{Error, Result};
use crate::record::{Vector, VectorKey, hash_of};
use crate::store::{Array, Store, Vectors};

/// A journal record is a key, a vector, and a hash of both that exposes a torn write.
const HASH_BYTES: usize = size_of::<VectorKey>();

#[derive(Clone, Copy)]
enum Shelf {
    Previous(Vectors),
    Journal,
}

struct Place {
    shelf: Shelf,
    row: u32,
    /// From an earlier run, and not yet asked for in this one.
    unclaimed: bool,
}

pub struct VectorCache<'a> {
    previous: Option<&'a Store>,
    journal: &'a File,
    journal_path: &'a Path,
    journal_rows: u32,
    record_bytes: usize,
    places: HashMap<VectorKey, Place>,
    /// Distinct vectors taken from earlier runs.
    pub reused: usize,
}

impl<'a> VectorCache<'a> {
    pub fn new(
        previous: Option<&'a Store>,
        workspace: &'a Workspace,
        dimensions: usize,
        resume: bool,
    ) -> Result<Self> {
        let mut cache = Self {
            previous,
            journal: &workspace.journal,
            journal_path: &workspace.journal_path,
            journal_rows: 0,
            record_bytes: dimensions + 2 * HASH_BYTES,
            places: HashMap::default(),
            reused: 0,
        };
        if let Some(store) = previous {
            for (array, vectors) in [(Array::CardKeys, Vectors::Cards), (Array::ChunkKeys, Vectors::Chunks)] {
                let place = |row| Place { shelf: Shelf::Previous(vectors), row, unclaimed: true };
                cache.places.extend(store.array::<VectorKey>(array)?.into_iter().zip((0..).map(place)));
            }
        }
        if resume {
            cache.recover();
        }
        cache.journal.set_len(cache.offset(cache.journal_rows)).map_err(Error::io(cache.journal_path))?;
        Ok(cache)
    }

    fn recover(&mut self) {
        let (mut reader, mut record) = (BufReader::new(self.journal), vec![0; self.record_bytes]);
        while reader.read_exact(&mut record).is_ok() {
            let (content, hash) = record.split_at(self.record_bytes - HASH_BYTES);
            let Some(key) = content.first_chunk().filter(|_| hash_of(&[content]) == hash) else { break };
            self.places
                .insert(*key, Place { shelf: Shelf::Journal, row: self.journal_rows, unclaimed: true });
            self.journal_rows += 1;
        }
    }

    pub fn contains(&self, key: &VectorKey) -> bool {
        self.places.contains_key(key)
    }

    pub fn add(&mut self, vectors: &[(VectorKey, Vector)]) -> Result<()> {
        let (start, mut records) = (self.offset(self.journal_rows), Vec::new());
        for (key, vector) in vectors {
            let content = [key, bytemuck::cast_slice(vector)].concat();
            records.extend(content.iter().chain(&hash_of(&[&content])));
            self.places
                .insert(*key, Place { shelf: Shelf::Journal, row: self.journal_rows, unclaimed: false });
            self.journal_rows += 1;
        }
        self.journal
            .seek(SeekFrom::Start(start))
            .and_then(|_| self.journal.write_all(&records))
            .map_err(Error::io(self.journal_path))
    }

    /// The key must be in the cache.
    pub fn get(&mut self, key: &VectorKey) -> Result<Vector> {
        let place = self.places.get_mut(key).expect("every key is embedded before it is read");
        self.reused += usize::from(std::mem::take(&mut place.unclaimed));
        let (shelf, row) = (place.shelf, place.row);
        if let (Shelf::Previous(vectors), Some(store)) = (shelf, self.previous) {
            return store.vectors(vectors, row as usize..row as usize + 1);
        }
        let (start, mut vector) =
            (self.offset(row) + HASH_BYTES as u64, vec![0; self.record_bytes - 2 * HASH_BYTES]);
        self.journal
            .seek(SeekFrom::Start(start))
            .and_then(|_| self.journal.read_exact(&mut vector))
            .map_err(Error::io(self.journal_path))?;
        Ok(bytemuck::cast_vec(vector))
    }

    fn offset(&self, row: u32) -> u64 {
        u64::from(row) * self.record_bytes as u64
    }
}
