//! The changes between two indexes, in words.

use super::{Changes, Rerouted, SkillChange};
use crate::analysis::audit::Finding;
use crate::analysis::markup;
use crate::text::{clipped, collapse};

/// The most lines under one heading, so that the report fits a comment on a pull request.
const MAX_LINES: usize = 25;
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
        if text.is_empty() { "Nothing changed.\n".to_owned() } else { text }
    }

    /// The sections that have something to say.
    pub(crate) fn sections(&self) -> Vec<DiffSection> {
        let findings = |findings: &[Finding]| findings.iter().map(finding_line).collect();
        let sections: [(&str, Vec<String>); 10] = [
            ("Added", self.added.clone()),
            ("Removed", self.removed.clone()),
            ("Renamed", self.renamed.iter().map(|(old, new)| format!("{old} is now {new}")).collect()),
            ("Changed", self.changed.clone()),
            ("Triggers and links", self.details.iter().map(skill_line).collect()),
            ("New overlaps", findings(&self.new_overlaps)),
            ("Overlaps that are gone", findings(&self.gone_overlaps)),
            ("New findings", findings(&self.new_findings)),
            ("Findings that are gone", findings(&self.gone_findings)),
            ("Requests that go elsewhere", self.rerouted.iter().map(request_line).collect()),
        ];
        let filled = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
        filled.map(|(title, lines)| section(title, lines)).collect()
    }
}

fn section(title: &str, mut lines: Vec<String>) -> DiffSection {
    let title = format!("{title} ({})", lines.len());
    if lines.len() > MAX_LINES {
        let more = lines.split_off(MAX_LINES).len();
        lines.push(format!("and {more} more; the JSON lists them all"));
    }
    DiffSection { title, lines }
}

fn finding_line(finding: &Finding) -> String {
    let message = clipped(&collapse(&finding.message.replace('`', "'")), MAX_MESSAGE_CHARS);
    let skill = finding.skills.first().map_or("", String::as_str);
    format!("{} {}: {skill}: {message}", finding.severity.as_str(), finding.rule)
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
