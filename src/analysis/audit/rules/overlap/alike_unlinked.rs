use std::collections::BTreeSet;

use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{CardVectors, Survey};
use crate::error::Result;
use crate::reader::Reader;

pub const RULE: Rule = Rule {
    id: "alike-unlinked",
    severity: Severity::Warning,
    scope: Scope::All,
    summary: "Two skills are alike, yet neither names the other.",
    reason: "An agent picks one of them by chance, and never learns that the other might suit better.",
    bad: "\
# green-tea
---
name: green-tea
description: Brew green tea leaves.
---
Steep for two minutes.
# green-teas
---
name: green-teas
description: Brew leaves of green tea.
---
Use cool water.",
    good: "\
# green-tea
---
name: green-tea
description: Brew green tea leaves.
---
Steep for two minutes. For blends, see green-teas.
# green-teas
---
name: green-teas
description: Brew leaves of green tea.
---
Use cool water.",
    check: RuleCheck::Ranked(check),
};

fn check(survey: &Survey, index: &Reader) -> Result<Vec<RawFinding>> {
    let members = &survey.members;
    let cards = CardVectors::new(survey, Some(index))?;
    let mut nearest = cards.nearest()?;
    // Other rules report skills with one name or one body.
    nearest.retain(|&(a, b)| {
        members[a].skill.name != members[b].skill.name && members[a].body_hash != members[b].body_hash
    });
    // Only each skill's very nearest is considered.
    nearest.dedup_by_key(|&mut (skill, _)| skill);
    let pairs: BTreeSet<(usize, usize)> = nearest.into_iter().map(|(a, b)| (a.min(b), a.max(b))).collect();
    let mut findings = Vec::new();
    for (a, b) in pairs {
        if cards.calibrated_cosine(a, b) >= Some(cards.thresholds.alike_cards)
            && !survey.mentions(a, b)
            && !survey.mentions(b, a)
        {
            let [own, other] = [a, b].map(|skill| members[skill].id());
            let message = format!("it is much like {other}, and neither names the other");
            let fix = format!(
                "merge them, or link them and state the boundary; see `skilldb overlap {own} {other}`"
            );
            findings.push(
                RawFinding::new(&members[a], members[a].line_of("description"), message, fix).with(&[b]),
            );
        }
    }
    Ok(findings)
}
