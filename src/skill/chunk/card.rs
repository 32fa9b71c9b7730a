//! A skill's card: the short text that stands for the whole of it.
//!
//! An agent chooses a skill by its name and description alone, so these are ranked apart from the body.

use std::collections::HashSet;

use crate::skill::{Provenance, Skill, Trigger};
use crate::text::{collapse, split_description, template_subject, words};

/// What a skill says that it is for, with what it says that it is not for kept apart.
pub struct Card {
    /// The name, with spaces for its hyphens and underscores.
    pub name: String,
    /// The description, less what it says the skill is not for.
    pub purpose: String,
    /// Declared triggers and tags, each once. Triggers from prose are in `purpose` already.
    pub keywords: String,
    /// Every trigger, less any opening such as `how do i`.
    pub triggers: Vec<String>,
    /// Anti-triggers, and what the description says the skill is not for. Never embedded.
    pub refused: String,
}

impl Card {
    pub fn of(skill: &Skill) -> Self {
        let stance = split_description(&format!("{}\n{}", skill.description, skill.when_to_use));
        // `how do i` and its kin say nothing of the subject, and would match every question.
        let subject = |trigger: &Trigger| template_subject(&trigger.term).unwrap_or(&trigger.term).to_owned();
        let declared = skill.triggers.iter().filter(|trigger| trigger.source == Provenance::Declared);
        let name = skill.name.replace(['-', '_'], " ");
        let mut keywords: Vec<String> = declared.map(subject).chain(skill.tags.iter().cloned()).collect();
        let mut seen = HashSet::from([words(&name)]);
        keywords.retain(|keyword| seen.insert(words(keyword)));
        Self {
            name,
            purpose: collapse(&stance.favouring),
            keywords: keywords.join(", "),
            triggers: skill.triggers.iter().map(subject).collect(),
            refused: stance.against + &skill.anti_triggers.join("\n"),
        }
    }

    /// A document's card. It refuses no request, and its file's name may say more than its title.
    pub fn of_document(document: &Skill, file: &str) -> Self {
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem).replace(['-', '_'], " ");
        let card = Self::of(document);
        let keywords = format!("{} {stem}", card.keywords).trim_start().to_owned();
        Self { purpose: collapse(&document.description), keywords, refused: String::new(), ..card }
    }

    /// Returns the text that is embedded.
    pub fn text(&self) -> String {
        format!("{}: {} {}", self.name, self.purpose, self.keywords).trim_end().to_owned()
    }
}
