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

/// The most pairs that are reported for one skill. More skills than this with one identical set are one finding.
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
    let over = survey.sets.pairs_over(survey.policy.jaccard_limit, MAX_PAIRS);
    let mut pairs: BTreeSet<(usize, usize)> =
        over.into_iter().map(|(a, b)| (a as usize, b as usize)).collect();
    // A linked pair is reported however many worse pairs its skills have.
    let linked = survey.links.pairs().map(|(a, b, _)| (a.min(b), a.max(b)));
    pairs.extend(linked.filter(|&(a, b)| survey.overlap_too_much(a, b)));
    let mut scored: Vec<_> = pairs.into_iter().map(|(a, b)| (survey.jaccard(a, b).value(), a, b)).collect();
    scored.sort_by(|(x, ..), (y, ..)| y.total_cmp(x));
    crowds.chain(scored.into_iter().map(|(jaccard, a, b)| on_pair(survey, a, b, jaccard))).collect()
}

fn on_pair(survey: &Survey, a: usize, b: usize, jaccard: f64) -> RawFinding {
    let first = &survey.members[a];
    let second = &survey.members[b];
    let (shared, only_first) = survey.split_terms(a, b);
    let (_, only_second) = survey.split_terms(b, a);
    let mut message = format!(
        "its triggers overlap those of {} by {jaccard:.4}: both have {}",
        second.id(),
        listed(&shared)
    );
    for (member, own) in [(first, only_first), (second, only_second)] {
        if !own.is_empty() {
            message += &format!("; only {} has {}", member.id(), listed(own));
        }
    }
    let vocabulary = first.known_terms(&survey.policy);
    let theirs = second.terms();
    let replacements: Vec<String> = shared
        .iter()
        .filter_map(|term| Some(format!("`{term}` with `{}`", replacement(term, &vocabulary, &theirs)?)))
        .collect();
    let fix = if replacements.is_empty() {
        format!(
            "narrow the shared triggers (`skilldb suggest {}`), or else merge the skills or state their boundary",
            first.id()
        )
    } else {
        format!("replace {}", replacements.join(", "))
    };
    let mut finding = RawFinding::on_triggers(first, message, fix).with(&[b]);
    if shared.iter().all(|term| survey.is_crowded(term)) {
        finding = finding.cause("through crowded triggers alone; see trigger-crowded");
    }
    let is_declared_link = survey.links.declared_between(a, b) && !second.has_prose_triggers();
    if is_declared_link { finding } else { finding.at_most(Severity::Warning) }
}
