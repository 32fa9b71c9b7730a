//! Drafts triggers for one skill, starting from what its author and users wrote.
//!
//! Where input is lacking it says so, and does not pad.

mod actions;
mod candidates;
mod draft;
mod meaning;
mod mining;
mod questions;
mod selection;
mod subject;
mod terms;
mod written;

use std::collections::{BTreeMap, BTreeSet};

use self::candidates::{Candidates, TriggerCandidate};
pub use self::draft::{Draft, DraftLink, DraftOverlap, DraftTrigger, RejectedTrigger, SuggestOptions};
use self::selection::{OverlapReducer, Selection, Swap};
use crate::analysis::audit::Finding;
use crate::analysis::checks::Checks;
use crate::analysis::policy::{Audience, Profile};
use crate::analysis::repair::{self, Change, Edit};
use crate::analysis::routing::route;
use crate::analysis::survey::{Member, Survey};
use crate::analysis::trial::Variants;
use crate::analysis::triggers::{
    Calibrator, MAX_TRIGGERS, MIN_CONVERSATIONAL, MIN_PASS_RATE, MIN_TECHNICAL, MIN_TRIGGERS, pass_rate,
};
use crate::analysis::{Library, View};
use crate::error::{Failure, Result};
use crate::math::Jaccard;
use crate::reader::Reader;
use crate::text::{Tier, clipped, spaced_words};

/// The fewest triggers of a ready draft for a skill that is not in the house style, which asks for five.
///
/// The method allows as few to a skill with a single vocabulary. A set is not padded to reach more.
const MIN_OUTSIDE_STYLE: usize = 3;
/// The most findings that a draft's notes name, of those that writing it would add.
const MAX_FORESEEN: usize = 8;

impl Library {
    /// Drafts triggers. With an index, a mined candidate is kept only if the ranker sends it to this skill.
    pub fn suggest(&self, options: &SuggestOptions) -> Result<Draft, Failure> {
        let member = options.skill.as_deref().map(|skill| self.survey.member(skill)).transpose()?;
        let Some(member) = member else { return suggest(&self.survey, self.index(), None, options, &[]) };
        let tests = self.test_requests(&options.tests)?;
        let is_own = |ids: &[String]| ids.iter().any(|id| id == member.id());
        let mut requests = [&member.skill.examples[..], &member.settings.examples].concat();
        requests.extend(tests.iter().filter(|test| is_own(&test.relevant)).map(|test| test.query.clone()));
        if let Some(log) = &options.usage {
            requests.extend(
                log.requests()?.into_iter().filter(|logged| is_own(&logged.loaded)).map(|logged| logged.text),
            );
        }
        let mut draft = suggest(&self.survey, self.index(), Some(member), options, &requests)?;
        let is_indexed = draft.triggers.iter().any(|trigger| trigger.routes_to.is_some());
        if !draft.ready {
            return Ok(draft);
        }
        let edit = repair::edit(&self.survey, member, &Edit::SetTriggers(draft.texts()), "")?;
        let Ok((change, drafted)) = edit else { return Ok(draft) };
        if let Some(index) = self.index().filter(|_| is_indexed) {
            let variants = Variants::new(index, View::Whole)?;
            let mut checks = Checks::near(&self.survey, &variants.present, tests, &member.skill.description)?;
            checks.add(&variants.present, member.id(), &draft.removed)?;
            // A generic word is meant to stop leading here.
            checks.retain(|request| !self.survey.policy.is_generic(&request.to_lowercase()));
            let variant = variants.with(&drafted)?;
            for trigger in &mut draft.triggers {
                trigger.routes_to = destination(&variant, &trigger.text, member)?;
            }
            let (broken, mended) = checks.changed_by(&variant)?;
            let is_removed =
                |query: &str| draft.removed.iter().any(|removed| removed.eq_ignore_ascii_case(query));
            let lost = broken.iter().find(|change| is_removed(&change.query));
            if let Some(first) = lost.or(broken.first().filter(|_| broken.len() > mended.len())) {
                let (request, winner) =
                    (clipped(&first.query, 80), first.now.as_deref().unwrap_or("nothing"));
                draft.missing.push(format!(
                    "terms that leave other requests alone: with these, \"{request}\" goes to {winner}"
                ));
                draft.ready = false;
            }
        }
        if draft.ready {
            self.note_effects(&mut draft, member, change)?;
        }
        Ok(draft)
    }

    /// Says what would still be wrong, or newly wrong, once a ready draft is written.
    fn note_effects(&self, draft: &mut Draft, member: &Member, change: Change) -> Result<()> {
        for DraftTrigger { text, routes_to, .. } in &draft.triggers {
            if let Some(winner) = routes_to.as_ref().filter(|winner| *winner != member.id()) {
                draft.notes.push(format!("`{text}` still goes to {winner}; `skilldb why` looks for a mend."));
            }
        }
        let added = self.findings_added_by(&[change])?;
        if !added.is_empty() && !member.in_house_style {
            draft.notes.push("Writing it turns on the audit's stricter style rules for this skill.".into());
        }
        for finding in added.iter().take(MAX_FORESEEN) {
            let Finding { rule, message, skills, .. } = finding;
            let place = if skills[0] == member.id() { String::new() } else { format!(" in {}", skills[0]) };
            let severity = finding.severity.as_str();
            draft.notes.push(format!("The audit will then add {severity}[{rule}]{place}: {message}."));
        }
        if added.len() > MAX_FORESEEN {
            draft.notes.push(format!("It will add {} more.", added.len() - MAX_FORESEEN));
        }
        Ok(())
    }

    /// The change that writes a ready draft into its skill's file, or `None` if it is there already.
    pub fn draft_change(&self, draft: &Draft) -> Result<Option<Change>, Failure> {
        let survey = &self.survey;
        match &draft.skill {
            Some(skill) if draft.ready => repair::set_triggers(survey, survey.member(skill)?, &draft.texts()),
            _ => Err(Failure::invalid("only a ready draft for an existing skill can be written")),
        }
    }
}

fn suggest(
    survey: &Survey,
    index: Option<&Reader>,
    member: Option<&Member>,
    options: &SuggestOptions,
    requests: &[String],
) -> Result<Draft> {
    let name = options.name.clone().or_else(|| Some(member?.skill.name.clone())).unwrap_or_default();
    let calibrator = member.map_or(
        Calibrator { policy: &survey.policy, vocabulary: &[], own_names: [&name, &name] },
        |member| member.calibrator(&survey.policy),
    );
    let mut audiences: Vec<Audience> = options.audiences.iter().map(|name| Audience::named(name)).collect();
    audiences.extend(member.into_iter().flat_map(|member| member.settings.audiences.clone()));
    let mut draft =
        Draft { skill: member.map(|member| member.id().to_owned()), name: name.clone(), ..Draft::default() };

    let Candidates { technical, conversational, mined, subject, lacks_subject, .. } =
        Candidates::new(survey, index, member, &calibrator, &mut draft).gather(options, requests)?;
    let keeps_written = member.is_some() && survey.policy.profile == Profile::Auto;
    let least = fewest_triggers(member);
    let mut selection = if keeps_written {
        Selection::around_written(technical, conversational, subject.as_deref(), least)
    } else {
        Selection::new(technical, conversational)
    };
    let supplied = [
        options.terms.clone(),
        member.map_or_else(|| survey.policy.vocabulary.clone(), |member| member.known_terms(&survey.policy)),
    ]
    .concat();
    let vocabulary = if supplied.is_empty() { mined } else { supplied };
    let reducer = OverlapReducer {
        calibrator: &calibrator,
        vocabulary: &vocabulary,
        skills_with: &|term| survey.skills_with_trigger(term),
    };
    draft.overlaps = resolve_overlaps(survey, member, &reducer, &mut selection, keeps_written);

    for TriggerCandidate { text, origin, calibration, .. } in &selection.chosen {
        let routes_to = match index.zip(member) {
            Some((index, member)) => destination(index, text, member)?,
            None => None,
        };
        draft.triggers.push(DraftTrigger {
            text: text.clone(),
            tier: calibration.tier,
            score: f64::from(calibration.score) / 100.0,
            reasons: calibration.reasons(),
            origin,
            routes_to,
        });
    }
    draft.overflow = selection.overflow.iter().map(|candidate| candidate.text.clone()).collect();
    draft.frontmatter = format!("triggers: {}", repair::scalar(&draft.texts().join(", ")));
    if let Some(member) = member {
        let kept: BTreeSet<String> = selection.terms().iter().map(|term| spaced_words(term)).collect();
        let left_out =
            member.skill.triggers.iter().filter(|trigger| !kept.contains(&spaced_words(&trigger.term)));
        draft.removed = left_out.map(|trigger| trigger.text.clone()).collect();
        draft.still_quoted =
            draft.removed.iter().filter(|text| member.describes_with(text)).cloned().collect();
        let link = |&(other, _): &(usize, _)| DraftLink {
            skill: survey.members[other].id().to_owned(),
            links_back: survey.links.names(other, member.number),
        };
        draft.links = survey.links.outgoing[member.number].iter().map(link).collect();
    }
    draft.audiences = audience_map(&audiences, &draft);
    // The audit will not know which phrases were supplied as free-form.
    let as_audited = |text: &str| {
        member.map_or_else(|| calibrator.score(text), |member| member.calibrate(text, &survey.policy))
    };
    let audited_rate =
        pass_rate(draft.texts().iter().map(|text| as_audited(text)).collect::<Vec<_>>().iter());
    if lacks_subject {
        draft.missing.push("a term that names its subject".into());
    }
    judge(&mut draft, &selection, options, audited_rate, keeps_written, least);
    Ok(draft)
}

fn fewest_triggers(member: Option<&Member>) -> usize {
    if member.is_some_and(|member| !member.in_house_style) { MIN_OUTSIDE_STYLE } else { MIN_TRIGGERS }
}

/// The skill that a trigger goes to. A copy of the member counts as the member.
fn destination(index: &Reader, trigger: &str, member: &Member) -> Result<Option<String>> {
    let (place, winner) = route(index, trigger, member.id(), 1)?;
    Ok(if place.is_some() { Some(member.id().to_owned()) } else { winner })
}

impl Draft {
    fn texts(&self) -> Vec<String> {
        self.triggers.iter().map(|trigger| trigger.text.clone()).collect()
    }
}

/// Separates the draft from the worst rival first, and reports on each rival and linked skill.
fn resolve_overlaps(
    survey: &Survey,
    member: Option<&Member>,
    reducer: &OverlapReducer,
    selection: &mut Selection,
    refills: bool,
) -> Vec<DraftOverlap> {
    let limit = survey.policy.jaccard_limit;
    let first_terms = selection.terms();
    let mut handled: BTreeMap<usize, Vec<Swap>> = BTreeMap::new();
    let mut rivals = rivals_worst_last(survey, member, &first_terms);
    while let Some(worst) = rivals.pop() {
        if handled.contains_key(&worst) {
            continue;
        }
        let swaps = reducer.separate(selection, &survey.members[worst].terms());
        // The rivals change only when the set does.
        if !swaps.is_empty() {
            rivals = rivals_worst_last(survey, member, &selection.terms());
        }
        handled.insert(worst, swaps);
    }
    if refills {
        selection.complete(fewest_triggers(member));
    }
    let linked = member.map(|member| survey.links.neighbours(member.number)).unwrap_or_default();
    for &other in &linked {
        handled.entry(other).or_default();
    }
    let report = |(other, replacements): (usize, _)| {
        let theirs = survey.members[other].terms();
        let terms = selection.terms();
        let jaccard = Jaccard::of(&terms, &theirs);
        let (shared, unique) = terms.into_iter().partition(|term| theirs.contains(&term.as_str()));
        DraftOverlap {
            skill: survey.members[other].id().to_owned(),
            linked: linked.contains(&other),
            before: Jaccard::of(&first_terms, &theirs).value(),
            jaccard: jaccard.value(),
            exceeds: jaccard.exceeds(limit),
            shared,
            unique,
            replacements,
        }
    };
    let mut overlaps: Vec<DraftOverlap> = handled.into_iter().map(report).collect();
    overlaps.sort_by(|a, b| b.jaccard.total_cmp(&a.jaccard));
    overlaps
}

/// The skills that these terms overlap too much, other than the drafted skill and its copies.
fn rivals_worst_last(survey: &Survey, member: Option<&Member>, terms: &[String]) -> Vec<usize> {
    let sharing: BTreeSet<usize> =
        terms.iter().filter_map(|term| survey.postings.get(term)).flatten().copied().collect();
    let mut rivals = Vec::new();
    for other in sharing.into_iter().rev().map(|other| &survey.members[other]) {
        let jaccard = Jaccard::of(terms, &other.terms());
        let is_own = member.is_some_and(|member| member.mirror_key == other.mirror_key);
        if !is_own && jaccard.exceeds(survey.policy.jaccard_limit) {
            rivals.push((jaccard.value(), other.number));
        }
    }
    rivals.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    rivals.into_iter().map(|(_, skill)| skill).collect()
}

/// Where an audience brings no words of its own, the first gets the draft's terms and the others its phrases.
fn audience_map(given: &[Audience], draft: &Draft) -> Vec<Audience> {
    let defaults = ["practitioner", "non-specialist"].map(Audience::named);
    let mut rows = if given.is_empty() { defaults.to_vec() } else { given.to_vec() };
    let of_tier = |tier| {
        draft
            .triggers
            .iter()
            .filter(|trigger| trigger.tier == tier)
            .map(|trigger| trigger.text.clone())
            .collect()
    };
    let is_empty = |row: &Audience| row.terms.is_empty() && row.phrases.is_empty();
    for (at, row) in rows.iter_mut().enumerate().filter(|(_, row)| is_empty(row)) {
        if at == 0 {
            row.terms = of_tier(Tier::Technical)
        } else {
            row.phrases = of_tier(Tier::Conversational)
        }
    }
    rows.retain(|row| !is_empty(row));
    rows
}

/// `audited_rate` is the pass rate that an audit would find, and `least` the fewest triggers of a ready draft.
fn judge(
    draft: &mut Draft,
    selection: &Selection,
    options: &SuggestOptions,
    audited_rate: f64,
    keeps_written: bool,
    least: usize,
) {
    let technical = selection.count(Tier::Technical);
    let count = |test: fn(&TriggerCandidate) -> bool| {
        selection.chosen.iter().filter(|candidate| test(candidate)).count()
    };
    let phrases = if keeps_written {
        selection.count(Tier::Conversational)
    } else {
        count(TriggerCandidate::is_template)
    };
    // Outside the house style a set needs only to speak to both audiences.
    let [least_technical, least_phrases] =
        if keeps_written { [1, 1] } else { [MIN_TECHNICAL, MIN_CONVERSATIONAL] };
    let total = draft.triggers.len();
    let is_new = draft.skill.is_none();
    let lacks = [
        (is_new && draft.name.is_empty(), "a name".to_owned()),
        (is_new && options.actions.is_empty(), "an action: a verb and its object".to_owned()),
        (keeps_written && total < least, format!("triggers: it has {total} of {least}")),
        (technical < least_technical, format!("technical terms: it has {technical} of {least_technical}")),
        (
            phrases < least_phrases,
            format!(
                "actions or concerns, for triggers such as `how do I ...`: it has {phrases} of {least_phrases}"
            ),
        ),
        (
            !draft.triggers.is_empty() && audited_rate < MIN_PASS_RATE,
            "shorter phrases: too many of them fit no template".to_owned(),
        ),
    ];
    draft.missing.extend(lacks.into_iter().filter(|(holds, _)| *holds).map(|(_, what)| what));
    for overlap in draft.overlaps.iter().filter(|overlap| overlap.exceeds) {
        let advice = format!(
            "terms that set it apart from {}; failing that, merge the two or state their boundary",
            overlap.skill
        );
        if overlap.linked {
            draft.missing.push(advice)
        } else {
            draft.notes.push(format!("It needs {advice}."))
        }
    }
    if !keeps_written && count(|candidate| candidate.term().starts_with("how do i ")) < 2 {
        draft.notes.push("It has under two `how do I` phrases; supply actions.".into());
    }
    if draft.audiences.len() < 2 {
        draft.notes.push("audience-too-few: it has under two audiences, so its scope may be too narrow to load automatically.".into());
    }
    draft.pass_rate = pass_rate(selection.chosen.iter().map(|candidate| &candidate.calibration));
    let most = if keeps_written { usize::MAX } else { MAX_TRIGGERS };
    draft.approved =
        draft.pass_rate >= MIN_PASS_RATE && (MIN_TRIGGERS..=most).contains(&draft.triggers.len());
    draft.ready =
        draft.pass_rate >= MIN_PASS_RATE && (least..=most).contains(&total) && draft.missing.is_empty();
}
