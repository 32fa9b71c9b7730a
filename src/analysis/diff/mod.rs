//! What changed between two indexes: the nightly report.

mod files;
mod powers;
mod report;

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use rayon::prelude::*;
use serde::Serialize;

use self::files::SkillFiles;
pub use self::files::{FileChange, KeyChange};
pub use self::powers::{PowerKind, WiderPower};
use crate::analysis::Library;
use crate::analysis::audit::{Baseline, Finding, Severity, dangling_findings, run_rules};
use crate::analysis::eval::{LabelledRequest, read_requests};
use crate::analysis::survey::{BrokenLink, Member, Survey};
use crate::error::{Failure, Result};
use crate::reader::Reader;
use crate::search::Query;
use crate::skill::{Reference, Source, SourceKind};

/// What to compare, beside the skills themselves.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DiffOptions {
    /// A file of labelled requests. Those that now go to another skill are reported.
    pub queries: Option<PathBuf>,
    /// Whether to compare findings of the severity `info` too.
    pub with_info: bool,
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
    /// The new ids of the skills whose Markdown or scripts differ or, between bundles, any file.
    pub changed: Vec<String>,
    /// Documents that are new.
    pub documents_added: Vec<String>,
    /// Those that are gone.
    pub documents_removed: Vec<String>,
    /// Those whose text differs.
    pub documents_changed: Vec<String>,
    /// What lets new and changed skills do more, the gravest first.
    pub powers: Vec<WiderPower>,
    /// The files that differ in changed skills and documents, with their lines.
    pub files: Vec<FileChange>,
    /// The frontmatter keys that differ in them.
    pub keys: Vec<KeyChange>,
    /// The repositories and archives that are new, gone or at another revision.
    pub sources: Vec<SourceChange>,
    /// The ids that the new index keeps as their last good versions, and the old one did not.
    pub stale: Vec<String>,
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

/// A repository or an archive in the old index and in the new.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SourceChange {
    /// As it was, unless it is new.
    pub was: Option<Source>,
    /// As it is, unless it is gone.
    pub now: Option<Source>,
}

impl Changes {
    /// Whether there is a new finding of at least this severity.
    pub fn has_new_finding(&self, severity: Severity) -> bool {
        self.new_findings.iter().chain(&self.new_overlaps).any(|finding| finding.severity >= severity)
    }

    /// Whether a labelled request now goes to a worse skill, or there is a new error or warning.
    pub fn is_regression(&self) -> bool {
        self.has_new_finding(Severity::Warning)
            || self.rerouted.iter().any(|request| request.outcome == "worse")
    }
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
            Some(path) => read_requests(old, new, path)?,
            None => Vec::new(),
        };
        let old_survey = self.survey_of_index_if_other(old)?;
        let new_survey = newer.survey_of_index_if_other(new)?;
        let before = old_survey.as_ref().unwrap_or(&self.survey);
        let after = new_survey.as_ref().unwrap_or(&newer.survey);
        Comparison { old, new, before, after, renames: renames(before, after), with_info: options.with_info }
            .changes(&cases)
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
    with_info: bool,
}

impl Comparison<'_> {
    fn changes(&self, cases: &[LabelledRequest]) -> Result<Changes> {
        let renamed = self.renames.iter().map(|(&old, &new)| (old.to_owned(), new.to_owned())).collect();
        let mut changes = Changes { renamed, ..Changes::default() };
        self.compare_skills(&mut changes)?;
        self.compare_documents(&mut changes)?;
        self.compare_sources(&mut changes)?;
        changes.powers.sort_by_key(|power| power.kind);
        self.compare_findings(&mut changes)?;
        changes.rerouted =
            cases.par_iter().filter_map(|case| self.rerouted(case).transpose()).collect::<Result<_>>()?;
        Ok(changes)
    }

    fn new_id<'a>(&'a self, id: &'a str) -> &'a str {
        self.renames.get(id).unwrap_or(&id)
    }

    fn compare_skills(&self, changes: &mut Changes) -> Result<()> {
        let mut kept = HashSet::new();
        for was in &self.before.members {
            let Some(number) = self.after.number_of(self.new_id(was.id())) else {
                changes.removed.push(was.id().to_owned());
                continue;
            };
            kept.insert(number);
            let now = &self.after.members[number];
            if self.compare_files(Some(was.id()), now.id(), changes)? {
                changes.changed.push(now.id().to_owned());
            }
            changes.details.extend(self.skill_change(was, now));
        }
        changes.changed.sort();
        let added = self.after.members.iter().filter(|member| !kept.contains(&member.number));
        for member in added {
            self.compare_files(None, member.id(), changes)?;
            changes.added.push(member.id().to_owned());
        }
        Ok(())
    }

    fn compare_documents(&self, changes: &mut Changes) -> Result<()> {
        let ids = |index: &Reader| {
            Result::<_>::Ok(index.store.documents()?.into_iter().map(|document| document.id).collect())
        };
        let (mut old, new): (BTreeSet<String>, BTreeSet<String>) = (ids(self.old)?, ids(self.new)?);
        for id in new {
            let was = old.take(&id);
            match (self.compare_files(was.as_deref(), &id, changes)?, was) {
                (_, None) => changes.documents_added.push(id),
                (true, Some(_)) => changes.documents_changed.push(id),
                (false, Some(_)) => {}
            }
        }
        changes.documents_removed = old.into_iter().collect();
        Ok(())
    }

    /// Records how the entry `now` differs from `was`, and returns whether it does. A new one has only powers.
    fn compare_files(&self, was: Option<&str>, now: &str, changes: &mut Changes) -> Result<bool> {
        let (old, new) = (&*self.old.store, &*self.new.store);
        let before = match was {
            Some(id) => SkillFiles::read(old, self.old.find(id)?, new)?,
            None => SkillFiles::none(old),
        };
        let after = SkillFiles::read(new, self.new.find(now)?, if was.is_some() { old } else { new })?;
        let paths = before.differing(&after);
        changes.powers.extend(powers::wider_powers(now, &before, &after, &paths)?);
        if was.is_some() {
            changes.keys.extend(before.key_changes(&after, now));
            for path in &paths {
                changes.files.push(before.file_change(&after, now, path)?);
            }
        }
        Ok(!paths.is_empty())
    }

    /// A folder's revision only restates that its skills changed, so folders are left out.
    fn compare_sources(&self, changes: &mut Changes) -> Result<()> {
        let pinned = |index: &Reader| {
            Result::<_>::Ok(
                index
                    .store
                    .sources()?
                    .into_iter()
                    .filter(|source| source.kind != SourceKind::Folder)
                    .collect(),
            )
        };
        let (mut old, new): (Vec<Source>, Vec<Source>) = (pinned(self.old)?, pinned(self.new)?);
        for now in new {
            let at = old.iter().position(|was| (&was.label, was.holds) == (&now.label, now.holds));
            let (was, now) = (at.map(|at| old.remove(at)), Some(now));
            changes.sources.extend((was != now).then_some(SourceChange { was, now }));
        }
        changes.sources.extend(old.into_iter().map(|was| SourceChange { was: Some(was), now: None }));
        let were_stale: HashSet<String> = self.old.store.stale_ids()?.into_iter().collect();
        changes.stale =
            self.new.store.stale_ids()?.into_iter().filter(|id| !were_stale.contains(id)).collect();
        Ok(())
    }

    fn skill_change(&self, was: &Member, now: &Member) -> Option<SkillChange> {
        // A link that has only lost its target is still written there, and is reported as a finding.
        let orphaned: HashSet<usize> = self.orphaned_links(was, now).map(|(target, _)| target).collect();
        let kept = self.before.links.outgoing[was.number].iter().filter(|(to, _)| !orphaned.contains(to));
        let old_links: Vec<&str> = kept.map(|&(to, _)| self.new_id(self.before.members[to].id())).collect();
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

    /// The names that a skill still gives and that no skill has any more, each with the skill that had it.
    fn orphaned_links<'a>(
        &'a self,
        was: &'a Member,
        now: &'a Member,
    ) -> impl Iterator<Item = (usize, &'a Reference)> {
        let links = self.before.links.outgoing[was.number].iter();
        let lost = links.filter(|(_, old)| self.after.resolver.candidates(now.id(), &old.text).is_empty());
        lost.filter_map(|(target, old)| {
            Some((*target, now.skill.references.iter().find(|reference| reference.text == old.text)?))
        })
    }

    /// The dangling links that an audit misses. Only the old library shows that their names were skills'.
    fn unseen_dangling(&self) -> Vec<BrokenLink> {
        let mut unseen = Vec::new();
        for was in &self.before.members {
            let Some(skill) = self.after.number_of(self.new_id(was.id())) else { continue };
            for (_, reference) in self.orphaned_links(was, &self.after.members[skill]) {
                if self.after.links.broken_in(skill).all(|link| link.reference.text != reference.text) {
                    unseen.push(BrokenLink { skill, reference: reference.clone(), candidates: Vec::new() });
                }
            }
        }
        unseen
    }

    fn compare_findings(&self, changes: &mut Changes) -> Result<()> {
        let mut gone = findings(self.before, self.with_info)?;
        let mut fresh = findings(self.after, self.with_info)?;
        fresh.extend(dangling_findings(self.after, &self.unseen_dangling()));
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

fn findings(survey: &Survey, with_info: bool) -> Result<Vec<Finding>> {
    let mut findings = run_rules(survey, None, |_| true)?;
    findings.retain(|finding| with_info || finding.severity > Severity::Info);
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
    let keys: [RenameKey; 3] = [
        |member| member.has_body().then(|| member.body_hash.to_vec()),
        |member| Some(member.clone_key?.to_vec()),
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
