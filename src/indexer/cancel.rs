//! Stopping a build or a merge that is under way.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Failure, FailureKind, Result};

/// Cancels the builds and merges whose options hold it or a clone of it.
///
/// A cancelled run fails with [`FailureKind::Cancelled`]. It leaves the published file as it was and keeps
/// the vectors that it has made, so the next run resumes from them.
#[derive(Clone, Debug, Default)]
pub struct CancelHandle(Arc<AtomicBool>);

impl CancelHandle {
    /// Asks the runs to stop, and returns at once. Any thread may call it, and so may a listener.
    ///
    /// A run first ends its current step, such as fetching the model or embedding a few seconds' text.
    /// The handle stays cancelled, so a later run needs a new one.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Fails if the run that writes `target` has been cancelled.
    pub(super) fn check(&self, target: &Path) -> Result<()> {
        if self.is_cancelled() {
            let failure = Failure::input(target, "the run was cancelled, and the index was left as it was");
            return Err(failure.of_kind(FailureKind::Cancelled));
        }
        Ok(())
    }
}
