//! The tools' arguments. The comments on the fields are what a model reads.

use std::num::NonZeroUsize;

use rmcp::model::JsonObject;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde::de::value::MapDeserializer;
use serde_json::Value;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchArguments {
    /// The task, as a sentence or two with its specific tools, formats and error messages.
    pub query: String,
    /// How many skills to return: 5 by default, 50 at most.
    pub limit: Option<NonZeroUsize>,
    /// Only skills in this domain.
    pub domain: Option<String>,
    /// Only skills whose ids lie below this folder.
    pub under: Option<String>,
    /// Only skills, or only documents such as runbooks. Both by default.
    pub kind: Option<crate::skill::Kind>,
    /// Also search the skills that only the user may start. Set it only when the user asks for one.
    #[serde(default)]
    pub include_user_only: bool,
    /// The most characters in the answer: 8000 by default. `truncated` says if that cut it.
    #[schemars(range(min = 200))]
    pub max_chars: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LoadArguments {
    /// The skill's id, or a name that only one skill has.
    pub id: String,
    /// The character to start at, to go on after an answer that was cut.
    #[serde(default)]
    pub offset: usize,
    /// The most characters in the answer: 40000 by default.
    #[schemars(range(min = 200))]
    pub max_chars: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadArguments {
    /// The skill's id, or a name that only one skill has.
    pub id: String,
    /// The file's path in the skill's folder: SKILL.md by default.
    pub file: Option<String>,
    /// Only the text under this heading, such as a passage's `heading`.
    pub section: Option<String>,
    /// The character to start at, to go on after an answer that was cut.
    #[serde(default)]
    pub offset: usize,
    /// The most characters in the answer: 40000 by default.
    #[schemars(range(min = 200))]
    pub max_chars: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListArguments {
    /// Only skills in this domain.
    pub domain: Option<String>,
    /// Only skills whose ids lie below this folder.
    pub under: Option<String>,
    /// The `next_cursor` of the page before.
    pub cursor: Option<String>,
    /// How many skills to return: 30 by default, 500 at most.
    pub limit: Option<NonZeroUsize>,
    /// Also list the skills that only the user may start.
    #[serde(default)]
    pub include_user_only: bool,
    /// The most characters in the answer: 8000 by default. `truncated` says if that cut it.
    #[schemars(range(min = 200))]
    pub max_chars: Option<usize>,
}

/// Reads a call's arguments. The error names the one at fault, which serde's own does not.
pub fn parse<T: DeserializeOwned>(arguments: JsonObject) -> Result<T, String> {
    let mut remaining = arguments.into_iter();
    let mut current = None;
    let entries = std::iter::from_fn(|| {
        let entry = remaining.next();
        current = entry.as_ref().map(|(name, _)| name.clone());
        entry.map(|(name, value)| (name, whole_as_integer(value)))
    });
    let parsed = T::deserialize(MapDeserializer::<_, serde_json::Error>::new(entries));
    parsed.map_err(|cause| match current {
        Some(name) => format!("{name}: {cause}"),
        None => cause.to_string(),
    })
}

/// JSON Schema counts `2.0` as an integer, and serde does not.
fn whole_as_integer(value: Value) -> Value {
    match value.as_f64() {
        Some(number) if value.is_f64() && number >= 0.0 && number.fract() == 0.0 => (number as u64).into(),
        _ => value,
    }
}
