//! Vectors that need no embedding: those of earlier files, and those in the journal.
//!
//! Every new vector goes into the journal at once, so equal text is embedded once and a killed run resumes.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use foldhash::HashMap;

use super::workspace::Workspace;
use crate::error::{Failure, Result};
use crate::math::{Vector, hash_of};
use crate::store::keys::VectorKey;
use crate::store::{Store, StoredVector, VectorOrigin, VectorTable};

// A journal record is an origin, a vector, and a hash of both that exposes a torn write.
const ORIGIN_BYTES: usize = size_of::<VectorOrigin>();
const HASH_BYTES: usize = 16;

/// Where a known vector can be read.
#[derive(Clone, Copy)]
enum VectorLocation {
    /// `file` is a place in the list of earlier files.
    Earlier {
        file: u16,
        table: VectorTable,
        row: u32,
    },
    Journal {
        row: u32,
    },
    /// `row` is a place in the list of earlier examples.
    Example {
        row: u32,
    },
}

struct KnownVector {
    location: VectorLocation,
    on_gpu: u8,
    /// Whether it comes from an earlier run, and this one has not yet asked for it.
    awaits_reuse: bool,
}

pub struct ReusableVectors<'a> {
    earlier: &'a [&'a Store],
    journal: &'a File,
    journal_path: &'a Path,
    journal_rows: u32,
    dimensions: usize,
    known: HashMap<VectorKey, KnownVector>,
    examples: Vec<Vector>,
    /// The number of distinct vectors taken from earlier runs.
    pub reused: usize,
}

impl<'a> ReusableVectors<'a> {
    /// Lists the vectors of the `earlier` files and, with `resume`, those that an unfinished run left.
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
            known: HashMap::default(),
            examples: Vec::new(),
            reused: 0,
        };
        for (file, store) in (0..=u16::MAX).zip(earlier) {
            for table in VectorTable::ALL {
                for (row, origin) in (0..).zip(store.array(table.origins())?) {
                    cache.insert(origin, VectorLocation::Earlier { file, table, row }, true);
                }
            }
            for example in store.examples()? {
                cache.insert(
                    example.vector.origin,
                    VectorLocation::Example { row: cache.examples.len() as u32 },
                    true,
                );
                cache.examples.push(example.vector.values);
            }
        }
        if resume {
            cache.recover_journal();
        }
        cache.journal.set_len(cache.offset(cache.journal_rows)).map_err(Failure::io(cache.journal_path))?;
        Ok(cache)
    }

    pub fn keys(&self) -> impl Iterator<Item = VectorKey> {
        self.known.keys().copied()
    }

    /// Appends new vectors to the journal.
    pub fn add(&mut self, vectors: &[StoredVector]) -> Result<()> {
        let start = self.offset(self.journal_rows);
        let mut records = Vec::new();
        for StoredVector { origin, values } in vectors {
            let content = [bytemuck::bytes_of(origin), bytemuck::cast_slice(values)].concat();
            records.extend(&content);
            records.extend(hash_of(&[&content]));
            self.insert(*origin, VectorLocation::Journal { row: self.journal_rows }, false);
            self.journal_rows += 1;
        }
        let written =
            self.journal.seek(SeekFrom::Start(start)).and_then(|_| self.journal.write_all(&records));
        written.map_err(|cause| Failure::unwritten(self.journal_path, cause))
    }

    /// Counts the vector with this key as reused, if it comes from an earlier run and is not counted yet.
    pub fn count_use(&mut self, key: &VectorKey) {
        if self.known.get_mut(key).is_some_and(|known| std::mem::take(&mut known.awaits_reuse)) {
            self.reused += 1;
        }
    }

    /// Reads the vector with this key, which must be a known one.
    pub fn get(&mut self, key: &VectorKey) -> Result<StoredVector> {
        self.count_use(key);
        let known = self.known.get(key).expect("every key is embedded before it is read");
        let origin = VectorOrigin { key: *key, on_gpu: known.on_gpu };
        let values = match known.location {
            VectorLocation::Earlier { file, table, row } => {
                self.earlier[usize::from(file)].vectors(table, row as usize..row as usize + 1)?
            }
            VectorLocation::Example { row } => self.examples[row as usize].clone(),
            VectorLocation::Journal { row } => {
                self.read_journal(row).map_err(Failure::io(self.journal_path))?
            }
        };
        Ok(StoredVector { origin, values })
    }

    fn insert(&mut self, origin: VectorOrigin, location: VectorLocation, awaits_reuse: bool) {
        self.known.insert(origin.key, KnownVector { location, on_gpu: origin.on_gpu, awaits_reuse });
    }

    /// Takes the journal's records up to the first torn one.
    fn recover_journal(&mut self) {
        let mut reader = BufReader::new(self.journal);
        let mut record = vec![0; self.record_bytes()];
        while reader.read_exact(&mut record).is_ok() {
            let (content, hash) = record.split_at(record.len() - HASH_BYTES);
            if hash_of(&[content]) != hash {
                break;
            }
            let origin = *bytemuck::from_bytes(&content[..ORIGIN_BYTES]);
            self.insert(origin, VectorLocation::Journal { row: self.journal_rows }, true);
            self.journal_rows += 1;
        }
    }

    fn read_journal(&mut self, row: u32) -> io::Result<Vector> {
        let mut bytes = vec![0; self.dimensions];
        self.journal.seek(SeekFrom::Start(self.offset(row) + ORIGIN_BYTES as u64))?;
        self.journal.read_exact(&mut bytes)?;
        Ok(bytemuck::cast_vec(bytes))
    }

    fn record_bytes(&self) -> usize {
        ORIGIN_BYTES + self.dimensions + HASH_BYTES
    }

    fn offset(&self, row: u32) -> u64 {
        u64::from(row) * self.record_bytes() as u64
    }
}
