//! All the work on one skill that needs no other skill and no vectors.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::examples::OutsideExamples;
use super::input::LoadedSkill;
use crate::error::Result;
use crate::skill::chunk::{self, Card, Window};
use crate::skill::discover::{is_markdown, is_script};
use crate::skill::identity::{ContentKey, MirrorKey};
use crate::skill::{BundledFile, Document, Kind, Placement, Script, Skill, residue};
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
    pub scripts: Vec<Script>,
    pub placement: Placement,
    /// A hash of all its files.
    pub hash: String,
}

pub struct Preparer<'a> {
    pub settings: &'a Settings,
    pub examples: &'a OutsideExamples,
    pub window: Window<'a>,
    /// The cuts in earlier files, which spare an unchanged file the tokenizer.
    pub known_cuts: HashMap<CutsKey, Vec<Range<usize>>>,
}

impl Preparer<'_> {
    pub fn prepare(&self, loaded: LoadedSkill) -> Result<PreparedSkill> {
        let hash = content_key(&loaded).to_hex();
        let LoadedSkill { mut skill, documents, bundle, scripts, placement } = loaded;
        let title = (placement.kind == Kind::Document).then_some(skill.name.as_str());
        let mirror_key = MirrorKey::of(&skill, &documents[0]);
        let mut files =
            documents.into_iter().map(|document| self.chunk(document, title)).collect::<Result<Vec<_>>>()?;

        let card = if title.is_some() {
            Card::of_document(&skill, &files[0].document.path)
        } else {
            Card::of(&skill)
        };
        let passages = files.iter().flat_map(|file| &file.chunks).map(|chunk| chunk.passage.as_str());
        let postings = SkillPostings::new(Format::CURRENT, &card, passages);

        // Documents keep out of all that skills are ranked by.
        let (postings, words) = if title.is_some() {
            (postings.for_document(), Default::default())
        } else {
            let main_passages = files[0].chunks.iter().map(|chunk| chunk.passage.as_str());
            (postings, spellings::words_of([card.text().as_str()].into_iter().chain(main_passages)))
        };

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
        Ok(PreparedSkill {
            skill,
            files,
            bundle,
            postings,
            words,
            texts,
            mirror_key,
            scripts,
            placement,
            hash,
        })
    }

    fn keyed(&self, text: String) -> (VectorKey, String) {
        (keys::vector_key(&self.settings.model.fingerprint, self.settings.precision, &text), text)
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

fn content_key(LoadedSkill { documents, bundle, scripts, .. }: &LoadedSkill) -> ContentKey {
    let mut key = ContentKey::default();
    documents.iter().for_each(|document| key.add_text(&document.path, &document.text));
    scripts.iter().for_each(|script| key.add_bundled(&script.path, script.executable, Some(script.hash)));
    // A skill of only Markdown and scripts has the same hash in a bundle as in any other index.
    for file in
        bundle.iter().filter(|file| !is_markdown(&file.path) && !is_script(&file.path, file.executable))
    {
        key.add_bundled(&file.path, file.executable, file.content.as_deref().map(keys::content_hash));
    }
    key
}
