//! All the work on one skill that needs no other skill and no vectors.

use std::collections::HashMap;
use std::ops::Range;

use super::source::Loaded;
use crate::error::Result;
use crate::skill::chunk::{self, Card, Window};
use crate::skill::identity::MirrorKey;
use crate::skill::{BundledFile, Document, Skill};
use crate::store::keys::{self, CutsKey, VectorKey};
use crate::store::postings::SkillPostings;
use crate::store::{ChunkedFile, EmbedLevel, Format, Settings};

pub struct Prepared {
    pub skill: Skill,
    pub files: Vec<ChunkedFile>,
    pub bundle: Vec<BundledFile>,
    pub postings: SkillPostings,
    /// What to embed: the card, then the chunks that the level covers.
    pub texts: Vec<(VectorKey, String)>,
    /// Equal for copies of one skill.
    pub content: MirrorKey,
}

pub struct Preparer<'a> {
    pub settings: &'a Settings,
    pub window: Window<'a>,
    pub known_cuts: HashMap<CutsKey, Vec<Range<usize>>>,
}

impl Preparer<'_> {
    pub fn prepare(&self, Loaded { skill, documents, bundle }: Loaded) -> Result<Prepared> {
        let content = MirrorKey::of(&skill, &documents[0]);
        let mut files =
            documents.into_iter().map(|document| self.chunk(document)).collect::<Result<Vec<_>>>()?;

        let card = Card::of(&skill);
        let passages = files.iter().flat_map(|file| &file.chunks).map(|chunk| chunk.passage.as_str());
        let postings = SkillPostings::new(Format::CURRENT, &card, passages);

        let embedded_files = match self.settings.embed {
            EmbedLevel::Cards => 0,
            EmbedLevel::Skill => 1,
            EmbedLevel::All => files.len(),
        };
        let passages = files[..embedded_files]
            .iter_mut()
            .flat_map(|file| &mut file.chunks)
            .map(|chunk| std::mem::take(&mut chunk.passage));
        let texts = [card.text()]
            .into_iter()
            .chain(passages)
            .map(|text| {
                (keys::vector_key(&self.settings.model.fingerprint, self.settings.precision, &text), text)
            })
            .collect();
        Ok(Prepared { skill, files, bundle, postings, texts, content })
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
