//! The words in which an offer reaches the model. They state facts, since a client may take orders for an injection.

use serde_json::json;

use crate::agent::installed::{AgentView, LocalSkill};
use crate::agent::invocation::Invocation;
use crate::search::Hit;
use crate::skill::discover::installed::Client;
use crate::text::{clipped, collapse};

/// The client turns a longer answer into a file. It counts UTF-16 units, of which a byte makes at most one.
const MAX_BYTES: usize = 9500;
/// The best skill's description is cut to this many characters, and a runner-up's to half.
const DESCRIPTION_CHARS: usize = 240;

/// Names as many of the skills as fit the client's limit, each with the way to load it.
pub fn offer_message(skills: &[Hit], view: Option<&AgentView>, invocation: &Invocation) -> Option<String> {
    let mut message = "skilldb: these skills may fit this request.".to_owned();
    let lead = message.len();
    for (rank, Hit { summary, .. }) in skills.iter().enumerate() {
        let id = &summary.id;
        let local = view.and_then(|view| view.local(id));
        let how = local
            .as_ref()
            .map(|local| whereabouts(local, view.and_then(|view| view.client)))
            .unwrap_or_default();
        if id.contains(char::is_control) || how.contains(char::is_control) {
            continue;
        }
        let length = if rank == 0 { DESCRIPTION_CHARS } else { DESCRIPTION_CHARS / 2 };
        let description = clipped(&collapse(&summary.description), length).replace(char::is_control, " ");
        let mut entry = format!("\n- {id} {how}- {description}");
        if local.is_none_or(|local| local.is_outside) {
            let words: &[&str] = if id.starts_with('-') {
                &["--file", "SKILL.md", "--", id]
            } else {
                &["--file", "SKILL.md", id]
            };
            entry += &format!(" This prints it:\n  {}", invocation.for_shell("show", words));
        }
        if json!([message, entry]).to_string().len() <= MAX_BYTES {
            message += &entry;
        }
    }
    (message.len() > lead).then_some(message)
}

/// A client's own way of loading a skill applies its frontmatter, which reading the file does not.
fn whereabouts(local: &LocalSkill, client: Option<Client>) -> String {
    let folder = local.folder.display();
    match (local.name, client) {
        (Some(name), Some(Client::Claude)) => format!("(Skill tool: {name}; folder {folder}) "),
        (Some(name), Some(Client::Gemini)) => format!("(activate_skill: {name}; folder {folder}) "),
        (Some(name), Some(Client::Copilot)) => format!("(skill tool: {name}; folder {folder}) "),
        (Some(name), _) => format!("(skill {name}; SKILL.md in {folder}) "),
        // Gemini reads no file outside its workspace.
        (None, Some(Client::Gemini)) => format!("(load_skill takes this id; folder {folder}) "),
        (None, _) => format!("(SKILL.md in {folder}) "),
    }
}
