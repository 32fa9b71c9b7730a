//! `skilldb index`

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use skilldb::{BuildOptions, EmbedLevel, Report};

use super::config::Config;
use super::model::ModelFlags;
use super::output::{Output, counted, note};
use super::progress::Meter;
use super::{Database, Outcome};

/// Warnings printed before the rest are only counted. `--json` lists them all.
const MAX_WARNINGS: usize = 20;

#[derive(Args)]
#[command(after_help = "Example:\n  skilldb index ~/.claude/skills team=./skills --exclude drafts")]
pub struct Command {
    /// Folders of skills [default: `roots` in skilldb.toml]
    #[arg(value_name = "[LABEL=]ROOT")]
    roots: Vec<OsString>,
    /// Which text gets vectors; text search covers everything at each level [default: all]
    #[arg(long, value_enum)]
    embed: Option<Level>,
    /// Leave out paths that match; a glob without a slash matches a name at any depth
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    #[command(flatten)]
    model: ModelFlags,
    /// Embed everything again, taking no vectors from the previous file
    #[arg(long)]
    no_reuse: bool,
    /// Index without files that cannot be read, rather than fail
    #[arg(long)]
    keep_going: bool,
    /// Publish even if a root is empty or more than half of the skills are gone
    #[arg(long)]
    allow_shrink: bool,
    /// Exit with 1 if anything was skipped or warned about
    #[arg(long)]
    strict: bool,
    /// The settings file [default: skilldb.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    /// Each skill's name, description and triggers
    Cards,
    /// Cards and SKILL.md
    Skill,
    /// Cards and every Markdown file
    All,
}

impl Command {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let (options, target) = (self.options()?, database.to_write());
        let report = {
            let meter = Meter::default();
            skilldb::build(target, &options, &|progress| meter.update(progress))?
        };
        warn(&report);
        if out.json {
            out.value(&report)?;
        } else {
            let Report { embedded, reused, seconds, .. } = report;
            let (skills, chunks) = (counted(report.skills, "skill"), counted(report.chunks, "chunk"));
            let (target, skipped) = (target.display(), report.skipped.len());
            out.say(format_args!("Indexed {skills} ({chunks}) into {target} in {seconds:.1} s: {embedded} embedded, {reused} reused, {skipped} skipped."))?;
        }
        let clean = report.skipped.is_empty() && report.warnings.is_empty();
        Ok(if self.strict && !clean { Outcome::Findings } else { Outcome::Done })
    }

    fn options(&self) -> Result<BuildOptions> {
        let config = Config::load(self.config.as_deref())?;
        let mut options = BuildOptions::new(config.roots(&self.roots));
        if options.roots.is_empty() {
            bail!("name a folder of skills, as in `skilldb index ./skills`, or list `roots` in skilldb.toml");
        }
        options.excludes = config.excludes(&self.exclude);
        options.embed = match self.embed {
            Some(Level::Cards) => EmbedLevel::Cards,
            Some(Level::Skill) => EmbedLevel::Skill,
            Some(Level::All) => EmbedLevel::All,
            None => config.embed.unwrap_or_default(),
        };
        options.model = self.model.options(config.model());
        (options.reuse, options.keep_going, options.allow_shrink) =
            (!self.no_reuse, self.keep_going, self.allow_shrink);
        Ok(options)
    }
}

fn warn(report: &Report) {
    report.warnings.iter().take(MAX_WARNINGS).for_each(|warning| note(format_args!("warning: {warning}")));
    if report.warnings.len() > MAX_WARNINGS {
        note(format_args!(
            "warning: and {} more; --json lists them all",
            report.warnings.len() - MAX_WARNINGS
        ));
    }
    report.skipped.iter().for_each(|skipped| note(format_args!("skipped: {skipped}")));
}
