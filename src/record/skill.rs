//! A skill as it was read from its files.

use std::ops::Range;

use serde::Serialize;

pub struct Skill {
    pub id: String,
    pub name: String,
    pub description: String,
    /// Text that some clients append to the description.
    pub when_to_use: String,
    /// `metadata.domain`.
    pub declared_domain: Option<String>,
    pub frontmatter: serde_json::Value,
    /// The declared ones, or those in its prose where it declares none.
    pub triggers: Vec<Trigger>,
    /// Searchable, but not triggers: many skills share a tag on purpose.
    pub tags: Vec<String>,
    pub anti_triggers: Vec<String>,
    /// The declared ones, or those in its prose where it declares none.
    pub references: Vec<Reference>,
}

/// The last part of an id.
pub fn folder_of(id: &str) -> &str {
    id.rsplit('/').next().unwrap_or(id)
}

/// Where a trigger or link was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Declared,
    Prose,
}

impl Source {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Declared => "declared",
            Self::Prose => "prose",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Trigger {
    /// As written.
    pub text: String,
    /// In lower case: the form that is compared.
    pub term: String,
    pub line: usize,
    pub source: Source,
}

/// A mention of another skill.
#[derive(Clone, Debug)]
pub struct Reference {
    pub text: String,
    pub line: usize,
    pub source: Source,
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

pub struct Chunk {
    pub range: Range<usize>,
    pub heading: String,
    pub start_line: usize,
    pub end_line: usize,
    /// What is embedded and searched: the heading path and the text, less what it says the skill is not for.
    pub passage: String,
}

/// A skill that was found and cannot be used.
#[derive(Clone, Debug)]
pub struct Unusable {
    pub id: String,
    /// The name of its `SKILL.md`.
    pub file: String,
    pub line: Option<usize>,
    pub reason: String,
}

/// Something wrong with an input file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The file, as reached from the root that was given.
    pub path: String,
    /// The line, where one is to blame.
    pub line: Option<usize>,
    /// The cause.
    pub reason: String,
}

impl Problem {
    pub(crate) fn new(path: &std::path::Path, line: Option<usize>, reason: impl ToString) -> Self {
        Self { path: path.display().to_string(), line, reason: reason.to_string() }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}:{line}: {}", self.path, self.reason),
            None => write!(out, "{}: {}", self.path, self.reason),
        }
    }
}

/// Which text gets vectors. Text search covers everything at each level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EmbedLevel {
    /// Each skill's name, description and triggers.
    Cards,
    /// Cards and `SKILL.md`.
    Skill,
    /// Cards and every Markdown file.
    #[default]
    All,
}
