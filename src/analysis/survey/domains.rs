//! The terms of each domain, by which a skill that bridges two domains is judged.

use std::collections::{BTreeMap, HashMap};

use super::{Member, PhraseFinder, Survey};
use crate::text::{spaced_words, template_subject};

/// The triggers that a bridge needs for each domain that it joins.
pub const BRIDGE_TRIGGERS: usize = 2;

/// Each term with the one skill that has it, or `None` if it is configured or several have it.
/// A skill cannot show that it speaks to a domain with a term that only it has.
type TermOwners = BTreeMap<String, Option<usize>>;

/// A domain's terms: the configured ones, or else the telling triggers of its skills.
pub struct DomainTerms {
    finder: PhraseFinder,
    /// The owner of each of the finder's phrases.
    owners: Vec<Option<usize>>,
    /// The terms that are worth suggesting, which template phrases are not.
    technical: TermOwners,
}

impl DomainTerms {
    fn new(mut terms: TermOwners) -> Self {
        let spaced = terms.iter().map(|(term, &owner)| (spaced_words(term), owner));
        let (phrases, owners): (Vec<String>, _) =
            spaced.filter(|(phrase, _)| !phrase.trim().is_empty()).unzip();
        terms.retain(|term, _| template_subject(term).is_none());
        Self { finder: PhraseFinder::new(&phrases), owners, technical: terms }
    }

    /// The number of the skill's triggers that contain one of the terms.
    pub fn triggers_of(&self, member: &Member) -> usize {
        let has_a_term = |trigger: &&str| {
            let found = self.finder.found_in(&spaced_words(trigger));
            found.into_iter().any(|phrase| self.owners[phrase] != Some(member.number))
        };
        member.terms().into_iter().filter(has_a_term).count()
    }

    /// The terms that the skill could use, in order, and their number.
    pub fn suggestions_for(&self, member: &Member) -> (impl Iterator<Item = &String>, usize) {
        let only_its_own = Some(member.number);
        let own = member.terms().into_iter().filter(|term| self.technical.get(*term) == Some(&only_its_own));
        let count = self.technical.len() - own.count();
        (self.technical.iter().filter(move |(_, owner)| **owner != only_its_own).map(|(term, _)| term), count)
    }
}

impl Survey {
    /// For a skill that declares bridges, its own domain and each that it joins, with their terms.
    pub fn bridged_domains(&self, member: &Member) -> Vec<(String, &DomainTerms)> {
        let domains = member.bridged_domains().into_iter();
        domains
            .map(|domain| {
                let terms = &self.domain_terms.get_or_init(|| self.terms_of_bridged_domains())[&domain];
                (domain, terms)
            })
            .collect()
    }

    fn terms_of_bridged_domains(&self) -> HashMap<String, DomainTerms> {
        let bridged = self.members.iter().flat_map(Member::bridged_domains);
        let mut domains: HashMap<String, TermOwners> =
            bridged.map(|domain| (domain, TermOwners::new())).collect();
        for member in &self.members {
            let Some(terms) = domains.get_mut(&member.domain) else { continue };
            for term in member.terms() {
                if !self.policy.is_generic(term) && !self.is_broad(term) {
                    terms
                        .entry(term.to_owned())
                        .and_modify(|owner| *owner = None)
                        .or_insert(Some(member.number));
                }
            }
        }
        for (domain, configured) in &self.policy.domains {
            if let Some(terms) = domains.get_mut(domain) {
                *terms = configured.iter().map(|term| (term.clone(), None)).collect();
            }
        }
        domains.into_iter().map(|(domain, terms)| (domain, DomainTerms::new(terms))).collect()
    }
}

impl Member {
    fn bridged_domains(&self) -> Vec<String> {
        let mut domains = self.bridges();
        if !domains.is_empty() {
            domains.insert(0, self.domain.clone());
        }
        domains
    }
}
