//! The four tools: how each is described to a model, and how a call is answered.

use std::num::NonZeroUsize;

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use rmcp::schemars::JsonSchema;

use super::arguments::{self, ListArguments, LoadArguments, ReadArguments, SearchArguments};
use super::shelf::Shelf;
use super::{budget, skills};
use crate::agent::usage::UsageEvent;
use crate::error::{Failure, Remedy, Result};
use crate::search::Query;
use crate::skill::{Kind, Lineage};
use crate::text::clipped;

const MAX_RESULTS: usize = 50;
const DEFAULT_PAGE: usize = 30;
const MAX_PAGE: usize = 500;
/// The most files that are named when a skill is loaded.
const MAX_FILES: usize = 60;
/// These are the default budgets. Clients commonly refuse an answer of over 25,000 tokens.
const LIST_CHARS: usize = 8000;
const TEXT_CHARS: usize = 40_000;

pub fn all() -> Vec<Tool> {
    fn tool<Arguments: JsonSchema + 'static>(name: &'static str, description: &'static str) -> Tool {
        let annotations = ToolAnnotations::new().read_only(true).open_world(false);
        Tool::new(name, description, JsonObject::new()).with_input_schema::<Arguments>().annotate(annotations)
    }
    vec![
        tool::<SearchArguments>(
            "search_skills",
            "Find the skills (ready-made instructions) that suit a task. Use it before work that a specialist \
             would have a procedure for. Returns JSON: `fits` says whether the first result really suits; if it \
             is false, the results are only the nearest, so go on without one or search again in other words. \
             Each result has an `id` for load_skill, a `confidence`, its best `passages` and `related` skills. \
             One whose `kind` is `document` is plain documentation, which load_skill reads too.",
        ),
        tool::<LoadArguments>(
            "load_skill",
            "Load a skill's instructions (its SKILL.md), with the names of its other files and related skills. \
             Call it before following a skill: passages from a search are only excerpts.",
        ),
        tool::<ReadArguments>(
            "read_skill_file",
            "Read another file of a skill, such as a reference or a script that its instructions point to, or \
             one section of a Markdown file.",
        ),
        tool::<ListArguments>(
            "list_skills",
            "List the skills by id, a page at a time, to see what a library or domain covers. To find a skill \
             for a task, use search_skills.",
        ),
    ]
}

pub enum ToolCall {
    Search(SearchArguments),
    Load(LoadArguments),
    Read(ReadArguments),
    List(ListArguments),
}

/// Why a call was not made, with the message for the client.
pub enum RefusedCall {
    UnknownTool(String),
    BadArguments(String),
}

impl ToolCall {
    pub fn read(name: &str, arguments: JsonObject) -> Result<Self, RefusedCall> {
        let call = match name {
            "search_skills" => arguments::parse(arguments).map(Self::Search),
            "load_skill" => arguments::parse(arguments).map(Self::Load),
            "read_skill_file" => arguments::parse(arguments).map(Self::Read),
            "list_skills" => arguments::parse(arguments).map(Self::List),
            _ => {
                return Err(RefusedCall::UnknownTool(format!(
                    "there is no tool {:?}",
                    clipped(name, budget::LEAST)
                )));
            }
        };
        let reason = match call {
            Ok(call) if call.budget() >= budget::LEAST => return Ok(call),
            Ok(_) => format!("max_chars must be at least {}", budget::LEAST),
            Err(reason) => reason,
        };
        // The reason may quote an argument of any length.
        Err(RefusedCall::BadArguments(clipped(&format!("{name}: {reason}"), budget::LEAST - 1)))
    }

    fn budget(&self) -> usize {
        match self {
            Self::Search(search) => search.max_chars.unwrap_or(LIST_CHARS),
            Self::List(list) => list.max_chars.unwrap_or(LIST_CHARS),
            Self::Load(load) => load.max_chars.unwrap_or(TEXT_CHARS),
            Self::Read(read) => read.max_chars.unwrap_or(TEXT_CHARS),
        }
    }

    /// The answer, and what the usage log should hear of it.
    pub fn answer(&self, shelf: &Shelf) -> Result<(String, Option<UsageEvent>)> {
        let max_chars = self.budget();
        Ok(match self {
            Self::Search(search) => search_skills(shelf, search, max_chars)?,
            Self::Load(load) => {
                let id = shelf.find(&load.id)?;
                let page = budget::page(&load_skill(shelf, &id)?, load.offset, max_chars)?;
                (page, (load.offset == 0).then_some(UsageEvent::Loaded { skill: id }))
            }
            Self::Read(read) => (budget::page(&read_file(shelf, read)?, read.offset, max_chars)?, None),
            Self::List(list) => (list_skills(shelf, list, max_chars)?, None),
        })
    }

    /// A failure in words for the model, which can call tools but cannot build an index.
    pub fn explain(&self, failure: &Failure) -> String {
        let advice = match failure.remedy() {
            Some(Remedy::ListSkills) => Some("list_skills shows ids"),
            Some(Remedy::BuildIndex | Remedy::RebuildIndex) => Some("the user must build the index again"),
            Some(Remedy::Bundle) => Some("this index keeps only Markdown files"),
            _ => None,
        };
        clipped(&failure.message(advice), self.budget() - 1)
    }
}

/// Models often send an empty string for an argument that they mean to leave out.
fn given(argument: &Option<String>) -> Option<&str> {
    argument.as_deref().filter(|text| !text.is_empty())
}

fn query(search: &SearchArguments) -> Query {
    let defaults = Query::new(&search.query);
    Query {
        limit: search.limit.map_or(defaults.limit, NonZeroUsize::get).min(MAX_RESULTS),
        domain: given(&search.domain).map(str::to_owned),
        under: given(&search.under).map(str::to_owned),
        kind: search.kind,
        for_model: !search.include_user_only,
        ..defaults
    }
}

fn search_skills(
    shelf: &Shelf,
    search: &SearchArguments,
    max_chars: usize,
) -> Result<(String, Option<UsageEvent>)> {
    let mut answer = shelf.index.search_with_documents(&Query {
        only: shelf.searchable(!search.include_user_only)?,
        ..query(search)
    })?;
    answer.results.iter_mut().for_each(|hit| shelf.keep_held(&mut hit.related));
    let uris = answer
        .results
        .iter()
        .map(|hit| skills::uri_of(shelf, &hit.summary.id))
        .collect::<Result<Vec<_>>>()?;
    let text = budget::search(&answer, &uris, max_chars);
    let (request, nearest) = (answer.query, answer.results.into_iter().next().map(|hit| hit.summary.id));
    let event = match nearest {
        Some(best) if answer.fits => UsageEvent::Offered { request, skills: vec![best] },
        nearest => UsageEvent::Unfitted { request, nearest },
    };
    Ok((text, Some(event)))
}

fn load_skill(shelf: &Shelf, id: &str) -> Result<String> {
    let index = &shelf.index;
    let skill = index.skill(id)?;
    let mut lines =
        vec![format!("{}: {id}", if skill.summary.kind == Kind::Document { "Document" } else { "Skill" })];
    if let Some(Lineage { source, hash, stale, .. }) = &skill.lineage {
        lines.push(format!("Source: {source}; content hash {hash}"));
        lines.extend(stale.then(|| {
            "Stale: this is its last good version, as its source is broken or out of reach.".into()
        }));
    }
    let mut text = index.file(id, None)?;
    if let Some(local) = shelf.local(id) {
        let folder = local.folder.to_string_lossy();
        lines.push(format!("Its folder, where its relative paths start: {folder}"));
        text = text.replace("${CLAUDE_SKILL_DIR}", &folder);
    }
    if !skill.summary.model_invocable || !shelf.is_for_model(id) {
        lines.push("It is to be followed only when the user asks for it by name.".into());
    }
    let other_files = skill.files.get(1..).unwrap_or_default();
    if !other_files.is_empty() {
        let (named, unnamed) = other_files.split_at(other_files.len().min(MAX_FILES));
        let more = if unnamed.is_empty() { String::new() } else { format!(" and {} more", unnamed.len()) };
        lines.push(format!("Other files, for read_skill_file: {}{more}", named.join(", ")));
    }
    let mut related = index.store.related(index.find(id)?, true)?;
    shelf.keep_held(&mut related);
    if !related.is_empty() {
        lines.push(format!("Related skills: {}", related.join(", ")));
    }
    Ok(format!("{}\n\n{text}", lines.join("\n")))
}

fn read_file(shelf: &Shelf, read: &ReadArguments) -> Result<String> {
    let id = shelf.find(&read.id)?;
    let text = match given(&read.section) {
        Some(heading) => shelf.index.section(&id, given(&read.file), heading),
        None => shelf.index.file(&id, given(&read.file)),
    };
    text.map_err(|failure| shelf.pointing_to_folder(&id, failure))
}

fn list_skills(shelf: &Shelf, list: &ListArguments, max_chars: usize) -> Result<String> {
    let mut skills = shelf.skills(given(&list.domain), given(&list.under))?;
    skills.retain(|skill| skill.model_invocable || list.include_user_only);
    // A cursor is an id, so it outlives the file that gave it.
    let start = skills.partition_point(|skill| Some(skill.id.as_str()) <= given(&list.cursor));
    let limit = list.limit.map_or(DEFAULT_PAGE, NonZeroUsize::get).min(MAX_PAGE);
    budget::list(&skills[start..], skills.len(), limit, max_chars)
}
