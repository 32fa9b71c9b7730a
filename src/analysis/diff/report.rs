//! The changes between two indexes, in words.

use super::powers::made_visible;
use super::{Changes, FileChange, KeyChange, Rerouted, SkillChange, SourceChange, WiderPower};
use crate::analysis::audit::Finding;
use crate::analysis::markup;
use crate::skill::folder_of;
use crate::text::{clipped, collapse};

/// The most lines under one heading, so that the report fits a comment on a pull request.
const MAX_LINES: usize = 25;
/// Powers get more room, so that a crowd of harmless ones does not hide another.
const MAX_POWERS: usize = 100;
/// The most lines of one file's patch, and of all patches.
const MAX_PATCH_LINES: usize = 30;
const MAX_ALL_PATCH_LINES: usize = 240;
const MAX_VALUE_CHARS: usize = 100;
const MAX_MESSAGE_CHARS: usize = 160;
const MAX_REQUEST_CHARS: usize = 80;

pub struct DiffSection {
    pub title: String,
    pub lines: Vec<String>,
}

impl Changes {
    /// Writes a summary for a pull request. Long lists are cut short.
    pub fn to_markdown(&self) -> String {
        let mut text = String::new();
        for section in self.sections() {
            text += &format!("### {}\n\n", section.title);
            for line in &section.lines {
                text += &format!("- {}\n", markup::markdown(line));
            }
            text.push('\n');
        }
        for DiffSection { title, lines } in self.patches() {
            // Each line starts with a sign or a space, and a space would still let it close a shorter fence.
            let longest = lines.iter().flat_map(|line| line.split(|c| c != '`')).map(str::len).max();
            let fence = "`".repeat(longest.unwrap_or(0).max(2) + 1);
            text += &format!(
                "#### {}\n\n{fence}diff\n{}\n{fence}\n\n",
                markup::markdown(&title),
                lines.join("\n")
            );
        }
        if text.is_empty() { "Nothing changed.\n".to_owned() } else { text }
    }

    /// The sections that have something to say.
    pub(crate) fn sections(&self) -> Vec<DiffSection> {
        let findings = |findings: &[Finding]| findings.iter().map(finding_line).collect();
        let sections: [(&str, Vec<String>); 17] = [
            ("Sources", self.sources.iter().map(source_line).collect()),
            ("Stale: broken or out of reach, and kept as they were", self.stale.clone()),
            ("Added", self.added.clone()),
            ("Removed", self.removed.clone()),
            ("Renamed", self.renamed.iter().map(|(old, new)| format!("{old} is now {new}")).collect()),
            ("Changed", self.changed.clone()),
            ("Documents added", self.documents_added.clone()),
            ("Documents removed", self.documents_removed.clone()),
            ("Documents changed", self.documents_changed.clone()),
            ("Files", self.files.iter().map(file_line).collect()),
            ("Keys", self.keys.iter().map(key_line).collect()),
            ("Triggers and links", self.details.iter().map(skill_line).collect()),
            ("New overlaps", findings(&self.new_overlaps)),
            ("Overlaps that are gone", findings(&self.gone_overlaps)),
            ("New findings", findings(&self.new_findings)),
            ("Findings that are gone", findings(&self.gone_findings)),
            ("Requests that go elsewhere", self.rerouted.iter().map(request_line).collect()),
        ];
        let powers = ("Wider powers", self.powers.iter().map(power_line).collect(), MAX_POWERS);
        let all = [powers].into_iter().chain(sections.map(|(title, lines)| (title, lines, MAX_LINES)));
        let filled = all.filter(|(_, lines, _)| !lines.is_empty());
        filled
            .map(|(title, lines, most)| section(format!("{title} ({})", lines.len()), lines, most))
            .collect()
    }

    /// The changed lines of as many files as there is room for.
    pub(crate) fn patches(&self) -> Vec<DiffSection> {
        let mut patches = Vec::new();
        let mut room = MAX_ALL_PATCH_LINES;
        for file in self.files.iter().filter(|file| file.change != "removed" && !file.diff.is_empty()) {
            if room == 0 {
                let lines = vec!["The JSON has the lines of every file.".to_owned()];
                patches.push(DiffSection { title: "More files".to_owned(), lines });
                break;
            }
            let lines =
                file.diff.lines().map(|line| clipped(&made_visible(line), MAX_MESSAGE_CHARS)).collect();
            let patch = section(place(&file.id, &file.file), lines, MAX_PATCH_LINES);
            room = room.saturating_sub(patch.lines.len());
            patches.push(patch);
        }
        patches
    }
}

fn section(title: String, mut lines: Vec<String>, most: usize) -> DiffSection {
    if lines.len() > most {
        let more = lines.split_off(most).len();
        lines.push(format!("and {more} more; the JSON lists them all"));
    }
    DiffSection { title, lines }
}

/// A file's path in the library. A document's id is that already.
fn place(id: &str, file: &str) -> String {
    if folder_of(id) == file { id.to_owned() } else { format!("{id}/{file}") }
}

fn power_line(power: &WiderPower) -> String {
    let line = power.line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{}{line}: {}", place(&power.id, &power.file), power.detail)
}

fn source_line(SourceChange { was, now }: &SourceChange) -> String {
    match (was, now) {
        (Some(was), Some(now)) if was.revision != now.revision => format!("{now}, from {:.12}", was.revision),
        (Some(was), Some(now)) if was.stale && !now.stale => format!("{now}, back in reach"),
        (Some(_), Some(now)) => now.to_string(),
        (None, now) => now.iter().map(|now| format!("new: {now}")).collect(),
        (Some(was), None) => format!("gone: {was}"),
    }
}

fn file_line(file: &FileChange) -> String {
    let counts = format!(", +{} -{}", file.lines_added, file.lines_removed);
    format!(
        "{}: {}{}",
        place(&file.id, &file.file),
        file.change,
        if file.diff.is_empty() { "" } else { &counts }
    )
}

fn key_line(KeyChange { id, key, was, now }: &KeyChange) -> String {
    let [old, new] = [was, now].map(|value| clipped(&made_visible(&value.to_string()), MAX_VALUE_CHARS));
    match (was.is_null(), now.is_null()) {
        (true, _) => format!("{id} gains {key}: {new}"),
        (_, true) => format!("{id} loses {key}: {old}"),
        _ if old == new => format!("{id} changes the end of {key}"),
        _ => format!("{id} changes {key} from {old} to {new}"),
    }
}

fn finding_line(finding: &Finding) -> String {
    let message = clipped(&collapse(&finding.message.replace('`', "'")), MAX_MESSAGE_CHARS);
    format!("{} {}: {}:{}: {message}", finding.severity.as_str(), finding.rule, finding.file, finding.line)
}

fn skill_line(skill: &SkillChange) -> String {
    let parts = [
        ("gains the triggers", &skill.triggers_added),
        ("loses the triggers", &skill.triggers_removed),
        ("now links to", &skill.links_added),
        ("no longer links to", &skill.links_removed),
    ];
    let parts: Vec<String> = parts
        .iter()
        .filter(|(_, items)| !items.is_empty())
        .map(|(verb, items)| format!("{verb} {}", items.join(", ")))
        .collect();
    format!("{} {}", skill.id, parts.join("; "))
}

fn request_line(request: &Rerouted) -> String {
    let query = clipped(&collapse(&request.query), MAX_REQUEST_CHARS);
    let was = request.was.as_deref().unwrap_or("nothing");
    let now = request.now.as_deref().unwrap_or("nothing");
    format!("{}: \"{query}\" went to {was}, and now goes to {now}", request.outcome)
}
