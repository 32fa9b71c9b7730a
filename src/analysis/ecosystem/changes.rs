//! What changed between two indexes: the nightly report.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::Serialize;

use crate::analysis::audit::{Baseline, Finding, Severity, run_rules};
use crate::analysis::eval::Case;
use crate::analysis::policy::Policy;
use crate::analysis::survey::{Member, Survey};
use crate::error::Result;
use crate::reader::Reader;
use crate::search::Query;

/// The differences between an old index and a new one.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Changes {
    /// Ids that are new, renamed skills aside.
    pub added: Vec<String>,
    /// Ids that are gone, renamed skills aside.
    pub removed: Vec<String>,
    /// Each old id with its new one, where the body or the name stayed the same.
    pub renamed: Vec<(String, String)>,
    /// The new ids of the skills whose Markdown differs or, between bundles, any file.
    pub changed: Vec<String>,
    /// The skills whose triggers or links differ.
    pub details: Vec<SkillChange>,
    /// Findings of `overlap-jaccard` that are new.
    pub new_overlaps: Vec<Finding>,
    /// Those that are gone.
    pub gone_overlaps: Vec<Finding>,
    /// Other errors and warnings that are new. The rules that need the ranker are not run.
    pub new_findings: Vec<Finding>,
    /// Those that are gone.
    pub gone_findings: Vec<Finding>,
    /// The labelled requests that now go to another skill.
    pub rerouted: Vec<Rerouted>,
}

/// How one skill's triggers and links changed.
#[derive(Clone, Debug, Serialize)]
pub struct SkillChange {
    /// Its new id.
    pub id: String,
    /// Triggers that it gained.
    pub triggers_added: Vec<String>,
    /// Triggers that it lost.
    pub triggers_removed: Vec<String>,
    /// Skills that it now links to.
    pub links_added: Vec<String>,
    /// Skills that it no longer links to.
    pub links_removed: Vec<String>,
}

/// A request whose first result changed.
#[derive(Clone, Debug, Serialize)]
pub struct Rerouted {
    /// The request.
    pub query: String,
    /// The old first result.
    pub was: Option<String>,
    /// The new one.
    pub now: Option<String>,
    /// `better`, `worse` or `neither`, by the labels.
    pub outcome: &'static str,
}

/// Compares two indexes, and how they answer `cases`.
pub fn changes(old: &Reader, new: &Reader, policy: &Policy, cases: &[Case]) -> Result<Changes> {
    let (before, after) = (Survey::of_index(old, policy.clone())?, Survey::of_index(new, policy.clone())?);
    let renames = renames(&before, &after);
    let renamed = |id: &str| renames.get(id).map_or(id, |new| new).to_owned();
    let mut changes = Changes {
        renamed: renames.iter().map(|(&old, &new)| (old.to_owned(), new.to_owned())).collect(),
        ..Changes::default()
    };
    let (mut kept, bundles) = (BTreeSet::new(), old.store.settings.bundle && new.store.settings.bundle);
    for was in &before.members {
        let Some(now) = after.number_of(&renamed(was.id())).map(|number| &after.members[number]) else {
            changes.removed.push(was.id().to_owned());
            continue;
        };
        kept.insert(now.number);
        if old.content_hash(was.id(), bundles)? != new.content_hash(now.id(), bundles)? {
            changes.changed.push(now.id().to_owned());
        }
        let targets = |survey: &Survey, member: &Member| {
            survey.links.outgoing[member.number]
                .iter()
                .map(|&(target, _)| survey.members[target].id().to_owned())
                .collect::<Vec<_>>()
        };
        let terms = |member: &Member| member.terms().into_iter().map(str::to_owned).collect::<Vec<_>>();
        let (triggers_removed, triggers_added) = differences(&terms(was), &terms(now));
        let (links_removed, links_added) = differences(
            &targets(&before, was).iter().map(|id| renamed(id)).collect::<Vec<_>>(),
            &targets(&after, now),
        );
        if [&triggers_added, &triggers_removed, &links_added, &links_removed]
            .iter()
            .any(|items| !items.is_empty())
        {
            changes.details.push(SkillChange {
                id: now.id().to_owned(),
                triggers_added,
                triggers_removed,
                links_added,
                links_removed,
            });
        }
    }
    changes.added = after
        .members
        .iter()
        .filter(|member| !kept.contains(&member.number))
        .map(|member| member.id().to_owned())
        .collect();
    changes.changed.sort();

    let (mut gone, mut fresh) = (run_rules(&before, None)?, run_rules(&after, None)?);
    gone.iter_mut().flat_map(|finding| &mut finding.skills).for_each(|id| *id = renamed(id));
    [&mut gone, &mut fresh]
        .into_iter()
        .for_each(|findings| findings.retain(|finding| finding.severity > Severity::Info));
    let (old_ones, new_ones) = (Baseline::of(&gone), Baseline::of(&fresh));
    old_ones.filter(&mut fresh);
    new_ones.filter(&mut gone);
    let is_overlap = |finding: &Finding| finding.rule == "overlap-jaccard";
    (changes.new_overlaps, changes.new_findings) = fresh.into_iter().partition(is_overlap);
    (changes.gone_overlaps, changes.gone_findings) = gone.into_iter().partition(is_overlap);
    changes.rerouted = cases
        .par_iter()
        .filter_map(|case| reroute(old, new, case, &renamed).transpose())
        .collect::<Result<_>>()?;
    Ok(changes)
}

/// Pairs a vanished id with a new one when nothing else among them has that body, or failing that, that name.
fn renames<'a>(before: &'a Survey, after: &'a Survey) -> BTreeMap<&'a str, &'a str> {
    type Key = fn(&Member) -> Option<Vec<u8>>;
    let keys: [Key; 2] = [
        |member| (!member.body().trim().is_empty()).then(|| member.body_hash.to_vec()),
        |member| Some(member.skill.name.clone().into_bytes()),
    ];
    let mut renames: BTreeMap<&str, &str> = BTreeMap::new();
    for key in keys {
        let gone = before.grouped(|member| {
            key(member)
                .filter(|_| after.number_of(member.id()).is_none() && !renames.contains_key(member.id()))
        });
        let taken: BTreeSet<&str> = renames.values().copied().collect();
        let new = after.grouped(|member| {
            key(member).filter(|_| before.number_of(member.id()).is_none() && !taken.contains(member.id()))
        });
        for (key, was) in &gone {
            if let (&[was], Some(&[now])) = (&was[..], new.get(key).map(Vec::as_slice)) {
                renames.insert(before.members[was].id(), after.members[now].id());
            }
        }
    }
    renames
}

/// What only the first has, and what only the second has.
fn differences(first: &[String], second: &[String]) -> (Vec<String>, Vec<String>) {
    let only =
        |own: &[String], other: &[String]| own.iter().filter(|item| !other.contains(item)).cloned().collect();
    (only(first, second), only(second, first))
}

fn reroute(
    old: &Reader,
    new: &Reader,
    case: &Case,
    renamed: &(impl Fn(&str) -> String + Sync),
) -> Result<Option<Rerouted>> {
    let query = Query { limit: 1, under: case.under.clone(), ..Query::new(&case.query) };
    let first = |index: &Reader| {
        index.search(&query).map(|mut answer| answer.results.pop().map(|hit| hit.summary.id))
    };
    let (was, now) = (first(old)?, first(new)?);
    let worth = |id: &Option<String>| {
        let is_among =
            |labels: &[String]| labels.iter().any(|label| Some(renamed(label)) == id.as_deref().map(renamed));
        i32::from(is_among(&case.relevant)) - i32::from(is_among(&case.not_relevant))
    };
    let outcome = ["worse", "neither", "better"][((worth(&now) - worth(&was)).signum() + 1) as usize];
    Ok((was.as_deref().map(renamed) != now).then(|| Rerouted {
        query: case.query.clone(),
        was,
        now,
        outcome,
    }))
}
