//! When two skills count as the same. Every command asks here, so that all of them agree.
//!
//! | Key | Equal when |
//! |---|---|
//! | [`MirrorKey`] | They are copies of one skill, as when it is installed for several agents. `copies` adds the variants |
//! | [`TemplateKey`] | Their bodies were stamped from one template, whatever the skills are called |
//! | [`clone_key`] | One's body was pasted from the other's, and at most given a new title |
//! | [`ContentKey`] | Nothing in their files differs |

use std::sync::LazyLock;

use regex::Regex;

use super::{Document, Skill, folder_of};
use crate::math::{hash_of, hex};
use crate::text::collapse;

/// The start of a path into an agent's own folder, which installers write into each agent's copy.
static AGENT_FOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\.[a-z][a-z-]*/skills/").expect("a valid pattern"));

/// Equal for copies of one skill: the same name, description and body, but for whitespace and the agent's folder.
///
/// The rest of the frontmatter plays no part, since installers adapt it to each agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MirrorKey(pub [u8; 16]);

impl MirrorKey {
    /// `document` is the skill's `SKILL.md`.
    pub fn of(skill: &Skill, document: &Document) -> Self {
        let body = collapse(document.body());
        let body = AGENT_FOLDER.replace_all(&body, ".agents/skills/");
        Self(hash_of(&[skill.name.as_bytes(), skill.description.as_bytes(), body.as_bytes()]))
    }
}

/// Equal for bodies that differ only in whitespace and in the name of their own folder.
pub type TemplateKey = [u8; 16];

/// `document` is the skill's `SKILL.md`.
pub fn template_key(skill: &Skill, document: &Document) -> TemplateKey {
    let mut body = String::with_capacity(document.body().len());
    for word in document.body().split_whitespace() {
        body.extend([word, " "]);
    }
    let mut pieces = Vec::new();
    let mut done = 0;
    for (at, name) in as_slug(&body).match_indices(&as_slug(folder_of(&skill.id))) {
        pieces.push(&body.as_bytes()[done..at]);
        done = at + name.len();
    }
    pieces.push(&body.as_bytes()[done..]);
    hash_of(&pieces)
}

/// Equal for bodies that differ only in whitespace and in their title. A body with no other text has none.
///
/// A pasted body still has its original's name in it, which [`template_key`] masks only in the original.
pub fn clone_key(document: &Document) -> Option<TemplateKey> {
    let body = document.body().trim_start();
    let untitled = if body.starts_with("# ") { body.split_once('\n')?.1 } else { body };
    let words: Vec<&[u8]> = untitled.split_whitespace().map(str::as_bytes).collect();
    (!words.is_empty()).then(|| hash_of(&[&words.join(&b' ')]))
}

/// Makes `Green Tea` match `green-tea`. Only ASCII is folded, so that every byte keeps its place.
fn as_slug(text: &str) -> String {
    text.to_ascii_lowercase().replace(['_', ' '], "-")
}

/// Equal for skills whose files are all the same. The files must be added in a fixed order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ContentKey([u8; 16]);

impl ContentKey {
    pub fn add_text(&mut self, path: &str, text: &str) {
        self.0 = hash_of(&[&self.0, path.as_bytes(), text.as_bytes()]);
    }

    /// `hash` is that of the file's bytes, unless its text has been added in their place.
    pub fn add_bundled(&mut self, path: &str, executable: bool, hash: Option<[u8; 16]>) {
        self.0 = hash_of(&[&self.0, path.as_bytes(), &[executable.into()], &hash.unwrap_or_default()]);
    }

    pub fn to_hex(self) -> String {
        hex(&self.0)
    }
}
