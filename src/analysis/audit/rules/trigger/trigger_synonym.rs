use std::collections::BTreeSet;

use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::audit::synonyms::near_pairs;
use crate::analysis::survey::{CardVectors, Survey};
use crate::analysis::triggers::echoes_slug;
use crate::error::Result;
use crate::math::simd::cosine;
use crate::math::{Vector, quantise};
use crate::model::{ModelOptions, Role};
use crate::reader::Reader;
use crate::text::{template_subject, terms};

pub const RULE: Rule = Rule {
    id: "trigger-synonym",
    severity: Severity::Warning,
    scope: Scope::All,
    summary: "A trigger means the same as another skill's, in other words.",
    reason: "Jaccard overlap sees only equal text, but a router that embeds requests confuses these just \
        as much. It is a warning if the skills are otherwise alike and unlinked, and else info.",
    bad: "\
# photos
metadata:
  triggers: how do i resize a photo
# media
metadata:
  triggers: how do i resize an image",
    good: "\
# photos
metadata:
  triggers: how do i resize a photo
# media
metadata:
  triggers: how do i crop a video",
    check: RuleCheck::Ranked(check),
};

/// The most triggers of a skill that are compared with all of a neighbour's.
const MAX_OF_SKILL: usize = 24;

fn check(survey: &Survey, index: &Reader) -> Result<Vec<RawFinding>> {
    let triggers = survey
        .members
        .iter()
        .flat_map(|member| member.skill.triggers.iter().map(move |trigger| (member, trigger)));
    let triggers: Vec<_> = triggers
        .filter(|(member, trigger)| {
            survey.skills_with_trigger(&trigger.term) == 1 && !echoes_slug(&trigger.term, member.folder())
        })
        .collect();
    let subjects: Vec<&str> = triggers
        .iter()
        .map(|(_, trigger)| template_subject(&trigger.term).unwrap_or(&trigger.term))
        .collect();
    let embedder = index.embedder(&ModelOptions::default())?;
    let vectors: Vec<Vector> = embedder
        .embed(&subjects, Role::Query)?
        .iter()
        .map(|embedding| quantise(&embedding.vector).0)
        .collect();
    let words: Vec<BTreeSet<String>> =
        subjects.iter().map(|subject| terms(subject).into_iter().collect()).collect();

    let cards = CardVectors::new(survey, Some(index))?;
    let mut pairs = near_pairs(&vectors, &embedder.workers)?;
    let scale = index.store.settings.cosine_scale;
    // Skills on one subject matter most, so their triggers are all compared, however large the library.
    let of_skill = |skill: usize| {
        let first = triggers.partition_point(|(member, _)| member.number < skill);
        first..triggers.partition_point(|(member, _)| member.number <= skill).min(first + MAX_OF_SKILL)
    };
    let is_alike = |&(a, b): &(usize, usize)| {
        scale.calibrated(cosine(&vectors[a], &vectors[b])) >= cards.thresholds.synonymous_triggers
    };
    for (own, other) in cards.nearest()? {
        let all = of_skill(own.min(other)).flat_map(|a| of_skill(own.max(other)).map(move |b| (a, b)));
        pairs.extend(all.filter(is_alike));
    }
    let mut findings = Vec::new();
    for (a, b) in pairs {
        let (member, trigger) = triggers[a];
        let (rival, theirs) = triggers[b];
        // A trigger that adds a word to another is narrower, not the same.
        let in_other_words = !words[a].is_subset(&words[b]) && !words[b].is_subset(&words[a]);
        if member.number != rival.number && in_other_words && is_alike(&(a, b)) {
            let compete = !survey.links.linked(member.number, rival.number)
                && cards.calibrated_cosine(member.number, rival.number)
                    >= Some(cards.thresholds.related_cards);
            let message = format!("means much the same as `{}` of {}", theirs.text, rival.id());
            let finding = RawFinding::on_trigger(
                member,
                trigger,
                message,
                "reword one to say what sets its skill apart",
            )
            .with(&[rival.number]);
            findings.push(if compete { finding } else { finding.at_most(Severity::Info) });
        }
    }
    // One pair of triggers is enough to send the reader to a pair of skills.
    let mut seen = BTreeSet::new();
    findings.retain(|finding| seen.insert((finding.target, finding.others.clone())));
    Ok(findings)
}
