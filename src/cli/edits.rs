//! What the commands that edit skills say about the effects of their changes.

use std::cmp::Reverse;

use anyhow::Result;

use super::Database;
use super::output::{counted, excerpt, note};
use crate::Library;
use crate::analysis::Change;

/// The most added findings that are named. The rest are only counted.
const MAX_NAMED: usize = 5;
const MAX_MESSAGE_CHARS: usize = 160;

/// Names the errors and warnings that the changes would add to an audit.
pub fn note_added_findings(library: &Library, changes: &[Change]) -> Result<()> {
    let mut added = library.findings_added_by(changes)?;
    if added.is_empty() {
        return Ok(());
    }
    note(format_args!(
        "With these changes, the audit has {}. Triggers or links in `metadata` bring a skill under its stricter style rules.",
        counted(added.len(), "new finding")
    ));
    added.sort_by_key(|finding| Reverse(finding.severity));
    for finding in added.iter().take(MAX_NAMED) {
        let (severity, message) = (finding.severity.as_str(), excerpt(&finding.message, MAX_MESSAGE_CHARS));
        note(format_args!("  {severity}[{}] {}: {message}", finding.rule, finding.file));
    }
    if added.len() > MAX_NAMED {
        note(format_args!("  and {} more", added.len() - MAX_NAMED));
    }
    Ok(())
}

/// Says that files were changed which an index still holds as they were.
pub fn note_reindex(database: &Database) {
    let index = database.to_write();
    if index.exists() {
        note(format_args!(
            "{} still holds the old text; repeat the `skilldb index` command that built it.",
            index.display()
        ));
    }
}
