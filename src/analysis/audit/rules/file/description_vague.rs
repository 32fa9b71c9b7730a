use std::sync::LazyLock;

use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};
use crate::text::terms;

pub const RULE: Rule = Rule {
    id: "description-vague",
    severity: Severity::Warning,
    scope: Scope::All,
    summary: "`description` is a placeholder, or has only filler and the skill's own name.",
    reason: "An agent that chooses unaided reads nothing else, so it will never pick this skill, or will \
        pick it for anything.",
    bad: "# tea\ndescription: Helps with stuff.",
    good: "# tea\ndescription: Brew loose leaves. Use when asked about steeping.",
    check: RuleCheck::Skill(check),
};

/// Words that fit any skill.
const FILLER: &str = "agent ai all anything ask assist assistance assistant basic best brief claude common cool \
    describe description different everything example expert fill fixme functionality general generic get goes good \
    great guidance guide handle help helper helpful here insert job kind later lot make many misc miscellaneous more \
    need new nice other placeholder practice provide purpose related replace request short simple skill something \
    sort stuff support task tbd template thing todo tool trigger use useful user utility variety various want way \
    whatever whenever wip work write lorem ipsum";
static EMPTY_TERMS: LazyLock<Vec<String>> = LazyLock::new(|| terms(FILLER));

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let skill = &member.skill;
    // A missing description is the business of `spec-description`.
    if member.root.get("description").is_none_or(|node| node.flattened().is_empty()) {
        return Vec::new();
    }
    let own_name = terms(&skill.name);
    let said = terms(&format!("{} {}", skill.description, skill.when_to_use));
    let is_placeholder = ["todo:", "[todo", "tbd", "fixme", "lorem ipsum"]
        .iter()
        .any(|mark| skill.description.to_lowercase().starts_with(mark));
    if !is_placeholder && said.iter().any(|term| !EMPTY_TERMS.contains(term) && !own_name.contains(term)) {
        return Vec::new();
    }
    let message = "`description` says nothing that the skill's name does not";
    let fix = "say what the skill does and when to use it, in the words that people would ask with";
    vec![RawFinding::new(member, member.line_of("description"), message, fix)]
}
