//! `skilldb eval`

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;

use super::output::{BOLD, DIM, Output, PLAIN, counted, excerpt, note};
use super::{Database, Outcome};
use crate::analysis::eval::{Evaluation, Miss, Router, evaluate, read_cases};

#[derive(Args)]
#[command(after_help = "Example:\n  skilldb eval examples/paraphrases.jsonl --min-hit-at-1 0.8")]
pub struct EvalCommand {
    /// JSON lines with `query` and `relevant`, an array of `{query, should_trigger}`, or a folder of such arrays
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// The skill that `should_trigger` is about [default: the one whose folder holds the file]
    #[arg(long, value_name = "ID")]
    skill: Option<String>,
    /// Rank only the skills below this folder, for requests that name no `under` of their own
    #[arg(long, value_name = "PATH")]
    under: Option<String>,
    /// Score the keyword simulation of `query --probe` rather than the ranker
    #[arg(long)]
    probe: bool,
    /// Exit with 1 if hit@1 is lower
    #[arg(long, visible_alias = "floor", value_name = "RATE", value_parser = rate)]
    min_hit_at_1: Option<f64>,
    /// Exit with 1 if hit@10 is lower
    #[arg(long, value_name = "RATE", value_parser = rate)]
    min_hit_at_10: Option<f64>,
    /// Exit with 1 if the rate of false fires is higher
    #[arg(long, value_name = "RATE", value_parser = rate)]
    max_false_fires: Option<f64>,
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate| (0.0..=1.0).contains(rate)).ok_or("give a number from 0 to 1")
}

impl EvalCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let index = database.open()?;
        let mut cases = read_cases(&index, &self.path, self.skill.as_deref())?;
        cases
            .iter_mut()
            .filter(|case| case.under.is_none())
            .for_each(|case| case.under.clone_from(&self.under));
        let result = evaluate(&index, &cases, if self.probe { Router::Probe } else { Router::Ranker })?;
        if let Some(first) = result.unknown.first() {
            note(format_args!(
                "warning: the labels name {} that the index lacks, such as {first}",
                counted(result.unknown.len(), "id")
            ));
        }
        let outcome = self.check(&result)?;
        if out.json { out.value(&result) } else { print(&result, out) }?;
        Ok(outcome)
    }

    fn check(&self, result: &Evaluation) -> Result<Outcome> {
        let mut outcome = Outcome::Done;
        for (name, measured, limit, is_floor) in [
            ("hit@1", result.hit_at_1, self.min_hit_at_1, true),
            ("hit@10", result.hit_at_10, self.min_hit_at_10, true),
            ("the rate of false fires", result.false_fire_rate, self.max_false_fires, false),
        ] {
            let Some(limit) = limit else { continue };
            let Some(measured) = measured else {
                bail!("{}: no request in it bears on {name}", self.path.display())
            };
            if if is_floor { measured < limit } else { measured > limit } {
                note(format_args!(
                    "failed: {name} is {measured:.3}, {} {limit}",
                    if is_floor { "under" } else { "over" }
                ));
                outcome = Outcome::Findings;
            }
        }
        Ok(outcome)
    }
}

/// The figures come last, where a long list of misses leaves them in view.
fn print(result: &Evaluation, out: &mut Output) -> std::io::Result<()> {
    for (label, misses) in [("miss", &result.misses), ("false fire", &result.false_fires)] {
        for Miss { query, relevant, rank, winner, .. } in misses {
            out.line(&[(BOLD, &label), (PLAIN, &format_args!(": {}", excerpt(query, 160)))])?;
            out.line(&[(DIM, &"  went to  "), (PLAIN, &winner.as_deref().unwrap_or("nothing"))])?;
            if !relevant.is_empty() {
                let rank = rank.map_or("not in the first 10".to_owned(), |rank| format!("rank {rank}"));
                out.line(&[
                    (DIM, &"  wanted   "),
                    (PLAIN, &format_args!("{} ({rank})", relevant.join(" or "))),
                ])?;
            }
            out.say("")?;
        }
    }
    out.field("requests", result.queries)?;
    for (label, rate) in [
        ("hit@1", result.hit_at_1),
        ("hit@5", result.hit_at_5),
        ("hit@10", result.hit_at_10),
        ("MRR", result.mrr),
    ] {
        out.field(label, rate.map(|rate| format!("{rate:.3}")).unwrap_or_default())?;
    }
    out.field("false fires", format_args!("{} of {}", result.false_fires.len(), result.negatives))
}
