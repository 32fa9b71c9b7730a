//! The new file as it fills, and what can only be worked out once every skill is in it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::Namesakes;
use super::overlaps::OverlapMatrices;
use super::prepare::PreparedSkill;
use crate::error::Result;
use crate::math::{Vector, Workers};
use crate::skill::identity::MirrorKey;
use crate::skill::{Reference, Resolution, Resolver, Unusable, folder_of};
use crate::store::{LinkRow, NewSkill, StoredVector, Writer};

/// What stays in memory of a skill whose text has been written.
struct WrittenSkill {
    id: String,
    name: String,
    declares_domain: bool,
    /// The number of the first skill that it is a copy of, or its own.
    original: u32,
    references: Vec<Reference>,
}

/// Writes skills as they come, and then their domains, links and overlaps.
pub struct IndexBuilder {
    writer: Writer,
    skills: Vec<WrittenSkill>,
    /// Each skill's triggers.
    triggers: Vec<Vec<String>>,
    /// Each skill's card vector.
    cards: Vec<Vector>,
    /// The first of each set of copies.
    originals: HashMap<MirrorKey, u32>,
    /// The number of chunks written.
    pub chunks: usize,
}

impl IndexBuilder {
    pub fn new(writer: Writer) -> Self {
        Self {
            writer,
            skills: Vec::new(),
            triggers: Vec::new(),
            cards: Vec::new(),
            originals: HashMap::new(),
            chunks: 0,
        }
    }

    pub fn ids(&self) -> Vec<&str> {
        self.skills.iter().map(|skill| skill.id.as_str()).collect()
    }

    /// The different skills that share a name or a folder, which is how agents know them. Copies shadow nothing.
    pub fn namesakes(&self) -> Vec<Namesakes> {
        let mut by_name: BTreeMap<String, Vec<&WrittenSkill>> = BTreeMap::new();
        for skill in &self.skills {
            for name in BTreeSet::from([skill.name.to_lowercase(), folder_of(&skill.id).to_lowercase()]) {
                by_name.entry(name).or_default().push(skill);
            }
        }
        let mut groups = Vec::new();
        let mut seen = HashSet::new();
        for (name, skills) in by_name {
            let are_copies = skills.iter().all(|skill| skill.original == skills[0].original);
            let ids: Vec<String> = skills.iter().map(|skill| skill.id.clone()).collect();
            if !are_copies && seen.insert(ids.clone()) {
                groups.push(Namesakes { name, skills: ids });
            }
        }
        groups
    }

    /// Writes the next skill. `vectors` has one for each of its texts.
    pub fn add(&mut self, prepared: PreparedSkill, vectors: &[StoredVector]) -> Result<()> {
        let PreparedSkill { skill, files, bundle, postings, words, mirror_key, .. } = prepared;
        let original = *self.originals.entry(mirror_key).or_insert(self.skills.len() as u32);
        let (vectors, example_vectors) = vectors.split_at(vectors.len() - skill.examples.len());
        for (text, vector) in skill.examples.iter().zip(example_vectors) {
            self.writer.add_example(self.skills.len() as u32, text, vector)?;
        }
        self.writer.add_skill(NewSkill {
            skill: &skill,
            files: &files,
            bundle: &bundle,
            postings,
            words,
            vectors,
            original,
        })?;
        self.chunks += files.iter().map(|file| file.chunks.len()).sum::<usize>();
        self.cards.push(vectors[0].values.clone());
        self.triggers.push(skill.triggers.into_iter().map(|trigger| trigger.term).collect());
        self.skills.push(WrittenSkill {
            id: skill.id,
            name: skill.name,
            declares_domain: skill.declared_domain.is_some(),
            original,
            references: skill.references,
        });
        Ok(())
    }

    /// Adds domains, links and overlaps, and closes the file.
    pub fn finish(self, unusable: &[Unusable], workers: &Workers) -> Result<()> {
        for skill in unusable {
            self.writer.add_unusable(skill)?;
        }
        let resolver =
            Resolver::new(self.skills.iter().map(|skill| (skill.id.as_str(), skill.name.as_str())));
        for (number, skill) in (0..).zip(&self.skills) {
            if !skill.declares_domain {
                self.writer.set_domain(number, resolver.folder_domain(number))?;
            }
        }
        let linked = self.write_links(&resolver)?;
        let overlaps = OverlapMatrices::find(&self.triggers, &self.cards, linked, workers)?;
        for overlap in overlaps.rows() {
            self.writer.add_overlap(&overlap)?;
        }
        for &(skill, omitted) in &overlaps.cuts {
            self.writer.add_overlap_cut(skill, omitted)?;
        }
        self.writer.finish()
    }

    /// Writes a row for each reference, and returns the pairs of skills that they link.
    fn write_links(&self, resolver: &Resolver) -> Result<Vec<(u32, u32)>> {
        let mut linked = Vec::new();
        for (number, skill) in (0..).zip(&self.skills) {
            for reference in &skill.references {
                let target = match resolver.resolve(number, reference) {
                    Resolution::Link(target) | Resolution::Faulty(&[target]) => Some(target),
                    Resolution::Faulty(_) => None,
                    Resolution::NotASkill => continue,
                };
                self.writer.add_link(&LinkRow { skill: number, reference, target })?;
                linked.extend(target.map(|target| (number, target)));
            }
        }
        Ok(linked)
    }
}
