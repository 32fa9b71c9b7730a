//! `skilldb overlap`

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroUsize;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};

use super::library::LibraryFlags;
use super::output::{ACCENT, BOLD, DIM, Output, PLAIN, excerpt};
use super::{Database, Outcome};
use crate::analysis::{Measure, Pair, PairKind};

const JACCARD: &str = "the share of their triggers that both have";
const COSINE: &str = "how alike their descriptions are in meaning, up to 1";

#[derive(Args)]
#[command(
    after_help = "Examples:\n  skilldb overlap git-rebase git-recovery\n  skilldb overlap --matrix databases --measure cosine"
)]
pub struct OverlapCommand {
    /// A skill, to list its rivals [default: the worst pairs of the library]
    a: Option<String>,
    /// Another, to compare the two
    b: Option<String>,
    /// How many pairs to list
    #[arg(short = 'k', long, value_name = "N", default_value = "20")]
    limit: NonZeroUsize,
    /// Print every pair of a domain, family, folder or comma-separated list as CSV
    #[arg(long, value_name = "CLUSTER", conflicts_with = "a")]
    matrix: Option<String>,
    /// What the matrix's cells hold
    #[arg(long, value_enum, default_value_t = MeasureFlag::Jaccard)]
    measure: MeasureFlag,
    #[command(flatten)]
    library: LibraryFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum MeasureFlag {
    Jaccard,
    Shared,
    Cosine,
}

impl OverlapCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let library = self.library.open(database, false)?;
        if let Some(cluster) = &self.matrix {
            let measure = match self.measure {
                MeasureFlag::Jaccard => Measure::Jaccard,
                MeasureFlag::Shared => Measure::Shared,
                MeasureFlag::Cosine if library.has_index() => Measure::Cosine,
                MeasureFlag::Cosine => bail!("cosines need an index; name one with --db"),
            };
            let matrix = library.overlap_matrix(cluster)?;
            if out.json { out.value(&matrix) } else { out.text(&matrix.to_csv(measure)) }?;
            return Ok(Outcome::Done);
        }
        let pairs = match (&self.a, &self.b) {
            (Some(a), Some(b)) => vec![library.compare(a, b)?],
            (skill, _) => library.overlaps(skill.as_deref(), self.limit.get())?,
        };
        match &pairs[..] {
            _ if out.json => out.value(&BTreeMap::from([("pairs", &pairs)]))?,
            [] => out.say("No two skills overlap.")?,
            [pair] if self.b.is_some() => print_pair(pair, out)?,
            _ => print_list(&pairs, self.a.is_some(), out)?,
        }
        Ok(Outcome::Done)
    }
}

fn kind(pair: &Pair) -> &'static str {
    match pair.kind {
        PairKind::Copies => "copies",
        PairKind::NearCopies => "near-copies",
        PairKind::Rivals => "rivals",
        PairKind::Distinct => "distinct",
    }
}

fn cosine(cosine: Option<f32>) -> String {
    cosine.map_or("-".to_owned(), |cosine| format!("{cosine:.4}"))
}

fn print_list(pairs: &[Pair], of_one_skill: bool, out: &mut Output) -> io::Result<()> {
    out.line(&[(DIM, &"jaccard  cosine  shared  lost  kind         skills")])?;
    for pair in pairs {
        let skills = if of_one_skill { pair.b.clone() } else { format!("{}  {}", pair.a, pair.b) };
        out.line(&[
            (
                PLAIN,
                &format_args!(
                    "{:7.4} {:>7} {:7} {:>5}  {:13}",
                    pair.jaccard,
                    cosine(pair.cosine),
                    pair.shared,
                    pair.cosine.map_or("-".to_owned(), |_| pair.lost_triggers.concat().len().to_string()),
                    kind(pair)
                ),
            ),
            (BOLD, &skills),
        ])?;
    }
    out.line(&[(DIM, &format_args!("jaccard is {JACCARD}; cosine is {COSINE}."))])?;
    out.line(&[(
        DIM,
        &"shared counts the triggers that both have, and lost those of one that go to the other.",
    )])?;
    out.line(&[(DIM, &"`skilldb overlap A B` shows a pair's evidence and advice.")])
}

fn print_pair(pair: &Pair, out: &mut Output) -> io::Result<()> {
    out.line(&[(BOLD, &format_args!("{} and {} are {}", pair.a, pair.b, kind(pair)))])?;
    out.field("jaccard", format_args!("{:.4}, {JACCARD}", pair.jaccard))?;
    out.field("cosine", pair.cosine.map(|cosine| format!("{cosine:.4}, {COSINE}")).unwrap_or_default())?;
    out.field("shared", pair.shared_triggers.join(", "))?;
    out.field("advice", pair.advice)?;
    for (side, id) in [&pair.a, &pair.b].into_iter().enumerate() {
        out.say("")?;
        out.line(&[
            (BOLD, id),
            (PLAIN, &if pair.names_other[side] { " names the other" } else { " does not name the other" }),
        ])?;
        out.field("own triggers", pair.unique_triggers[side].join(", "))?;
        let lost = pair.lost_triggers[side].join(", ");
        if !lost.is_empty() {
            out.field("loses", format_args!("{lost} (to {})", [&pair.b, &pair.a][side]))?;
        }
        if let Some(passage) = pair.passages.as_ref().map(|passages| &passages[side]) {
            out.line(&[
                (DIM, &"most alike   "),
                (ACCENT, &format_args!("{}:{}-{}", passage.file, passage.start_line, passage.end_line)),
            ])?;
            out.field("", excerpt(&passage.text, 300))?;
        }
    }
    Ok(())
}
