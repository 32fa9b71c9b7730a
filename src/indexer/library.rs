//! The new file as it fills, and what can only be worked out once every skill is in it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::Namesakes;
use super::overlaps::Overlaps;
use super::prepare::Prepared;
use crate::error::Result;
use crate::math::{Vector, Workers};
use crate::skill::identity::MirrorKey;
use crate::skill::{Reference, Resolver, Unusable, folder_domain, folder_of, shared_prefix};
use crate::store::{LinkRow, NewSkill, StoredVector, Writer};

struct Member {
    id: String,
    name: String,
    has_domain: bool,
    original: u32,
    references: Vec<Reference>,
}

pub struct Library {
    writer: Writer,
    members: Vec<Member>,
    triggers: Vec<Vec<String>>,
    cards: Vec<Vector>,
    /// The first skill with each content.
    originals: HashMap<MirrorKey, u32>,
    pub chunks: usize,
}

impl Library {
    pub fn new(writer: Writer) -> Self {
        Self {
            writer,
            members: Vec::new(),
            triggers: Vec::new(),
            cards: Vec::new(),
            originals: HashMap::new(),
            chunks: 0,
        }
    }

    pub fn ids(&self) -> Vec<&str> {
        self.members.iter().map(|member| member.id.as_str()).collect()
    }

    /// Agents know a skill by its name or by its folder. Copies of one skill shadow nothing.
    pub fn namesakes(&self) -> Vec<Namesakes> {
        let mut by_name: BTreeMap<String, Vec<&Member>> = BTreeMap::new();
        for member in &self.members {
            for name in BTreeSet::from([member.name.to_lowercase(), folder_of(&member.id).to_lowercase()]) {
                by_name.entry(name).or_default().push(member);
            }
        }
        by_name.retain(|_, members| members.iter().any(|member| member.original != members[0].original));
        let ids = |members: Vec<&Member>| members.iter().map(|member| member.id.clone()).collect();
        let (groups, mut seen) = (
            by_name.into_iter().map(|(name, members)| Namesakes { name, skills: ids(members) }),
            HashSet::new(),
        );
        groups.filter(|group| seen.insert(group.skills.clone())).collect()
    }

    pub fn add(&mut self, prepared: Prepared, vectors: &[StoredVector]) -> Result<()> {
        let Prepared { skill, files, bundle, postings, content, .. } = prepared;
        let original = *self.originals.entry(content).or_insert(self.members.len() as u32);
        self.writer.add_skill(NewSkill {
            skill: &skill,
            files: &files,
            bundle: &bundle,
            postings,
            vectors,
            original,
        })?;
        self.chunks += files.iter().map(|file| file.chunks.len()).sum::<usize>();
        self.cards.push(vectors[0].values.clone());
        self.triggers.push(skill.triggers.into_iter().map(|trigger| trigger.term).collect());
        self.members.push(Member {
            id: skill.id,
            name: skill.name,
            has_domain: skill.declared_domain.is_some(),
            original,
            references: skill.references,
        });
        Ok(())
    }

    /// Adds domains, links and overlaps, and closes the file.
    pub fn finish(self, unusable: &[Unusable], workers: &Workers) -> Result<()> {
        unusable.iter().try_for_each(|skill| self.writer.add_unusable(skill))?;
        if let (Some(first), Some(last)) = (self.members.first(), self.members.last()) {
            let prefix = shared_prefix(&first.id, &last.id);
            for (skill, member) in (0..).zip(&self.members).filter(|(_, member)| !member.has_domain) {
                self.writer.set_domain(skill, folder_domain(&member.id, prefix))?;
            }
        }
        let links = self.links();
        links.iter().try_for_each(|link| self.writer.add_link(link))?;
        let linked = links.iter().filter_map(|link| Some((link.skill, link.target?))).collect();
        let overlaps = Overlaps::find(&self.triggers, &self.cards, linked, workers)?;
        overlaps.iter().try_for_each(|overlap| self.writer.add_overlap(&overlap))?;
        overlaps.cuts.iter().try_for_each(|&(skill, omitted)| self.writer.add_overlap_cut(skill, omitted))?;
        self.writer.finish()
    }

    fn links(&self) -> Vec<LinkRow<'_>> {
        let resolver =
            Resolver::new(self.members.iter().map(|member| (member.id.as_str(), member.name.as_str())));
        let mut links = Vec::new();
        for (skill, member) in (0..).zip(&self.members) {
            for reference in &member.references {
                let target = match resolver.candidates(&member.id, &reference.text) {
                    &[only] => Some(only),
                    _ => None,
                };
                if !reference.tentative || target.is_some_and(|target| target != skill) {
                    links.push(LinkRow { skill, reference, target });
                }
            }
        }
        links
    }
}
