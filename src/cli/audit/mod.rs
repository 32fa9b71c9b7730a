//! `skilldb audit`

mod explain;
mod text;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::{Args, ValueEnum};

use super::edits::{note_added_findings, note_reindex};
use super::help;
use super::library::{LibraryFlags, ViewFlag, open_library};
use super::output::{Output, counted, note, save};
use super::{Database, Outcome};
use crate::analysis::{AuditOptions, Baseline, Repairs, Rule, View};
use crate::{FailureKind, Library, Severity, Subject};

#[derive(Args)]
#[command(
    after_help = "Exits with 1 if any finding is an error, or as severe as --fail-on.\n\nExample:\n  skilldb audit --root skills --baseline accepted.json"
)]
pub struct AuditCommand {
    /// Report only on these skills, domains, families, folders or paths; the whole library is still compared
    #[arg(value_name = "ID")]
    skills: Vec<String>,
    #[command(flatten)]
    library: LibraryFlags,
    /// Fail on all that the Agent Skills specification forbids, even where clients accept it
    #[arg(long)]
    strict_spec: bool,
    /// Report only this rule, and list each of its findings
    #[arg(long, value_name = "RULE", help_heading = help::REPORT)]
    rule: Vec<String>,
    /// Report only findings at least this severe [default: all in JSON, else warning]
    #[arg(long, value_enum, help_heading = help::REPORT)]
    severity: Option<SeverityFlag>,
    /// Exit with 1 if any finding is at least this severe [default: error]
    #[arg(long, value_enum, value_name = "SEVERITY", help_heading = help::GATE)]
    fail_on: Option<SeverityFlag>,
    #[command(flatten)]
    view: ViewFlag,
    /// List every finding, rather than the root causes
    #[arg(long, help_heading = help::REPORT)]
    all: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = AuditFormat::Text, help_heading = help::REPORT)]
    format: AuditFormat,
    /// Leave out the findings that this file accepts
    #[arg(long, value_name = "F", help_heading = help::GATE)]
    baseline: Option<PathBuf>,
    /// Accept the present findings, by writing them to this file
    #[arg(long, value_name = "F", conflicts_with = "baseline", help_heading = help::GATE)]
    write_baseline: Option<PathBuf>,
    /// Make the safe repairs in the sources, then report what is left
    #[arg(long, conflicts_with = "rule", help_heading = help::REPAIR)]
    fix: bool,
    /// Show what --fix would change, and change nothing
    #[arg(long, conflicts_with = "rule", help_heading = help::REPAIR)]
    diff: bool,
    /// Describe a rule, or all of them
    #[arg(long, value_name = "RULE", num_args = 0..=1)]
    explain: Option<Option<String>>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum AuditFormat {
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(Clone, Copy, ValueEnum)]
enum SeverityFlag {
    Info,
    Warning,
    Error,
}

impl From<SeverityFlag> for Severity {
    fn from(flag: SeverityFlag) -> Self {
        match flag {
            SeverityFlag::Info => Self::Info,
            SeverityFlag::Warning => Self::Warning,
            SeverityFlag::Error => Self::Error,
        }
    }
}

impl AuditCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        out.json |= self.format == AuditFormat::Json;
        if let Some(rule) = &self.explain {
            explain::print(rule.as_deref(), out)?;
            return Ok(Outcome::Done);
        }
        // A mistake in a flag is reported before the library is read or repaired.
        for rule in &self.rule {
            Rule::named(rule)?;
        }
        let mut baseline = self.baseline.as_ref().map(Baseline::read).transpose()?;
        let mut library = self.open(database)?;
        if self.diff {
            return preview(&library, out);
        }
        if self.fix {
            repair(&mut library, database)?;
        }

        let mut audit = library.audit(&AuditOptions { rules: self.rule.clone(), view: self.view.view() })?;
        if let Some(path) = &self.write_baseline {
            save(path, &baseline.insert(Baseline::of(&audit.findings)).to_json())?;
            note(format_args!(
                "Accepted {} in {}.",
                counted(audit.findings.len(), "finding"),
                path.display()
            ));
        }
        if let Some(baseline) = &baseline {
            audit.accept(baseline);
            if let Some((path, mismatch)) = self.baseline.as_ref().zip(baseline.mismatch(&library, &audit)) {
                let advice = "Write a baseline with the same --root, --include, --exclude and --db as the audit that uses it.";
                note(format_args!("warning: {}: {mismatch} {advice}", path.display()));
            }
        }
        audit.findings.retain(|finding| finding.severity >= self.least_severity(out));
        match self.format {
            _ if out.json => out.value(&audit)?,
            AuditFormat::Sarif => out.value(&library.sarif(&audit))?,
            AuditFormat::Github => audit.github_annotations().iter().try_for_each(|line| out.say(line))?,
            AuditFormat::Text | AuditFormat::Json => {
                let lists_each = self.all || !self.rule.is_empty() || audit.summary.skills == 1;
                text::print(&audit, lists_each, out)?;
            }
        }
        Ok(if audit.passes_at(self.failing_severity()) { Outcome::Done } else { Outcome::Findings })
    }

    fn least_severity(&self, out: &Output) -> Severity {
        match self.severity {
            Some(flag) => flag.into(),
            // What fails the audit is shown.
            None if !out.json && self.rule.is_empty() => self.failing_severity().min(Severity::Warning),
            None => Severity::Info,
        }
    }

    fn failing_severity(&self) -> Severity {
        self.fail_on.map_or(Severity::Error, Severity::from)
    }

    fn open(&self, database: &Database) -> Result<Library> {
        let (mut options, mut index) = self.library.locate(database, self.fix || self.diff)?;
        if index.is_none() && self.view.view() != View::Whole {
            index = Some(database.open()?);
        }
        options.policy.strict_spec |= self.strict_spec;
        let mut library = open_library(options, index)?;
        library.select(&self.skills).map_err(|cause| match cause.subject() {
            Subject::Skill(wanted)
                if cause.kind() == FailureKind::UnknownSkill && Path::new(wanted).is_dir() =>
            {
                anyhow!("{cause}; to audit that folder, pass --root {wanted}")
            }
            _ => cause.into(),
        })?;
        Ok(library)
    }
}

fn repair(library: &mut Library, database: &Database) -> Result<()> {
    let before = library.linked_overlaps();
    let Repairs { changes, declined } = library.repairs()?;
    note_added_findings(library, &changes)?;
    for change in &changes {
        change.apply()?;
        note(format_args!("fixed {}: {}", change.path.display(), change.steps.join("; ")));
    }
    declined.iter().for_each(|problem| note(format_args!("not fixed: {problem}")));
    note(format_args!("Repaired {}.", counted(changes.len(), "file")));
    if !changes.is_empty() {
        note_reindex(database);
    }
    library.reload()?;
    let after = library.linked_overlaps();
    if after > before {
        note(format_args!(
            "The restored links expose overlaps that were already there: {before} linked pairs over the limit are now {after}."
        ));
    }
    Ok(())
}

/// Something to repair counts as a finding, so that a hook can fail on it.
fn preview(library: &Library, out: &mut Output) -> Result<Outcome> {
    let Repairs { changes, declined } = &library.repairs()?;
    if out.json {
        out.value(&serde_json::json!({"changes": changes, "declined": declined}))?;
    } else {
        changes.iter().try_for_each(|change| out.patch(&change.diff))?;
    }
    declined.iter().for_each(|problem| note(format_args!("not fixable: {problem}")));
    note_added_findings(library, changes)?;
    note(format_args!("{} would change.", counted(changes.len(), "file")));
    Ok(if changes.is_empty() { Outcome::Done } else { Outcome::Findings })
}
