//! Where the pipeline gets a skill from: its folder, or an index that already holds it.

use crate::error::Result;
use crate::reader::Reader;
use crate::skill::discover::FoundSkill;
use crate::skill::{BundledFile, Document, Kind, Placement, Problems, Script, Skill, load};

/// The bytes that a stored chunk is taken to have, for batches and progress.
const CHUNK_BYTES: u64 = 512;

/// A skill or document that is yet to be read.
pub enum SkillInput<'a> {
    /// `last_good` takes its place if it cannot be used.
    Folder {
        found: &'a FoundSkill,
        bundle: bool,
        last_good: Option<StoredSkill<'a>>,
    },
    Stored(StoredSkill<'a>),
}

pub struct StoredSkill<'a> {
    /// Its id in the new file.
    id: String,
    index: &'a Reader,
    /// Its number in `index`.
    number: u32,
    placement: Placement,
    chunks: u64,
    bundled_bytes: u64,
}

/// A skill with all its files in memory.
pub struct LoadedSkill {
    pub skill: Skill,
    /// Its Markdown, `SKILL.md` first.
    pub documents: Vec<Document>,
    pub bundle: Vec<BundledFile>,
    pub scripts: Vec<Script>,
    pub placement: Placement,
}

impl SkillInput<'_> {
    pub fn id(&self) -> &str {
        match self {
            Self::Folder { found, .. } => &found.id,
            Self::Stored(stored) => &stored.id,
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Folder { found, .. } => found.placement.kind,
            Self::Stored(stored) => stored.placement.kind,
        }
    }

    /// The order in which the file takes its entries.
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        (self.kind(), self.id()).cmp(&(other.kind(), other.id()))
    }

    /// About how much Markdown it has.
    pub fn text_bytes(&self) -> u64 {
        match self {
            Self::Folder { found, .. } => found.files.iter().map(|file| file.size).sum(),
            Self::Stored(stored) => (stored.chunks + 1) * CHUNK_BYTES,
        }
    }

    /// The size of its other files.
    pub fn asset_bytes(&self) -> u64 {
        match self {
            Self::Folder { found, .. } => found.assets.iter().map(|file| file.size).sum(),
            Self::Stored(stored) => stored.bundled_bytes,
        }
    }

    /// Returns `None` when the skill cannot be used, which `problems` then explains.
    pub fn load(&self, problems: &mut Problems) -> Result<Option<LoadedSkill>> {
        match self {
            Self::Folder { found, bundle, last_good } => {
                match (load_folder(found, *bundle, problems), last_good) {
                    (None, Some(stored)) => stored.load(problems),
                    (loaded, _) => Ok(loaded),
                }
            }
            Self::Stored(stored) => stored.load(problems),
        }
    }
}

fn load_folder(found: &FoundSkill, with_bundle: bool, problems: &mut Problems) -> Option<LoadedSkill> {
    let placement = found.placement.clone();
    if placement.kind == Kind::Document {
        let parsed = load::document(found, problems)?;
        let documents = vec![parsed.document];
        return Some(LoadedSkill {
            skill: parsed.skill,
            documents,
            bundle: Vec::new(),
            scripts: Vec::new(),
            placement,
        });
    }
    let parsed = load::skill(found, problems)?;
    let mut documents = vec![parsed.document];
    documents.extend(load::supporting(found, problems));
    let bundle = if with_bundle { load::bundle(found, &documents, problems) } else { Vec::new() };
    Some(LoadedSkill { skill: parsed.skill, documents, bundle, scripts: load::scripts(found), placement })
}

impl<'a> StoredSkill<'a> {
    pub fn new(id: String, index: &'a Reader, number: u32, placement: Placement) -> Result<Self> {
        let chunks = index.store.files(number)?.iter().map(|file| u64::from(file.chunks)).sum();
        let bundled_bytes = index.store.bundle(number)?.iter().map(|entry| entry.bytes).sum();
        Ok(Self { id, index, number, placement, chunks, bundled_bytes })
    }

    fn load(&self, problems: &mut Problems) -> Result<Option<LoadedSkill>> {
        let store = &self.index.store;
        let Some(parsed) = self.index.reparse_skill(self.number, &self.id, problems)? else {
            return Ok(None);
        };
        let mut documents = vec![parsed.document];
        let entries = store.bundle(self.number)?;
        let mut bundle =
            entries.into_iter().map(|entry| store.bundled_file(entry)).collect::<Result<Vec<_>>>()?;
        for file in store.files(self.number)?.iter().skip(1) {
            if let Some(document) = self.index.reparse_supporting(file, &self.id, problems)? {
                documents.push(document);
            } else if let Some(bundled) = bundle.iter_mut().find(|bundled| bundled.path == file.path)
                && bundled.content.is_none()
            {
                // The bundle relied on the text that is now left out, so it takes the bytes itself.
                bundled.content = Some(store.file_text(file)?.into_bytes());
            }
        }
        let (scripts, placement) = (store.scripts(self.number)?, self.placement.clone());
        Ok(Some(LoadedSkill { skill: parsed.skill, documents, bundle, scripts, placement }))
    }
}
