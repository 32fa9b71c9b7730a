//! Picks a set from the candidates, and brings its overlap with each rival under the limit.

use super::candidates::{Claim, TriggerCandidate};
use crate::analysis::triggers::{
    Calibrator, MAX_TRIGGERS, MIN_CONVERSATIONAL, MIN_TECHNICAL, MIN_TRIGGERS, replacement,
};
use crate::math::Jaccard;
use crate::text::{Tier, words};

pub struct Selection {
    pub chosen: Vec<TriggerCandidate>,
    pub overflow: Vec<TriggerCandidate>,
}

/// A trigger that gave way, and what took its place.
pub type Swap = (String, Option<String>);

impl Selection {
    /// Takes three technical terms and two template phrases, and then one of each tier in turn.
    pub fn new(technical: Vec<TriggerCandidate>, conversational: Vec<TriggerCandidate>) -> Self {
        let (templates, others): (Vec<_>, Vec<_>) =
            conversational.into_iter().partition(TriggerCandidate::is_template);
        let first_templates = templates.len().min(MIN_CONVERSATIONAL);
        let mut technical = technical.into_iter();
        let mut conversational = templates.into_iter().chain(others).peekable();
        let mut chosen: Vec<TriggerCandidate> = technical.by_ref().take(MIN_TECHNICAL).collect();
        chosen.extend(conversational.by_ref().take(first_templates));
        while technical.len() > 0 || conversational.peek().is_some() {
            chosen.extend(technical.next());
            chosen.extend(conversational.next());
        }
        let overflow = chosen.split_off(chosen.len().min(MAX_TRIGGERS));
        chosen.sort_by_key(|candidate| candidate.calibration.tier == Tier::Conversational);
        Self { chosen, overflow }
    }

    /// Keeps all that a person wrote, however many, and fills only the gaps that this leaves.
    ///
    /// `subject` is a candidate that names what the skill is about, where nothing that was written does.
    pub fn around_written(
        technical: Vec<TriggerCandidate>,
        conversational: Vec<TriggerCandidate>,
        subject: Option<&str>,
        least: usize,
    ) -> Self {
        let (chosen, fillers): (Vec<_>, Vec<_>) = technical
            .into_iter()
            .chain(conversational)
            .partition(|candidate| candidate.claim > Claim::Filler || Some(&*candidate.text) == subject);
        let mut selection = Self { chosen, overflow: fillers };
        selection.complete(least);
        selection
    }

    /// Fills a set of under `least` from the spare candidates. Any other gets only a first for an empty tier.
    pub fn complete(&mut self, least: usize) {
        if self.chosen.len() >= least {
            self.fill(Tier::Conversational, 1);
            self.fill(Tier::Technical, 1);
        } else {
            self.fill(Tier::Conversational, MIN_CONVERSATIONAL);
            self.fill(Tier::Technical, MIN_TECHNICAL);
            self.fill(Tier::Technical, MIN_TRIGGERS.saturating_sub(self.count(Tier::Conversational)));
            self.fill(Tier::Conversational, MIN_TRIGGERS.saturating_sub(self.count(Tier::Technical)));
        }
        self.chosen.sort_by_key(|candidate| candidate.calibration.tier == Tier::Conversational);
    }

    /// Takes spare candidates of a tier until it has `wanted`. Past the size of a set, only an empty tier gets one.
    fn fill(&mut self, tier: Tier, wanted: usize) {
        while self.count(tier) < wanted
            && (self.chosen.len() < MAX_TRIGGERS || self.count(tier) == 0)
            && let Some(at) = self.overflow.iter().position(|spare| spare.calibration.tier == tier)
        {
            self.chosen.push(self.overflow.remove(at));
        }
    }

    pub fn terms(&self) -> Vec<String> {
        self.chosen.iter().map(TriggerCandidate::term).collect()
    }

    pub fn count(&self, tier: Tier) -> usize {
        self.chosen.iter().filter(|candidate| candidate.calibration.tier == tier).count()
    }
}

/// Brings a selection's overlap with one rival under the limit.
pub struct OverlapReducer<'a> {
    pub calibrator: &'a Calibrator<'a>,
    pub vocabulary: &'a [String],
    /// Counts the skills that have a term.
    pub skills_with: &'a dyn Fn(&str) -> usize,
}

impl OverlapReducer<'_> {
    /// Narrows shared terms while the overlap is over the limit, then drops the most widely held.
    pub fn separate(&self, selection: &mut Selection, theirs: &[&str]) -> Vec<Swap> {
        let is_over = |selection: &Selection| {
            Jaccard::of(&selection.terms(), theirs).exceeds(self.calibrator.policy.jaccard_limit)
        };
        let mut swaps = Vec::new();
        for term in self.replaceable(selection, theirs) {
            let narrower = replacement(&term, self.vocabulary, theirs).map(|text| TriggerCandidate {
                text: text.clone(),
                origin: "a replacement",
                calibration: self.calibrator.score(text),
                claim: Claim::Filler,
            });
            let place = selection.chosen.iter().position(|candidate| candidate.term() == term);
            if let Some((new, at)) = narrower.zip(place).filter(|_| is_over(selection))
                && new.calibration.passes()
                && new.calibration.tier == selection.chosen[at].calibration.tier
                && !selection.terms().contains(&new.term())
            {
                selection.overflow.retain(|spare| spare.term() != new.term());
                swaps.push((term, Some(new.text.clone())));
                selection.chosen[at] = new;
            }
        }
        let mut shared = self.replaceable(selection, theirs);
        shared.sort_by_key(|term| std::cmp::Reverse((self.skills_with)(term)));
        for term in shared {
            let Some(at) = selection
                .chosen
                .iter()
                .position(|candidate| candidate.term() == term)
                .filter(|_| is_over(selection))
            else {
                continue;
            };
            let tier = selection.chosen[at].calibration.tier;
            let spare = selection
                .overflow
                .iter()
                .position(|spare| spare.calibration.tier == tier && !theirs.contains(&spare.term().as_str()));
            let least = if tier == Tier::Technical { MIN_TECHNICAL } else { MIN_CONVERSATIONAL };
            if selection.count(tier) > least {
                selection.chosen.remove(at);
                swaps.push((term, None));
            } else if let Some(spare) = spare {
                selection.chosen[at] = selection.overflow.remove(spare);
                swaps.push((term, Some(selection.chosen[at].text.clone())));
            }
        }
        swaps
    }

    /// The shared terms, but for the skill's own name and those that the ranker sends to it.
    fn replaceable(&self, selection: &Selection, theirs: &[&str]) -> Vec<String> {
        let is_own_name =
            |term: &str| self.calibrator.own_names.iter().any(|name| words(name) == words(term));
        selection
            .chosen
            .iter()
            .filter(|candidate| candidate.claim != Claim::Working)
            .map(TriggerCandidate::term)
            .filter(|term| theirs.contains(&term.as_str()) && !is_own_name(term))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::policy::Policy;

    #[test]
    fn replaces_first_then_drops_and_never_the_own_name() {
        let own = [
            "prometheus",
            "promql",
            "kubernetes",
            "alertmanager",
            "how do I monitor systems",
            "help with monitoring",
            "time-series database",
            "metrics scraping",
        ];
        let theirs = [
            "prometheus",
            "prometheus-operator",
            "promql",
            "kubernetes",
            "servicemonitor",
            "alertmanager",
            "metrics scraping",
        ];
        let vocabulary =
            ["prometheus alerting", "PromQL queries", "container metrics collection"].map(String::from);
        for (name, expected, union) in [
            ("a", ["prometheus > prometheus alerting", "promql > PromQL queries"], 12),
            ("prometheus", ["promql > PromQL queries", "kubernetes > "], 11),
        ] {
            let calibrator =
                Calibrator { policy: &Policy::default(), vocabulary: &[], own_names: [name, name] };
            let chosen = own.map(|text| TriggerCandidate {
                text: text.into(),
                origin: "",
                calibration: calibrator.score(text),
                claim: Claim::Written,
            });
            let mut selection = Selection { chosen: chosen.into(), overflow: Vec::new() };
            assert_eq!(Jaccard::of(&selection.terms(), &theirs), Jaccard { shared: 5, union: 10 });
            let reducer = OverlapReducer {
                calibrator: &calibrator,
                vocabulary: &vocabulary,
                skills_with: &|term| 1 + usize::from(term == "kubernetes"),
            };
            let swaps = reducer
                .separate(&mut selection, &theirs)
                .into_iter()
                .map(|(old, new)| format!("{old} > {}", new.unwrap_or_default()));
            assert_eq!(swaps.collect::<Vec<_>>(), expected);
            assert_eq!(Jaccard::of(&selection.terms(), &theirs), Jaccard { shared: 3, union });
        }
    }
}
