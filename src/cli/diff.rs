//! `skilldb diff`

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::Outcome;
use super::library::open_library;
use super::output::{BOLD, Output};
use crate::LibraryOptions;
use crate::analysis::DiffOptions;
use crate::analysis::config::Config;
use crate::reader::Reader;

#[derive(Args)]
#[command(after_help = "Example:\n  skilldb diff yesterday.db skills.db --format markdown")]
pub struct DiffCommand {
    /// The earlier index
    old: PathBuf,
    /// The later one
    new: PathBuf,
    /// Labelled requests, as for `eval`, to report those that now go to another skill
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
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

impl DiffCommand {
    pub fn run(self, out: &mut Output) -> Result<Outcome> {
        let policy = Config::load(self.config.as_deref())?.policy;
        let options = LibraryOptions { policy, ..LibraryOptions::default() };
        let old = open_library(options.clone(), Some(Reader::open(&self.old)?))?;
        let new = open_library(options, Some(Reader::open(&self.new)?))?;
        let changes = old.diff(&new, &DiffOptions { queries: self.queries })?;
        if out.json || self.format == DiffFormat::Json {
            out.value(&changes)?;
        } else if self.format == DiffFormat::Markdown {
            out.text(&changes.to_markdown())?;
        } else {
            let sections = changes.sections();
            if sections.is_empty() {
                out.say("Nothing changed.")?;
            }
            for section in sections {
                out.line(&[(BOLD, &section.title)])?;
                section.lines.iter().try_for_each(|line| out.say(format_args!("  {line}")))?;
            }
        }
        Ok(Outcome::Done)
    }
}
