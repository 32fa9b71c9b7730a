use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{MAX_LINKS, Member, Survey};

pub const RULE: Rule = Rule {
    id: "related-too-many",
    severity: Severity::Warning,
    scope: Scope::Advice,
    summary: "The skill names over 4 related skills.",
    reason: "A long list gives no direction. For a hub it is only info.",
    bad: "# tea\nmetadata:\n  related-skills: a, b, c, d, e\n# a\n# b\n# c\n# d\n# e",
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
    if count <= MAX_LINKS {
        return Vec::new();
    }
    let message = format!("it links to {count} skills, over {MAX_LINKS}");
    let severity = if survey.links.is_hub(member.number) { Severity::Info } else { Severity::Warning };
    vec![RawFinding::on_links(member, message, "keep the closest four").at_most(severity)]
}
