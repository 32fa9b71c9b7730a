//! The words in which an offer reaches the model.

use serde_json::json;

use crate::search::Hit;
use crate::text::{clipped, collapse};

/// The client turns a longer answer into a file. It counts UTF-16 units, of which a byte makes at most one.
const MAX_BYTES: usize = 9500;
const DESCRIPTION_CHARS: usize = 300;
/// The message states facts, since a client may take orders for an injection.
const LEAD: &str =
    "skilldb found skills that may fit this request. Each command prints the skill's instructions.";

/// Names as many of the skills as fit the client's limit. `command` gives the shell command that prints one.
pub fn offer_message(skills: &[Hit], command: impl Fn(&str) -> String) -> Option<String> {
    let mut entries = String::new();
    for Hit { summary, confidence, .. } in
        skills.iter().filter(|hit| !hit.summary.id.contains(char::is_control))
    {
        let description =
            clipped(&collapse(&summary.description), DESCRIPTION_CHARS).replace(char::is_control, " ");
        let id = &summary.id;
        let entry = format!("\n- {id} (confidence {confidence:.2}): {description}\n  {}", command(id));
        if json!([LEAD, entries, entry]).to_string().len() <= MAX_BYTES {
            entries += &entry;
        }
    }
    (!entries.is_empty()).then(|| format!("{LEAD}{entries}"))
}
