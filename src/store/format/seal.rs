//! The seal: a hash of all a file's other bytes, and of the sources of the build that wrote it.
//!
//! Where it matches, the file is exactly what this build wrote, so its rows are those that this build would write
//! again. Where it does not, the file may still be sound, which the checksums decide.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use crate::math::joined;

pub type Seal = [u8; 16];

/// `seal` is the schema's first table, so its one value ends the second page.
const OFFSET: u64 = 2 * PAGE_BYTES - size_of::<Seal>() as u64;
pub const PAGE_BYTES: u64 = 16 << 10;
const READ_BYTES: usize = 256 << 10;

/// The seal of the file at `path`, if it matches.
pub fn intact(path: &Path) -> Option<Seal> {
    let (written, due) = written_and_due(&File::open(path).ok()?).ok()?;
    (written == due).then_some(due)
}

/// Seals a file that is otherwise complete.
pub fn apply(path: &Path) -> io::Result<Seal> {
    let mut file = File::options().read(true).write(true).open(path)?;
    let (_, seal) = std::thread::scope(|scope| {
        // Waiting for the disk takes about as long as hashing, so the two overlap.
        let syncing = scope.spawn(|| file.sync_data());
        let seals = written_and_due(&file);
        joined(syncing).and(seals)
    })?;
    file.seek(SeekFrom::Start(OFFSET))?;
    file.write_all(&seal)?;
    Ok(seal)
}

fn written_and_due(file: &File) -> io::Result<(Seal, Seal)> {
    let mut reader = BufReader::with_capacity(READ_BYTES, file);
    let mut start = vec![0; 2 * PAGE_BYTES as usize];
    reader.read_exact(&mut start)?;
    let [mut written, mut due] = [Seal::default(); 2];
    written.swap_with_slice(&mut start[OFFSET as usize..]);
    let mut hasher = blake3::Hasher::new_derive_key(env!("SKILLDB_SOURCES_HASH"));
    io::copy(&mut reader, hasher.update(&start))?;
    hasher.finalize_xof().fill(&mut due);
    Ok((written, due))
}
