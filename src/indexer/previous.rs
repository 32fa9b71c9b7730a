//! The file that a run replaces: whether it may be reused, and whether the new one has lost too much.

use std::path::Path;

use crate::error::{Failure, FailureKind, Remedy, Result};
use crate::reader::IndexLocation;
use crate::skill::{Problem, Problems, lies_in};
use crate::store::Store;

pub struct PreviousIndex<'a> {
    target: &'a Path,
    /// The file, if there is one and it has passed its checks.
    pub store: Option<Store>,
    /// Its ids. A damaged file gives them too where they can be read, so that it is still guarded.
    ids: Vec<String>,
}

impl<'a> PreviousIndex<'a> {
    /// Opens the target, in any supported format. Anything but an index that may be replaced is an error.
    pub fn open(target: &'a Path, problems: &mut Problems) -> Result<Self> {
        let mut previous = Self { target, store: None, ids: Vec::new() };
        if !target.exists() {
            return Ok(previous);
        }
        let opened = Store::open(target).and_then(|store| {
            previous.ids = store.unverified_ids()?;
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

    /// Warns of each root that is gone. It may be dropped on purpose, or a shell pattern may have missed a lost mount.
    pub fn warn_of_dropped_roots(&self, ids: &[&str], problems: &mut Problems) {
        let Some(store) = &self.store else { return };
        for label in &store.settings.labels {
            let had = count_under(&self.ids, label);
            if had > 0 && count_under(ids, label) == 0 {
                let warning = format!("the root {label} is no longer in it; it had {had} of the skills");
                problems.warnings.push(Problem::new(self.target, None, warning));
            }
        }
    }

    /// Keeps a lost mount or a mistyped path from emptying the index, or one root's share of it.
    pub fn refuse_shrinking(&self, ids: &[&str], labels: &[String], problems: &Problems) -> Result<()> {
        let Some(loss) = self.loss(ids, labels) else { return Ok(()) };
        let mut reason = format!("not published: {loss}");
        if let Some(first) = problems.skipped.first() {
            reason += &format!(" ({} skipped; the first is {first})", problems.skipped.len());
        }
        Err(refusal(self.target, &reason))
    }

    /// Says what would lose more than half of its skills, if anything would.
    fn loss(&self, ids: &[&str], labels: &[String]) -> Option<String> {
        for label in labels.iter().filter(|label| !label.is_empty()) {
            let had = count_under(&self.ids, label);
            let has = count_under(ids, label);
            if 2 * has < had {
                return Some(format!("the root {label} would go from {had} skills to {has}"));
            }
        }
        if 2 * ids.len() < self.ids.len() {
            return Some(format!("it would go from {} skills to {}", self.ids.len(), ids.len()));
        }
        ids.is_empty().then(|| "no skill can be used".to_owned())
    }
}

/// Keeps a shard from replacing a whole index that readers use. It may start from a copy under another name.
pub fn refuse_shard_over_whole(target: &Path) -> Result<()> {
    if IndexLocation::is_found_by_default(target)
        && Store::open(target).is_ok_and(|store| store.settings.shard.is_none())
    {
        return Err(refusal(
            target,
            "a shard would replace this whole index, rather than go into a file of its own",
        ));
    }
    Ok(())
}

fn count_under(ids: &[impl AsRef<str>], label: &str) -> usize {
    ids.iter().filter(|id| lies_in(id.as_ref(), label)).count()
}

fn refusal(target: &Path, reason: &str) -> Failure {
    Failure::input(target, reason).of_kind(FailureKind::Refused).with_remedy(Remedy::AllowShrink)
}
