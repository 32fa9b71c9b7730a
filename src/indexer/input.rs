//! Where the pipeline gets a skill from: its folder, or an index that already holds it.

use crate::error::Result;
use crate::math::hash_of;
use crate::reader::Reader;
use crate::skill::discover::{FoundSkill, is_markdown, is_script};
use crate::skill::identity::ContentKey;
use crate::skill::{BundledFile, Document, Kind, Placement, Problems, Script, Skill, load};
use crate::store::keys::content_hash;
use crate::store::{InputKey, SealedEntries};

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
    /// The sealed file has it as it is, under this number.
    Carried {
        found: &'a FoundSkill,
        sealed: &'a SealedEntries<'a>,
        number: u32,
    },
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
    pub files: EntryFiles,
    pub placement: Placement,
    /// Whether its `SKILL.md` gave any warning.
    pub has_notes: bool,
}

pub struct EntryFiles {
    /// Its Markdown, `SKILL.md` first.
    pub documents: Vec<Document>,
    pub bundle: Vec<BundledFile>,
    pub scripts: Vec<Script>,
}

impl EntryFiles {
    /// Adds a skill's other files to its Markdown.
    pub fn read(
        found: &FoundSkill,
        documents: Vec<Document>,
        with_bundle: bool,
        problems: &mut Problems,
    ) -> Self {
        let is_bundled = with_bundle && found.placement.kind == Kind::Skill;
        let bundle = if is_bundled { load::bundle(found, &documents, problems) } else { Vec::new() };
        Self { documents, bundle, scripts: load::scripts(found) }
    }

    pub fn content_key(&self) -> ContentKey {
        let mut key = ContentKey::default();
        self.documents.iter().for_each(|document| key.add_text(&document.path, &document.text));
        for script in &self.scripts {
            key.add_bundled(&script.path, script.executable, Some(script.hash));
        }
        // A skill of only Markdown and scripts has the same hash in a bundle as in any other index.
        for file in self.bundle.iter().filter(|file| !is_markdown_or_script(file)) {
            key.add_bundled(&file.path, file.executable, file.content.as_deref().map(content_hash));
        }
        key
    }

    /// Hashes all that the entry's rows are made from. `hash` is the content key, which covers most of it.
    pub fn input_key(
        &self,
        id: &str,
        hash: &str,
        placement: &Placement,
        model_invocable: bool,
        examples: &[String],
    ) -> InputKey {
        let encodings: Vec<_> = self.documents.iter().map(|document| &document.encoding).collect();
        let bundled = |file: &BundledFile| {
            (file.path.clone(), file.executable, file.content.as_deref().map(content_hash))
        };
        let bundle: Vec<_> =
            self.bundle.iter().filter(|file| is_markdown_or_script(file)).map(bundled).collect();
        let Placement { kind, plugin, kept_from, .. } = placement;
        let all = (id, hash, kind, plugin, kept_from, model_invocable, examples, encodings, bundle);
        hash_of(&[serde_json::json!(all).to_string().as_bytes()])
    }
}

fn is_markdown_or_script(file: &BundledFile) -> bool {
    is_markdown(&file.path) || is_script(&file.path, file.executable)
}

impl SkillInput<'_> {
    pub fn id(&self) -> &str {
        match self {
            Self::Folder { found, .. } | Self::Carried { found, .. } => &found.id,
            Self::Stored(stored) => &stored.id,
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Folder { found, .. } | Self::Carried { found, .. } => found.placement.kind,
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
            Self::Folder { found, .. } | Self::Carried { found, .. } => {
                found.files.iter().map(|file| file.size).sum()
            }
            Self::Stored(stored) => (stored.chunks + 1) * CHUNK_BYTES,
        }
    }

    /// The size of its other files.
    pub fn asset_bytes(&self) -> u64 {
        match self {
            Self::Folder { found, .. } | Self::Carried { found, .. } => {
                found.assets.iter().map(|file| file.size).sum()
            }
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
            Self::Carried { found, sealed, .. } => {
                Ok(load_folder(found, sealed.store.settings.bundle, problems))
            }
        }
    }
}

fn load_folder(found: &FoundSkill, with_bundle: bool, problems: &mut Problems) -> Option<LoadedSkill> {
    let placement = found.placement.clone();
    let read = if placement.kind == Kind::Document { load::document } else { load::skill };
    let parsed = read(found, problems)?;
    let mut documents = vec![parsed.document];
    documents.extend(load::supporting(found, problems));
    let files = EntryFiles::read(found, documents, with_bundle, problems);
    Some(LoadedSkill { skill: parsed.skill, files, placement, has_notes: !parsed.notes.is_empty() })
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
        let files = EntryFiles { documents, bundle, scripts: store.scripts(self.number)? };
        let (placement, has_notes) = (self.placement.clone(), !parsed.notes.is_empty());
        Ok(Some(LoadedSkill { skill: parsed.skill, files, placement, has_notes }))
    }
}
