//! `skilldb index`

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};

use super::help;
use super::model::ModelFlags;
use super::model_hints::hint_at_models;
use super::output::{Output, note};
use super::progress::Meter;
use super::publish::PublishFlags;
use super::{Database, Outcome};
use crate::agent::installed::InstalledIndex;
use crate::agent::setup::keep_listing_hidden;
use crate::analysis::config::Config;
use crate::indexer::{BuildOptions, CancelHandle, OnBroken};
use crate::reader::Reader;
use crate::skill::discover::{Clutter, Root};
use crate::store::{EmbedLevel, Shard};

#[derive(Args)]
#[command(after_help = "Example:\n  skilldb index ~/.claude/skills team=./skills --exclude drafts")]
pub struct IndexCommand {
    /// Folders of skills, .skill, .zip or .tar.gz files, or Git URLs as URL[#REF[:FOLDER]] [default: `roots` in skilldb.toml]
    #[arg(value_name = "[LABEL=]ROOT")]
    roots: Vec<OsString>,
    /// Also index each file of plain Markdown or MDX in this root, as a document [default: `docs` in skilldb.toml]
    #[arg(long, value_name = "[LABEL=]ROOT", help_heading = help::SOURCES)]
    docs: Vec<OsString>,
    /// Index the skill folders of the common agents, into the per-user file that readers fall back to
    #[arg(long, help_heading = help::SOURCES)]
    installed: bool,
    /// Store every file of each skill for `export`, but for secrets and ignored files
    #[arg(long)]
    bundle: bool,
    /// Which text gets vectors; text search covers everything at each level [default: all; with --installed, skill]
    #[arg(long, value_enum, value_name = "LEVEL")]
    embed: Option<Level>,
    /// Leave out paths that match; a glob without a slash matches a name at any depth
    #[arg(long, value_name = "GLOB", help_heading = help::SOURCES)]
    exclude: Vec<String>,
    /// Index the requests in this test file, or in those below this folder, as examples of their skills
    #[arg(long, value_name = "PATH", help_heading = help::SOURCES)]
    examples_from: Vec<PathBuf>,
    /// Read these sorts of folder too, which are otherwise left out
    #[arg(long, value_enum, value_name = "SORT", value_delimiter = ',', help_heading = help::SOURCES)]
    include: Vec<Clutter>,
    /// What to do about a skill that cannot be used, or a root that cannot be reached [default: skip]
    #[arg(long, value_enum, value_name = "ACTION", help_heading = help::SOURCES)]
    on_broken: Option<OnBroken>,
    #[command(flatten)]
    model: ModelFlags,
    /// Parse and embed everything again, taking nothing from the previous file
    #[arg(long, help_heading = help::REUSE)]
    no_reuse: bool,
    /// Also take vectors from this index [default for a shard: $SKILLDB, else skills.db]
    #[arg(long, value_name = "FILE", help_heading = help::REUSE)]
    reuse_from: Vec<PathBuf>,
    /// Index only part I of N, for `merge` to join
    #[arg(long, value_name = "I/N", help_heading = help::REUSE)]
    shard: Option<Shard>,
    /// Index without files that cannot be read, rather than fail
    #[arg(long, help_heading = help::SOURCES)]
    keep_going: bool,
    #[command(flatten)]
    publish: PublishFlags,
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

impl IndexCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let is_per_user = self.installed && database.named().is_none();
        let target = if self.installed { database.for_installed()? } else { database.to_write().to_owned() };
        let mut options = self.options()?;
        if self.shard.is_some() && self.reuse_from.is_empty() {
            options.reuse_from.extend(last_merge(&target));
        }
        let is_new = !target.exists() && self.shard.is_none();
        let installed = InstalledIndex::at(&target);
        let report = if self.installed && self.shard.is_none() {
            let folder = std::env::current_dir()?;
            let report = Meter::watching(|listener| installed.build(options, &folder, listener))?;
            keep_listing_hidden(&target)?;
            report
        } else {
            let report = Meter::watching(|listener| options.run(&target, listener))?;
            installed.forget();
            report
        };
        hint_at_models(&report, &target, is_new);
        if is_per_user && database.to_write().exists() {
            note("warning: in this folder, commands read its own skills.db rather than the per-user file");
        }
        self.publish.report(&report, "Indexed", &target, out)
    }

    fn options(&self) -> Result<BuildOptions> {
        let config = Config::load(self.config.as_deref())?.including(&self.include);
        let docs = if self.installed && self.docs.is_empty() { Vec::new() } else { config.docs(&self.docs) };
        let mut roots =
            if self.installed && self.roots.is_empty() { Vec::new() } else { config.roots(&self.roots) };
        // A shard is not kept fresh, so it needs only the roots.
        if self.installed && self.shard.is_some() {
            roots.extend(Root::find_installed()?);
        }
        if roots.is_empty() && docs.is_empty() && !self.installed {
            bail!(
                "name a folder of skills, as in `skilldb index ./skills`, or pass --installed, or list `roots` in skilldb.toml"
            );
        }
        Ok(BuildOptions {
            roots,
            docs,
            on_broken: self.on_broken.unwrap_or(config.on_broken),
            stamp: self.publish.stamp.clone(),
            excludes: config.excludes(&self.exclude),
            examples: config.policy.examples(),
            examples_from: config.examples_from(&self.examples_from),
            embed: match self.embed {
                Some(Level::Cards) => EmbedLevel::Cards,
                Some(Level::Skill) => EmbedLevel::Skill,
                Some(Level::All) => EmbedLevel::All,
                // Set-up should be quick, and the other files add little to ranking.
                None if self.installed => config.embed.unwrap_or(EmbedLevel::Skill),
                None => config.embed.unwrap_or_default(),
            },
            bundle: self.bundle || config.bundle,
            shard: self.shard,
            model: self.model.options(config.model()),
            reuse: !self.no_reuse,
            reuse_from: self.reuse_from.clone(),
            keep_going: self.keep_going,
            allow_shrink: self.publish.allow_shrink,
            wait: self.publish.wait,
            cancel: CancelHandle::default(),
        })
    }
}

/// The whole index that commands here would read, for a shard that is written to `target` to reuse.
fn last_merge(target: &Path) -> Option<PathBuf> {
    let usual = Database::new(None).to_write().to_owned();
    let is_whole = Reader::open(&usual).is_ok_and(|index| index.settings().shard.is_none());
    (is_whole && usual != target).then_some(usual)
}
