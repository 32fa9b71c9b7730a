//! Runs the rules over a survey, and applies the profile and the suppressions.

mod baseline;
mod finding;
mod rule;
mod rules;

use rayon::prelude::*;

pub use self::baseline::Baseline;
pub use self::finding::{Finding, Severity};
use self::finding::{Flag, Subject};
pub use self::rule::Rule;
use self::rule::{Check, Scope};
use self::rules::RULES;
use crate::analysis::policy::Suppression;
use crate::analysis::repair::can_mend;
use crate::analysis::survey::Survey;
use crate::error::{Failure, FailureKind, Remedy, Result};
use crate::reader::Reader;
use crate::skill::lies_in;

/// What `strict_spec` makes errors of.
const SPEC_RULES: [&str; 4] = ["lenient-only", "name-mismatch", "key-unknown", "spec-types"];
/// Characters of a line that are kept as evidence.
const MAX_EVIDENCE: usize = 2000;

impl Rule {
    /// Every rule.
    pub fn all() -> &'static [Self] {
        RULES
    }

    /// The rule with this id.
    pub fn named(id: &str) -> Result<&'static Self> {
        RULES.iter().find(|rule| rule.id == id).ok_or_else(|| {
            let nearest =
                RULES.iter().min_by_key(|rule| strsim::levenshtein(rule.id, id)).map_or("", |rule| rule.id);
            Failure::invalid(format!("there is no rule {id:?}; did you mean {nearest}?"))
                .of_kind(FailureKind::NotFound)
                .with_remedy(Remedy::ListRules)
        })
    }
}

/// Every finding that involves a selected skill, by rule. With an index, the rules that need the ranker run too.
pub fn audit(survey: &Survey, index: Option<&Reader>) -> Result<Vec<Finding>> {
    check_policy(survey).and_then(|()| run_rules(survey, index))
}

/// Without checking the settings, which may be newer than the library.
pub fn run_rules(survey: &Survey, index: Option<&Reader>) -> Result<Vec<Finding>> {
    let unranked = |rule: &Rule| match rule.check {
        Check::Skill(check) => survey.members.iter().flat_map(|member| check(survey, member)).collect(),
        Check::Library(check) => check(survey),
        Check::Ranked(_) => Vec::new(),
    };
    let mut findings = Vec::new();
    for (rule, mut flags) in RULES.iter().zip(RULES.par_iter().map(unranked).collect::<Vec<_>>()) {
        if let (Check::Ranked(check), Some(index)) = (&rule.check, index) {
            flags = check(survey, index)?;
        }
        findings.extend(flags.into_iter().filter_map(|flag| report(survey, rule, flag)));
    }
    findings.retain(|finding| {
        finding.skills.iter().any(|skill| survey.is_selected(skill))
            && !survey.policy.suppress.iter().any(|suppression| covers(suppression, finding))
    });
    Ok(findings)
}

fn report(survey: &Survey, rule: &Rule, flag: Flag) -> Option<Finding> {
    let (id, path, text, in_house_style) = match flag.subject {
        Subject::Member(number) => {
            let member = &survey.members[number];
            (member.id(), &member.path, member.document.text.as_str(), member.in_house_style)
        }
        Subject::Unusable(at) => (survey.unusable[at].0.id.as_str(), &survey.unusable[at].1, "", true),
    };
    let severity = match rule.scope {
        _ if survey.policy.strict_spec && SPEC_RULES.contains(&rule.id) => Severity::Error,
        Scope::HouseStyle if !in_house_style => return None,
        Scope::Advice if !in_house_style => Severity::Info,
        _ => rule.severity.min(flag.ceiling),
    };
    // A finding about one file is only as fixable as its repair proves to be.
    let fixable = match flag.subject {
        Subject::Member(number) if flag.fixable && flag.others.is_empty() => {
            can_mend(&survey.members[number])
        }
        _ => flag.fixable,
    };
    Some(Finding {
        rule: rule.id,
        severity,
        skills: [id].into_iter().chain(survey.ids(&flag.others)).map(str::to_owned).collect(),
        file: path.display().to_string(),
        line: flag.line,
        evidence: text
            .lines()
            .nth(flag.line.saturating_sub(1))
            .unwrap_or_default()
            .chars()
            .take(MAX_EVIDENCE)
            .collect(),
        message: flag.message,
        fix: flag.fix,
        fixable,
        term: flag.term,
        cause: flag.cause,
    })
}

fn covers(suppression: &Suppression, finding: &Finding) -> bool {
    suppression.rule == finding.rule
        && suppression.skill.as_ref().is_none_or(|place| finding.skills.iter().any(|id| lies_in(id, place)))
        && suppression.term.as_ref().is_none_or(|term| {
            finding.term.as_ref().is_some_and(|own| own.to_lowercase() == term.to_lowercase())
        })
}

/// A setting that names nothing would silently do nothing.
fn check_policy(survey: &Survey) -> Result<()> {
    let invalid = |reason: String| Err(Failure::invalid(format!("in the settings, {reason}")));
    for Suppression { rule, skill, reason, .. } in &survey.policy.suppress {
        if let Err(unknown) = Rule::named(rule) {
            return invalid(unknown.to_string());
        }
        if reason.trim().is_empty() {
            return invalid(format!("the suppression of {rule} needs a reason"));
        }
        if let Some(place) = skill.as_ref().filter(|place| !survey.names().any(|(id, _)| lies_in(id, place)))
        {
            return invalid(format!(
                "the suppression of {rule} names {place:?}, which is no skill's id or folder"
            ));
        }
    }
    match survey.policy.skills.keys().find(|id| !survey.names().any(|(known, _)| known == *id)) {
        Some(id) => invalid(format!("`skills` names {id:?}, which is no skill's id")),
        None => Ok(()),
    }
}
