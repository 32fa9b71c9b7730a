//! `skilldb eval`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use clap::Args;

use super::help;
use super::hook::Eagerness;
use super::library::ViewFlag;
use super::output::{BOLD, DIM, Output, PLAIN, counted, excerpt, note};
use super::{Database, Outcome};
use crate::analysis::eval::{
    Confusion, EvalOptions, EvalRates, Evaluation, Miss, OfferRates, Router, evaluate,
};

/// The most rows of each list that are printed. The JSON has them all.
const MAX_ROWS: usize = 10;

#[derive(Args)]
#[command(after_help = "Example:\n  skilldb eval examples/paraphrases.jsonl --min-hit-at-1 0.8")]
pub struct EvalCommand {
    /// Requests with their skills, as JSON, JSON Lines or YAML, or a folder with such files below it
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// The skill for requests that name none [default: the one that their file names or lies beside]
    #[arg(long, value_name = "ID")]
    skill: Option<String>,
    /// Rank only the skills below this folder, for requests that name no `under` of their own
    #[arg(long, value_name = "PATH")]
    under: Option<String>,
    /// Score the keyword simulation of `query --probe` rather than the ranker
    #[arg(long, conflicts_with = "view")]
    probe: bool,
    #[command(flatten)]
    view: ViewFlag,
    /// Replay the requests through the hook, and score its offers
    #[arg(long, conflicts_with = "probe")]
    hook: bool,
    #[command(flatten)]
    eagerness: Eagerness,
    /// Exit with 1 if hit@1 is lower
    #[arg(long, visible_alias = "floor", value_name = "RATE", value_parser = rate, help_heading = help::GATE)]
    min_hit_at_1: Option<f64>,
    /// Exit with 1 if hit@10 is lower
    #[arg(long, value_name = "RATE", value_parser = rate, help_heading = help::GATE)]
    min_hit_at_10: Option<f64>,
    /// Exit with 1 if the rate of false fires is higher
    #[arg(long, value_name = "RATE", value_parser = rate, help_heading = help::GATE)]
    max_false_fires: Option<f64>,
    /// Exit with 1 if a higher share of the requests that need no skill fire one
    #[arg(long, value_name = "RATE", value_parser = rate, help_heading = help::GATE)]
    max_needless_fires: Option<f64>,
}

pub fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate| (0.0..=1.0).contains(rate)).ok_or("give a number from 0 to 1")
}

impl EvalCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let hook = self.eagerness.hook_options();
        let router = if self.hook {
            Router::Hook(hook)
        } else if hook.eagerness.is_some() {
            bail!("--eagerness is a setting of the hook; add --hook");
        } else if self.probe {
            Router::Probe
        } else {
            Router::Search
        };
        let options = EvalOptions {
            router,
            view: self.view.view(),
            skill: self.skill.clone(),
            under: self.under.clone(),
        };
        let result = evaluate(&Arc::new(database.open()?), &self.path, &options)?;
        if let Some(first) = result.unknown.first() {
            note(format_args!(
                "warning: the labels name {} that the index lacks, such as {first}",
                counted(result.unknown.len(), "id")
            ));
        }
        result
            .passed_over
            .iter()
            .take(MAX_ROWS)
            .for_each(|problem| note(format_args!("passed over: {problem}")));
        if result.passed_over.len() > MAX_ROWS {
            note(format_args!(
                "passed over: {} more, which --json lists",
                result.passed_over.len() - MAX_ROWS
            ));
        }
        let outcome = self.check(&result)?;
        if out.json { out.value(&result) } else { print(&result, out) }?;
        Ok(outcome)
    }

    fn check(&self, result: &Evaluation) -> Result<Outcome> {
        let mut outcome = Outcome::Done;
        for (name, measured, limit, is_floor) in [
            ("hit@1", result.rates.ranks.hit_at_1, self.min_hit_at_1, true),
            ("hit@10", result.rates.ranks.hit_at_10, self.min_hit_at_10, true),
            ("the rate of false fires", result.false_fire_rate, self.max_false_fires, false),
            ("the rate of needless fires", result.needless_fire_rate, self.max_needless_fires, false),
        ] {
            let Some(limit) = limit else { continue };
            let Some(measured) = measured else {
                bail!("{}: no request in it bears on {name}", self.path.display())
            };
            let is_missed = if is_floor { measured < limit } else { measured > limit };
            if is_missed {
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
    let wrong_offers = result.wrong_offers.as_deref().unwrap_or_default();
    for (label, misses) in [
        ("miss", &result.misses[..]),
        ("false fire", &result.false_fires),
        ("needless fire", &result.needless_fires),
        ("wrong offer", wrong_offers),
    ] {
        for Miss { query, relevant, rank, winner, mended_by_example } in misses {
            out.line(&[(BOLD, &label), (PLAIN, &format_args!(": {}", excerpt(query, 160)))])?;
            out.line(&[(DIM, &"  went to  "), (PLAIN, &winner.as_deref().unwrap_or("nothing"))])?;
            if !relevant.is_empty() {
                let rank = rank.map_or("not in the first 10".to_owned(), |rank| format!("rank {rank}"));
                out.line(&[
                    (DIM, &"  wanted   "),
                    (PLAIN, &format_args!("{} ({rank})", relevant.join(" or "))),
                ])?;
            }
            if *mended_by_example {
                out.line(&[(DIM, &"  mended   "), (PLAIN, &"by an example; add a rewording to test it")])?;
            }
            out.say("")?;
        }
    }
    print_skills(result, out)?;
    if !result.kinds.is_empty() {
        print_kinds(result, out)?;
    }
    let ranks = &result.rates.ranks;
    match &result.rates.hook {
        Some(hook) => print_offers(ranks.requests, hook, out)?,
        None => {
            out.field("requests", ranks.queries)?;
            out.field("hit@1", shown(ranks.hit_at_1))?;
            out.field("hit@5", shown(ranks.hit_at_5))?;
            out.field("hit@10", shown(ranks.hit_at_10))?;
            out.field("MRR", shown(ranks.mrr))?;
        }
    }
    if result.held_out > 0 {
        let mended = result.misses.iter().filter(|miss| miss.mended_by_example).count();
        let held_out = counted(result.held_out, "request");
        out.field(
            "examples",
            format_args!("the index has {held_out} as examples, and eval scores each without its example"),
        )?;
        if mended > 0 {
            let misses = result.misses.len();
            out.field(
                "",
                format_args!(
                    "{mended} of the {misses} listed as missed go to the right skill in a real search"
                ),
            )?;
        }
    }
    if result.needing_nothing > 0 {
        let fired = result.needless_fires.len();
        out.field(
            "no skill",
            format_args!("{} need none, and {fired} of them fire one", result.needing_nothing),
        )?;
    }
    out.field("false fires", format_args!("{} of {}", result.false_fires.len(), result.negatives))
}

/// The skills with the most mistakes, and the pairs most confused.
fn print_skills(result: &Evaluation, out: &mut Output) -> std::io::Result<()> {
    let faulty = result.skills.iter().filter(|rates| rates.found < rates.wanted || rates.taken > 0);
    for (row, rates) in faulty.take(MAX_ROWS).enumerate() {
        if row == 0 {
            out.line(&[(DIM, &"requests  precision  recall  skill")])?;
        }
        let [precision, recall] = [rates.precision, rates.recall].map(shown);
        out.say(format_args!("{:>8}  {precision:>9}  {recall:>6}  {}", rates.wanted, rates.skill))?;
    }
    for (row, Confusion { wanted, got, requests }) in result.confusions.iter().take(MAX_ROWS).enumerate() {
        if row == 0 {
            out.say("")?;
            out.line(&[(DIM, &"requests  most confused")])?;
        }
        out.say(format_args!("{requests:>8}  {wanted} loses to {got}"))?;
    }
    if result.confusions.is_empty() {
        return Ok(());
    }
    if result.misses.iter().any(|miss| !miss.mended_by_example) {
        out.line(&[(
            DIM,
            &"`skilldb why ID TEXT` says why a request goes elsewhere, and what would mend it.",
        )])?;
    }
    out.say("")
}

fn print_kinds(result: &Evaluation, out: &mut Output) -> std::io::Result<()> {
    let row = |kind: &str, cells: [String; 6]| {
        format!("{:<14}{}", excerpt(kind, 12), cells.map(|cell| format!("{cell:>11}")).concat())
    };
    let header = ["requests", "hit@1", "hit@5", "right@1", "all tasks", "fires"];
    out.line(&[(DIM, &row("kind", header.map(str::to_owned)))])?;
    for (kind, EvalRates { ranks, .. }) in &result.kinds {
        let cells = [
            ranks.requests.to_string(),
            shown(ranks.hit_at_1),
            shown(ranks.hit_at_5),
            shown(ranks.right_at_1),
            shown(ranks.all_tasks_at_3),
            shown(ranks.fire_rate),
        ];
        out.say(row(kind, cells))?;
    }
    out.say("")
}

fn print_offers(prompts: usize, hook: &OfferRates, out: &mut Output) -> std::io::Result<()> {
    out.field("prompts", prompts)?;
    out.field("offers", hook.offers)?;
    out.field("wrong", format_args!("{:.1} in 100 prompts", hook.wrong_per_100.unwrap_or_default()))?;
    out.field("precision", shown(hook.precision))?;
    out.field("recall", shown(hook.recall))?;
    if let Some(clean) = hook.clean_conversations {
        let repeats = counted(hook.repeats, "repeated offer");
        out.field(
            "sessions",
            format_args!("{}, {:.0}% with no wrong offer; {repeats}", hook.conversations, 100.0 * clean),
        )?;
        let told = &hook.with_memory;
        let (offers, wrong) = (counted(told.offers, "offer"), told.wrong_per_100.unwrap_or_default());
        let (precision, recall) = (shown(told.precision), shown(told.recall));
        out.field(
            "with memory",
            format_args!("{offers}, {wrong:.1} wrong in 100 prompts, precision {precision}, recall {recall}"),
        )?;
    }
    Ok(())
}

fn shown(rate: Option<f64>) -> String {
    rate.map(|rate| format!("{rate:.3}")).unwrap_or_default()
}
