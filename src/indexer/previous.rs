//! The file that a run replaces: whether it may be reused, and whether the new one has lost too much.

use std::path::Path;

use crate::error::{Failure, FailureKind, Remedy, Result};
use crate::reader::{IndexLocation, Reader};
use crate::skill::{Kind, Problem, Problems, lies_in};
use crate::store::{Seal, Store};

pub struct PreviousIndex<'a> {
    target: &'a Path,
    /// The file, if there is one and it has passed its checks.
    pub index: Option<Reader>,
    /// Its seal, if this very build wrote it and no byte has changed since.
    pub seal: Option<Seal>,
    /// Its ids. A damaged file gives them too where they can be read, so that it is still guarded.
    ids: Vec<(Kind, String)>,
}

impl<'a> PreviousIndex<'a> {
    /// Opens the target, in any supported format. Anything but an index that may be replaced is an error.
    pub fn open(target: &'a Path, problems: &mut Problems) -> Result<Self> {
        let mut previous = Self { target, index: None, seal: None, ids: Vec::new() };
        if !target.exists() {
            return Ok(previous);
        }
        let opened = Reader::open(target).and_then(|index| {
            let kinds = (0..).map(|number| index.store.kind(number));
            previous.ids = kinds.zip(index.store.unverified_ids()?).collect();
            previous.seal = index.store.check_seal();
            if previous.seal.is_none() {
                index.verify()?;
            }
            Ok(index)
        });
        match opened {
            Err(failure) if failure.kind() == FailureKind::Damaged => {
                let reason = failure.cause();
                let warning =
                    format!("the previous index was damaged ({reason}), so nothing in it was reused");
                problems.warnings.push(Problem::new(target, None, warning));
            }
            opened => previous.index = Some(opened?),
        }
        Ok(previous)
    }

    /// Warns of each root that is gone. It may be dropped on purpose, or a shell pattern may have missed a lost mount.
    pub fn warn_of_dropped_roots(&self, ids: &[(Kind, &str)], problems: &mut Problems) {
        let Some(index) = &self.index else { return };
        for (label, kind) in
            index.settings().labels.iter().flat_map(|label| Kind::ALL.map(|kind| (label, kind)))
        {
            let had = count_under(&self.ids, kind, label);
            if had > 0 && count_under(ids, kind, label) == 0 {
                let warning =
                    format!("the root {label} is no longer in it; it had {had} of the {}s", kind.as_str());
                problems.warnings.push(Problem::new(self.target, None, warning));
            }
        }
    }

    /// Keeps a lost mount or a mistyped path from emptying the index, or one root's share of it.
    pub fn refuse_shrinking(
        &self,
        ids: &[(Kind, &str)],
        labels: &[String],
        problems: &Problems,
    ) -> Result<()> {
        let loss = Kind::ALL.into_iter().find_map(|kind| self.loss(ids, kind, labels));
        let Some(loss) = loss.or_else(|| ids.is_empty().then(|| "no skill can be used".to_owned())) else {
            return Ok(());
        };
        let mut reason = format!("not published: {loss}");
        if let Some(first) = problems.skipped.first() {
            reason += &format!(" ({} skipped; the first is {first})", problems.skipped.len());
        }
        Err(refusal(self.target, &reason))
    }

    /// Says what would lose more than half of its entries of this kind, if anything would.
    fn loss(&self, ids: &[(Kind, &str)], kind: Kind, labels: &[String]) -> Option<String> {
        let roots = labels.iter().map(String::as_str).filter(|label| !label.is_empty());
        roots.chain([""]).find_map(|label| {
            let (had, has) = (count_under(&self.ids, kind, label), count_under(ids, kind, label));
            let what = if label.is_empty() { "it".to_owned() } else { format!("the root {label}") };
            (2 * has < had).then(|| format!("{what} would go from {had} {}s to {has}", kind.as_str()))
        })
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

/// Every id lies under the empty label.
fn count_under(ids: &[(Kind, impl AsRef<str>)], kind: Kind, label: &str) -> usize {
    ids.iter().filter(|(own, id)| *own == kind && (label.is_empty() || lies_in(id.as_ref(), label))).count()
}

fn refusal(target: &Path, reason: &str) -> Failure {
    Failure::input(target, reason).of_kind(FailureKind::Refused).with_remedy(Remedy::AllowShrink)
}
