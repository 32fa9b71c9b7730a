use std::collections::BTreeSet;

use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{CardVectors, Survey};
use crate::analysis::thresholds::ALIKE_CARDS;
use crate::error::Result;
use crate::reader::Reader;

pub const RULE: Rule = Rule {
    id: "alike-unlinked",
    severity: Severity::Warning,
    scope: Scope::All,
    summary: "Two skills are alike, yet neither names the other.",
    reason: "An agent picks one of them by chance, and never learns that the other might suit better.",
    bad: "# green-tea\ndescription: Brew green tea leaves.\n# green-teas\ndescription: Brew leaves of green tea.",
    good: "\
# green-tea
description: Brew green tea leaves. For blends, see green-teas.
# green-teas
description: Brew leaves of green tea.",
    check: RuleCheck::Ranked(check),
};

fn check(survey: &Survey, index: &Reader) -> Result<Vec<RawFinding>> {
    let cards = CardVectors::new(survey, Some(index))?;
    let mut nearest = cards.nearest()?;
    // Other rules report one name or one body.
    nearest.retain(|&(a, b)| {
        survey.members[a].skill.name != survey.members[b].skill.name
            && survey.members[a].body_hash != survey.members[b].body_hash
    });
    nearest.dedup_by_key(|&mut (skill, _)| skill);
    let pairs: BTreeSet<(usize, usize)> = nearest.into_iter().map(|(a, b)| (a.min(b), a.max(b))).collect();
    let silent = pairs.into_iter().filter(|&(a, b)| {
        cards.calibrated_cosine(a, b) >= Some(ALIKE_CARDS) && !survey.mentions(a, b) && !survey.mentions(b, a)
    });
    let flag = |(a, b): (usize, usize)| {
        let (member, other) = (&survey.members[a], survey.members[b].id());
        let fix = format!(
            "merge them, or link them and state the boundary; see `skilldb overlap {} {other}`",
            member.id()
        );
        RawFinding::new(
            member,
            member.line_of("description"),
            format!("it is much like {other}, and neither names the other"),
            fix,
        )
        .with(&[b])
    };
    Ok(silent.map(flag).collect())
}
