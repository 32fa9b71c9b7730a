//! How `why` shows a diagnosis.

use std::io;

use crate::analysis::{Diagnosis, Standing, TriedChange};
use crate::cli::output::{BOLD, DIM, Output, PLAIN, counted, excerpt, told_apart};

/// The most broken requests that are printed for one change.
const MAX_BROKEN: usize = 3;

pub fn print(diagnosis: &Diagnosis, writes: bool, out: &mut Output) -> io::Result<()> {
    let needed = diagnosis.offer_threshold;
    out.line(&[(BOLD, &format_args!("{} {}.", diagnosis.skill, placed(&diagnosis.standing, needed)))])?;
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
            let chance = if needed.is_some() { standing.offer_confidence } else { standing.confidence };
            format!("mends it ({chance:.2}); breaks {}, and mends {} more", breaks.len(), also_mends.len())
        } else {
            format!("not enough: it {}", placed(standing, needed))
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
    }
    Ok(())
}

/// `needed` is the chance that an offer needs, if the hook is the judge.
fn placed(standing: &Standing, needed: Option<f32>) -> String {
    let Standing { confidence, winner_confidence, offer_confidence, .. } = standing;
    let winner = standing.winner.as_deref().unwrap_or("nothing");
    match (standing.rank, needed) {
        (Some(1), Some(needed)) => {
            let [chance, needed] = told_apart([*offer_confidence, needed]);
            let verdict =
                if standing.reached { "and the hook offers" } else { "but the hook does not offer" };
            format!("comes first, {verdict} it (a chance of {chance}, where an offer needs over {needed})")
        }
        (Some(1), None) if standing.reached => format!("comes first ({confidence:.2})"),
        (Some(1), None) => format!("comes first, but is not said to fit ({confidence:.2})"),
        (Some(rank), _) => {
            format!("is at rank {rank} ({confidence:.2}), and {winner} comes first ({winner_confidence:.2})")
        }
        (None, _) => format!("is far down, and {winner} comes first ({winner_confidence:.2})"),
    }
}
