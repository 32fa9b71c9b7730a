//! The safe repairs. Each edit is parsed again, and kept only if it changed just what it meant to.

mod file;
mod metadata;

use std::collections::HashSet;

pub use self::file::Change;
use self::file::SourceFile;
use self::metadata::has_no_new_fault;
pub use self::metadata::scalar;
use crate::analysis::survey::{Member, Survey};
use crate::error::{Failure, Remedy, Result};
use crate::skill::Provenance;
use crate::skill::parse::{self, Node, Parsed, SEPARATORS, Value};

/// The changes that mend the selected skills' files, and then their one-way links.
pub fn repairs(survey: &Survey) -> Result<Vec<Change>> {
    let mut files = Vec::new();
    for member in &survey.members {
        let mut file = if survey.is_selected(member.id()) { open(survey, member)? } else { None };
        if let Some(file) = &mut file {
            while mend(file) {}
        }
        files.push(file);
    }
    // Mending a file can restore links, so the back-links are reckoned on the library as mended.
    let current = |(member, file): (&Member, &Option<SourceFile>)| {
        file.as_ref().map_or(&member.document, |file| &file.parsed.document).text.clone()
    };
    let mended = survey.with_texts(survey.members.iter().zip(&files).map(current).collect())?;
    for (member, file) in mended.members.iter().zip(&mut files) {
        if let Some(file) =
            file.as_mut().filter(|_| member.in_house_style && mended.has_room_for_back_links(member.number))
        {
            let is_owed = |&source: &usize| {
                !mended.links.names(member.number, source)
                    && mended.links.declared_between(source, member.number)
            };
            link(
                file,
                &mended,
                member,
                &mended.links.incoming[member.number].iter().copied().filter(is_owed).collect::<Vec<_>>(),
            );
        }
    }
    Ok(files.into_iter().flatten().filter_map(SourceFile::into_change).collect())
}

/// The change that adds `targets` to a skill's related skills, if that can be done safely.
pub fn add_links(survey: &Survey, member: &Member, targets: &[usize]) -> Result<Option<Change>> {
    change(survey, member, |file| link(file, survey, member, targets))
}

fn link(file: &mut SourceFile, survey: &Survey, member: &Member, targets: &[usize]) {
    // A hand-off in its description would stop counting once any link is declared, so it is declared too.
    let resolves = |text: &str| survey.links.outgoing[member.number].iter().any(|(_, own)| own.text == text);
    let declared = member
        .skill
        .references
        .iter()
        .filter(|reference| reference.source == Provenance::Declared || resolves(&reference.text));
    let mut names: Vec<String> = declared.map(|reference| reference.text.clone()).collect();
    if !targets.is_empty() && member.accepts_links() {
        names.extend(targets.iter().map(|&target| survey.reference_to(member, target)));
        file.set_metadata("related-skills", &names, format!("linked to {}", survey.ids(targets).join(", ")));
    }
}

/// The change that makes these a skill's `metadata.triggers`. `None` if they already are.
pub fn set_triggers(survey: &Survey, member: &Member, triggers: &[String]) -> Result<Option<Change>> {
    if member.root.at("metadata.triggers").and_then(Node::text) == Some(&triggers.join(", ")) {
        return Ok(None);
    }
    let change =
        change(survey, member, |file| _ = file.set_metadata("triggers", triggers, "set the triggers"))?;
    change.map(Some).ok_or_else(|| {
        Failure::input(
            &member.path,
            "`metadata.triggers` cannot be set safely in this frontmatter; paste the line in yourself",
        )
    })
}

fn open(survey: &Survey, member: &Member) -> Result<Option<SourceFile>> {
    if !survey.has_sources {
        return Err(
            Failure::invalid("an index does not know where its sources are").with_remedy(Remedy::NameSources)
        );
    }
    SourceFile::open(member.id(), &member.path)
}

fn change(survey: &Survey, member: &Member, edit: impl FnOnce(&mut SourceFile)) -> Result<Option<Change>> {
    let Some(mut file) = open(survey, member)? else { return Ok(None) };
    edit(&mut file);
    Ok(file.into_change())
}

/// Whether any of the repairs to a file's own lines would succeed on this skill.
pub fn can_mend(member: &Member) -> bool {
    SourceFile::from_bytes(member.id(), &member.path, member.document.text.clone().into_bytes())
        .is_some_and(|mut file| mend(&mut file))
}

/// Makes one repair, if there is one to make.
fn mend(file: &mut SourceFile) -> bool {
    quote(file) || rescue_stranded(file) || tidy_triggers(file)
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
    let Some(&(last_key, _)) = stranded.last() else { return false };
    // The rest of that paragraph goes with them. If it is prose, it will not parse, and nothing moves.
    let ends_block = |line: &str| line.trim().is_empty() || line.starts_with('#');
    let last = (last_key..).find(|&line| ends_block(file.line(line + 1))).unwrap_or(last_key);
    if (last_key..=last).any(|line| file.line(line).starts_with("---")) {
        return false;
    }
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
        Some(Value::Text { text, .. }) if has_doubtful_separator(text) => return false,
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

/// In `tl;dr` or `1,000 rows` the author meant no separator, and rewriting the line would set the split in stone.
fn has_doubtful_separator(text: &str) -> bool {
    text.contains(';')
        || text
            .as_bytes()
            .array_windows()
            .any(|[before, mark, after]| *mark == b',' && before.is_ascii_digit() && after.is_ascii_digit())
}
