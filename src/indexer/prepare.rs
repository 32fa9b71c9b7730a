//! All the work on one skill that needs no other skill and no vectors.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::examples::OutsideExamples;
use super::input::LoadedSkill;
use crate::error::Result;
use crate::skill::chunk::{self, Card, Window};
use crate::skill::identity::MirrorKey;
use crate::skill::{BundledFile, Document, Skill};
use crate::store::keys::{self, CutsKey, VectorKey};
use crate::store::postings::SkillPostings;
use crate::store::{ChunkedFile, EmbedLevel, Format, Settings, request_key, spellings};

/// A skill that lacks only its vectors.
pub struct PreparedSkill {
    pub skill: Skill,
    pub files: Vec<ChunkedFile>,
    pub bundle: Vec<BundledFile>,
    pub postings: SkillPostings,
    /// The plain words of its card and its `SKILL.md`.
    pub words: foldhash::HashSet<String>,
    /// What to embed: the card, then the chunks that the level covers, then the skill's examples.
    pub texts: Vec<(VectorKey, String)>,
    /// Equal for copies of one skill.
    pub mirror_key: MirrorKey,
}

pub struct Preparer<'a> {
    pub settings: &'a Settings,
    pub examples: &'a OutsideExamples,
    pub window: Window<'a>,
    /// The cuts in earlier files, which spare an unchanged file the tokenizer.
    pub known_cuts: HashMap<CutsKey, Vec<Range<usize>>>,
}

impl Preparer<'_> {
    pub fn prepare(
        &self,
        LoadedSkill { mut skill, documents, bundle }: LoadedSkill,
    ) -> Result<PreparedSkill> {
        let mirror_key = MirrorKey::of(&skill, &documents[0]);
        let mut files =
            documents.into_iter().map(|document| self.chunk(document)).collect::<Result<Vec<_>>>()?;

        let card = Card::of(&skill);
        let passages = files.iter().flat_map(|file| &file.chunks).map(|chunk| chunk.passage.as_str());
        let postings = SkillPostings::new(Format::CURRENT, &card, passages);

        let main_passages = files[0].chunks.iter().map(|chunk| chunk.passage.as_str());
        let words = spellings::words_of([card.text().as_str()].into_iter().chain(main_passages));

        let embedded_files = match self.settings.embed {
            EmbedLevel::Cards => 0,
            EmbedLevel::Skill => 1,
            EmbedLevel::All => files.len(),
        };
        let mut texts = vec![self.keyed(card.text())];
        for chunk in files[..embedded_files].iter_mut().flat_map(|file| &mut file.chunks) {
            texts.push(self.keyed(std::mem::take(&mut chunk.passage)));
        }
        let mut seen = HashSet::new();
        skill.examples.extend_from_slice(self.examples.of(&skill.id));
        skill.examples.retain(|text| text.contains(char::is_alphanumeric) && seen.insert(request_key(text)));
        texts.extend(skill.examples.iter().map(|text| self.keyed(text.clone())));
        Ok(PreparedSkill { skill, files, bundle, postings, words, texts, mirror_key })
    }

    fn keyed(&self, text: String) -> (VectorKey, String) {
        (keys::vector_key(&self.settings.model.fingerprint, self.settings.precision, &text), text)
    }

    fn chunk(&self, document: Document) -> Result<ChunkedFile> {
        let cuts_key = keys::cuts_key(&self.settings.model.fingerprint, document.body_start, &document.text);
        let known =
            self.known_cuts.get(&cuts_key).and_then(|ranges| chunk::label(&document, ranges, &self.window));
        let chunks = match known {
            Some(chunks) => chunks,
            None => chunk::label(&document, &chunk::cut(&document, &self.window)?, &self.window)
                .expect("fresh cuts fit their document"),
        };
        Ok(ChunkedFile { document, cuts_key, chunks })
    }
}
