//! What the hook would do with one prompt, and what its user can do about that.

use std::sync::Arc;

use anyhow::Result;

use super::ConfiguredHook;
use crate::agent::hook::{HookDecision, HookEvent, Responder};
use crate::agent::invocation::shell;
use crate::cli::installed::db_flag_unless_per_user;
use crate::cli::output::{excerpt, told_apart};
use crate::reader::Reader;
use crate::text::collapse;

/// Below this chance the nearest skill is most likely unrelated, and is not proposed for mending.
const LEAST_CHANCE: f32 = 0.1;
/// Past this eagerness most offers are wrong, so it is never advised.
const MOST_EAGERNESS: f32 = 0.6;
/// A longer prompt is not repeated in a command.
const MAX_REPEATED_CHARS: usize = 400;

pub struct PromptTrial<'a> {
    pub index: &'a Arc<Reader>,
    pub hook: &'a ConfiguredHook,
    /// The flags with which `why` finds the same index and the same hook.
    pub why_flags: String,
    /// Whether the report has named a skill that cannot be read.
    pub has_skipped: bool,
}

impl PromptTrial<'_> {
    /// Says whether the hook speaks, and what it says or why not. With no prompt, a skill's description stands in.
    pub fn run(&self, prompt: Option<&str>) -> Result<(bool, String)> {
        let ConfiguredHook { client, options, .. } = self.hook;
        let responder =
            Responder::new(self.index.clone(), options.clone(), Some(*client), &HookEvent::default())?;
        let mut skills = self.index.skills(options.domain.as_deref(), options.under.as_deref())?.into_iter();
        let own = skills
            .find(|skill| {
                skill.model_invocable && !skill.description.is_empty() && responder.shows(&skill.id)
            })
            .map(|skill| skill.description);
        let asked = prompt.or(own.as_deref()).unwrap_or_default();
        let opening = format!("on {:?} it", excerpt(asked, 50));
        let silent = |reason: &str| format!("{opening} stays silent: {reason}");

        let mut advice = Vec::new();
        let (speaks, verdict) = match responder.decide(asked)? {
            HookDecision::NoRequest(reason) => return Ok((false, silent(reason))),
            HookDecision::Offer(skills) => match responder.message(&skills) {
                Some(context) => {
                    advice.push(self.mending(
                        "To have another skill offered, run this with its name",
                        "SKILL",
                        asked,
                    ));
                    (true, format!("{opening} says:\n{context}\n"))
                }
                None => (false, silent("the skill that fits has an id that cannot be printed")),
            },
            HookDecision::NoFit { nearest: Some(nearest), chance } if chance >= LEAST_CHANCE => {
                let (id, needed) = (&nearest.summary.id, options.threshold(self.index)?);
                advice.push(self.mending("To have it offered, run this", &shell(id), asked));
                advice.extend(self.eagerness(chance));
                let [chance, needed] = told_apart([chance, needed]);
                let reason = format!(
                    "no skill fits well enough.\nThe nearest is {id}. The chance that it is right is {chance}, and \
                     an offer needs over {needed}."
                );
                (false, silent(&reason))
            }
            HookDecision::NoFit { .. } => {
                advice.push(self.mending("If one should, run this with its name", "SKILL", asked));
                (false, silent(&format!("no skill fits, of those that {} can be offered.", client.title())))
            }
        };
        if let Some((id, absence)) = responder.better_out_of_sight(asked)? {
            advice.insert(0, format!("{id} fits{}, but {absence}", if speaks { " better" } else { "" }));
        }
        if !speaks && self.has_skipped {
            advice
                .insert(0, "A skill that is skipped above is never offered, so mend its file first.".into());
        }
        advice.retain(|_| prompt.is_some());
        Ok((speaks, [vec![verdict], advice].concat().join("\n").trim_end().to_owned()))
    }

    fn mending(&self, lead_in: &str, skill: &str, prompt: &str) -> String {
        let prompt = collapse(prompt);
        let is_repeated = prompt.chars().count() <= MAX_REPEATED_CHARS;
        // A space keeps a prompt from being read as a flag.
        let lead = if prompt.starts_with('-') { " " } else { "" };
        let request = if is_repeated { shell(&format!("{lead}{prompt}")) } else { "PROMPT".into() };
        format!("{lead_in}:\n  skilldb why {skill} {request}{}", self.why_flags)
    }

    fn eagerness(&self, chance: f32) -> Option<String> {
        let enough = (((1.0 - chance) * 20.0).floor() + 1.0) / 20.0;
        (enough <= MOST_EAGERNESS).then(|| {
            format!(
                "`skilldb setup {}{} --eagerness {enough}` would offer it too, but brings more wrong offers on other prompts.",
                self.hook.client.name(),
 db_flag_unless_per_user(&self.index.store.path)
            )
        })
    }
}
