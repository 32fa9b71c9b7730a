//! The four tools. The comments on their arguments are what a model reads.

use std::num::NonZeroUsize;

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use super::budget;
use crate::error::{Failure, Remedy, Result};
use crate::reader::Reader;
use crate::search::Query;
use crate::text::clipped;

const MAX_RESULTS: usize = 50;
const MAX_PAGE: usize = 500;
/// Files named when a skill is loaded.
const MAX_FILES: usize = 60;
/// Default budgets. Clients commonly refuse an answer of over 25,000 tokens.
const LIST_CHARS: usize = 8000;
const TEXT_CHARS: usize = 40_000;

pub fn all() -> Vec<Tool> {
    fn tool<Arguments: JsonSchema + 'static>(name: &'static str, description: &'static str) -> Tool {
        let annotations = ToolAnnotations::new().read_only(true).open_world(false);
        Tool::new(name, description, JsonObject::new()).with_input_schema::<Arguments>().annotate(annotations)
    }
    vec![
        tool::<Search>(
            "search_skills",
            "Find the skills (ready-made instructions) that suit a task. Use it before work that a specialist \
             would have a procedure for. Returns JSON: `fits` says whether the first result really suits; if it \
             is false, the results are only the nearest, so go on without one or search again in other words. \
             Each result has an `id` for load_skill, a `confidence`, its best `passages` and `related` skills.",
        ),
        tool::<Load>(
            "load_skill",
            "Load a skill's instructions (its SKILL.md), with the names of its other files and related skills. \
             Call it before following a skill: passages from a search are only excerpts.",
        ),
        tool::<Read>(
            "read_skill_file",
            "Read another file of a skill, such as a reference or a script that its instructions point to, or \
             one section of a Markdown file.",
        ),
        tool::<List>(
            "list_skills",
            "List the skills by id, a page at a time, to see what a library or domain covers. To find a skill \
             for a task, use search_skills.",
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// The task, as a sentence or two with its specific tools, formats and error messages.
    query: String,
    /// How many skills to return: 5 by default, 50 at most.
    limit: Option<NonZeroUsize>,
    /// Only skills in this domain.
    domain: Option<String>,
    /// Only skills whose ids lie below this folder.
    under: Option<String>,
    /// Also search the skills that only the user may start. Set it only when the user asks for one.
    #[serde(default)]
    include_user_only: bool,
    /// The most characters in the answer: 8000 by default. `truncated` says if that cut it.
    #[schemars(range(min = 200))]
    max_chars: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Load {
    /// The skill's id, or a name that only one skill has.
    id: String,
    /// The character to start at, to go on after an answer that was cut.
    #[serde(default)]
    offset: usize,
    /// The most characters in the answer: 40000 by default.
    #[schemars(range(min = 200))]
    max_chars: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Read {
    /// The skill's id, or a name that only one skill has.
    id: String,
    /// The file's path in the skill's folder: SKILL.md by default.
    file: Option<String>,
    /// Only the text under this heading, such as a passage's `heading`.
    section: Option<String>,
    /// The character to start at, to go on after an answer that was cut.
    #[serde(default)]
    offset: usize,
    /// The most characters in the answer: 40000 by default.
    #[schemars(range(min = 200))]
    max_chars: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct List {
    /// Only skills in this domain.
    domain: Option<String>,
    /// Only skills whose ids lie below this folder.
    under: Option<String>,
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
    /// How many skills to return: 30 by default, 500 at most.
    limit: Option<NonZeroUsize>,
    /// Also list the skills that only the user may start.
    #[serde(default)]
    include_user_only: bool,
    /// The most characters in the answer: 8000 by default. `truncated` says if that cut it.
    #[schemars(range(min = 200))]
    max_chars: Option<usize>,
}

pub enum Call {
    Search(Search),
    Load(Load),
    Read(Read),
    List(List),
}

impl Call {
    pub fn read(name: &str, arguments: JsonObject) -> Result<Self, String> {
        let call = match name {
            "search_skills" => serde_json::from_value(arguments.into()).map(Self::Search),
            "load_skill" => serde_json::from_value(arguments.into()).map(Self::Load),
            "read_skill_file" => serde_json::from_value(arguments.into()).map(Self::Read),
            "list_skills" => serde_json::from_value(arguments.into()).map(Self::List),
            _ => return Err(format!("there is no tool {name:?}")),
        };
        match call {
            Ok(call) if call.budget() < budget::LEAST => {
                Err(format!("{name}: max_chars must be at least {}", budget::LEAST))
            }
            call => call.map_err(|cause| format!("{name}: {cause}")),
        }
    }

    fn budget(&self) -> usize {
        match self {
            Self::Search(Search { max_chars, .. }) | Self::List(List { max_chars, .. }) => {
                max_chars.unwrap_or(LIST_CHARS)
            }
            Self::Load(Load { max_chars, .. }) | Self::Read(Read { max_chars, .. }) => {
                max_chars.unwrap_or(TEXT_CHARS)
            }
        }
    }

    pub fn answer(&self, index: &Reader) -> Result<String> {
        match self {
            Self::Search(search) => Ok(budget::search(&index.search(&search.query())?, self.budget())),
            Self::Load(Load { id, offset, .. }) => budget::page(&load(index, id)?, *offset, self.budget()),
            Self::Read(Read { id, file, section, offset, .. }) => {
                let text = match given(section) {
                    Some(heading) => index.section(id, given(file), heading),
                    None => index.file(id, given(file)),
                };
                budget::page(&text?, *offset, self.budget())
            }
            Self::List(list) => {
                let mut skills = index.skills(given(&list.domain), given(&list.under))?;
                skills.retain(|skill| skill.model_invocable || list.include_user_only);
                // A cursor is an id, so it outlives the file that gave it.
                let start = skills.partition_point(|skill| Some(skill.id.as_str()) <= given(&list.cursor));
                let limit = list.limit.map_or(30, NonZeroUsize::get).min(MAX_PAGE);
                budget::list(&skills[start..], skills.len(), limit, self.budget())
            }
        }
    }

    pub fn failure(&self, cause: &Failure) -> String {
        let advice = (cause.remedy() == Some(Remedy::ListSkills)).then_some("list_skills shows ids");
        clipped(&cause.message(advice), self.budget() - 1)
    }
}

/// Models often send an empty string for an argument that they mean to leave out.
fn given(argument: &Option<String>) -> Option<&str> {
    argument.as_deref().filter(|text| !text.is_empty())
}

impl Search {
    fn query(&self) -> Query {
        let query = Query::new(&self.query);
        Query {
            limit: self.limit.map_or(query.limit, NonZeroUsize::get).min(MAX_RESULTS),
            domain: given(&self.domain).map(str::to_owned),
            under: given(&self.under).map(str::to_owned),
            for_model: !self.include_user_only,
            ..query
        }
    }
}

fn load(index: &Reader, id: &str) -> Result<String> {
    let skill = index.skill(id)?;
    let (id, files) = (&skill.summary.id, skill.files.get(1..).unwrap_or_default());
    let mut lines = vec![format!("Skill: {id}")];
    if !skill.summary.model_invocable {
        lines.push("Its author wants it followed only when the user asks for it by name.".into());
    }
    if !files.is_empty() {
        let more = files
            .len()
            .checked_sub(MAX_FILES)
            .filter(|&more| more > 0)
            .map(|more| format!(" and {more} more"));
        let named = files[..files.len().min(MAX_FILES)].join(", ");
        lines.push(format!("Other files, for read_skill_file: {named}{}", more.unwrap_or_default()));
    }
    let related = index.store.related(index.find(id)?, true)?;
    if !related.is_empty() {
        lines.push(format!("Related skills: {}", related.join(", ")));
    }
    Ok(format!("{}\n\n{}", lines.join("\n"), index.file(id, None)?))
}
