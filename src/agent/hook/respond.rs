//! One call of the hook, from a client's event to its answer.

use std::sync::Arc;

use serde_json::Value;

use super::conversation::ConversationFile;
use super::event::{HookEvent, Occasion};
use super::message::offer_message;
use super::{Hook, HookDecision, HookOptions, prompt};
use crate::agent::installed::{AgentView, USER_ONLY};
use crate::agent::invocation::Invocation;
use crate::agent::usage::{self, UsageEvent};
use crate::error::{Failure, Result};
use crate::reader::Reader;
use crate::search::{Hit, Query};
use crate::skill::discover::installed::Client;

/// A hook for one client in one folder.
pub struct Responder {
    hook: Hook,
    view: Option<AgentView>,
    invocation: Invocation,
}

impl Responder {
    pub fn new(
        index: Arc<Reader>,
        options: HookOptions,
        client: Option<Client>,
        event: &HookEvent,
    ) -> Result<Self> {
        let view = AgentView::of(&index, event.client(client), event.folder().as_deref())?;
        let invocation = Invocation::new(&index.store.path)?;
        let only = view.as_ref().map(|view| view.numbers(&index, true)).transpose()?;
        Ok(Self { hook: Hook { only, ..Hook::with_reader(index, options) }, view, invocation })
    }

    pub fn decide(&self, prompt: &str) -> Result<HookDecision> {
        self.hook.decide(prompt)
    }

    /// Whether the agent could be offered this skill here.
    pub fn shows(&self, id: &str) -> bool {
        self.view.as_ref().is_none_or(|view| view.shows(id, true))
    }

    /// The id of the skill that fits best of all, if the agent cannot be offered it, and the reason.
    pub fn better_out_of_sight(&self, prompt: &str) -> Result<Option<(String, String)>> {
        let Hook { reader, options, .. } = &self.hook;
        let Ok(request) = prompt::request(prompt) else { return Ok(None) };
        let answer = reader.search(&Query { for_model: false, ..options.query(request, None) })?;
        let is_in_sight = |hit: &Hit| {
            hit.summary.model_invocable
                && [&hit.summary.id].into_iter().chain(&hit.copies).any(|id| self.shows(id))
        };
        let best = answer.results.into_iter().next().filter(|best| answer.fits && !is_in_sight(best));
        Ok(best.map(|Hit { summary, .. }| {
            let absence = self.view.as_ref().and_then(|view| view.absence(&summary.id));
            (summary.id, absence.unwrap_or_else(|| USER_ONLY.into()))
        }))
    }

    /// What the model is told of these skills.
    pub fn message(&self, skills: &[Hit]) -> Option<String> {
        offer_message(skills, self.view.as_ref(), &self.invocation)
    }

    /// The answer to print, if any. Memory that cannot be written costs only a repeated offer, so that is no failure.
    pub fn respond(&self, event: &HookEvent) -> Result<Option<Value>> {
        let session = event.session();
        let session = session.as_deref();
        let memory = session.and_then(|session| ConversationFile::of(session).ok());
        let forget = || memory.iter().for_each(|memory| drop(memory.clear()));
        let note_load = |name: &str| {
            let Some(id) = self.view.as_ref().and_then(|view| view.id_of(name)) else { return };
            memory.iter().for_each(|memory| drop(memory.add([id])));
            usage::note(session, UsageEvent::Loaded { skill: id.to_owned() });
        };
        match event.occasion().ok_or_else(|| Failure::invalid("the event has no `prompt`"))? {
            Occasion::Forgetting => forget(),
            Occasion::Prompt(prompt) if prompt::is_summary(prompt) => forget(),
            Occasion::Load(name) => note_load(&name),
            Occasion::Prompt(prompt) => match prompt::command_name(prompt) {
                Some(name) => note_load(name),
                None => {
                    return Ok(self
                        .offer(prompt, session, memory.as_ref())?
                        .map(|context| event.reply(&context)));
                }
            },
            Occasion::Other => {}
        }
        Ok(None)
    }

    /// Starts a refresh if the skills have changed. It comes after the answer, so that it takes no core from that.
    pub fn keep_fresh(&self) -> Result<()> {
        self.view.iter().try_for_each(|view| view.keep_fresh(&self.invocation))
    }

    fn offer(
        &self,
        prompt: &str,
        session: Option<&str>,
        memory: Option<&ConversationFile>,
    ) -> Result<Option<String>> {
        let request = || prompt::request(prompt).unwrap_or_default().to_owned();
        let skills = match self.decide(prompt)? {
            HookDecision::Offer(skills) => skills,
            HookDecision::NoRequest(_) => return Ok(None),
            HookDecision::NoFit { nearest, .. } => {
                let nearest = nearest.map(|hit| hit.summary.id);
                usage::note(session, UsageEvent::Unfitted { request: request(), nearest });
                return Ok(None);
            }
        };
        let ids = skills.iter().map(|hit| hit.summary.id.clone()).collect();
        usage::note(session, UsageEvent::Offered { request: request(), skills: ids });
        let news = memory.map(ConversationFile::read).unwrap_or_default().news(skills, |hit| &hit.summary.id);
        let message = self.message(&news);
        if let (Some(memory), Some(_)) = (memory, &message) {
            drop(memory.add(news.iter().map(|hit| hit.summary.id.as_str())));
        }
        Ok(message)
    }
}
