//! Vectors that need no embedding: those of earlier files, and those in the journal.
//!
//! Every new vector goes into the journal at once, so equal text is embedded once and a killed run resumes.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use foldhash::HashMap;

use super::workspace::Workspace;
use crate::error::{Failure, Result};
use crate::math::hash_of;
use crate::store::keys::VectorKey;
use crate::store::{Provenance, Store, StoredVector, VectorTable};

/// A journal record is an origin, a vector, and a hash of both that exposes a torn write.
const ORIGIN_BYTES: usize = size_of::<Provenance>();
const HASH_BYTES: usize = 16;

#[derive(Clone, Copy)]
enum Shelf {
    /// With the file's place in `earlier`.
    Earlier(u16, VectorTable),
    Journal,
}

struct Place {
    shelf: Shelf,
    row: u32,
    on_gpu: u8,
    /// From an earlier run, and not yet asked for in this one.
    unclaimed: bool,
}

pub struct VectorCache<'a> {
    earlier: &'a [&'a Store],
    journal: &'a File,
    journal_path: &'a Path,
    journal_rows: u32,
    dimensions: usize,
    places: HashMap<VectorKey, Place>,
    /// Distinct vectors taken from earlier runs.
    pub reused: usize,
}

impl<'a> VectorCache<'a> {
    pub fn new(
        earlier: &'a [&'a Store],
        workspace: &'a Workspace,
        dimensions: usize,
        resume: bool,
    ) -> Result<Self> {
        let mut cache = Self {
            earlier,
            journal: &workspace.journal,
            journal_path: &workspace.journal_path,
            journal_rows: 0,
            dimensions,
            places: HashMap::default(),
            reused: 0,
        };
        for (file, store) in (0..=u16::MAX).zip(earlier) {
            for vectors in VectorTable::ALL {
                for (row, origin) in (0..).zip(store.array(vectors.provenance())?) {
                    cache.shelve(origin, Shelf::Earlier(file, vectors), row, true);
                }
            }
        }
        if resume {
            cache.recover();
        }
        cache.journal.set_len(cache.offset(cache.journal_rows)).map_err(Failure::io(cache.journal_path))?;
        Ok(cache)
    }

    fn shelve(&mut self, Provenance { key, on_gpu }: Provenance, shelf: Shelf, row: u32, unclaimed: bool) {
        self.places.insert(key, Place { shelf, row, on_gpu, unclaimed });
    }

    fn recover(&mut self) {
        let (mut reader, mut record) = (BufReader::new(self.journal), vec![0; self.offset(1) as usize]);
        while reader.read_exact(&mut record).is_ok() {
            let (content, hash) = record.split_at(record.len() - HASH_BYTES);
            if hash_of(&[content]) != hash {
                break;
            }
            self.shelve(
                *bytemuck::from_bytes(&content[..ORIGIN_BYTES]),
                Shelf::Journal,
                self.journal_rows,
                true,
            );
            self.journal_rows += 1;
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = VectorKey> {
        self.places.keys().copied()
    }

    pub fn add(&mut self, vectors: &[StoredVector]) -> Result<()> {
        let (start, mut records) = (self.offset(self.journal_rows), Vec::new());
        for StoredVector { provenance: origin, values } in vectors {
            let content = [bytemuck::bytes_of(origin), bytemuck::cast_slice(values)].concat();
            records.extend(content.iter().chain(&hash_of(&[&content])));
            self.shelve(*origin, Shelf::Journal, self.journal_rows, false);
            self.journal_rows += 1;
        }
        let written =
            self.journal.seek(SeekFrom::Start(start)).and_then(|_| self.journal.write_all(&records));
        written.map_err(|cause| Failure::unwritten(self.journal_path, cause))
    }

    /// The key must be in the cache.
    pub fn get(&mut self, key: &VectorKey) -> Result<StoredVector> {
        let place = self.places.get_mut(key).expect("every key is embedded before it is read");
        self.reused += usize::from(std::mem::take(&mut place.unclaimed));
        let (origin, shelf, row) = (Provenance { key: *key, on_gpu: place.on_gpu }, place.shelf, place.row);
        let values = match shelf {
            Shelf::Earlier(file, vectors) => {
                self.earlier[usize::from(file)].vectors(vectors, row as usize..row as usize + 1)?
            }
            Shelf::Journal => {
                let (start, mut bytes) = (self.offset(row) + ORIGIN_BYTES as u64, vec![0; self.dimensions]);
                let read = self
                    .journal
                    .seek(SeekFrom::Start(start))
                    .and_then(|_| self.journal.read_exact(&mut bytes));
                read.map_err(Failure::io(self.journal_path))?;
                bytemuck::cast_vec(bytes)
            }
        };
        Ok(StoredVector { provenance: origin, values })
    }

    fn offset(&self, row: u32) -> u64 {
        u64::from(row) * (ORIGIN_BYTES + self.dimensions + HASH_BYTES) as u64
    }
}
