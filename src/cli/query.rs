//! `skilldb query`

use std::ffi::OsString;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::Args;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::installed::warn_of_drift;
use super::output::{ACCENT, BOLD, DIM, Output, PLAIN, counted, excerpt};
use super::{Database, Filters, Outcome, lines};
use crate::math::joined;
use crate::reader::Reader;
use crate::search::{Answer, Firing, Hit, Query, Signal};
use crate::skill::Kind;

/// Ids printed in a list before the rest are only counted.
const MAX_LISTED: usize = 4;

#[derive(Args)]
#[command(after_help = "Example:\n  skilldb query \"my pods keep crashing\" -k 3")]
pub struct QueryCommand {
    /// The request, in any words; put `--` before one that starts with a hyphen
    #[arg(required_unless_present = "batch", conflicts_with = "batch")]
    text: Vec<OsString>,
    /// How many skills to return
    #[arg(short = 'k', long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    #[command(flatten)]
    filters: Filters,
    /// Only skills, or only documents
    #[arg(long, value_enum)]
    kind: Option<Kind>,
    /// Show each signal's part in the score
    #[arg(long)]
    explain: bool,
    /// Simulate a client that loads skills on keywords, and show which triggers fire
    #[arg(long)]
    probe: bool,
    /// Read JSON lines with `query`, and optionally `under` and `domain`, and write one answer a line
    #[arg(long)]
    batch: bool,
}

#[derive(Deserialize)]
struct Line {
    query: String,
    under: Option<String>,
    domain: Option<String>,
}

#[derive(Serialize)]
struct Reply {
    #[serde(flatten)]
    answer: Answer,
    #[serde(skip_serializing_if = "Option::is_none")]
    probe: Option<Vec<Firing>>,
}

impl QueryCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let index = database.open()?;
        if self.batch {
            let only = warn_of_drift(&index).remaining(&index)?;
            lines::for_each_batch(r#"{"query": "..."}"#, |lines: Vec<Line>, numbers| {
                let answers: Vec<_> =
                    lines.into_par_iter().map(|line| self.answer(&index, &only, line)).collect();
                for (answer, number) in answers.into_iter().zip(numbers) {
                    out.value(&answer.with_context(|| format!("line {number} of the input"))?)?;
                }
                Ok(out.flush()?)
            })?;
            return Ok(Outcome::Done);
        }
        let query = self.text.join(" ".as_ref()).to_string_lossy().into_owned();
        let ask = |only| self.answer(&index, &only, Line { query: query.clone(), under: None, domain: None });
        // A skill is seldom gone, so the search does not wait for the look at every skill's file.
        let (reply, drift) = std::thread::scope(|scope| {
            let drift = scope.spawn(|| warn_of_drift(&index));
            (ask(None), joined(drift))
        });
        let reply = drift.remaining(&index)?.map_or(reply, |only| ask(Some(only)))?;
        match &reply.probe {
            _ if out.json => out.value(&reply)?,
            Some(firings) => print_probe(firings, self.limit as usize, out)?,
            None => print(&reply.answer, out)?,
        }
        // The process is about to end, and freeing the model would only delay that.
        std::mem::forget(index);
        Ok(Outcome::Done)
    }

    fn answer(&self, index: &Reader, only: &Option<Arc<[u32]>>, line: Line) -> crate::error::Result<Reply> {
        let mut query = Query::new(line.query);
        query.under = line.under.or_else(|| self.filters.under.clone());
        query.domain = line.domain.or_else(|| self.filters.domain.clone());
        (query.limit, query.explain) = (self.limit as usize, self.explain);
        (query.kind, query.only) = (self.kind, only.clone());
        Ok(Reply {
            answer: index.search_with_documents(&query)?,
            probe: self.probe.then(|| index.probe(&query)).transpose()?,
        })
    }
}

fn print_probe(firings: &[Firing], limit: usize, out: &mut Output) -> std::io::Result<()> {
    out.say(format_args!(
        "Simulation: a client that loads on keywords would fire {}.",
        counted(firings.len(), "skill")
    ))?;
    for Firing { id, score, triggers, .. } in firings.iter().take(limit) {
        out.line(&[
            (PLAIN, &format_args!("{score:6.2}  ")),
            (BOLD, id),
            (DIM, &format_args!("  {}", triggers.join(", "))),
        ])?;
    }
    if firings.len() > limit {
        out.say(format_args!("and {} more; raise -k to see them", firings.len() - limit))
    } else {
        Ok(())
    }
}

fn print(answer: &Answer, out: &mut Output) -> std::io::Result<()> {
    if let Some(reading) = answer.reading.as_ref().filter(|reading| reading.ask != answer.query) {
        out.field("read as", excerpt(&reading.ask, 200))?;
        out.field("ruled out", excerpt(&reading.ruled_out, 200))?;
        out.field("beside it", excerpt(&reading.background, 200))?;
        out.say("")?;
    }
    if !answer.fits {
        out.say(if answer.results.is_empty() {
            "No skill fits this request."
        } else {
            "No skill fits this request. The nearest are:"
        })?;
    }
    for (place, hit) in (1..).zip(&answer.results) {
        if place > 1 || !answer.fits {
            out.say("")?;
        }
        print_hit(place, hit, out)?;
    }
    if !answer.evidence.is_empty() {
        out.say("\nEvidence that a skill fits:")?;
        print_signals(&answer.evidence, "log-odds", out)?;
    }
    Ok(())
}

fn print_hit(place: usize, hit: &Hit, out: &mut Output) -> std::io::Result<()> {
    out.line(&[
        (PLAIN, &format_args!("{place}. ")),
        (BOLD, &hit.summary.id),
        (DIM, &if hit.summary.kind == Kind::Document { "  document" } else { "" }),
        (DIM, &format_args!("  confidence {:.2}", hit.confidence)),
    ])?;
    out.say(format_args!("   {}", excerpt(&hit.summary.description, 200)))?;
    for passage in &hit.passages {
        let place = format!("   {}:{}-{}  ", passage.file, passage.start_line, passage.end_line);
        let title = if passage.heading.is_empty() { &passage.text } else { &passage.heading };
        out.line(&[(ACCENT, &place), (PLAIN, &excerpt(title, 100))])?;
    }
    for (label, ids) in
        [("related", &hit.related), ("copies", &hit.copies)].into_iter().filter(|(_, ids)| !ids.is_empty())
    {
        let more = if ids.len() > MAX_LISTED {
            format!(" and {} more", ids.len() - MAX_LISTED)
        } else {
            String::new()
        };
        out.line(&[(
            DIM,
            &format_args!("   {label}: {}{more}", ids[..ids.len().min(MAX_LISTED)].join(", ")),
        )])?;
    }
    if hit.signals.is_empty() { Ok(()) } else { print_signals(&hit.signals, "score", out) }
}

fn print_signals(signals: &[Signal], total: &str, out: &mut Output) -> std::io::Result<()> {
    out.line(&[(DIM, &format_args!("   {:<24}{:>8}{:>8}", "signal", "value", "part"))])?;
    for signal in signals {
        out.say(format_args!("   {:<24}{:>8.3}{:>8.2}", signal.name, signal.value, signal.part))?;
    }
    out.line(&[(
        BOLD,
        &format_args!("   {total:<24}{:>16.2}", signals.iter().map(|signal| signal.part).sum::<f32>()),
    )])
}
