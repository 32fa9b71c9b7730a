//! The opt-in log of what was asked, offered and loaded, and what can be learnt from it.

mod log;
mod stats;

pub use self::log::{LoggedRequest, UsageEntry, UsageEvent, UsageLog};
pub use self::stats::{SkillUse, UsageStats, labelled_lines};

/// Adds an event to the user's log, if that is on. A log that cannot be written must not cost the agent its answer.
pub fn note(session: Option<&str>, event: UsageEvent) {
    let _ = UsageLog::of_user().and_then(|log| log.record(session, event));
}
