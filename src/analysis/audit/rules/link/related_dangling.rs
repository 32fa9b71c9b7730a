use std::collections::HashMap;

use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::Survey;

pub const RULE: Rule = Rule {
    id: "related-dangling",
    severity: Severity::Error,
    scope: Scope::All,
    summary: "A related skill or dependency matches no skill.",
    reason: "An agent that follows it finds nothing.",
    bad: "# tea\nmetadata:\n  related-skills: mat\n# mate",
    good: "# tea\nmetadata:\n  related-skills: mate\n# mate",
    check: RuleCheck::Library(check),
};

const MAX_EDITS: usize = 2;

fn check(survey: &Survey) -> Vec<RawFinding> {
    let mut nearest: HashMap<&str, Option<&str>> = HashMap::new();
    let mut flags = Vec::new();
    for stray in survey.links.strays.iter().filter(|stray| stray.candidates.is_empty()) {
        let name = stray.reference.text.as_str();
        let meant = *nearest.entry(name).or_insert_with(|| {
            let names = survey.members.iter().flat_map(|member| [member.folder(), &member.skill.name]);
            let alike = names
                .filter(|known| known.len().abs_diff(name.len()) <= MAX_EDITS)
                .map(|known| (strsim::levenshtein(known, name), known));
            alike.min().filter(|&(edits, _)| edits <= MAX_EDITS).map(|(_, known)| known)
        });
        let fix = meant.map_or("remove it, or name a skill that exists".to_owned(), |meant| {
            format!("did you mean `{meant}`?")
        });
        flags.push(
            RawFinding::on_reference(&survey.members[stray.skill], &stray.reference, "matches no skill", fix)
                .cause(format!("`{name}`")),
        );
    }
    flags
}
