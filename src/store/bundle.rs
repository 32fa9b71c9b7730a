//! Reading a bundle's files.

use super::Store;
use super::keys::{ContentHash, content_hash};
use crate::error::Result;
use crate::skill::{BundledFile, MAX_BUNDLED_SKILL_BYTES};

/// A bundled file, without its content.
#[derive(Clone)]
pub struct BundleEntry {
    pub path: String,
    pub executable: bool,
    pub bytes: u64,
    pub hash: Option<ContentHash>,
    content: Option<u32>,
}

impl Store {
    /// The files of a skill, without their contents. A skill that was not bundled has none.
    pub fn bundle(&self, skill: u32) -> Result<Vec<BundleEntry>> {
        self.verify_tables(&["bundled_files"])?;
        let entries = self.rows("bundle", [skill], |row| {
            let bytes = row.get::<_, u32>(3)?.into();
            Ok(BundleEntry {
                path: row.get(0)?,
                executable: row.get(1)?,
                content: row.get(2)?,
                bytes,
                hash: row.get(4)?,
            })
        })?;
        if entries.iter().map(|entry| entry.bytes).sum::<u64>() > MAX_BUNDLED_SKILL_BYTES {
            return Err(self.damaged("a skill's files are larger than any that it can hold"));
        }
        Ok(entries)
    }

    /// Reads a file, and checks it against its hash.
    pub fn bundled_file(
        &self,
        BundleEntry { path, executable, content, hash, .. }: BundleEntry,
    ) -> Result<BundledFile> {
        let read = |number: u32| {
            let data: Vec<u8> = self.row("bundled_content", [number], |row| row.get(0))?;
            if Some(content_hash(&data)) == hash {
                Ok(data)
            } else {
                Err(self.damaged(format!("{path:?} has changed")))
            }
        };
        Ok(BundledFile { content: content.map(read).transpose()?, path, executable })
    }
}
