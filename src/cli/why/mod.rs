//! `skilldb why`

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::library::{LibraryFlags, ViewFlag};
use super::output::{BOLD, DIM, Output, PLAIN, counted, excerpt, note};
use super::{Database, Outcome};
use crate::analysis::{Diagnosis, Standing, TriedChange, WhyOptions};

/// The most broken requests that are printed for one change.
const MAX_BROKEN: usize = 3;

#[derive(Args)]
#[command(
    after_help = "Exits with 1 if the request does not reach the skill and nothing was written.\n\nExample:\n  \
    skilldb why git-bisect \"it worked last week\" --write --root skills"
)]
pub struct WhyCommand {
    /// The skill that should answer
    id: String,
    /// The request
    #[arg(required = true)]
    text: Vec<String>,
    /// Make the best change in the sources
    #[arg(long)]
    write: bool,
    /// With --write, make the change with this number, whatever it breaks
    #[arg(long, value_name = "N", requires = "write")]
    pick: Option<NonZeroUsize>,
    /// Check each change on the requests in this test file or folder [default: those below --root]
    #[arg(long, value_name = "PATH")]
    tests: Vec<PathBuf>,
    #[command(flatten)]
    view: ViewFlag,
    #[command(flatten)]
    library: LibraryFlags,
}

impl WhyCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let library = self.library.open_with_index(database, self.write)?;
        let options = WhyOptions {
            view: self.view.view(),
            tests: self.tests,
            ..WhyOptions::new(self.id, self.text.join(" "))
        };
        let diagnosis = library.why(&options)?;
        let chosen = match self.pick {
            Some(number) if !diagnosis.standing.reached => Some(
                diagnosis
                    .changes
                    .get(number.get() - 1)
                    .with_context(|| format!("there is no change {number}"))?,
            ),
            _ => diagnosis.best().filter(|_| self.write),
        };
        // The file is written first, so that a closed pipe cannot prevent it.
        chosen.map(|tried| tried.change.apply()).transpose()?;
        if out.json { out.value(&diagnosis) } else { print(&diagnosis, self.write, out) }?;
        out.flush()?;
        diagnosis.declined.iter().for_each(|problem| note(format_args!("not tried: {problem}")));
        if let Some(TriedChange { change, summary, .. }) = chosen {
            note(format_args!(
                "Changed {}: {summary}. Run `skilldb index` for it to take effect.",
                change.path.display()
            ));
        } else if self.write && !diagnosis.standing.reached {
            note(
                "No change mends it without breaking more, so nothing was written. --pick N makes one anyway.",
            );
        }
        Ok(if diagnosis.standing.reached || chosen.is_some() { Outcome::Done } else { Outcome::Findings })
    }
}

fn print(diagnosis: &Diagnosis, writes: bool, out: &mut Output) -> io::Result<()> {
    out.line(&[(BOLD, &format_args!("{} {}.", diagnosis.skill, placed(&diagnosis.standing)))])?;
    diagnosis.reasons.iter().try_for_each(|reason| out.say(format_args!("  {reason}")))?;
    if diagnosis.changes.is_empty() {
        return Ok(());
    }
    out.say("")?;
    let checked = counted(diagnosis.checked, "other request");
    out.line(&[(BOLD, &format_args!("Changes, tried with the ranker and checked on {checked}"))])?;
    for (number, tried) in (1..).zip(&diagnosis.changes) {
        let TriedChange { summary, standing, breaks, also_mends, .. } = tried;
        out.say(format_args!("  {number}. {summary}"))?;
        let effect = if standing.reached {
            format!(
                "mends it ({:.2}); breaks {}, and mends {} more",
                standing.confidence,
                breaks.len(),
                also_mends.len()
            )
        } else {
            format!("not enough: it {}", placed(standing))
        };
        out.line(&[(if standing.reached { PLAIN } else { DIM }, &format_args!("     {effect}"))])?;
        for broken in breaks.iter().take(MAX_BROKEN) {
            let now = broken.now.as_deref().unwrap_or("nothing");
            out.line(&[(DIM, &format_args!("     \"{}\" would go to {now}", excerpt(&broken.query, 80)))])?;
        }
    }
    if let Some(best) = diagnosis.best().filter(|_| !writes) {
        out.say("")?;
        out.patch(&best.change.diff)?;
        out.line(&[(DIM, &"--write --root DIR makes the first change.")])?;
    }
    Ok(())
}

fn placed(standing: &Standing) -> String {
    let Standing { confidence, winner_confidence, .. } = standing;
    let winner = standing.winner.as_deref().unwrap_or("nothing");
    match standing.rank {
        Some(1) if standing.reached => format!("comes first ({confidence:.2})"),
        Some(1) => format!("comes first, but is not said to fit ({confidence:.2})"),
        Some(rank) => {
            format!("is at rank {rank} ({confidence:.2}), and {winner} comes first ({winner_confidence:.2})")
        }
        None => format!("is far down, and {winner} comes first ({winner_confidence:.2})"),
    }
}
