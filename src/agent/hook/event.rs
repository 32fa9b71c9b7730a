//! The event that a client hands its hook, and the shape of the answer that it takes.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::agent::state::digest;
use crate::skill::discover::installed::Client;

/// The values of `source` that mark a message which a program wrote.
const MACHINE_SOURCES: [&str; 4] = ["system", "loop_wakeup", "schedule_wakeup", "poll_event"];

/// The fields that any client sends. All but the prompt are read leniently, since they only refine the answer.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct HookEvent {
    prompt: Option<String>,
    hook_event_name: Value,
    source: Value,
    cwd: Value,
    workspace_roots: Value,
    session_id: Value,
    #[serde(rename = "sessionId")]
    copilot_session_id: Value,
    conversation_id: Value,
    agent_id: Value,
    #[serde(rename = "transformedPrompt")]
    transformed_prompt: Value,
    trigger: Value,
    tool_input: Value,
    #[serde(rename = "toolArgs")]
    tool_args: Value,
    turn_id: Value,
    timestamp: Value,
    transcript_path: Value,
    cursor_version: Value,
}

/// What an event asks of the hook.
pub enum Occasion<'a> {
    Prompt(&'a str),
    /// The conversation has lost what it was told, by compaction or by being cleared.
    Forgetting,
    /// The agent has loaded the skill that it calls this.
    Load(String),
    /// Nothing but a look at whether the index is fresh.
    Other,
}

impl HookEvent {
    /// Returns `None` for what is no client's event.
    pub fn occasion(&self) -> Option<Occasion<'_>> {
        let source = self.source.as_str().unwrap_or_default();
        Some(match (&self.prompt, self.hook_event_name.as_str()) {
            (_, Some("SessionStart")) if ["compact", "clear"].contains(&source) => Occasion::Forgetting,
            (_, Some("PreCompact" | "PostCompact" | "PreCompress" | "preCompact")) => Occasion::Forgetting,
            (Some(_), _) if MACHINE_SOURCES.contains(&source) => Occasion::Other,
            (Some(prompt), None | Some("UserPromptSubmit" | "BeforeAgent" | "beforeSubmitPrompt")) => {
                Occasion::Prompt(prompt)
            }
            (Some(prompt), _) if self.transformed_prompt.is_string() => Occasion::Prompt(prompt),
            // Copilot does not name its events.
            (None, None) if self.trigger.is_string() => Occasion::Forgetting,
            (None, None) if self.copilot_session_id.is_null() => return None,
            _ => self.loaded_skill().map_or(Occasion::Other, Occasion::Load),
        })
    }

    /// The client that sent it. Cursor and Copilot also run Claude Code's hooks, so their marks outweigh what was
    /// `declared`.
    pub fn client(&self, declared: Option<Client>) -> Option<Client> {
        Some(match self.hook_event_name.as_str() {
            _ if self.is_cursors() => Client::Cursor,
            _ if self.is_copilots() => Client::Copilot,
            _ if declared.is_some() => return declared,
            Some("BeforeAgent" | "AfterTool" | "PreCompress") => Client::Gemini,
            _ if self.turn_id.is_string() => Client::Codex,
            _ if self.transcript_path.is_string() => Client::Claude,
            _ => return None,
        })
    }

    /// The folder that the agent works in.
    pub fn folder(&self) -> Option<PathBuf> {
        let named = [&self.cwd, &self.workspace_roots[0]].into_iter().filter_map(Value::as_str);
        named.map(PathBuf::from).find(|folder| folder.is_absolute()).or_else(|| std::env::current_dir().ok())
    }

    /// A name for the conversation. A subagent has a context of its own, and so another.
    pub fn session(&self) -> Option<String> {
        let ids = [&self.session_id, &self.copilot_session_id, &self.conversation_id];
        let session = ids.into_iter().filter_map(Value::as_str).find(|id| !id.is_empty())?;
        Some(digest(&[session.as_bytes(), self.agent_id.as_str().unwrap_or_default().as_bytes()]))
    }

    /// The answer that puts `context` before the model. Codex refuses one with any other client's keys.
    pub fn reply(&self, context: &str) -> Value {
        if let Some(prompt) = self.transformed_prompt.as_str() {
            json!({"modifiedTransformedPrompt": format!("{prompt}\n\n{context}")})
        } else if self.is_copilots() {
            json!({"additionalContext": context})
        } else if self.is_cursors() {
            json!({"continue": true, "additional_context": context})
        } else {
            let name = self.hook_event_name.as_str().unwrap_or("UserPromptSubmit");
            json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}})
        }
    }

    fn is_cursors(&self) -> bool {
        self.hook_event_name == "beforeSubmitPrompt" || self.cursor_version.is_string()
    }

    /// To a hook in Claude Code's format, Copilot sends that one's fields, with a time in place of the transcript.
    fn is_copilots(&self) -> bool {
        let is_claude_style =
            matches!(self.hook_event_name.as_str(), Some("UserPromptSubmit" | "PostToolUse"));
        let has_own_fields = self.transformed_prompt.is_string() || self.copilot_session_id.is_string();
        has_own_fields
            || (is_claude_style
                && !self.timestamp.is_null()
                && self.transcript_path.is_null()
                && self.turn_id.is_null())
    }

    /// The hook is set to hear only of the tool that loads a skill. Copilot may send its arguments as text.
    fn loaded_skill(&self) -> Option<String> {
        let parsed: Value =
            self.tool_args.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        let names =
            [&self.tool_input["skill"], &self.tool_input["name"], &self.tool_args["skill"], &parsed["skill"]];
        names.into_iter().find_map(Value::as_str).map(|name| name.trim_start_matches('/').to_owned())
    }
}
