//! `skilldb embed`

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use serde::Deserialize;

use super::model::ModelFlags;
use super::output::{Output, counted, note};
use super::progress::Meter;
use super::{Database, Outcome, lines};
use crate::model::{Embedder, Precision, Role, STOCK_MODEL};
use crate::reader::Reader;

#[derive(Args)]
#[command(after_help = "With --db, the model is the one that the file carries.\n\n\
    Example:\n  echo '{\"text\": \"rotate a certificate\"}' | skilldb embed --db skills.db --role query")]
pub struct EmbedCommand {
    #[command(flatten)]
    model: ModelFlags,
    /// What the texts are; some models expect a different prefix for each
    #[arg(long, value_enum, default_value_t = RoleFlag::Passage)]
    role: RoleFlag,
}

#[derive(Clone, Copy, ValueEnum)]
enum RoleFlag {
    /// Text to be found
    Passage,
    /// A request
    Query,
}

#[derive(Deserialize)]
struct TextLine {
    text: String,
}

impl EmbedCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let embedder = self.embedder(database)?;
        let role = match self.role {
            RoleFlag::Passage => Role::Passage,
            RoleFlag::Query => Role::Query,
        };
        let (mut tokens, mut truncated, mut time) = (0, 0, Duration::ZERO);
        lines::for_each_batch(r#"{"text": "..."}"#, |lines: Vec<TextLine>, _| {
            let start = Instant::now();
            let embeddings =
                embedder.embed(&lines.iter().map(|line| &line.text).collect::<Vec<_>>(), role)?;
            time += start.elapsed();
            for embedding in embeddings {
                tokens += embedding.tokens;
                truncated += usize::from(embedding.truncated);
                out.value(&embedding)?;
            }
            Ok(out.flush()?)
        })?;
        if truncated > 0 {
            note(format_args!(
                "warning: cut {} to the model's window of {} tokens",
                counted(truncated, "text"),
                embedder.model().window
            ));
        }
        note(format_args!("{tokens} tokens, {:.0} tokens/s", tokens as f64 / time.as_secs_f64().max(1e-9)));
        Ok(Outcome::Done)
    }

    fn embedder(&self, database: &Database) -> Result<Embedder> {
        let load = |options| Meter::watching(|listener| Embedder::load(&options, listener));
        let Some(path) = database.named() else {
            return Ok(load(self.model.options(Some(STOCK_MODEL.into())))?);
        };
        let index = Reader::open(path)?;
        let carried = &index.settings().model;
        let options = self.model.options(Some(carried.name.clone()));
        if self.model.named().is_none() && options.precision == Precision::Int8 {
            return Ok(index.embedder(&options)?);
        }
        let embedder = load(options)?;
        if embedder.model().fingerprint != carried.fingerprint {
            bail!(
                "{} was built with {}, whose vectors do not compare with this model's; leave out --model or --db",
                path.display(),
                carried.name
            );
        }
        Ok(embedder)
    }
}
