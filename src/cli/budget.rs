//! `skilldb budget`

use std::io;

use anyhow::Result;
use clap::Args;

use super::library::LibraryFlags;
use super::output::{BOLD, DIM, Output, counted, excerpt};
use super::{Database, Outcome};
use crate::agent::listing::Listing;
use crate::agent::setup::hidden_listings;
use crate::analysis::Budget;
use crate::skill::discover::installed::Client;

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
        let library = self.library.open(database, false)?;
        let mut budget = library.budget(self.characters);
        let mut hidden = None;
        if let Some(inventory) = library.inventory() {
            budget.agents = inventory.listings(&std::env::current_dir()?);
            hidden = Some(hidden_listings()?);
        }
        if out.json { out.value(&budget) } else { print(&budget, hidden.as_deref(), self.limit, out) }?;
        Ok(if budget.cut_to.is_some() { Outcome::Findings } else { Outcome::Done })
    }
}

/// For installed skills, `hidden` has the clients whose listing is hidden.
fn print(budget: &Budget, hidden: Option<&[Client]>, limit: usize, out: &mut Output) -> io::Result<()> {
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
    let title = if hidden.is_some() { "What each agent lists here" } else { "If an agent had them all" };
    out.line(&[(BOLD, &format_args!("{title:<28}Characters   Named   Described   Once hidden"))])?;
    let is_hidden = |agent: &str| hidden.unwrap_or_default().iter().any(|client| client.name() == agent);
    for Listing { agent, characters, named, described, characters_when_hidden } in &budget.agents {
        let state = if is_hidden(agent) { "  (hidden now)" } else { "" };
        out.say(format_args!(
            "  {agent:<24}{characters:>12}{named:>8}{described:>12}{characters_when_hidden:>14}{state}"
        ))?;
    }
    if !budget.agents.iter().all(|listing| is_hidden(listing.agent)) {
        let advice = "  `skilldb setup --hide-listing` hides these lists, and offers a skill when it fits.";
        out.line(&[(DIM, &advice)])?;
    }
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
