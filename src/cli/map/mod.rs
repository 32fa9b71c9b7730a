//! `skilldb map`

mod graphs;
mod html;
mod layout;
mod markdown;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::library::LibraryFlags;
use super::output::{Output, counted, note, save};
use super::{Database, Outcome};
use crate::analysis::ecosystem::{self, MapOptions, Proposal};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  skilldb map -o map.html\n  skilldb map databases --goal \"Run PostgreSQL in production\""
)]
pub struct Command {
    /// A cluster, domain, family or folder, or skills separated by commas [default: every cluster]
    cluster: Option<String>,
    /// What to write [default: by the extension of -o, else markdown]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to this file rather than print
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What the user journey leads to
    #[arg(long, value_name = "TEXT")]
    goal: Option<String>,
    /// Something that exactly one skill should do, to check with the probe
    #[arg(long, value_name = "TEXT")]
    capability: Vec<String>,
    /// Write the proposed links into the sources, both ways, and map the result
    #[arg(long)]
    apply_links: bool,
    #[command(flatten)]
    library: LibraryFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    #[value(alias = "md")]
    Markdown,
    /// One page that needs no network
    Html,
    #[value(alias = "mmd")]
    Mermaid,
    #[value(alias = "gv")]
    Dot,
    Json,
}

impl Command {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let library = self.library.open(database, self.apply_links)?;
        let (mut survey, index) = (library.survey()?, library.index.as_ref());
        let options = MapOptions { cluster: self.cluster, goal: self.goal, capabilities: self.capability };
        if self.apply_links {
            let proposals = ecosystem::map(&survey, index, &options)?.proposals;
            let (changes, declined) = Proposal::changes(&proposals, &survey)?;
            for Proposal { a, b, .. } in declined {
                note(format_args!(
                    "not linked: {a} and {b}; one keeps its links elsewhere, or its frontmatter cannot be edited safely"
                ));
            }
            changes.iter().try_for_each(|change| change.apply())?;
            note(format_args!("Added links to {}.", counted(changes.len(), "file")));
            survey = library.survey()?;
        }
        let map = ecosystem::map(&survey, index, &options)?;
        let by_extension = || Format::from_str(self.output.as_ref()?.extension()?.to_str()?, true).ok();
        let format = out.json.then_some(Format::Json).or(self.format).or_else(by_extension);
        let text = match format.unwrap_or(Format::Markdown) {
            Format::Markdown => markdown::render(&map),
            Format::Html => html::render(&map, &survey, index)?,
            Format::Mermaid => graphs::mermaid(&map),
            Format::Dot => graphs::dot(&map),
            Format::Json => super::output::to_json(&map)? + "\n",
        };
        match &self.output {
            Some(path) => save(path, &text)?,
            None => out.text(&text)?,
        }
        Ok(Outcome::Done)
    }
}
