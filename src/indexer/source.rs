//! Where the pipeline gets a skill from: its folder, or an index that already holds it.

use crate::error::Result;
use crate::reader::Reader;
use crate::skill::discover::FoundSkill;
use crate::skill::parse::Parsed;
use crate::skill::{BundledFile, Document, Problems, Skill, load};

/// What a stored chunk is taken to weigh, in bytes.
const CHUNK_BYTES: u64 = 512;

pub enum Source<'a> {
    Folder { found: &'a FoundSkill, bundle: bool },
    Stored { id: String, index: &'a Reader, number: u32, chunks: u32, bundled_bytes: u64 },
}

pub struct Loaded {
    pub skill: Skill,
    /// `SKILL.md` first.
    pub documents: Vec<Document>,
    pub bundle: Vec<BundledFile>,
}

impl Source<'_> {
    pub fn id(&self) -> &str {
        match self {
            Self::Folder { found, .. } => &found.id,
            Self::Stored { id, .. } => id,
        }
    }

    /// About how much Markdown it has.
    pub fn text_bytes(&self) -> u64 {
        match self {
            Self::Folder { found, .. } => found.files.iter().map(|file| file.size).sum(),
            Self::Stored { chunks, .. } => (u64::from(*chunks) + 1) * CHUNK_BYTES,
        }
    }

    pub fn asset_bytes(&self) -> u64 {
        match self {
            Self::Folder { found, .. } => found.assets.iter().map(|file| file.size).sum(),
            Self::Stored { bundled_bytes, .. } => *bundled_bytes,
        }
    }

    /// `None` when the skill cannot be used, which `problems` then explains.
    pub fn load(&self, problems: &mut Problems) -> Result<Option<Loaded>> {
        match *self {
            Self::Folder { found, bundle } => {
                Ok(load::skill(found, problems).map(|Parsed { skill, document, .. }| {
                    let documents: Vec<_> =
                        [document].into_iter().chain(load::supporting(found, problems)).collect();
                    let bundle = if bundle { load::bundle(found, &documents, problems) } else { Vec::new() };
                    Loaded { skill, documents, bundle }
                }))
            }
            Self::Stored { ref id, index, number, .. } => {
                let store = &index.store;
                let Parsed { skill, document, .. } = index.parsed(id, store.main_file(number)?)?;
                let others = store.files(number)?.into_iter().skip(1).map(|file| index.supporting(file));
                let documents = [Ok(document)].into_iter().chain(others).collect::<Result<_>>()?;
                let bundle = store.bundle(number)?.into_iter().map(|entry| store.bundled_file(entry));
                Ok(Some(Loaded { skill, documents, bundle: bundle.collect::<Result<_>>()? }))
            }
        }
    }
}
