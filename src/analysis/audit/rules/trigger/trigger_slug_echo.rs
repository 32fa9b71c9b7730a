use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};
use crate::analysis::triggers::echoes_slug;

pub const RULE: Rule = Rule {
    id: "trigger-slug-echo",
    severity: Severity::Warning,
    scope: Scope::HouseStyle,
    summary: "A phrase has the hyphenated folder name in it.",
    reason: "It scores well, yet nobody types it.",
    bad: "# green-tea\nmetadata:\n  triggers: how do i green-tea",
    good: "# green-tea\nmetadata:\n  triggers: how do i brew green tea",
    check: RuleCheck::Skill(check),
};

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let echoes = member.skill.triggers.iter().filter(|trigger| echoes_slug(&trigger.term, member.folder()));
    let finding = |trigger| {
        RawFinding::on_trigger(
            member,
            trigger,
            "echoes the folder's name, which nobody types",
            "name a real task: a verb and its object",
        )
    };
    echoes.map(|trigger| finding(trigger).cause(format!("in {}", member.domain))).collect()
}
