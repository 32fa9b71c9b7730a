//! `skilldb hook`: names the skills that fit a prompt, as an agent's hook.
//!
//! Exit status 2 would erase the user's prompt, so `cli::run` turns every failure here into 0.

mod check;
mod configured;
mod trial;

use std::io::{self, IsTerminal, Read};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use clap::Args;

pub use self::configured::ConfiguredHook;
use super::output::Output;
use super::{Database, Filters, Outcome};
use crate::agent::hook::{HookEvent, HookOptions, Responder};
use crate::skill::discover::installed::Client;
use crate::text::{decode, without_lone_surrogates};

const MAX_EVENT_BYTES: u64 = 64 << 20;

#[derive(Args)]
#[command(
    after_help = "Reads the event on stdin, and always exits with 0.\n\nExample:\n  skilldb hook --check \"my pods keep crashing\""
)]
pub struct HookCommand {
    /// Check the set-up, and say what the hook would do with this prompt, and why
    #[arg(long, value_name = "PROMPT", num_args = 0..=1)]
    check: Option<Option<String>>,
    /// The agent that runs the hook [default: told from the event]
    #[arg(long, value_enum)]
    agent: Option<Client>,
    /// The most skills to name [default: 3]
    #[arg(short = 'k', long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,
    #[command(flatten)]
    eagerness: Eagerness,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Args)]
pub struct Eagerness {
    /// How readily the hook offers a skill, from 0 to 1; at 0.4, an offer needs a chance of 0.6 to be right [default: about 0.37]
    #[arg(long, value_name = "E", value_parser = super::eval::rate)]
    eagerness: Option<f64>,
}

impl Eagerness {
    /// The flag as it was given, with a space before it.
    pub fn as_flag(&self) -> String {
        self.eagerness.map(|eagerness| format!(" --eagerness {eagerness}")).unwrap_or_default()
    }

    pub fn hook_options(&self) -> HookOptions {
        HookOptions { eagerness: self.eagerness.map(|risk| risk as f32), ..HookOptions::default() }
    }
}

impl HookCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        if let Some(prompt) = &self.check {
            check::run(&self, prompt.as_deref(), database, out)?;
            return Ok(Outcome::Done);
        }
        let event = read_event()?;
        let responder = Responder::new(Arc::new(database.open()?), self.options(), self.agent, &event)?;
        if let Some(answer) = responder.respond(&event)? {
            out.value(&answer)?;
        }
        responder.keep_fresh()?;
        // The process is about to end, and freeing the model would only delay that.
        std::mem::forget(responder);
        Ok(Outcome::Done)
    }

    /// The options of the hook in an agent's settings, with the flags that were given here in their place.
    fn options_over(&self, configured: HookOptions) -> HookOptions {
        HookOptions {
            limit: self.limit.map_or(configured.limit, |limit| limit as usize),
            domain: self.filters.domain.clone().or(configured.domain),
            under: self.filters.under.clone().or(configured.under),
            eagerness: self.eagerness.hook_options().eagerness.or(configured.eagerness),
        }
    }

    fn options(&self) -> HookOptions {
        self.options_over(HookOptions::default())
    }
}

fn read_event() -> Result<HookEvent> {
    if io::stdin().is_terminal() {
        bail!("an agent runs this command, with an event on stdin; `skilldb setup` sets that up");
    }
    let mut bytes = Vec::new();
    io::stdin().take(MAX_EVENT_BYTES).read_to_end(&mut bytes)?;
    let text = decode(&bytes).map_err(anyhow::Error::msg)?.text;
    serde_json::from_str(&without_lone_surrogates(&text))
        .context(r#"the input is not JSON like {"prompt": "..."}"#)
}
