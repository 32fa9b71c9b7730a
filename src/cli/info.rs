//! `skilldb info`

use anyhow::Result;
use clap::Args;

use super::output::Output;
use super::{Database, Outcome};
use crate::reader::Info;

/// Stale ids that are printed before the rest are only counted.
const MAX_STALE: usize = 10;

#[derive(Args)]
#[command(after_help = "Example:\n  skilldb info --db team.db")]
pub struct InfoCommand {}

impl InfoCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let info = database.open()?.info()?;
        if out.json {
            out.value(&info)?;
            return Ok(Outcome::Done);
        }
        let Info { counts, settings, format, bytes, devices, kernel, sources, stale } = info;
        let lower = |setting: &dyn std::fmt::Debug| format!("{setting:?}").to_lowercase();
        out.field(
            "file",
            format_args!("{} ({:.1} MB, format {format})", database.to_read().display(), bytes as f64 / 1e6),
        )?;
        for (label, count) in [
            ("skills", counts.skills),
            ("documents", counts.documents),
            ("domains", counts.domains),
            ("files", counts.files),
            ("bundled", counts.bundled_files),
            ("chunks", counts.chunks),
            ("vectors", counts.vectors),
            ("triggers", counts.triggers),
            ("links", counts.links),
            ("overlaps", counts.overlaps),
        ] {
            out.field(label, count)?;
        }
        if counts.overlaps_cut > 0 {
            out.field("", format_args!("{} skills have more overlaps than are stored", counts.overlaps_cut))?;
        }
        let model = &settings.model;
        out.field(
            "model",
            format_args!("{} ({} dimensions, {}-token window)", model.name, model.dimensions, model.window),
        )?;
        out.field("revision", model.revision.as_deref().unwrap_or_default())?;
        out.field("licence", &model.licence)?;
        out.field("precision", lower(&settings.precision))?;
        out.field(
            "devices",
            format_args!("{} vectors from a CPU, {} from a GPU", devices.cpu, devices.cuda),
        )?;
        out.field("kernel", kernel)?;
        out.field("embed", lower(&settings.embed))?;
        out.field("shard", settings.shard.map(String::from).unwrap_or_default())?;
        out.field("stamp", settings.stamp.as_deref().unwrap_or_default())?;
        for (at, source) in sources.iter().enumerate() {
            out.field(if at == 0 { "sources" } else { "" }, source)?;
        }
        for (at, id) in stale.iter().enumerate().take(MAX_STALE) {
            out.field(if at == 0 { "stale" } else { "" }, id)?;
        }
        if stale.len() > MAX_STALE {
            out.field("", format_args!("and {} more; --json lists them all", stale.len() - MAX_STALE))?;
        }
        Ok(Outcome::Done)
    }
}
