//! The opt-in log of what was asked, offered and loaded.

mod log;

pub use self::log::{LoggedRequest, UsageEntry, UsageEvent, UsageLog};
