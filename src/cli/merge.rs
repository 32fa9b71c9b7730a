//! `skilldb merge`

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use clap::Args;

use super::model::ThreadFlag;
use super::output::Output;
use super::progress::Meter;
use super::publish::PublishFlags;
use super::{Database, Outcome};
use crate::indexer::{CancelHandle, MergeOptions};
use crate::skill::discover::Root;

#[derive(Args)]
#[command(after_help = "Example:\n  skilldb merge shards/*.db --db skills.db")]
pub struct MergeCommand {
    /// All the shards of a library, or whole indexes; a label goes before the ids in its file
    #[arg(value_name = "[LABEL=]FILE", required = true)]
    files: Vec<OsString>,
    #[command(flatten)]
    threads: ThreadFlag,
    #[command(flatten)]
    publish: PublishFlags,
}

impl MergeCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let options = MergeOptions {
            files: self.files.iter().map(|file| Root::parse(file, Path::new(""))).collect(),
            stamp: self.publish.stamp.clone(),
            threads: self.threads.count(),
            allow_shrink: self.publish.allow_shrink,
            wait: self.publish.wait,
            cancel: CancelHandle::default(),
        };
        let report = Meter::watching(|listener| options.run(database.to_write(), listener))?;
        self.publish.report(&report, "Merged", database.to_write(), out)
    }
}
