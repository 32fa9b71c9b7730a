//! What the commands that a person runs do about an index of installed skills, whose files may have changed.

use std::path::Path;

use anyhow::{Result, anyhow};

use super::Database;
use super::output::note;
use super::progress::Meter;
use crate::agent::installed::{Drift, InstalledIndex, Inventory, Notices, Refreshed};
use crate::agent::invocation::{Invocation, shell};
use crate::agent::setup::keep_listing_hidden;
use crate::error::{Failure, FailureKind, Remedy};
use crate::reader::Reader;
use crate::skill::{find_skill, folder_of};

/// The most warnings, and the most shadowed names, that are printed.
const MAX_NOTICES: usize = 3;

/// Warns if the installed skills have changed, and starts a refresh. The caller answers without waiting for it.
pub fn warn_of_drift(index: &Reader) -> Drift {
    // An index answers without its ledger, so a damaged one is left for `hook --check` to report.
    let Ok(Some(inventory)) = Inventory::of(index) else { return Drift::default() };
    let (path, folder) = (&index.store.path, std::env::current_dir().ok());
    let drift = inventory.drift(folder.as_deref());
    if drift.has_changed {
        let (installed, refresh) = (InstalledIndex::at(path), refresh_command(path));
        let failed_before = installed.last_failure().is_some();
        let started = Invocation::new(path).and_then(|own| installed.start_refresh(&own, folder.as_deref()));
        let next = if failed_before || started.is_err() {
            format!("Run `{refresh}`")
        } else {
            format!("It is being refreshed, and `{refresh}` waits for that")
        };
        note(format_args!("warning: your skills have changed, and the index is out of date. {next}."));
    }
    drift
}

/// Refreshes the index, and the settings that hide its skills from a listing.
pub fn refresh(path: &Path, in_background: bool) -> Result<Refreshed> {
    let folder = std::env::current_dir()?;
    let refreshed =
        Meter::watching(|listener| InstalledIndex::at(path).refresh(&folder, in_background, listener))?;
    keep_listing_hidden(path)?;
    Ok(refreshed)
}

/// Brings an index of installed skills up to date before a diagnosis. Any other file is left as it is.
pub fn catch_up(path: &Path) -> Result<()> {
    let Ok(Some(inventory)) = Reader::open(path).and_then(|index| Inventory::of(&index)) else {
        return Ok(());
    };
    // The first refresh after `setup` may take minutes, so only a change is worth the wait.
    if !inventory.is_complete() && !inventory.drift(Some(&std::env::current_dir()?)).has_changed {
        InstalledIndex::at(path).start_refresh(&Invocation::new(path)?, None)?;
        note("note: the skills' bodies are still being indexed, so the figures below may yet change.");
        return Ok(());
    }
    refresh(path, false).map(drop)
}

/// The command that refreshes this index.
pub fn refresh_command(path: &Path) -> String {
    format!("skilldb refresh{}", db_flag_unless_per_user(path))
}

pub fn db_flag_unless_per_user(path: &Path) -> String {
    let is_per_user = Database::new(None).for_installed().is_ok_and(|usual| is_same_file(&usual, path));
    if is_per_user { String::new() } else { db_flag(path) }
}

pub fn db_flag(path: &Path) -> String {
    format!(" --db {}", shell(&path.to_string_lossy()))
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    same_file::is_same_file(a, b).unwrap_or(false)
}

/// A line for each skill that is skipped, and for the first few of the lesser faults.
pub fn notice_lines(notices: &Notices, index: &Path) -> Vec<String> {
    let mut lines = Vec::new();
    for (label, items, most) in [
        ("skipped", &notices.skipped, usize::MAX),
        ("shadowed", &notices.shadowed, MAX_NOTICES),
        ("warning", &notices.warnings, MAX_NOTICES),
    ] {
        lines.extend(items.iter().take(most).map(|item| format!("{label}: {item}")));
        if items.len() > most {
            let (more, refresh) = (items.len() - most, refresh_command(index));
            lines.push(format!("{label}: and {more} more; `{refresh} --json` lists them all"));
        }
    }
    lines
}

/// Gives the cause where a skill is unknown only because it is broken or switched off.
pub fn explain_unknown(index: &Reader, wanted: &str, failure: Failure) -> anyhow::Error {
    if failure.kind() != FailureKind::UnknownSkill && failure.remedy() != Some(Remedy::AuditSkill) {
        return failure.into();
    }
    let unusable = index.store.unusable().unwrap_or_default();
    let names: Vec<_> = unusable.iter().map(|skill| (skill.id.as_str(), folder_of(&skill.id))).collect();
    if let Ok(at) = find_skill(wanted, &names) {
        let skill = &unusable[at];
        let line = skill.line.map(|line| format!(":{line}")).unwrap_or_default();
        return anyhow!("{} is left out of the index: {}{line}: {}", skill.id, skill.file, skill.reason);
    }
    let inventory = Inventory::of(index).ok().flatten();
    let mut switched_off = inventory.iter().flat_map(Inventory::switched_off);
    match switched_off.find(|(name, _)| *name == folder_of(wanted)) {
        Some((name, folder)) => anyhow!(
            "{name} is left out of the index: it lies in {}, but is switched off in your agent's settings, or excluded",
            folder.display()
        ),
        None if inventory.is_some() => anyhow::Error::from(failure).context("among the installed skills"),
        None => failure.into(),
    }
}
