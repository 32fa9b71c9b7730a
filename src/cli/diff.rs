//! `skilldb diff`

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::output::{BOLD, Output, excerpt};
use super::{Outcome, markup};
use crate::analysis::audit::Finding;
use crate::analysis::config::Config;
use crate::analysis::ecosystem::{self, Changes};
use crate::analysis::eval::read_cases;
use crate::reader::Reader;

/// Lines under one heading, so that the report fits a comment on a pull request.
const MAX_LINES: usize = 25;

#[derive(Args)]
#[command(after_help = "Example:\n  skilldb diff yesterday.db skills.db --format markdown")]
pub struct Command {
    /// The earlier index
    old: PathBuf,
    /// The later one
    new: PathBuf,
    /// Labelled requests, as for `eval`, to report those that now go to another skill
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// The settings file [default: skilldb.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    /// For a pull request
    Markdown,
    Json,
}

impl Command {
    pub fn run(self, out: &mut Output) -> Result<Outcome> {
        let (old, new) = (Reader::open(&self.old)?, Reader::open(&self.new)?);
        let cases = self.queries.map(|path| read_cases(&new, path, None)).transpose()?.unwrap_or_default();
        let changes = ecosystem::changes(&old, &new, &Config::load(self.config.as_deref())?.policy, &cases)?;
        if out.json || self.format == Format::Json {
            out.value(&changes)?;
            return Ok(Outcome::Done);
        }
        let mut sections = sections(&changes);
        sections.retain(|(_, lines)| !lines.is_empty());
        if sections.is_empty() {
            out.say("Nothing changed.")?;
        }
        for (title, mut lines) in sections {
            let title = format!("{title} ({})", lines.len());
            if lines.len() > MAX_LINES {
                let more = lines.split_off(MAX_LINES).len();
                lines.push(format!("and {more} more; the JSON lists them all"));
            }
            if self.format == Format::Markdown {
                out.text(&format!(
                    "### {title}\n\n{}\n",
                    lines.iter().map(|line| format!("- {}\n", markup::markdown(line))).collect::<String>()
                ))?;
            } else {
                out.line(&[(BOLD, &title)])?;
                lines.iter().try_for_each(|line| out.say(format_args!("  {line}")))?;
            }
        }
        Ok(Outcome::Done)
    }
}

fn sections(changes: &Changes) -> Vec<(&'static str, Vec<String>)> {
    let line = |finding: &Finding| {
        format!(
            "{} {}: {}: {}",
            finding.severity.as_str(),
            finding.rule,
            finding.skills[0],
            excerpt(&finding.message.replace('`', "'"), 160)
        )
    };
    let findings = |findings: &[Finding]| findings.iter().map(line).collect();
    let details = changes.details.iter().map(|skill| {
        let parts = [
            ("gains the triggers", &skill.triggers_added),
            ("loses the triggers", &skill.triggers_removed),
            ("now links to", &skill.links_added),
            ("no longer links to", &skill.links_removed),
        ];
        let parts: Vec<String> = parts
            .iter()
            .filter(|(_, items)| !items.is_empty())
            .map(|(verb, items)| format!("{verb} {}", items.join(", ")))
            .collect();
        format!("{} {}", skill.id, parts.join("; "))
    });
    let rerouted = changes.rerouted.iter().map(|request| {
        let [was, now] = [&request.was, &request.now].map(|id| id.as_deref().unwrap_or("nothing"));
        format!(
            "{}: \"{}\" went to {was}, and now goes to {now}",
            request.outcome,
            excerpt(&request.query, 80)
        )
    });
    vec![
        ("Added", changes.added.clone()),
        ("Removed", changes.removed.clone()),
        ("Renamed", changes.renamed.iter().map(|(old, new)| format!("{old} is now {new}")).collect()),
        ("Changed", changes.changed.clone()),
        ("Triggers and links", details.collect()),
        ("New overlaps", findings(&changes.new_overlaps)),
        ("Overlaps that are gone", findings(&changes.gone_overlaps)),
        ("New findings", findings(&changes.new_findings)),
        ("Findings that are gone", findings(&changes.gone_findings)),
        ("Requests that go elsewhere", rerouted.collect()),
    ]
}
