//! A skill's card: the short text that stands for the whole of it.

use std::collections::HashSet;

use crate::skill::{Provenance, Skill, Trigger};
use crate::text::{collapse, split_description, template_subject, words};

pub struct Card {
    pub name: String,
    /// The description, less what it says the skill is not for.
    pub purpose: String,
    /// Declared triggers and tags, each once. Triggers from prose are in `purpose` already.
    pub keywords: String,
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
        let (name, mut seen) = (skill.name.replace(['-', '_'], " "), HashSet::new());
        let mut keywords: Vec<String> = declared.map(subject).chain(skill.tags.iter().cloned()).collect();
        seen.insert(words(&name));
        keywords.retain(|keyword| seen.insert(words(keyword)));
        Self {
            name,
            purpose: collapse(&stance.favouring),
            keywords: keywords.join(", "),
            triggers: skill.triggers.iter().map(subject).collect(),
            refused: stance.against + &skill.anti_triggers.join("\n"),
        }
    }

    /// What is embedded.
    pub fn text(&self) -> String {
        format!("{}: {} {}", self.name, self.purpose, self.keywords).trim_end().to_owned()
    }
}
