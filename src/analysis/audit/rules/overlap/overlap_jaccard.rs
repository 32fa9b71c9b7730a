use std::collections::BTreeSet;

use crate::analysis::audit::finding::{RawFinding, Severity, listed};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::Survey;
use crate::analysis::triggers::replacement;

pub const RULE: Rule = Rule {
    id: "overlap-jaccard",
    severity: Severity::Error,
    scope: Scope::All,
    summary: "Two skills' triggers overlap by more than 0.30.",
    reason: "Requests for one fire the other. It is an error if they are linked, and otherwise a warning.",
    bad: "\
# oolong
metadata:
  triggers: tea, kettle, oolong
# sencha
metadata:
  triggers: tea, kettle, sencha",
    good: "\
# oolong
metadata:
  triggers: oolong tea, gaiwan
# sencha
metadata:
  triggers: sencha tea, kyusu",
    check: RuleCheck::Library(check),
};

/// Pairs reported for one skill. More skills than this with one identical set are one finding.
const MAX_PAIRS: usize = 50;

fn check(survey: &Survey) -> Vec<RawFinding> {
    let crowds = survey.sets.crowds(MAX_PAIRS).map(|skills| {
        let skills: Vec<usize> = skills.iter().map(|&skill| skill as usize).collect();
        let message =
            format!("{} skills have the very same triggers: {}", skills.len(), listed(survey.ids(&skills)));
        RawFinding::on_triggers(&survey.members[skills[0]], message, "give each its own, or merge them")
            .with(&skills[1..])
            .at_most(Severity::Warning)
            .cause("identical sets")
    });
    let limit = survey.policy.jaccard_limit;
    let mut pairs: BTreeSet<_> =
        survey.sets.pairs_over(limit, MAX_PAIRS).into_iter().map(|(a, b)| (a as usize, b as usize)).collect();
    pairs.extend(
        survey
            .links
            .pairs()
            .map(|(a, b, _)| (a.min(b), a.max(b)))
            .filter(|&(a, b)| survey.jaccard(a, b).exceeds(limit)),
    );
    let mut pairs = Vec::from_iter(pairs);
    pairs.sort_by(|&(a, b), &(c, d)| survey.jaccard(c, d).value().total_cmp(&survey.jaccard(a, b).value()));
    crowds.chain(pairs.into_iter().map(|(a, b)| flag(survey, a, b))).collect()
}

fn flag(survey: &Survey, a: usize, b: usize) -> RawFinding {
    let (first, second) = (&survey.members[a], &survey.members[b]);
    let ((shared, only_first), (_, only_second)) = (survey.split_terms(a, b), survey.split_terms(b, a));
    let (jaccard, theirs) = (survey.jaccard(a, b).value(), second.terms());
    let message = format!(
        "its triggers overlap those of {} by {jaccard:.4}: both have {}; only it has {}; only the other has {}",
        second.id(),
        listed(&shared),
        listed(only_first),
        listed(only_second)
    );
    let narrower = |term: &&str| {
        Some(format!("`{term}` with `{}`", replacement(term, &first.known_terms(&survey.policy), &theirs)?))
    };
    let replacements: Vec<String> = shared.iter().filter_map(narrower).collect();
    let fix = if replacements.is_empty() {
        format!(
            "narrow the shared triggers (`skilldb suggest {}`), or else merge the skills or state their boundary",
            first.id()
        )
    } else {
        format!("replace {}", replacements.join(", "))
    };
    let mut flag = RawFinding::on_triggers(first, message, fix).with(&[b]);
    if shared.iter().all(|term| survey.is_crowded(term)) {
        flag = flag.cause("through crowded triggers alone; see trigger-crowded");
    }
    let is_declared_link = survey.links.declared_between(a, b) && !second.has_prose_triggers();
    if is_declared_link { flag } else { flag.at_most(Severity::Warning) }
}
