//! `skilldb map`

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::edits::{note_added_findings, note_reindex};
use super::library::LibraryFlags;
use super::output::{Output, counted, note, save, to_json};
use super::{Database, Outcome};
use crate::Library;
use crate::analysis::{MapOptions, Repairs};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  skilldb map -o map.html\n  skilldb map databases --goal \"Run PostgreSQL in production\""
)]
pub struct MapCommand {
    /// A cluster, domain, family or folder, or skills separated by commas [default: every cluster]
    cluster: Option<String>,
    /// What to write [default: by the extension of -o, else markdown]
    #[arg(long, value_enum)]
    format: Option<MapFormat>,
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
enum MapFormat {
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

impl MapCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let mut library = self.library.open(database, self.apply_links)?;
        let format = if out.json { MapFormat::Json } else { self.format() };
        let options = MapOptions { cluster: self.cluster, goal: self.goal, capabilities: self.capability };
        if self.apply_links {
            apply_links(&mut library, &options, database)?;
        }
        let map = library.map(&options)?;
        let text = match format {
            MapFormat::Markdown => map.to_markdown(),
            MapFormat::Html => library.map_page(&map)?,
            MapFormat::Mermaid => map.to_mermaid(),
            MapFormat::Dot => map.to_dot(),
            MapFormat::Json => to_json(&map)? + "\n",
        };
        match &self.output {
            Some(path) => save(path, &text)?,
            None => out.text(&text)?,
        }
        Ok(Outcome::Done)
    }

    fn format(&self) -> MapFormat {
        let extension = self.output.as_ref().and_then(|path| path.extension()?.to_str());
        let by_extension = extension.and_then(|extension| MapFormat::from_str(extension, true).ok());
        self.format.or(by_extension).unwrap_or(MapFormat::Markdown)
    }
}

fn apply_links(library: &mut Library, options: &MapOptions, database: &Database) -> Result<()> {
    let Repairs { changes, declined } = library.link_changes(&library.map(options)?.proposals)?;
    for problem in declined {
        note(format_args!("not linked: {} ({})", problem.reason, problem.path));
    }
    note_added_findings(library, &changes)?;
    changes.iter().try_for_each(|change| change.apply())?;
    note(format_args!("Added links to {}.", counted(changes.len(), "file")));
    if !changes.is_empty() {
        note_reindex(database);
    }
    Ok(library.reload()?)
}
