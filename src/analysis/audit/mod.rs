//! Runs the rules over a survey, and applies the profile and the suppressions.

mod baseline;
mod finding;
mod foresight;
mod report;
mod rule;
mod rules;
mod spelling;
mod synonyms;

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

pub use self::baseline::Baseline;
pub use self::finding::{Finding, Severity};
use self::finding::{RawFinding, Target};
pub use self::report::{Audit, AuditSummary, RootCause};
pub use self::rule::Rule;
use self::rule::{RuleCheck, Scope};
use self::rules::{RULES, related_dangling, trigger_misroutes};
use crate::analysis::policy::Suppression;
use crate::analysis::repair::can_mend;
use crate::analysis::survey::{BrokenLink, Survey};
use crate::analysis::{Library, View};
use crate::error::{Failure, FailureKind, Remedy, Result};
use crate::reader::Reader;
use crate::skill::lies_in;

/// The rules whose findings `strict_spec` makes errors of.
const SPEC_RULES: [&str; 4] = ["lenient-only", "name-mismatch", "key-unknown", "spec-types"];
/// The most characters of a line that are kept as evidence.
const MAX_EVIDENCE: usize = 2000;

/// What to audit for. The default runs every rule.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AuditOptions {
    /// The ids of the rules to run. With none, all of them run.
    pub rules: Vec<String>,
    /// What the ranker sees of each skill, in the rules that use it.
    pub view: View,
}

impl Library {
    /// Finds what will misfire in the selected skills. The rules that use the ranker run only with an index.
    pub fn audit(&self, options: &AuditOptions) -> Result<Audit, Failure> {
        for id in &options.rules {
            Rule::named(id)?;
        }
        check_policy(&self.survey)?;
        let is_wanted =
            |rule: &Rule| options.rules.is_empty() || options.rules.iter().any(|id| id == rule.id);
        let index = self.index().map(|index| options.view.of(index)).transpose()?;
        let findings = run_rules(&self.survey, index.as_ref(), is_wanted)?;
        let mut audit = Audit::new(findings, &self.survey, index.is_some());
        if index.is_some() && is_wanted(&trigger_misroutes::RULE) {
            audit.summary.untried_triggers = trigger_misroutes::untried(&self.survey);
        }
        Ok(audit)
    }
}

impl Rule {
    /// Every rule, in the manual's order.
    pub fn all() -> &'static [Self] {
        RULES
    }

    /// The rule with this id.
    pub fn named(id: &str) -> Result<&'static Self, Failure> {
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
    check_policy(survey)?;
    run_rules(survey, index, |_| true)
}

/// Runs the wanted rules without checking the settings, which may be newer than the library.
pub fn run_rules(
    survey: &Survey,
    index: Option<&Reader>,
    is_wanted: impl Fn(&Rule) -> bool,
) -> Result<Vec<Finding>> {
    let rules: Vec<&Rule> = RULES.iter().filter(|rule| is_wanted(rule)).collect();
    // The rules that use the ranker are parallel within, so they run afterwards and one at a time.
    let unranked: Vec<Vec<RawFinding>> = rules
        .par_iter()
        .map(|rule| match rule.check {
            RuleCheck::Skill(check) => {
                survey.members.iter().flat_map(|member| check(survey, member)).collect()
            }
            RuleCheck::Library(check) => check(survey),
            RuleCheck::Ranked(_) => Vec::new(),
        })
        .collect();
    let mut reporter = Reporter::new(survey);
    let mut findings = Vec::new();
    for (rule, mut raised) in rules.into_iter().zip(unranked) {
        if let (RuleCheck::Ranked(check), Some(index)) = (&rule.check, index) {
            raised = check(survey, index)?;
        }
        findings.extend(raised.into_iter().filter_map(|raw| reporter.report(rule, raw)));
    }
    findings.retain(|finding| is_reported(survey, finding));
    Ok(findings)
}

/// The findings for links that are known to dangle, though the library alone does not show that they name skills.
pub fn dangling_findings(survey: &Survey, links: &[BrokenLink]) -> Vec<Finding> {
    let mut reporter = Reporter::new(survey);
    let raised = related_dangling::on_links(survey, links.iter().collect()).into_iter();
    let findings = raised.filter_map(|raw| reporter.report(&related_dangling::RULE, raw));
    findings.filter(|finding| is_reported(survey, finding)).collect()
}

fn is_reported(survey: &Survey, finding: &Finding) -> bool {
    finding.skills.iter().any(|skill| survey.is_selected(skill))
        && !survey.policy.suppress.iter().any(|suppression| covers(suppression, finding))
}

/// Completes raw findings. One file can have thousands, so each fact about a file is worked out once.
struct Reporter<'a> {
    survey: &'a Survey,
    lines: HashMap<usize, Vec<&'a str>>,
    mendable: HashMap<usize, bool>,
}

impl<'a> Reporter<'a> {
    fn new(survey: &'a Survey) -> Self {
        Self { survey, lines: HashMap::new(), mendable: HashMap::new() }
    }

    /// Returns nothing if the rule's scope spares the skill.
    fn report(&mut self, rule: &Rule, raw: RawFinding) -> Option<Finding> {
        let survey = self.survey;
        let (id, path, member) = match raw.target {
            Target::Member(number) => {
                let member = &survey.members[number];
                (member.id(), &member.path, Some(member))
            }
            Target::Unusable(at) => {
                let (skill, path) = &survey.unusable[at];
                (skill.id.as_str(), path, None)
            }
        };
        let in_house_style = member.is_none_or(|member| member.in_house_style);
        let severity = match rule.scope {
            _ if survey.policy.strict_spec && SPEC_RULES.contains(&rule.id) => Severity::Error,
            Scope::HouseStyle if !in_house_style => return None,
            Scope::Advice if !in_house_style => Severity::Info,
            _ => rule.severity.min(raw.ceiling),
        };
        // A finding about one file is only as fixable as its repair proves to be.
        let fixable = match member {
            Some(member) if raw.fixable && raw.others.is_empty() => {
                *self.mendable.entry(member.number).or_insert_with(|| can_mend(member))
            }
            _ => raw.fixable,
        };
        Some(Finding {
            rule: rule.id,
            severity,
            skills: [id].into_iter().chain(survey.ids(&raw.others)).map(str::to_owned).collect(),
            file: path.display().to_string(),
            line: raw.line,
            evidence: member.map(|member| self.evidence(member.number, raw.line)).unwrap_or_default(),
            message: raw.message,
            fix: raw.fix,
            fixable,
            term: raw.term,
            cause: raw.cause,
        })
    }

    fn evidence(&mut self, skill: usize, line: usize) -> String {
        let text = &self.survey.members[skill].document.text;
        let lines = self.lines.entry(skill).or_insert_with(|| text.lines().collect());
        let line = lines.get(line.saturating_sub(1)).unwrap_or(&"");
        line.chars().take(MAX_EVIDENCE).collect()
    }
}

fn covers(suppression: &Suppression, finding: &Finding) -> bool {
    suppression.rule == finding.rule
        && suppression.skill.as_ref().is_none_or(|place| finding.skills.iter().any(|id| lies_in(id, place)))
        && suppression.term.as_ref().is_none_or(|term| {
            finding.term.as_ref().is_some_and(|own| own.to_lowercase() == term.to_lowercase())
        })
}

/// Refuses a setting that names no rule or skill, because it would silently do nothing.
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
    let ids: HashSet<&str> = survey.names().map(|(id, _)| id).collect();
    match survey.policy.skills.keys().find(|id| !ids.contains(id.as_str())) {
        Some(id) => invalid(format!("`skills` names {id:?}, which is no skill's id")),
        None => Ok(()),
    }
}
