//! What a run does about a skill that is broken, or a source that is out of reach.

use std::collections::HashSet;
use std::path::Path;

use serde::Deserialize;

use super::input::{SkillInput, StoredSkill};
use crate::error::{Failure, FailureKind, Remedy, Result};
use crate::reader::Reader;
use crate::skill::discover::{Found, FoundSkill};
use crate::skill::{Placement, Problems, Source, lies_in};

/// What to do about a skill or document that cannot be used, or a source that cannot be reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum OnBroken {
    /// Leave a broken skill out and report it; a source out of reach stops the run
    #[default]
    Skip,
    /// Carry its last good version over from the earlier index, marked stale
    Keep,
    /// Stop, and publish nothing
    Fail,
}

impl OnBroken {
    /// Fails if anything has been skipped and that is not allowed.
    pub(super) fn check(self, target: &Path, problems: &Problems) -> Result<()> {
        let mut broken = problems.skipped.iter().chain(&problems.unreadable);
        let Some(first) = broken.next().filter(|_| self == Self::Fail) else { return Ok(()) };
        let more = match broken.count() {
            0 => String::new(),
            count => format!(" (and {count} more)"),
        };
        Err(Failure::input(target, format!("not published: {first}{more}")).of_kind(FailureKind::Refused))
    }
}

/// Fails if a root is lost and no earlier index had it, as after a typing slip or on a first run.
pub fn refuse_unknown_roots(found: &Found, last_good: Option<&LastGood>) -> Result<()> {
    let is_known = |source: usize| last_good.is_some_and(|last_good| last_good.had(&found.sources[source]));
    let Some(root) = found.lost_roots.iter().find(|root| !is_known(root.source)) else { return Ok(()) };
    let reason = format!("{}, and no earlier index has a version of it to keep", root.reason);
    Err(Failure::input(&root.path, reason).of_kind(FailureKind::Refused).with_remedy(Remedy::AllowShrink))
}

/// An earlier index, as the keeper of last good versions.
pub struct LastGood<'a> {
    index: &'a Reader,
    sources: Vec<Source>,
}

impl<'a> LastGood<'a> {
    pub fn new(index: &'a Reader) -> Result<Self> {
        Ok(Self { index, sources: index.store.sources()? })
    }

    /// The source as the index recorded it.
    fn earlier(&self, source: &Source) -> Option<&Source> {
        let is_same =
            |old: &&Source| (&old.label, old.holds, old.kind) == (&source.label, source.holds, source.kind);
        let differences = |old: &&Source| {
            (old.origin != source.origin, old.folder != source.folder, old.reference != source.reference)
        };
        self.sources.iter().filter(is_same).min_by_key(differences)
    }

    /// Whether the index was built from this source. Format 1 records only its labels.
    fn had(&self, source: &Source) -> bool {
        if self.index.store.has_sources() {
            // A lone root has no label to know it by.
            return self
                .earlier(source)
                .is_some_and(|old| !source.label.is_empty() || old.origin == source.origin);
        }
        let labels = &self.index.settings().labels;
        if source.label.is_empty() { labels.is_empty() } else { labels.contains(&source.label) }
    }

    /// Gives each source that is out of reach the origin, ref and revision that its kept skills came from.
    pub fn restore_sources(&self, sources: &mut [Source]) {
        for source in sources.iter_mut().filter(|source| source.stale) {
            if let Some(old) = self.earlier(source) {
                *source = Source { stale: true, ..old.clone() };
            }
        }
    }

    /// The version to fall back on, should what was found turn out to be broken.
    pub fn of(&self, found: &FoundSkill) -> Result<Option<StoredSkill<'a>>> {
        let store = &self.index.store;
        let number =
            store.skill_by_id(&found.id)?.filter(|&number| store.kind(number) == found.placement.kind);
        number.map(|number| self.kept(found.id.clone(), number, found.placement.source)).transpose()
    }

    /// The entries that lay where the walk could not see.
    pub fn in_gaps(&self, found: &Found) -> Result<Vec<SkillInput<'a>>> {
        if found.gaps.is_empty() {
            return Ok(Vec::new());
        }
        let seen: HashSet<&str> =
            found.skills.iter().chain(&found.documents).map(|found| &*found.id).collect();
        let mut kept = Vec::new();
        for (number, entry) in (0..).zip(self.index.store.entries()?) {
            let holds = |folder: &str| folder.is_empty() || lies_in(&entry.id, folder);
            // One label may lie inside another, and the longer one then has the id.
            let labels =
                found.sources.iter().filter(|source| source.holds == entry.kind && holds(&source.label));
            let own_label = labels.map(|source| &source.label).max_by_key(|label| label.len());
            let gap = found.gaps.iter().find(|gap| {
                let source = &found.sources[gap.source as usize];
                source.holds == entry.kind && Some(&source.label) == own_label && holds(&gap.under)
            });
            if let Some(gap) = gap.filter(|_| !seen.contains(&*entry.id)) {
                kept.push(SkillInput::Stored(self.kept(entry.id, number, gap.source)?));
            }
        }
        Ok(kept)
    }

    /// Fails if an entry lay where the walk could not see, as in an archive that can no longer be opened.
    pub fn refuse_losses(&self, target: &Path, found: &Found) -> Result<()> {
        let Some(lost) = self.in_gaps(found)?.into_iter().next() else { return Ok(()) };
        let reason = format!("not published: {} can no longer be read", lost.id());
        Err(Failure::input(target, reason).of_kind(FailureKind::Refused))
    }

    fn kept(&self, id: String, number: u32, source: u32) -> Result<StoredSkill<'a>> {
        let old = self.index.store.placement(number)?;
        let revision = || self.sources.get(old.source as usize).map(|source| source.revision.clone());
        let kept_from = Some(old.kept_from.clone().or_else(revision).unwrap_or_default());
        StoredSkill::new(id, self.index, number, Placement { source, kept_from, ..old })
    }
}
