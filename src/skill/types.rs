//! A skill as it was read from its files.

use std::ops::Range;

/// What a `SKILL.md` says about its skill.
#[derive(Clone)]
pub struct Skill {
    pub id: String,
    pub name: String,
    pub description: String,
    /// Text that some clients append to the description.
    pub when_to_use: String,
    /// `metadata.domain`.
    pub declared_domain: Option<String>,
    pub frontmatter: serde_json::Value,
    /// False when only the user may start it.
    pub model_invocable: bool,
    /// The declared ones, or those in its prose where it declares none.
    pub triggers: Vec<Trigger>,
    /// Searchable, but not triggers: many skills share a tag on purpose.
    pub tags: Vec<String>,
    pub anti_triggers: Vec<String>,
    /// Requests that it is meant to answer.
    pub examples: Vec<String>,
    /// The declared ones, or those in its prose where it declares none.
    pub references: Vec<Reference>,
}

/// The last part of an id.
pub fn folder_of(id: &str) -> &str {
    id.rsplit('/').next().unwrap_or(id)
}

/// Two ids or folders joined by `/`. Either may be empty.
pub fn join_path(first: &str, second: &str) -> String {
    let slash = if first.is_empty() || second.is_empty() { "" } else { "/" };
    format!("{first}{slash}{second}")
}

/// Whether the id is `folder`, or lies below it.
pub fn lies_in(id: &str, folder: &str) -> bool {
    id.strip_prefix(folder.trim_end_matches('/')).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Where a trigger or link was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    Declared,
    Prose,
}

impl Provenance {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Declared => "declared",
            Self::Prose => "prose",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Trigger {
    /// The trigger as it was written.
    pub text: String,
    /// The trigger in lower case, which is the form that is compared.
    pub term: String,
    pub line: usize,
    pub source: Provenance,
}

/// A mention of another skill.
#[derive(Clone, Debug)]
pub struct Reference {
    pub text: String,
    pub line: usize,
    pub source: Provenance,
    /// It may as well name a tool, so it counts only if a skill is called that.
    pub tentative: bool,
}

/// A decoded Markdown file with `\n` line ends.
pub struct Document {
    /// Relative to the skill's folder.
    pub path: String,
    pub text: String,
    /// Its encoding on disk, unless that is plain UTF-8.
    pub encoding: Option<String>,
    /// The byte after a skill's frontmatter.
    pub body_start: usize,
    pub sections: Vec<Section>,
}

impl Document {
    /// The text after the frontmatter.
    pub fn body(&self) -> &str {
        &self.text[self.body_start..]
    }
}

/// A heading with the text under it. Headings with nothing under them join the next section.
pub struct Section {
    /// From the outermost heading inwards.
    pub headings: Vec<String>,
    pub range: Range<usize>,
    /// The byte after the heading lines.
    pub content_start: usize,
    /// Where each paragraph, list, fence or table starts.
    pub blocks: Vec<usize>,
}

/// A piece of a document that fits the model's window.
pub struct Chunk {
    pub range: Range<usize>,
    pub heading: String,
    pub start_line: usize,
    pub end_line: usize,
    /// What is embedded and searched: the heading path and the text, less what it says the skill is not for.
    pub passage: String,
}
