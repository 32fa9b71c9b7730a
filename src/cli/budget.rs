//! `skilldb budget`

use std::io;

use anyhow::Result;
use clap::Args;

use super::library::LibraryFlags;
use super::output::{BOLD, DIM, Output, counted, excerpt};
use super::{Database, Outcome};
use crate::agent::listing::Listing;
use crate::analysis::Budget;

#[derive(Args)]
#[command(after_help = "Exits with 1 if the list is over the budget.\n\nExample:\n  skilldb budget 8000")]
pub struct BudgetCommand {
    /// The characters that an agent spends on its list of skills
    #[arg(default_value_t = 8000)]
    characters: usize,
    /// How many spenders and pairs to print
    #[arg(short = 'k', long, value_name = "N", default_value_t = 10)]
    limit: usize,
    #[command(flatten)]
    library: LibraryFlags,
}

impl BudgetCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let budget = self.library.open(database, false)?.budget(self.characters);
        if out.json { out.value(&budget) } else { print(&budget, self.limit, out) }?;
        Ok(if budget.cut_to.is_some() { Outcome::Findings } else { Outcome::Done })
    }
}

fn print(budget: &Budget, limit: usize, out: &mut Output) -> io::Result<()> {
    out.say(format_args!(
        "Listing {} takes {} characters, against a budget of {}.",
        counted(budget.spenders.len(), "skill"),
        budget.total,
        budget.budget
    ))?;
    match budget.cut_to {
        Some(0) => out.say(format_args!("The names alone take {}, so no description fits.", budget.names))?,
        Some(length) => out.say(format_args!(
            "To fit, {} must be cut to {length} characters.",
            counted(budget.cut, "description")
        ))?,
        None => {}
    }
    out.say("")?;
    out.line(&[(BOLD, &"By each agent's own rules   Characters   Named   Described   Once hidden")])?;
    for Listing { agent, characters, named, described, characters_when_hidden } in &budget.agents {
        out.say(format_args!(
            "  {agent:<24}{characters:>12}{named:>8}{described:>12}{characters_when_hidden:>14}"
        ))?;
    }
    out.line(&[(DIM, &"  `skilldb setup --hide-listing` hides it, and offers a skill when it fits.")])?;
    out.say("")?;
    out.line(&[(BOLD, &"Largest spenders")])?;
    for entry in budget.spenders.iter().take(limit) {
        out.say(format_args!("{:7}  {}", entry.characters, entry.id))?;
    }
    if !budget.confused.is_empty() {
        let pairs = counted(budget.confused.len(), "pair");
        out.say("")?;
        out.line(&[(BOLD, &format_args!("Once cut, {pairs} cannot be told apart"))])?;
    }
    for (a, b) in budget.confused.iter().take(limit) {
        out.say(format_args!("  {a}  {b}"))?;
        let kept =
            budget.spenders.iter().find(|spender| spender.id == *a).map_or("", |spender| &spender.kept);
        out.line(&[(DIM, &format_args!("    {}", excerpt(kept, 100)))])?;
    }
    Ok(())
}
