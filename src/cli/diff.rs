//! `skilldb diff`

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};

use super::Outcome;
use super::library::open_library;
use super::output::{BOLD, Output};
use crate::analysis::DiffOptions;
use crate::analysis::config::Config;
use crate::reader::Reader;
use crate::{LibraryOptions, Severity};

#[derive(Args)]
#[command(after_help = "Examples:\n  skilldb diff yesterday.db skills.db --format markdown\n  \
    skilldb diff main.db skills.db --queries tests --fail-on regression")]
pub struct DiffCommand {
    /// The earlier index
    old: PathBuf,
    /// The later one
    new: PathBuf,
    /// Labelled requests, as for `eval`, to report those that now go to another skill
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
    /// Exit with 1 on any of these
    #[arg(long, value_enum, value_name = "WHAT", value_delimiter = ',')]
    fail_on: Vec<DiffGate>,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t = DiffFormat::Text)]
    format: DiffFormat,
    /// The settings file [default: skilldb.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum DiffFormat {
    Text,
    /// For a pull request
    Markdown,
    Json,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum DiffGate {
    /// A labelled request goes to a worse skill, or there is a new error or warning
    Regression,
    /// A skill's powers are wider
    Powers,
    /// There is a new error
    Error,
    /// There is a new error or warning
    Warning,
    /// There is any new finding
    Info,
}

impl DiffCommand {
    pub fn run(self, out: &mut Output) -> Result<Outcome> {
        if let Some(path) = [&self.old, &self.new].into_iter().find(|path| !path.exists() || path.is_dir()) {
            bail!(
                "{}: there is no index here; diff compares two index files, not branches or folders, so build \
                 each with `skilldb index FOLDER --db FILE`",
                path.display()
            );
        }
        let policy = Config::load(self.config.as_deref())?.policy;
        let options = LibraryOptions { policy, ..LibraryOptions::default() };
        let old = open_library(options.clone(), Some(Reader::open(&self.old)?))?;
        let new = open_library(options, Some(Reader::open(&self.new)?))?;
        let changes = old.diff(
            &new,
            &DiffOptions { queries: self.queries, with_info: self.fail_on.contains(&DiffGate::Info) },
        )?;
        if out.json || self.format == DiffFormat::Json {
            out.value(&changes)?;
        } else if self.format == DiffFormat::Markdown {
            out.text(&changes.to_markdown())?;
        } else {
            let sections = changes.sections();
            if sections.is_empty() {
                out.say("Nothing changed.")?;
            }
            for section in sections.into_iter().chain(changes.patches()) {
                out.line(&[(BOLD, &section.title)])?;
                section.lines.iter().try_for_each(|line| out.say(format_args!("  {line}")))?;
            }
        }
        let is_met = |gate: &DiffGate| match gate {
            DiffGate::Regression => changes.is_regression(),
            DiffGate::Powers => !changes.powers.is_empty(),
            DiffGate::Error => changes.has_new_finding(Severity::Error),
            DiffGate::Warning => changes.has_new_finding(Severity::Warning),
            DiffGate::Info => changes.has_new_finding(Severity::Info),
        };
        Ok(if self.fail_on.iter().any(is_met) { Outcome::Findings } else { Outcome::Done })
    }
}
