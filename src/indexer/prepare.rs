//! All the work on one skill that needs no other skill and no new vectors.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use foldhash::HashSet;

use super::examples::OutsideExamples;
use super::input::{LoadedSkill, SkillInput};
use crate::error::Result;
use crate::model::{Embedder, TextSort};
use crate::skill::chunk::{self, Card, Window};
use crate::skill::identity::MirrorKey;
use crate::skill::{Document, Kind, Problems, residue};
use crate::store::keys::{self, CutsKey, VectorKey};
use crate::store::postings::SkillPostings;
use crate::store::spellings::{self, Word};
use crate::store::{
    ChunkedFile, Digest, EmbedLevel, Entry, EntryRow, EntryTerms, Format, Settings, StoredVector, TriggerRow,
};

/// A skill or document that is ready to be written, once its texts have vectors.
pub struct PreparedSkill {
    pub entry: Entry,
    /// The plain words of its name and its `SKILL.md`.
    pub words: HashSet<Word>,
    /// What to embed: the card, then the chunks that the level covers, then the skill's examples.
    pub texts: Vec<KeyedText>,
    /// An entry that is carried over has these in place of `texts`.
    pub carried_vectors: Vec<StoredVector>,
}

pub struct KeyedText {
    pub key: VectorKey,
    pub sort: TextSort,
    pub text: String,
}

pub struct Preparer<'a> {
    pub settings: &'a Settings,
    pub embedder: &'a Embedder,
    pub examples: &'a OutsideExamples,
    pub window: Window<'a>,
    /// The cuts in earlier files, which spare an unchanged file the tokenizer.
    pub known_cuts: HashMap<CutsKey, Vec<Range<usize>>>,
}

impl Preparer<'_> {
    /// Returns `None` when the skill cannot be used, which `problems` then explains.
    pub fn prepare(&self, input: &SkillInput, problems: &mut Problems) -> Result<Option<PreparedSkill>> {
        if let SkillInput::Carried { found, sealed, number } = input {
            let (entry, carried_vectors) = sealed.entry(*number, found.placement.clone())?;
            return Ok(Some(PreparedSkill {
                words: words_of(&entry),
                entry,
                texts: Vec::new(),
                carried_vectors,
            }));
        }
        input.load(problems)?.map(|loaded| self.prepare_afresh(loaded)).transpose()
    }

    fn prepare_afresh(&self, loaded: LoadedSkill) -> Result<PreparedSkill> {
        let LoadedSkill { mut skill, files: read, placement, has_notes } = loaded;
        let hash = read.content_key().to_hex();
        let is_plain = !has_notes && skill.model_invocable && skill.examples.is_empty();
        let examples = self.examples.with_own(&skill.id, std::mem::take(&mut skill.examples));
        let digest = Digest {
            input_key: read.input_key(&skill.id, &hash, &placement, skill.model_invocable, &examples),
            mirror_key: MirrorKey::of(&skill, &read.documents[0]),
            is_plain,
            declares_domain: skill.declared_domain.is_some(),
            references: skill.references.clone(),
        };

        let title = (placement.kind == Kind::Document).then_some(skill.name.as_str());
        let chunked = read.documents.into_iter().map(|document| self.chunk(document, title));
        let mut files = chunked.collect::<Result<Vec<_>>>()?;
        let card = if title.is_some() {
            Card::of_document(&skill, &files[0].document.path)
        } else {
            Card::of(&skill)
        };
        let passages = files.iter().flat_map(|file| &file.chunks).map(|chunk| chunk.passage.as_str());
        let postings = SkillPostings::new(Format::CURRENT, &card, passages);
        // Documents keep out of all that skills are ranked by.
        let postings = if title.is_some() { postings.for_document() } else { postings };

        let embedded_files = match self.settings.embed {
            EmbedLevel::Cards => 0,
            EmbedLevel::Skill => 1,
            EmbedLevel::All => files.len(),
        };
        let chunk_sort = self.embedder.sort_of_chunks(self.settings.precision);
        let mut texts = vec![self.keyed(TextSort::Whole, card.text())];
        for chunk in files[..embedded_files].iter_mut().flat_map(|file| &mut file.chunks) {
            texts.push(self.keyed(chunk_sort, std::mem::take(&mut chunk.passage)));
        }
        texts.extend(examples.iter().map(|text| self.keyed(TextSort::Whole, text.clone())));
        let entry = Entry {
            row: EntryRow::new(&skill, hash),
            placement,
            triggers: TriggerRow::all_of(&skill),
            files,
            bundle: read.bundle,
            scripts: read.scripts,
            terms: EntryTerms::new(postings),
            examples,
            digest,
        };
        Ok(PreparedSkill { words: words_of(&entry), entry, texts, carried_vectors: Vec::new() })
    }

    fn keyed(&self, sort: TextSort, text: String) -> KeyedText {
        let Settings { model, precision, .. } = self.settings;
        KeyedText { key: keys::vector_key(&model.fingerprint, *precision, sort, &text), sort, text }
    }

    fn chunk(&self, document: Document, title: Option<&str>) -> Result<ChunkedFile> {
        let cuts_key = keys::cuts_key(&self.settings.model.fingerprint, document.body_start, &document.text);
        // Release 0.1 cut residue into chunks like any other text, under the same key.
        let is_plain = matches!(residue::blanked(&document.path, &document.text), Cow::Borrowed(_));
        let known = self.known_cuts.get(&cuts_key).filter(|_| is_plain);
        let known = known.and_then(|ranges| chunk::label(&document, title, ranges, &self.window));
        let chunks = match known {
            Some(chunks) => chunks,
            None => chunk::label(&document, title, &chunk::cut(&document, &self.window)?, &self.window)
                .expect("fresh cuts fit their document"),
        };
        Ok(ChunkedFile { document, cuts_key, chunks })
    }
}

/// They come from the entry's rows alone, so that one that is carried over has the same. A document has none.
fn words_of(Entry { row, placement, files, .. }: &Entry) -> HashSet<Word> {
    if placement.kind == Kind::Document {
        return HashSet::default();
    }
    spellings::words_of([row.name.as_str(), &residue::blanked("", &files[0].document.text)].into_iter())
}
