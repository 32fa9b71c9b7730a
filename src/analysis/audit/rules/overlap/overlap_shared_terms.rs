use crate::analysis::audit::finding::{RawFinding, Severity, listed};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::Survey;

pub const RULE: Rule = Rule {
    id: "overlap-shared-terms",
    severity: Severity::Error,
    scope: Scope::All,
    summary: "Two linked skills share triggers.",
    reason: "One is acceptable (info), with 2 or 3 each side needs triggers of its own (warning), and 4 \
        call for redesigning both. A pair over the Jaccard limit is reported there instead.",
    bad: "\
# oolong
metadata:
  triggers: kettle, oolong, gaiwan
  related-skills: sencha
# sencha
metadata:
  triggers: kettle, sencha, kyusu",
    good: "\
# oolong
metadata:
  triggers: oolong, gaiwan
  related-skills: sencha
# sencha
metadata:
  triggers: sencha, kyusu",
    check: RuleCheck::Library(check),
};

fn check(survey: &Survey) -> Vec<RawFinding> {
    let finding = |(a, b, _)| {
        let (shared, _) = survey.split_terms(a, b);
        let (severity, fix) = match shared.len() {
            _ if survey.overlap_too_much(a, b) => return None,
            0 => return None,
            1 => (Severity::Info, "one is acceptable; narrow it if the two get confused"),
            2 | 3 => (Severity::Warning, "give each side triggers of its own"),
            _ if !survey.links.declared_between(a, b) => (Severity::Warning, "redesign both sets"),
            _ => (Severity::Error, "redesign both sets"),
        };
        let message =
            format!("it shares {} with the linked skill {}", listed(shared), survey.members[b].id());
        Some(RawFinding::on_triggers(&survey.members[a], message, fix).with(&[b]).at_most(severity))
    };
    survey.links.pairs().filter_map(finding).collect()
}
