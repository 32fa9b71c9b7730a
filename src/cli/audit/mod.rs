//! `skilldb audit`

mod explain;
mod machine;
mod text;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::{Args, ValueEnum};

use super::library::{Library, LibraryFlags};
use super::output::{Output, counted, note, save};
use super::{Database, Outcome};
use crate::analysis::audit::{self, Baseline, Rule, Severity};
use crate::analysis::repair::{Change, repairs};
use crate::analysis::survey::Survey;
use crate::error::{FailureKind, Subject};

#[derive(Args)]
#[command(
    after_help = "Exits with 1 if any finding is an error.\n\nExample:\n  skilldb audit --root skills --baseline accepted.json"
)]
pub struct Command {
    /// Report only on these skills, domains, families or folders; the whole library is still compared
    #[arg(value_name = "ID")]
    skills: Vec<String>,
    #[command(flatten)]
    library: LibraryFlags,
    /// Fail on all that the Agent Skills specification forbids, even where clients accept it
    #[arg(long)]
    strict_spec: bool,
    /// Report only this rule, and list each of its findings
    #[arg(long, value_name = "RULE")]
    rule: Vec<String>,
    /// Report only findings at least this severe [default: all in JSON, else warning]
    #[arg(long, value_enum)]
    severity: Option<SeverityFlag>,
    /// List every finding, rather than the root causes
    #[arg(long)]
    all: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Leave out the findings that this file accepts
    #[arg(long, value_name = "F")]
    baseline: Option<PathBuf>,
    /// Accept the present findings, by writing them to this file
    #[arg(long, value_name = "F", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    /// Make the safe repairs in the sources, then report what is left
    #[arg(long, conflicts_with = "rule")]
    fix: bool,
    /// Show what --fix would change, and change nothing
    #[arg(long, conflicts_with = "rule")]
    diff: bool,
    /// Describe a rule, or all of them
    #[arg(long, value_name = "RULE", num_args = 0..=1)]
    explain: Option<Option<String>>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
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

impl Command {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        out.json |= self.format == Format::Json;
        if let Some(rule) = &self.explain {
            explain::print(rule.as_deref(), out)?;
            return Ok(Outcome::Done);
        }
        self.rule.iter().try_for_each(|rule| Rule::named(rule).map(drop))?;
        let mut baseline = self.baseline.as_ref().map(Baseline::read).transpose()?;
        let mut library = self.library.open(database, self.fix || self.diff)?;
        library.policy.strict_spec |= self.strict_spec;
        let mut survey = self.survey(&library)?;
        if self.diff {
            return preview(&repairs(&survey)?, out);
        }
        if self.fix {
            survey = self.repair(&library, &survey)?;
        }

        let wants_ranker = self.rule.is_empty()
            || self.rule.iter().any(|rule| Rule::named(rule).is_ok_and(Rule::needs_index));
        let mut findings = audit::audit(&survey, library.index.as_ref().filter(|_| wants_ranker))?;
        findings.retain(|finding| self.rule.is_empty() || self.rule.iter().any(|rule| rule == finding.rule));
        if let Some(path) = &self.write_baseline {
            save(path, &baseline.insert(Baseline::of(&findings)).to_json())?;
            note(format_args!("Accepted {} in {}.", counted(findings.len(), "finding"), path.display()));
        }
        let found = findings.len();
        if let Some(baseline) = baseline {
            baseline.filter(&mut findings);
        }
        let failed = findings.iter().any(|finding| finding.severity == Severity::Error);
        let summary = text::Summary::new(&findings, &survey, found - findings.len(), library.index.is_some());
        findings.retain(|finding| finding.severity >= self.least_severity(out));
        match self.format {
            _ if out.json => out.value(&serde_json::json!({"summary": summary, "findings": findings}))?,
            Format::Sarif => out.value(&machine::sarif(&findings))?,
            Format::Github => {
                findings.iter().try_for_each(|finding| out.say(machine::annotation(finding)))?
            }
            _ => text::print(
                &findings,
                &summary,
                self.all || !self.rule.is_empty() || survey.selected_count() == 1,
                out,
            )?,
        }
        Ok(if failed { Outcome::Findings } else { Outcome::Done })
    }

    fn least_severity(&self, out: &Output) -> Severity {
        match self.severity {
            Some(SeverityFlag::Error) => Severity::Error,
            Some(SeverityFlag::Warning) => Severity::Warning,
            None if !out.json && self.rule.is_empty() => Severity::Warning,
            Some(SeverityFlag::Info) | None => Severity::Info,
        }
    }

    fn survey(&self, library: &Library) -> Result<Survey> {
        let mut survey = library.read()?;
        survey.select(&self.skills).map_err(|cause| match cause.subject() {
            Subject::Skill(wanted)
                if cause.kind() == FailureKind::UnknownSkill && Path::new(wanted).is_dir() =>
            {
                anyhow!("{cause}; to audit that folder, pass --root {wanted}")
            }
            _ => cause.into(),
        })?;
        Ok(survey)
    }

    fn repair(&self, library: &Library, survey: &Survey) -> Result<Survey> {
        let (before, changes) = (survey.linked_overlaps(), repairs(survey)?);
        for change in &changes {
            change.apply()?;
            note(format_args!("fixed {}: {}", change.path.display(), change.steps.join("; ")));
        }
        note(format_args!("Repaired {}.", counted(changes.len(), "file")));
        let survey = self.survey(library)?;
        let after = survey.linked_overlaps();
        if after > before {
            note(format_args!(
                "The restored links expose overlaps that were already there: {before} linked pairs over the limit are now {after}."
            ));
        }
        Ok(survey)
    }
}

/// Something to repair counts as a finding, so that a hook can fail on it.
fn preview(changes: &[Change], out: &mut Output) -> Result<Outcome> {
    if out.json {
        out.value(&serde_json::json!({"changes": changes}))?;
    } else {
        changes.iter().try_for_each(|change| out.patch(&change.diff))?;
    }
    note(format_args!("{} would change.", counted(changes.len(), "file")));
    Ok(if changes.is_empty() { Outcome::Done } else { Outcome::Findings })
}
