//! The safe repairs. Each edit is parsed again, and kept only if it changed just what it meant to.

mod file;
mod metadata;

use std::collections::HashSet;

pub use self::file::Change;
use self::file::SourceFile;
use self::metadata::has_no_new_fault;
pub use self::metadata::scalar;
use crate::error::{Error, Result};
use crate::parse::{self, Node, Parsed, SEPARATORS, Value};
use crate::record::Source;
use crate::survey::{Member, Survey};

/// The changes that mend the selected skills' files, and then their one-way links.
///
/// Mending a file can restore links, so back-links are added only when no file needs mending:
/// apply the changes, survey again, and repeat until there are none.
pub fn repairs(survey: &Survey) -> Result<Vec<Change>> {
    let selected = || survey.members.iter().filter(|member| survey.is_selected(member.id()));
    let mut changes = Vec::new();
    for member in selected() {
        changes.extend(change(survey, member, |file| {
            while quote(file) || rescue_stranded(file) || tidy_triggers(file) {}
        })?);
    }
    if changes.is_empty() {
        for member in
            selected().filter(|member| member.in_house_style && survey.has_room_for_back_links(member.number))
        {
            let sources = survey.links.incoming[member.number].iter().copied();
            let owed = sources.filter(|&source| {
                !survey.links.names(member.number, source)
                    && survey.links.declared_between(source, member.number)
            });
            changes.extend(add_links(survey, member, &owed.collect::<Vec<_>>())?);
        }
    }
    Ok(changes)
}

/// The change that adds `targets` to a skill's related skills, if that can be done safely.
pub fn add_links(survey: &Survey, member: &Member, targets: &[usize]) -> Result<Option<Change>> {
    let declared = member.skill.references.iter().any(|reference| reference.source == Source::Declared);
    let is_other_dialect = declared && member.root.at("metadata.related-skills").is_none();
    if targets.is_empty() || is_other_dialect {
        return Ok(None);
    }
    let mut names: Vec<String> =
        member.skill.references.iter().filter(|_| declared).map(|reference| reference.text.clone()).collect();
    names.extend(targets.iter().map(|&target| survey.reference_to(member, target)));
    let step = format!("linked to {}", survey.ids(targets).join(", "));
    change(survey, member, |file| _ = file.set_metadata("related-skills", &names, step))
}

/// The change that makes these a skill's `metadata.triggers`. `None` if they already are.
pub fn set_triggers(survey: &Survey, member: &Member, triggers: &[String]) -> Result<Option<Change>> {
    if member.root.at("metadata.triggers").and_then(Node::text) == Some(&triggers.join(", ")) {
        return Ok(None);
    }
    let change =
        change(survey, member, |file| _ = file.set_metadata("triggers", triggers, "set the triggers"))?;
    change.map(Some).ok_or_else(|| {
        Error::input(
            &member.path,
            "`metadata.triggers` cannot be set safely in this frontmatter; paste the line in yourself",
        )
    })
}

fn change(survey: &Survey, member: &Member, edit: impl FnOnce(&mut SourceFile)) -> Result<Option<Change>> {
    if !survey.has_sources {
        return Err(Error::Invalid(
            "an index does not know where its sources are; name their folder with --root".into(),
        ));
    }
    let Some(mut file) = SourceFile::open(member.id(), &member.path)? else { return Ok(None) };
    edit(&mut file);
    Ok(file.into_change())
}

fn quote(file: &mut SourceFile) -> bool {
    file.parsed.notes.clone().into_iter().any(|note| {
        let Some(lines) = note.repair else { return false };
        file.edit(note.line..note.line + lines.len(), &lines[..1], "quoted a value", |old, new| {
            new.notes.len() < old.notes.len()
        })
    })
}

/// Moves the closing fence below the stranded keys, unless that would change a key above it.
fn rescue_stranded(file: &mut SourceFile) -> bool {
    let (fence, stranded) = (file.closing_fence(), parse::stranded(&file.parsed.document));
    let Some(&(last_key, text)) = stranded.last() else { return false };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let last = (last_key..)
        .find(|&line| file.line(line + 1).trim().is_empty() || indent(file.line(line + 1)) <= indent(text))
        .unwrap_or(last_key);
    let (blank, keys): (Vec<&str>, Vec<&str>) =
        (fence + 1..=last).map(|line| file.line(line)).partition(|line| line.trim().is_empty());
    let new: Vec<String> =
        keys.into_iter().chain([file.line(fence)]).chain(blank).map(str::to_owned).collect();
    file.edit(fence..last + 1, &new, "moved stranded keys into the frontmatter", |old: &Parsed, new| {
        has_no_new_fault(old, new) && extends(&new.skill.frontmatter, &old.skill.frontmatter)
    })
}

fn extends(new: &serde_json::Value, old: &serde_json::Value) -> bool {
    old.as_object()
        .map_or(old.is_null() || new == old, |old| old.iter().all(|(key, value)| extends(&new[key], value)))
}

fn tidy_triggers(file: &mut SourceFile) -> bool {
    let root = &file.parsed.root;
    let written = parse::items(root, &["metadata.triggers"]);
    let mut seen = HashSet::new();
    let distinct: Vec<String> = written
        .iter()
        .map(|(text, _)| text.clone())
        .filter(|text| seen.insert(text.to_lowercase()))
        .collect();
    let step = match root.at("metadata.triggers").map(|node| &node.value) {
        _ if distinct.is_empty() => return false,
        Some(Value::List(items))
            if items.iter().all(|item| matches!(item.value, Value::Text { .. } | Value::Null)) =>
        {
            "joined the trigger list into a string"
        }
        Some(Value::Text { .. }) if distinct.len() < written.len() => "removed a repeated trigger",
        Some(Value::Text { text, .. }) if text.split(SEPARATORS).any(|item| item.trim().is_empty()) => {
            "removed an extra comma"
        }
        _ => return false,
    };
    file.set_metadata("triggers", &distinct, step)
}
