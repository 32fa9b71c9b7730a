//! The file that a run replaces: whether it may be reused, and whether the new one has lost too much.

use std::path::Path;

use crate::error::{Failure, FailureKind, Remedy, Result};
use crate::skill::{Problem, Problems, lies_in};
use crate::store::Store;

pub struct Previous<'a> {
    target: &'a Path,
    /// Only once it has passed its checks.
    pub store: Option<Store>,
    /// Those of a damaged file too, where they can be read.
    ids: Vec<String>,
}

impl<'a> Previous<'a> {
    /// Anything that is not ours to replace is an error.
    pub fn open(target: &'a Path, problems: &mut Problems) -> Result<Self> {
        let mut previous = Self { target, store: None, ids: Vec::new() };
        if !target.exists() {
            return Ok(previous);
        }
        let opened = Store::open(target).and_then(|store| {
            previous.ids = store.summaries()?.into_iter().map(|skill| skill.id).collect();
            store.verify().map(|()| store)
        });
        match opened {
            Err(failure) if failure.kind() == FailureKind::Damaged => {
                let reason = failure.cause();
                let warning =
                    format!("the previous index was damaged ({reason}), so nothing in it was reused");
                problems.warnings.push(Problem::new(target, None, warning));
            }
            opened => previous.store = Some(opened?),
        }
        Ok(previous)
    }

    /// A root may be dropped on purpose, or a pattern in the job's command may have missed a lost mount.
    pub fn warn_of_dropped_roots(&self, ids: &[&str], problems: &mut Problems) {
        let count = |label: &str| self.ids.iter().filter(|id| lies_in(id, label)).count();
        let labels = self.store.iter().flat_map(|store| &store.settings.labels);
        for label in labels.filter(|label| count(label) > 0 && !ids.iter().any(|id| lies_in(id, label))) {
            let warning =
                format!("the root {label} is no longer in it; it had {} of the skills", count(label));
            problems.warnings.push(Problem::new(self.target, None, warning));
        }
    }

    /// A lost mount or a mistyped path must not empty the index, nor one root's share of it.
    pub fn refuse_shrinking(&self, ids: &[&str], labels: &[String], problems: &Problems) -> Result<()> {
        let loss = |label: &str| {
            let is_under = |id: &str| label.is_empty() || lies_in(id, label);
            let had = self.ids.iter().filter(|id| is_under(id)).count();
            let has = ids.iter().filter(|id| is_under(id)).count();
            let subject = if label.is_empty() { "it".to_owned() } else { format!("the root {label}") };
            (2 * has < had).then(|| format!("{subject} would go from {had} skills to {has}"))
        };
        let change = labels.iter().map(String::as_str).chain([""]).find_map(loss);
        let Some(change) = change.or(ids.is_empty().then(|| "no skill can be used".to_owned())) else {
            return Ok(());
        };
        let skipped = problems
            .skipped
            .first()
            .map(|first| format!(" ({} skipped; the first is {first})", problems.skipped.len()));
        let reason = format!("not published: {change}{}", skipped.unwrap_or_default());
        Err(Failure::input(self.target, reason)
            .of_kind(FailureKind::Refused)
            .with_remedy(Remedy::AllowShrink))
    }
}
