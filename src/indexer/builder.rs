//! The new file as it fills, and what can only be worked out once every skill is in it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::overlaps::OverlapMatrices;
use super::prepare::PreparedSkill;
use super::sources::SourceList;
use super::{Namesakes, Report};
use crate::error::Result;
use crate::math::{EarlierNeighbours, Vector, Workers, joined};
use crate::skill::copies::{CopyTraits, originals};
use crate::skill::identity::MirrorKey;
use crate::skill::{Kind, Reference, Resolution, Resolver, Source, Unusable, folder_of};
use crate::store::{Entry, EntryPostings, LinkRow, Seal, StoredVector, Writer};

/// What stays in memory of a skill whose text has been written.
struct WrittenSkill {
    id: String,
    name: String,
    plugin: Option<String>,
    declares_domain: bool,
    references: Vec<Reference>,
}

/// Writes skills and documents as they come, and then their copies, domains, links and overlaps.
pub struct IndexBuilder {
    writer: Writer,
    sources: SourceList,
    skills: Vec<WrittenSkill>,
    /// Each skill's triggers.
    triggers: Vec<Vec<String>>,
    /// Each skill's card vector.
    cards: Vec<Vector>,
    /// The nearest cards in the file that skills are carried over from, and their numbers there.
    earlier: EarlierNeighbours,
    /// What tells each skill's copies.
    traits: Vec<CopyTraits>,
    /// Each document's id, and what its copies have in common.
    documents: Vec<(String, MirrorKey)>,
    /// The ids of the entries that were kept from an earlier index.
    stale: Vec<String>,
    chunks: usize,
}

impl IndexBuilder {
    pub fn new(writer: Writer, sources: &[Source], earlier_pairs: Vec<(u32, u32)>) -> Self {
        Self {
            writer,
            sources: SourceList::new(sources),
            skills: Vec::new(),
            triggers: Vec::new(),
            cards: Vec::new(),
            earlier: EarlierNeighbours { numbers: Vec::new(), pairs: earlier_pairs },
            traits: Vec::new(),
            documents: Vec::new(),
            stale: Vec::new(),
            chunks: 0,
        }
    }

    /// The kind and id of each entry.
    pub fn ids(&self) -> Vec<(Kind, &str)> {
        let skills = self.skills.iter().map(|skill| (Kind::Skill, skill.id.as_str()));
        skills.chain(self.documents.iter().map(|(id, _)| (Kind::Document, id.as_str()))).collect()
    }

    /// Puts what has been written into the report.
    pub fn describe(&self, report: &mut Report) {
        report.skills = self.skills.len();
        report.documents = self.documents.len();
        report.chunks = self.chunks;
        report.stale = self.stale.clone();
        report.sources = self.sources.finished();
    }

    /// The different skills that share a name or a folder, which is how agents know them. Copies shadow nothing.
    pub fn namesakes(&self) -> Vec<Namesakes> {
        let originals = originals(&self.traits);
        let mut by_name: BTreeMap<(String, Option<&String>), Vec<usize>> = BTreeMap::new();
        for (number, skill) in self.skills.iter().enumerate() {
            for name in BTreeSet::from([skill.name.to_lowercase(), folder_of(&skill.id).to_lowercase()]) {
                by_name.entry((name, skill.plugin.as_ref())).or_default().push(number);
            }
        }
        let mut groups = Vec::new();
        let mut seen = HashSet::new();
        for ((name, _), skills) in by_name {
            let are_copies = skills.iter().all(|&skill| originals[skill] == originals[skills[0]]);
            let ids: Vec<String> = skills.iter().map(|&skill| self.skills[skill].id.clone()).collect();
            if !are_copies && seen.insert(ids.clone()) {
                groups.push(Namesakes { name, skills: ids });
            }
        }
        groups
    }

    /// Writes the next skill or document. `vectors` has one for each of its texts.
    pub fn add(&mut self, prepared: PreparedSkill, vectors: &[StoredVector]) -> Result<()> {
        let PreparedSkill { mut entry, words, .. } = prepared;
        let (id, name) = (entry.row.id.clone(), entry.row.name.clone());
        entry.placement.source = self.sources.add(entry.placement.source, &id, &entry.row.hash);
        let Entry { row, placement, files, digest, .. } = &entry;
        self.chunks += files.iter().map(|file| file.chunks.len()).sum::<usize>();
        self.stale.extend(placement.kept_from.as_ref().map(|_| id.clone()));
        if placement.kind == Kind::Document {
            self.documents.push((id, digest.mirror_key));
        } else {
            self.cards.push(vectors[0].values.clone());
            self.earlier.numbers.push(match entry.terms.postings {
                EntryPostings::Carried(number) => Some(number),
                EntryPostings::New(_) => None,
            });
            self.traits.push(CopyTraits {
                id: id.clone(),
                name: name.clone(),
                description: row.description.clone(),
                key: digest.mirror_key,
                files: entry.bundle.len().max(files.len() + entry.scripts.len()),
            });
            self.triggers.push(entry.triggers.iter().map(|trigger| trigger.term.clone()).collect());
            self.skills.push(WrittenSkill {
                id,
                name,
                plugin: placement.plugin.clone(),
                declares_domain: digest.declares_domain,
                references: digest.references.clone(),
            });
        }
        self.writer.add_entry(entry, &words, vectors)
    }

    /// A document's domain is the first folder of its id, and its copies are those with the very same text.
    fn finish_documents(&mut self) -> Result<()> {
        let mut firsts = HashMap::new();
        let mut originals = Vec::new();
        for (number, (id, key)) in (0..).zip(&self.documents) {
            originals.push(*firsts.entry(key).or_insert(number));
            let domain = id.split_once('/').map_or("", |(folder, _)| folder);
            self.writer.set_domain(self.skills.len() as u32 + number, domain)?;
        }
        self.writer.set_originals(Kind::Document, &originals);
        Ok(())
    }

    /// Adds sources, copies, domains, links and overlaps, and closes the file.
    pub fn finish(mut self, unusable: &[Unusable], workers: &Workers) -> Result<Seal> {
        for skill in unusable {
            self.writer.add_unusable(skill)?;
        }
        for (number, source) in (0..).zip(&self.sources.finished()) {
            self.writer.add_source(number, source)?;
        }
        self.finish_documents()?;
        let originals = originals(&self.traits);
        self.writer.set_originals(Kind::Skill, &originals);
        let names = self.skills.iter().map(|skill| (skill.id.as_str(), skill.name.as_str()));
        let resolver = Resolver::new(names).with_originals(originals);
        for (number, skill) in (0..).zip(&self.skills) {
            if !skill.declares_domain {
                self.writer.set_domain(number, resolver.folder_domain(number))?;
            }
        }
        let linked = self.write_links(&resolver)?;
        let overlaps = std::thread::scope(|scope| {
            let finding = scope
                .spawn(|| OverlapMatrices::find(&self.triggers, &self.cards, &self.earlier, linked, workers));
            let ended = self.writer.end_entries();
            ended.and(joined(finding))
        })?;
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
