//! How `setup` shows its changes. It shows no other part of a file, since those may hold tokens.

use std::io;
use std::path::Path;

use serde_json::{Value, json};

use crate::agent::setup::{ClientPlan, Setting, SettingsChange, as_object};
use crate::cli::output::{ACCENT, BOLD, DIM, Output, PLAIN, counted, excerpt};

pub fn print_plans(plans: &[ClientPlan], out: &mut Output) -> io::Result<()> {
    for plan in plans {
        out.line(&[(BOLD, &plan.client.title())])?;
        plan.changes.iter().try_for_each(|change| print_change(change, out))?;
        if let Some(listing) = plan.listing.as_ref().filter(|listing| listing.named > 0) {
            let (whole, hidden) = (listing.characters, listing.characters_when_hidden);
            let (skills, saved) = (counted(listing.named, "skill"), whole.saturating_sub(hidden));
            out.say(if plan.is_hidden {
                format!("  Hiding its listing of {skills} saves about {saved} characters in each request, and leaves {hidden}.")
            } else {
                format!("  It lists {skills} in each request, in about {whole} characters; --hide-listing would save {saved}.")
            })?;
        }
        plan.notes.iter().try_for_each(|note| out.say(format_args!("  {note}")))?;
        out.say("")?;
    }
    Ok(())
}

/// Prints the files that were to be written and could not be.
pub fn print_new_faults(shown: &[ClientPlan], done: &[ClientPlan], out: &mut Output) -> io::Result<()> {
    fn faulty(plans: &[ClientPlan]) -> impl Iterator<Item = &SettingsChange> {
        plans.iter().flat_map(|plan| &plan.changes).filter(|change| change.fault.is_some())
    }
    let mut new = faulty(done).filter(|change| faulty(shown).all(|known| known.file != change.file));
    new.try_for_each(|change| print_change(change, out))
}

fn print_change(change: &SettingsChange, out: &mut Output) -> io::Result<()> {
    let (file, edits) = (change.file.display(), &change.edits);
    if let Some(fault) = &change.fault {
        out.line(&[
            (ACCENT, &format_args!("  {file}")),
            (PLAIN, &format_args!(" is left alone, as {fault}")),
        ])?;
        print_settings("remove yourself:", &edits.removed, out)?;
        if !edits.added.is_empty() {
            out.say("  Merge this into it yourself:")?;
            out.text(&format!("\n{}\n", change.lines_to_paste()))?;
        }
        return Ok(());
    }
    let state = if change.is_pending() { "" } else { " needs no change" };
    out.line(&[(ACCENT, &format_args!("  {file}")), (DIM, &state)])?;
    print_settings("-", &edits.removed, out)?;
    print_settings("+", &edits.added, out)?;
    for group in edits.left.chunk_by(|a, b| a.parent == b.parent) {
        let what = if group[0].key.is_none() { "skilldb's hook in " } else { "" };
        let names = excerpt(&names(group), 100);
        out.line(&[(DIM, &format_args!("    {what}{names} stays as it is, since you wrote or edited it"))])?;
    }
    Ok(())
}

/// Many keys with one value share a line.
fn print_settings(sign: &str, settings: &[Setting], out: &mut Output) -> io::Result<()> {
    for group in settings.chunk_by(|a, b| a.parent == b.parent && a.value == b.value) {
        let count =
            if group.len() > 1 { format!(" for {}", counted(group.len(), "skill")) } else { String::new() };
        out.say(format_args!("    {sign} {}: {}{count}", excerpt(&names(group), 100), group[0].value))?;
    }
    Ok(())
}

/// As in `hooks.BeforeAgent[]`, `mcpServers.skilldb` or `skillOverrides.{a, b}`. The settings share a parent.
fn names(group: &[Setting]) -> String {
    let keys: Vec<&str> = group.iter().filter_map(|setting| setting.key.as_deref()).collect();
    let parent = group[0].parent.join(".");
    match keys[..] {
        [] => format!("{parent}[]"),
        [key] if parent.is_empty() => key.into(),
        [key] => format!("{parent}.{key}"),
        [first, second, _, _, ..] => format!("{parent}.{{{first}, {second}, ...}}"),
        _ => format!("{parent}.{{{}}}", keys.join(", ")),
    }
}

pub fn as_json(plans: &[ClientPlan], index: &Path, has_written: bool) -> Value {
    let file = |change: &SettingsChange| {
        json!({
            "path": change.file.to_string_lossy(),
            "changed": change.is_pending() && change.fault.is_none(),
            "added": as_object(&change.edits.added),
            "removed": as_object(&change.edits.removed),
            "left": as_object(&change.edits.left),
            "fault": change.fault,
        })
    };
    let agent = |plan: &ClientPlan| {
        json!({
            "agent": plan.client,
            "files": plan.changes.iter().map(file).collect::<Value>(),
            "notes": plan.notes,
            "listing": plan.listing,
            "hidden": plan.is_hidden,
        })
    };
    json!({"index": index.to_string_lossy(), "written": has_written, "agents": plans.iter().map(agent).collect::<Value>()})
}
