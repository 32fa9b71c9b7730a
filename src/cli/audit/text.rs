//! The audit's report for people, which opens with the root causes.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;

use clap::builder::styling::AnsiColor;

use crate::analysis::{Audit, AuditSummary, RootCause};
use crate::cli::output::{ACCENT, BOLD, DIM, Output, PLAIN, counted, excerpt};
use crate::{Finding, Severity};

/// The most root causes that are printed. The rest are only counted.
const MAX_CAUSES: usize = 20;
/// The most characters of evidence that are shown.
const EVIDENCE_WIDTH: usize = 100;

pub fn print(audit: &Audit, lists_each: bool, out: &mut Output) -> io::Result<()> {
    if lists_each {
        let mut sorted: Vec<&Finding> = audit.findings.iter().collect();
        sorted.sort_by_key(|finding| Reverse(finding.severity));
        for finding in sorted {
            print_finding(finding, &finding.message, None, out)?;
        }
    } else {
        print_causes(&audit.root_causes(), out)?;
    }
    print_totals(&audit.summary, out)?;
    print_hints(audit, lists_each, out)
}

fn print_causes(causes: &[RootCause], out: &mut Output) -> io::Result<()> {
    for cause in causes.iter().take(MAX_CAUSES) {
        print_cause(cause, out)?;
    }
    let mut rest: BTreeMap<&str, usize> = BTreeMap::new();
    for cause in causes.iter().skip(MAX_CAUSES) {
        *rest.entry(cause.findings[0].rule).or_default() += cause.findings.len();
    }
    if rest.is_empty() {
        return Ok(());
    }
    let counts: Vec<String> = rest.iter().map(|(rule, count)| format!("{count} {rule}")).collect();
    out.say(format_args!("Also: {}.", counts.join(", ")))
}

fn print_cause(cause: &RootCause, out: &mut Output) -> io::Result<()> {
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
    let colour = match finding.severity {
        Severity::Info => AnsiColor::Blue,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Error => AnsiColor::Red,
    };
    out.line(&[
        (colour.on_default().bold(), &format_args!("{}[{}]", finding.severity.as_str(), finding.rule)),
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

fn print_totals(summary: &AuditSummary, out: &mut Output) -> io::Result<()> {
    let mut skills = counted(summary.skills - summary.unreadable, "skill");
    if summary.unreadable > 0 {
        skills += &format!(", and {} that cannot be read", summary.unreadable);
    }
    let mut totals = format!(
        "{skills}: {}, {}, {} info",
        counted(summary.errors, "error"),
        counted(summary.warnings, "warning"),
        summary.infos
    );
    if summary.accepted > 0 {
        totals += &format!(", {} accepted by the baseline", summary.accepted);
    }
    out.line(&[(BOLD, &format_args!("{totals}."))])
}

fn print_hints(audit: &Audit, listed_each: bool, out: &mut Output) -> io::Result<()> {
    let Audit { summary, findings } = audit;
    let mut hint = |text: &str| out.line(&[(DIM, &text)]);
    if !listed_each && !findings.is_empty() {
        hint("--rule RULE lists a rule's findings, and --explain RULE says why it matters.")?;
    }
    if summary.infos > 0 && findings.iter().all(|finding| finding.severity != Severity::Info) {
        hint("--severity info shows the advice too.")?;
    }
    if summary.fixable > 0 {
        hint(&format!("--fix repairs {}; --diff previews that.", counted(summary.fixable, "finding")))?;
    }
    if summary.untried_triggers > 0 {
        let untried = counted(summary.untried_triggers, "trigger");
        hint(&format!(
            "trigger-misroutes did not try the {untried} least in doubt; audit a folder at a time for all."
        ))?;
    }
    if !summary.with_index {
        hint("With --db and an index, the audit also tests whether each trigger reaches its skill.")?;
    }
    if summary.outside_house_style > 0 {
        let skills = counted(summary.outside_house_style, "skill");
        hint(&format!(
            "Optional style rules for triggers and links are off for {skills}; --profile two-tier turns them on."
        ))?;
    }
    Ok(())
}
