//! What changed between two indexes: the nightly report.

mod report;

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use rayon::prelude::*;
use serde::Serialize;

use crate::analysis::Library;
use crate::analysis::audit::{Baseline, Finding, Severity, run_rules};
use crate::analysis::eval::{LabelledRequest, read_requests};
use crate::analysis::survey::{Member, Survey};
use crate::error::{Failure, Result};
use crate::reader::Reader;
use crate::search::Query;
use crate::skill::identity::ContentKey;

/// What to compare, beside the skills themselves.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DiffOptions {
    /// A file of labelled requests. Those that now go to another skill are reported.
    pub queries: Option<PathBuf>,
}

/// The differences between an old index and a new one.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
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
#[non_exhaustive]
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
#[non_exhaustive]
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

impl Library {
    /// Compares this library's index with that of a newer one. Sources play no part.
    pub fn diff(&self, newer: &Self, options: &DiffOptions) -> Result<Changes, Failure> {
        let old = self.required_index("a diff")?;
        let new = newer.required_index("a diff")?;
        let cases = match &options.queries {
            Some(path) => read_requests(new, path, None, false)?,
            None => Vec::new(),
        };
        let old_survey = self.survey_of_index_if_other(old)?;
        let new_survey = newer.survey_of_index_if_other(new)?;
        let before = old_survey.as_ref().unwrap_or(&self.survey);
        let after = new_survey.as_ref().unwrap_or(&newer.survey);
        Comparison { old, new, before, after, renames: renames(before, after) }.changes(&cases)
    }

    /// Reads the index's own skills, if those in memory came from the sources.
    fn survey_of_index_if_other(&self, index: &Reader) -> Result<Option<Survey>> {
        self.survey.has_sources.then(|| Survey::of_index(index, self.survey.policy.clone())).transpose()
    }
}

/// Two indexes, each with its skills.
struct Comparison<'a> {
    old: &'a Reader,
    new: &'a Reader,
    before: &'a Survey,
    after: &'a Survey,
    /// Each renamed skill's old id, with its new one.
    renames: BTreeMap<&'a str, &'a str>,
}

impl Comparison<'_> {
    fn changes(&self, cases: &[LabelledRequest]) -> Result<Changes> {
        let renamed = self.renames.iter().map(|(&old, &new)| (old.to_owned(), new.to_owned())).collect();
        let mut changes = Changes { renamed, ..Changes::default() };
        self.compare_skills(&mut changes)?;
        self.compare_findings(&mut changes)?;
        changes.rerouted =
            cases.par_iter().filter_map(|case| self.rerouted(case).transpose()).collect::<Result<_>>()?;
        Ok(changes)
    }

    fn new_id<'a>(&'a self, id: &'a str) -> &'a str {
        self.renames.get(id).unwrap_or(&id)
    }

    fn compare_skills(&self, changes: &mut Changes) -> Result<()> {
        let are_bundles = self.old.store.settings.bundle && self.new.store.settings.bundle;
        let mut kept = HashSet::new();
        for was in &self.before.members {
            let Some(number) = self.after.number_of(self.new_id(was.id())) else {
                changes.removed.push(was.id().to_owned());
                continue;
            };
            kept.insert(number);
            let now = &self.after.members[number];
            if content_key(self.old, was.id(), are_bundles)? != content_key(self.new, now.id(), are_bundles)?
            {
                changes.changed.push(now.id().to_owned());
            }
            changes.details.extend(self.skill_change(was, now));
        }
        changes.changed.sort();
        let added = self.after.members.iter().filter(|member| !kept.contains(&member.number));
        changes.added = added.map(|member| member.id().to_owned()).collect();
        Ok(())
    }

    fn skill_change(&self, was: &Member, now: &Member) -> Option<SkillChange> {
        let old_links: Vec<&str> = linked_ids(self.before, was).map(|id| self.new_id(id)).collect();
        let new_links: Vec<&str> = linked_ids(self.after, now).collect();
        let change = SkillChange {
            id: now.id().to_owned(),
            triggers_added: difference(&now.terms(), &was.terms()),
            triggers_removed: difference(&was.terms(), &now.terms()),
            links_added: difference(&new_links, &old_links),
            links_removed: difference(&old_links, &new_links),
        };
        let lists =
            [&change.triggers_added, &change.triggers_removed, &change.links_added, &change.links_removed];
        lists.iter().any(|list| !list.is_empty()).then_some(change)
    }

    fn compare_findings(&self, changes: &mut Changes) -> Result<()> {
        let mut gone = errors_and_warnings(self.before)?;
        let mut fresh = errors_and_warnings(self.after)?;
        for id in gone.iter_mut().flat_map(|finding| &mut finding.skills) {
            *id = self.new_id(id).to_owned();
        }
        let old_findings = Baseline::of(&gone);
        Baseline::of(&fresh).filter(&mut gone);
        old_findings.filter(&mut fresh);
        let is_overlap = |finding: &Finding| finding.rule == "overlap-jaccard";
        (changes.new_overlaps, changes.new_findings) = fresh.into_iter().partition(is_overlap);
        (changes.gone_overlaps, changes.gone_findings) = gone.into_iter().partition(is_overlap);
        Ok(())
    }

    fn rerouted(&self, case: &LabelledRequest) -> Result<Option<Rerouted>> {
        let query = Query { limit: 1, under: case.under.clone(), ..Query::new(&case.query) };
        let was = self.old.search(&query)?.results.pop().map(|hit| hit.summary.id);
        let now = self.new.search(&query)?.results.pop().map(|hit| hit.summary.id);
        if was.as_deref().map(|id| self.new_id(id)) == now.as_deref() {
            return Ok(None);
        }
        let outcome = match self.merit(now.as_deref(), case).cmp(&self.merit(was.as_deref(), case)) {
            Ordering::Less => "worse",
            Ordering::Equal => "neither",
            Ordering::Greater => "better",
        };
        Ok(Some(Rerouted { query: case.query.clone(), was, now, outcome }))
    }

    /// Gives 1 for a result that the labels want, -1 for one that they forbid, and otherwise 0.
    fn merit(&self, result: Option<&str>, case: &LabelledRequest) -> i32 {
        let Some(id) = result else { return 0 };
        let is_among = |labels: &[String]| labels.iter().any(|label| self.new_id(label) == self.new_id(id));
        i32::from(is_among(&case.relevant)) - i32::from(is_among(&case.not_relevant))
    }
}

fn errors_and_warnings(survey: &Survey) -> Result<Vec<Finding>> {
    let mut findings = run_rules(survey, None, |_| true)?;
    findings.retain(|finding| finding.severity > Severity::Info);
    Ok(findings)
}

fn linked_ids<'a>(survey: &'a Survey, member: &Member) -> impl Iterator<Item = &'a str> + use<'a> {
    survey.links.outgoing[member.number].iter().map(|&(target, _)| survey.members[target].id())
}

/// The items of `own` that `other` lacks, in their order.
fn difference(own: &[&str], other: &[&str]) -> Vec<String> {
    let other: HashSet<&str> = other.iter().copied().collect();
    own.iter().filter(|item| !other.contains(*item)).map(|&item| item.to_owned()).collect()
}

/// Pairs a vanished id with a new one when nothing else among them has that body, or failing that, that name.
fn renames<'a>(before: &'a Survey, after: &'a Survey) -> BTreeMap<&'a str, &'a str> {
    type RenameKey = fn(&Member) -> Option<Vec<u8>>;
    let keys: [RenameKey; 2] = [
        |member| member.has_body().then(|| member.body_hash.to_vec()),
        |member| Some(member.skill.name.clone().into_bytes()),
    ];
    let mut renames: BTreeMap<&str, &str> = BTreeMap::new();
    for key in keys {
        let taken: HashSet<&str> = renames.values().copied().collect();
        let is_gone = |id: &str| after.number_of(id).is_none() && !renames.contains_key(id);
        let is_new = |id: &str| before.number_of(id).is_none() && !taken.contains(id);
        let gone = before.grouped(|member| key(member).filter(|_| is_gone(member.id())));
        let new = after.grouped(|member| key(member).filter(|_| is_new(member.id())));
        for (key, was) in &gone {
            if let (&[was], Some(&[now])) = (&was[..], new.get(key).map(Vec::as_slice)) {
                renames.insert(before.members[was].id(), after.members[now].id());
            }
        }
    }
    renames
}

/// The key of a skill's Markdown and, `with_bundle`, of its other files and their run bits.
fn content_key(index: &Reader, id: &str, with_bundle: bool) -> Result<ContentKey> {
    let number = index.find(id)?;
    let mut key = ContentKey::default();
    for file in index.store.files(number)? {
        key.add_text(&file.path, &index.store.file_text(&file)?);
    }
    if with_bundle {
        for entry in index.store.bundle(number)? {
            key.add_bundled(&entry.path, entry.executable, entry.hash);
        }
    }
    Ok(key)
}
