//! `skilldb hook`: names the skills that fit a prompt, as a `UserPromptSubmit` hook.
//!
//! Exit status 2 would erase the user's prompt, so `cli::run` turns every failure here into 0.

mod check;

use std::io::{self, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use clap::Args;
use serde::Deserialize;
use serde_json::json;

use super::markup::shell;
use super::output::{Output, excerpt};
use super::{Database, Filters, Outcome};
use crate::agent::hook::prompt;
use crate::reader::Reader;
use crate::search::{Answer, Hit, Query, WORD_BYTES, ends};
use crate::text::{decode, without_lone_surrogates};

/// The client turns a longer answer into a file. It counts UTF-16 units, of which a byte makes at most one.
const MAX_BYTES: usize = 9500;
const MAX_EVENT_BYTES: u64 = 64 << 20;
const DESCRIPTION_CHARS: usize = 300;
/// A further skill is named if its confidence is at least this share of the first one's.
const RUNNER_UP_SHARE: f32 = 0.25;

#[derive(Args)]
#[command(
    after_help = "Reads the event on stdin, and always exits with 0.\n\nExample:\n  skilldb hook --check \"my pods keep crashing\""
)]
pub struct HookCommand {
    /// Print the settings to paste, and say why the hook would speak or stay silent on a prompt
    #[arg(long, value_name = "PROMPT", num_args = 0..=1)]
    check: Option<Option<String>>,
    /// The most skills to name
    #[arg(short = 'k', long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Deserialize)]
struct Event {
    prompt: String,
}

impl HookCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        if let Some(prompt) = &self.check {
            check::run(&self, prompt.as_deref(), database, out)?;
            return Ok(Outcome::Done);
        }
        let event = read_event()?;
        let Ok(request) = prompt::request(&event.prompt) else { return Ok(Outcome::Done) };
        let index = database.open()?;
        if let Some(context) = context(&self.search(&index, request)?, &index.store.path)? {
            out.value(&json!({"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": context}}))?;
        }
        // The process is about to end, and freeing the model would only delay that.
        std::mem::forget(index);
        Ok(Outcome::Done)
    }

    fn search(&self, index: &Reader, request: &str) -> crate::error::Result<Answer> {
        index.search(&Query {
            limit: self.limit as usize,
            domain: self.filters.domain.clone(),
            under: self.filters.under.clone(),
            for_model: true,
            passages: 0,
            ..Query::new(ends(&prompt::without_paste(request), WORD_BYTES))
        })
    }
}

fn read_event() -> Result<Event> {
    if io::stdin().is_terminal() {
        bail!(
            "an agent runs this command, with an event on stdin; `skilldb hook --check` shows how to set that up"
        );
    }
    let mut bytes = Vec::new();
    io::stdin().take(MAX_EVENT_BYTES).read_to_end(&mut bytes)?;
    let text = decode(&bytes).map_err(anyhow::Error::msg)?.text;
    serde_json::from_str(&without_lone_surrogates(&text))
        .context(r#"the input is not JSON like {"prompt": "..."}"#)
}

/// This program with its index, in words that work from any folder and with any `PATH`.
fn invocation(subcommand: &str, index: &Path) -> Result<String> {
    let [program, index] =
        [std::env::current_exe()?, std::path::absolute(index)?].map(|path| shell(&path.to_string_lossy()));
    Ok(format!("{program} {subcommand} --db {index}"))
}

/// What the model is told, if anything fits. It states facts, since a client may take orders for an injection.
fn context(answer: &Answer, index: &Path) -> Result<Option<String>> {
    let Some(best) = answer.results.first().filter(|_| answer.fits) else { return Ok(None) };
    let (show, mut entries) = (invocation("show", index)?, String::new());
    let lead =
        "skilldb found skills that may fit this request. Each command prints the skill's instructions.";
    let is_named = |hit: &&Hit| {
        hit.confidence >= RUNNER_UP_SHARE * best.confidence && !hit.summary.id.contains(char::is_control)
    };
    for Hit { summary, confidence, .. } in answer.results.iter().filter(is_named) {
        let (id, description) = (&summary.id, excerpt(&summary.description, DESCRIPTION_CHARS));
        let end_of_flags = if id.starts_with('-') { "-- " } else { "" };
        let entry = format!(
            "\n- {id} (confidence {confidence:.2}): {}\n  {show} --file SKILL.md {end_of_flags}{}",
            description.replace(char::is_control, " "),
            shell(id)
        );
        if json!([lead, entries, entry]).to_string().len() <= MAX_BYTES {
            entries += &entry;
        }
    }
    Ok((!entries.is_empty()).then(|| format!("{lead}{entries}")))
}
