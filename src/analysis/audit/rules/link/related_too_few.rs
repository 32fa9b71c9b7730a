use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{MIN_LINKS, Member, Survey};

pub const RULE: Rule = Rule {
    id: "related-too-few",
    severity: Severity::Warning,
    scope: Scope::Advice,
    summary: "The skill names under 2 related skills.",
    reason: "It is a dead end, or nearly.",
    bad: "# tea\nmetadata:\n  related-skills: mate\n# mate\nmetadata:\n  related-skills: tea",
    good: "\
# tea
metadata:
  related-skills: mate, chai
# mate
metadata:
  related-skills: tea, chai
# chai
metadata:
  related-skills: tea, mate",
    check: RuleCheck::Skill(check),
};

fn check(survey: &Survey, member: &Member) -> Vec<RawFinding> {
    let count = survey.links.outgoing[member.number].len();
    if count >= MIN_LINKS || survey.links.is_isolated(member.number) {
        return Vec::new();
    }
    let message = format!("it links to {count} of at least {MIN_LINKS} other skills");
    vec![RawFinding::on_links(member, message, "add a neighbour; `skilldb map` proposes some")]
}
