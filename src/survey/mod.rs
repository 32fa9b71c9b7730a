//! A whole library in memory, from its sources or from an index, with what is derived from it.
//!
//! Both ways parse the same text with the same code, so they give the same findings.

mod cards;
mod concepts;
mod links;
mod lookup;
mod member;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use rayon::prelude::*;

pub use self::cards::Cards;
pub use self::concepts::{BRIDGE_TRIGGERS, Concepts};
pub use self::links::{Links, MAX_LINKS, MIN_LINKS};
pub use self::member::Member;
use crate::error::{Error, Result};
use crate::graph::{Resolver, folder_domain, shared_prefix};
use crate::method::Policy;
use crate::overlap::TriggerSets;
use crate::reader::Index;
use crate::record::{Jaccard, Problems, Unusable, hash_of};
use crate::text::spaced_words;
use crate::walk::{Found, FoundSkill, Root, WalkOptions, walk};
use crate::{load, parse};

/// A term that more skills hold is crowded.
const CROWDED: usize = 3;
/// Distinct bodies needed before a word's share of them means anything.
const MIN_BODIES: usize = 20;

/// A library's skills with their triggers and links: what `audit`, `suggest` and `map` work on.
pub struct Survey {
    pub(crate) members: Vec<Member>,
    /// Each with the path of its `SKILL.md`.
    pub(crate) unusable: Vec<(Unusable, PathBuf)>,
    pub(crate) policy: Policy,
    /// Whether the members' paths are files on disk.
    pub(crate) has_sources: bool,
    /// The skills that hold each trigger. Here and in `sets`, only the first of several copies counts.
    pub(crate) holders: BTreeMap<String, Vec<usize>>,
    pub(crate) sets: TriggerSets,
    pub(crate) links: Links,
    /// The ids of the skills to report on; without any, all.
    selected: HashSet<String>,
    concepts: OnceLock<Concepts>,
    broad: OnceLock<HashSet<String>>,
}

impl Survey {
    /// Reads each `SKILL.md` below the roots. It needs no index and no model.
    pub fn of_sources(roots: &[Root], excludes: &[String], policy: Policy) -> Result<Self> {
        let Found { skills: found, mut problems, .. } =
            walk(roots, WalkOptions { excludes, ..WalkOptions::default() })?;
        let read = |found: &FoundSkill| {
            let (mut problems, path) = (Problems::default(), found.files[0].path.clone());
            (
                load::skill(found, &mut problems).map(|parsed| Member::new(parsed, path.clone(), &policy)),
                problems,
                path,
            )
        };
        let (mut members, mut unusable) = (Vec::new(), Vec::new());
        for (member, mut more, path) in found.par_iter().map(read).collect::<Vec<_>>() {
            members.extend(member);
            unusable.extend(more.unusable.pop().map(|skill| (skill, path)));
            problems.extend(more);
        }
        if let Some(first) = problems.unreadable.first() {
            return Err(Error::input(first.path.as_ref(), &first.reason));
        }
        Self::new(members, unusable, policy, true)
    }

    /// Reads the skills that an index holds.
    pub fn of_index(index: &Index, policy: Policy) -> Result<Self> {
        let store = &index.store;
        let read = |(number, id): (usize, String)| {
            let parsed = index.parsed(&id, store.main_file(number as u32)?)?;
            let path = Path::new(&id).join(&parsed.document.path);
            Ok(Member::new(parsed, path, &policy))
        };
        let members = store
            .summaries()?
            .into_par_iter()
            .map(|summary| summary.id)
            .enumerate()
            .map(read)
            .collect::<Result<_>>()?;
        let located = |skill: Unusable| (skill.clone(), Path::new(&skill.id).join(skill.file));
        Self::new(members, store.unusable()?.into_iter().map(located).collect(), policy, false)
    }

    fn new(
        members: Vec<Member>,
        unusable: Vec<(Unusable, PathBuf)>,
        policy: Policy,
        has_sources: bool,
    ) -> Result<Self> {
        if !(0.0..=Jaccard::LIMIT).contains(&policy.jaccard_limit) {
            return Err(Error::Invalid(format!(
                "the Jaccard limit must be from 0 to 0.30, not {}",
                policy.jaccard_limit
            )));
        }
        Ok(Self::assemble(members, unusable, policy, has_sources))
    }

    fn assemble(
        mut members: Vec<Member>,
        unusable: Vec<(Unusable, PathBuf)>,
        policy: Policy,
        has_sources: bool,
    ) -> Self {
        let prefix = members
            .first()
            .zip(members.last())
            .map_or(0, |(first, last)| shared_prefix(first.id(), last.id()));
        let mut holders: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        let (mut seen, mut terms) = (HashSet::new(), Vec::new());
        for (number, member) in members.iter_mut().enumerate() {
            member.number = number;
            member.domain = member
                .skill
                .declared_domain
                .clone()
                .unwrap_or_else(|| folder_domain(member.id(), prefix).to_owned());
            // A mirrored copy is the same skill again, not a rival for its triggers.
            let is_first =
                seen.insert(hash_of(&[member.skill.name.as_bytes(), member.document.text.as_bytes()]));
            let held: Vec<String> =
                member.terms().into_iter().filter(|_| is_first).map(str::to_owned).collect();
            held.iter().for_each(|term| holders.entry(term.clone()).or_default().push(number));
            terms.push(held);
        }
        let links = Links::new(&members, &resolver(&members));
        let (concepts, broad) = (OnceLock::new(), OnceLock::new());
        Self {
            sets: TriggerSets::new(&terms),
            members,
            unusable,
            policy,
            has_sources,
            holders,
            links,
            selected: HashSet::new(),
            concepts,
            broad,
        }
    }

    /// The same library, with these as the members' texts.
    pub(crate) fn with_texts(&self, texts: Vec<String>) -> Result<Self> {
        let read = |(member, text): (&Member, String)| {
            let parsed = parse::skill(member.id(), member.document.path.clone(), text)
                .map_err(|note| Error::input(&member.path, note.message))?;
            Ok(Member::new(parsed, member.path.clone(), &self.policy))
        };
        let members = self.members.par_iter().zip(texts).map(read).collect::<Result<_>>()?;
        Ok(Self::assemble(members, Vec::new(), self.policy.clone(), self.has_sources))
    }

    /// The number of skills that the index lacks, or has another `SKILL.md` for.
    pub fn stale_in(&self, index: &Index) -> Result<usize> {
        let store = &index.store;
        let is_stale = |member: &Member| -> Result<usize> {
            let Some(number) = store.skill_by_id(member.id())? else { return Ok(1) };
            Ok((store.file_text(&store.main_file(number)?)? != member.document.text).into())
        };
        self.members.iter().map(is_stale).sum()
    }

    /// A library with no skills yet.
    pub fn empty(policy: Policy) -> Self {
        Self::assemble(Vec::new(), Vec::new(), policy, false)
    }

    /// A name by which `from` can refer to `target` and no other: its `name`, its folder or its id.
    pub(crate) fn reference_to(&self, from: &Member, target: usize) -> String {
        let (member, resolver) = (&self.members[target], resolver(&self.members));
        let resolves = |name: &&str| resolver.candidates(from.id(), name) == [target as u32];
        [&member.skill.name, member.folder()].into_iter().find(resolves).unwrap_or(member.id()).to_owned()
    }

    /// Whether a skill could name all those that name it, and stay within the limit.
    pub(crate) fn has_room_for_back_links(&self, skill: usize) -> bool {
        self.links.incoming[skill].len() <= MAX_LINKS && self.links.neighbours(skill).len() <= MAX_LINKS
    }

    pub(crate) fn concepts(&self) -> &Concepts {
        self.concepts.get_or_init(|| Concepts::new(self))
    }

    /// The members' numbers, by a key that some may lack.
    pub(crate) fn grouped<K: Ord>(&self, key: impl Fn(&Member) -> Option<K>) -> BTreeMap<K, Vec<usize>> {
        let mut groups: BTreeMap<K, Vec<usize>> = BTreeMap::new();
        for (key, number) in self.members.iter().filter_map(|member| Some((key(member)?, member.number))) {
            groups.entry(key).or_default().push(number);
        }
        groups
    }

    /// The groups of skills whose bodies are the same, but for their names.
    pub(crate) fn duplicate_bodies(&self) -> impl Iterator<Item = Vec<usize>> {
        let groups = self.grouped(|member| (!member.body().trim().is_empty()).then_some(member.body_hash));
        groups.into_values().filter(|skills| skills.len() > 1)
    }

    /// Whether `from` links to `to`, or has its hyphenated name anywhere in its text.
    pub(crate) fn mentions(&self, from: usize, to: usize) -> bool {
        let (own, other) = (&self.members[from], &self.members[to]);
        let is_part = |c: char| c.is_alphanumeric() || c == '-';
        let names = [other.folder(), &other.skill.name];
        let is_theirs = |word: &str| {
            word.contains('-') && names.contains(&word) && word != own.folder() && word != own.skill.name
        };
        self.links.names(from, to) || own.document.text.split(|c| !is_part(c)).any(is_theirs)
    }

    pub(crate) fn holder_count(&self, term: &str) -> usize {
        self.holders.get(term).map_or(0, Vec::len)
    }

    pub(crate) fn is_crowded(&self, term: &str) -> bool {
        self.holder_count(term) > CROWDED
    }

    /// Whether a trigger of this library is one plain word that over a fifth of the bodies use.
    pub(crate) fn is_broad(&self, term: &str) -> bool {
        let find = || {
            let words: Vec<&str> = self
                .holders
                .keys()
                .map(String::as_str)
                .filter(|term| term.chars().all(char::is_alphabetic))
                .collect();
            let (counts, bodies) = self.bodies_holding(&words);
            words
                .into_iter()
                .zip(counts)
                .filter(|&(_, count)| is_broad_share(count, bodies))
                .map(|(word, _)| word.to_owned())
                .collect()
        };
        self.broad.get_or_init(find).contains(term)
    }

    /// For each phrase, the number of distinct bodies that contain it; and the number of distinct bodies.
    pub(crate) fn bodies_holding(&self, phrases: &[&str]) -> (Vec<usize>, usize) {
        let distinct: HashMap<[u8; 16], &Member> =
            self.members.iter().rev().map(|member| (member.body_hash, member)).collect();
        let mut counts = vec![0; phrases.len()];
        if let Ok(finder) = AhoCorasick::new(phrases.iter().map(|phrase| spaced_words(phrase))) {
            for member in distinct.values() {
                let found: foldhash::HashSet<usize> = finder
                    .find_overlapping_iter(member.body_words())
                    .map(|found| found.pattern().as_usize())
                    .collect();
                found.into_iter().for_each(|phrase| counts[phrase] += 1);
            }
        }
        (counts, distinct.len())
    }

    pub(crate) fn jaccard(&self, a: usize, b: usize) -> Jaccard {
        Jaccard::of(&self.members[a].terms(), &self.members[b].terms())
    }

    /// The triggers that both hold, and those that only `a` does.
    pub(crate) fn split_terms(&self, a: usize, b: usize) -> (Vec<&str>, Vec<&str>) {
        let theirs = self.members[b].terms();
        self.members[a].terms().into_iter().partition(|term| theirs.contains(term))
    }
}

pub fn is_broad_share(holding: usize, bodies: usize) -> bool {
    bodies >= MIN_BODIES && 5 * holding > bodies
}

fn resolver(members: &[Member]) -> Resolver<'_> {
    Resolver::new(members.iter().map(|member| (member.id(), member.skill.name.as_str())))
}
