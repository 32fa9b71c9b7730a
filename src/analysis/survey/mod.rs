//! A whole library in memory, from its sources or from an index, with what is derived from it.
//!
//! Both ways parse the same text with the same code, so they give the same findings.

mod bodies;
mod cards;
mod concepts;
mod domains;
mod links;
mod listed;
mod lookup;
mod member;
mod phrases;
mod read;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::OnceLock;

pub use self::bodies::is_broad_share;
pub use self::cards::CardVectors;
pub use self::concepts::Concepts;
pub use self::domains::BRIDGE_TRIGGERS;
use self::domains::DomainTerms;
pub use self::links::{BrokenLink, Links, MAX_LINKS, MIN_LINKS};
pub use self::member::Member;
pub use self::phrases::PhraseFinder;
use crate::analysis::policy::Policy;
use crate::error::{Failure, Result};
use crate::math::{Jaccard, TriggerSets};
use crate::skill::copies::{self, CopyTraits};
use crate::skill::{Resolver, Unusable};

/// A trigger that more skills than this have is crowded: it fires them all, so it chooses none.
const CROWDED: usize = 3;

/// A library's skills with their triggers and links: what `audit`, `suggest` and `map` work on.
pub struct Survey {
    /// The skills in order of id. A skill's place here is its number throughout the analysis.
    pub members: Vec<Member>,
    /// The skills that cannot be read, each with the path of its `SKILL.md`.
    pub unusable: Vec<(Unusable, PathBuf)>,
    pub policy: Policy,
    /// Whether the members' paths are files on disk.
    pub has_sources: bool,
    /// The skills that have each trigger. Here and in `sets`, only the first of several copies counts.
    pub postings: BTreeMap<String, Vec<usize>>,
    pub sets: TriggerSets,
    pub links: Links,
    pub resolver: Resolver,
    /// The ids of the skills to report on; without any, all.
    selected: HashSet<String>,
    concepts: OnceLock<Concepts>,
    broad: OnceLock<HashSet<String>>,
    domain_terms: OnceLock<HashMap<String, DomainTerms>>,
}

impl Survey {
    fn new(
        members: Vec<Member>,
        unusable: Vec<(Unusable, PathBuf)>,
        policy: Policy,
        has_sources: bool,
    ) -> Result<Self> {
        if !(0.0..=Jaccard::LIMIT).contains(&policy.jaccard_limit) {
            return Err(Failure::invalid(format!(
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
        let traits = members.iter().map(|member| CopyTraits::new(&member.skill, member.mirror_key, 1));
        let leaders = copies::originals(&traits.collect::<Vec<_>>());
        // Mirrors and translations count as copies from here on.
        for (number, &leader) in leaders.iter().enumerate() {
            members[number].mirror_key = members[leader as usize].mirror_key;
        }
        bodies::join_clones(&mut members);
        let resolver = Resolver::new(members.iter().map(|member| (member.id(), member.skill.name.as_str())))
            .with_originals(leaders);
        let mut postings: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        let mut trigger_sets = vec![Vec::new(); members.len()];
        let mut originals = HashSet::new();
        for (number, member) in members.iter_mut().enumerate() {
            member.number = number;
            member.domain = match &member.skill.declared_domain {
                Some(domain) => domain.clone(),
                None => resolver.folder_domain(number as u32).to_owned(),
            };
            // A mirrored copy is the same skill again, not a rival for its triggers.
            if originals.insert(member.mirror_key) {
                for term in member.terms() {
                    postings.entry(term.to_owned()).or_default().push(number);
                    trigger_sets[number].push(term.to_owned());
                }
            }
        }
        Self {
            sets: TriggerSets::new(&trigger_sets),
            links: Links::new(&members, &resolver),
            members,
            unusable,
            policy,
            has_sources,
            postings,
            resolver,
            selected: HashSet::new(),
            concepts: OnceLock::new(),
            broad: OnceLock::new(),
            domain_terms: OnceLock::new(),
        }
    }

    /// A library with no skills yet.
    pub fn empty(policy: Policy) -> Self {
        Self::assemble(Vec::new(), Vec::new(), policy, false)
    }

    /// A name by which `from` can refer to `target` and no other: its `name`, its folder or its id.
    pub fn reference_to(&self, from: &Member, target: usize) -> String {
        let member = &self.members[target];
        let resolves = |name: &&str| self.resolver.candidates(from.id(), name) == [target as u32];
        [&member.skill.name, member.folder()].into_iter().find(resolves).unwrap_or(member.id()).to_owned()
    }

    /// Whether a skill could name all those that name it, and stay within the limit.
    pub fn has_room_for_back_links(&self, skill: usize) -> bool {
        self.links.incoming[skill].len() <= MAX_LINKS && self.links.neighbours(skill).len() <= MAX_LINKS
    }

    pub fn concepts(&self) -> &Concepts {
        self.concepts.get_or_init(|| Concepts::new(self))
    }

    /// The members' numbers, by a key that some may lack.
    pub fn grouped<K: Ord>(&self, key: impl Fn(&Member) -> Option<K>) -> BTreeMap<K, Vec<usize>> {
        let mut groups: BTreeMap<K, Vec<usize>> = BTreeMap::new();
        for member in &self.members {
            if let Some(key) = key(member) {
                groups.entry(key).or_default().push(member.number);
            }
        }
        groups
    }

    /// Whether `from` links to `to`, or has its hyphenated name anywhere in its text.
    pub fn mentions(&self, from: usize, to: usize) -> bool {
        if self.links.names(from, to) {
            return true;
        }
        let own = &self.members[from];
        let mut words = own.document.text.split(|c: char| !c.is_alphanumeric() && c != '-');
        words.any(|word| word.contains('-') && self.members[to].is_called(word) && !own.is_called(word))
    }

    pub fn skills_with_trigger(&self, term: &str) -> usize {
        self.postings.get(term).map_or(0, Vec::len)
    }

    pub fn is_crowded(&self, term: &str) -> bool {
        self.skills_with_trigger(term) > CROWDED
    }

    pub fn jaccard(&self, a: usize, b: usize) -> Jaccard {
        Jaccard::of(&self.members[a].terms(), &self.members[b].terms())
    }

    pub fn overlap_too_much(&self, a: usize, b: usize) -> bool {
        self.jaccard(a, b).exceeds(self.policy.jaccard_limit)
    }

    /// The number of pairs that declare a link and overlap by more than the limit.
    pub fn linked_overlaps(&self) -> usize {
        let declared = self.links.pairs().filter(|&(a, b, _)| self.links.declared_between(a, b));
        declared.filter(|&(a, b, _)| self.overlap_too_much(a, b)).count()
    }

    /// Returns the triggers that both have, and those that only `a` has.
    pub fn split_terms(&self, a: usize, b: usize) -> (Vec<&str>, Vec<&str>) {
        let theirs = self.members[b].terms();
        self.members[a].terms().into_iter().partition(|term| theirs.contains(term))
    }
}
