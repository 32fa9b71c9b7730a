//! The report for people. A real library breaks thousands of rules for a few reasons, so it opens with those.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;

use clap::builder::styling::AnsiColor;
use serde::Serialize;

use crate::analysis::audit::{Finding, Severity};
use crate::analysis::survey::Survey;
use crate::cli::output::{ACCENT, BOLD, DIM, Output, PLAIN, counted, excerpt};

const MAX_CAUSES: usize = 20;
/// Findings that a cause needs to stand apart from the rest of its rule, as a count and as a share of them.
const MIN_FINDINGS: usize = 5;
const MIN_SHARE: f64 = 0.2;
/// Characters of evidence shown.
const EVIDENCE_WIDTH: usize = 100;

#[derive(Serialize)]
pub struct Summary {
    skills: usize,
    errors: usize,
    warnings: usize,
    infos: usize,
    /// Findings that the baseline accepts.
    accepted: usize,
    fixable: usize,
    /// Skills that the house-style rules were not applied to.
    outside_house_style: usize,
    /// Whether the rules that need the ranker could run.
    with_index: bool,
}

impl Summary {
    pub fn new(findings: &[Finding], survey: &Survey, accepted: usize, with_index: bool) -> Self {
        let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
        Self {
            skills: survey.selected_count(),
            errors: count(Severity::Error),
            warnings: count(Severity::Warning),
            infos: count(Severity::Info),
            accepted,
            fixable: findings.iter().filter(|finding| finding.fixable).count(),
            outside_house_style: survey.outside_house_style(),
            with_index,
        }
    }
}

/// Findings of one rule and severity that have one root cause.
struct Cause<'a> {
    label: Option<&'a str>,
    findings: Vec<&'a Finding>,
    skills: usize,
}

pub fn print(findings: &[Finding], summary: &Summary, each: bool, out: &mut Output) -> io::Result<()> {
    if each {
        let mut sorted: Vec<&Finding> = findings.iter().collect();
        sorted.sort_by_key(|finding| Reverse(finding.severity));
        for finding in sorted {
            print_finding(finding, &finding.message, None, out)?;
        }
    } else {
        let causes = causes(findings);
        causes.iter().take(MAX_CAUSES).try_for_each(|cause| print_cause(cause, out))?;
        let mut rest: BTreeMap<&str, usize> = BTreeMap::new();
        causes
            .iter()
            .skip(MAX_CAUSES)
            .for_each(|cause| *rest.entry(cause.findings[0].rule).or_default() += cause.findings.len());
        if !rest.is_empty() {
            out.say(format_args!(
                "Also: {}.",
                rest.iter().map(|(rule, count)| format!("{count} {rule}")).collect::<Vec<_>>().join(", ")
            ))?;
        }
    }
    print_summary(
        summary,
        findings.iter().any(|finding| finding.severity == Severity::Info),
        !each && !findings.is_empty(),
        out,
    )
}

/// The most severe first, then those that touch the most skills.
fn causes(findings: &[Finding]) -> Vec<Cause<'_>> {
    let mut counts: HashMap<_, usize> = HashMap::new();
    for finding in findings {
        for cause in [None, Some(finding.cause.as_deref())] {
            *counts.entry((finding.rule, finding.severity, cause)).or_default() += 1;
        }
    }
    let mut groups: BTreeMap<_, Vec<&Finding>> = BTreeMap::new();
    for finding in findings {
        let [of_rule, of_cause] = [None, Some(finding.cause.as_deref())]
            .map(|cause| counts[&(finding.rule, finding.severity, cause)]);
        let label = finding
            .cause
            .as_deref()
            .filter(|_| of_cause >= MIN_FINDINGS && of_cause as f64 >= MIN_SHARE * of_rule as f64);
        groups.entry((finding.rule, finding.severity, label)).or_default().push(finding);
    }
    let skills = |findings: &[&Finding]| {
        findings.iter().flat_map(|finding| &finding.skills).collect::<HashSet<_>>().len()
    };
    let mut causes: Vec<Cause> = groups
        .into_iter()
        .map(|((.., label), findings)| Cause { label, skills: skills(&findings), findings })
        .collect();
    causes.sort_by_key(|cause| Reverse((cause.findings[0].severity, cause.skills)));
    causes
}

fn print_cause(cause: &Cause, out: &mut Output) -> io::Result<()> {
    let Some(widest) = cause.findings.iter().min_by_key(|finding| Reverse(finding.skills.len())) else {
        return Ok(());
    };
    if cause.findings.len() == 1 {
        return print_finding(widest, &excerpt(&widest.message, 2 * EVIDENCE_WIDTH), None, out);
    }
    let label = cause.label.map(|label| format!(": {label}")).unwrap_or_default();
    let title =
        format!("{} in {}{label}", counted(cause.findings.len(), "finding"), counted(cause.skills, "skill"));
    print_finding(widest, &title, Some(&excerpt(&widest.message, 2 * EVIDENCE_WIDTH)), out)
}

fn print_finding(finding: &Finding, title: &str, example: Option<&str>, out: &mut Output) -> io::Result<()> {
    let colour =
        [AnsiColor::Blue, AnsiColor::Yellow, AnsiColor::Red][finding.severity as usize].on_default().bold();
    out.line(&[
        (colour, &format_args!("{}[{}]", finding.severity.as_str(), finding.rule)),
        (BOLD, &format_args!(": {title}")),
    ])?;
    let example = example.map(|message| format!(": {message}")).unwrap_or_default();
    out.line(&[(ACCENT, &format_args!("  --> {}:{}", finding.file, finding.line)), (PLAIN, &example)])?;
    if !["", "---", "metadata:"].contains(&finding.evidence.trim()) {
        out.line(&[(DIM, &"   |  "), (PLAIN, &around(&finding.evidence, finding.term.as_deref()))])?;
    }
    out.line(&[
        (DIM, &"   =  "),
        (PLAIN, &finding.fix),
        (DIM, &if finding.fixable { " (--fix does this)" } else { "" }),
    ])?;
    out.say("")
}

/// The part of a long line that has the term in it.
fn around(line: &str, term: Option<&str>) -> String {
    let found = term.and_then(|term| {
        line.to_ascii_lowercase().find(&term.to_ascii_lowercase()).map(|at| (at, at + term.len()))
    });
    match found.filter(|&(_, end)| end > EVIDENCE_WIDTH) {
        Some((at, _)) => format!(
            "…{}",
            excerpt(&line[line.floor_char_boundary(at.saturating_sub(EVIDENCE_WIDTH / 3))..], EVIDENCE_WIDTH)
        ),
        None => excerpt(line, EVIDENCE_WIDTH),
    }
}

fn print_summary(
    summary: &Summary,
    showed_infos: bool,
    is_grouped: bool,
    out: &mut Output,
) -> io::Result<()> {
    let Summary { infos, accepted, fixable, outside_house_style, .. } = *summary;
    let accepted =
        if accepted > 0 { format!(", {accepted} accepted by the baseline") } else { String::new() };
    let counts = format!(
        "{}, {}, {infos} info{accepted}.",
        counted(summary.errors, "error"),
        counted(summary.warnings, "warning")
    );
    out.line(&[(BOLD, &format_args!("{}: {counts}", counted(summary.skills, "skill")))])?;
    let hints = [
        (
            is_grouped,
            "--rule RULE lists a rule's findings, and --explain RULE says why it matters.".to_owned(),
        ),
        (infos > 0 && !showed_infos, "--severity info shows the advice too.".to_owned()),
        (fixable > 0, format!("--fix repairs {}; --diff previews that.", counted(fixable, "finding"))),
        (
            outside_house_style > 0,
            format!(
                "The house-style rules spared {}; --profile two-tier applies them to all.",
                counted(outside_house_style, "skill")
            ),
        ),
    ];
    hints.iter().filter(|(applies, _)| *applies).try_for_each(|(_, hint)| out.line(&[(DIM, hint)]))
}
