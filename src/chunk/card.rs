//! A skill's card: the short text that stands for the whole of it.

use crate::record::{Skill, Source};
use crate::text::{collapse, split_description};

pub struct Card {
    pub name: String,
    /// The description, less what it says the skill is not for.
    pub purpose: String,
    /// Declared triggers and tags. Triggers from prose are in `purpose` already.
    pub keywords: String,
    pub triggers: Vec<String>,
    /// Anti-triggers, and what the description says the skill is not for. Never embedded.
    pub refused: String,
}

impl Card {
    pub fn of(skill: &Skill) -> Self {
        let stance = split_description(&format!("{}\n{}", skill.description, skill.when_to_use));
        let declared = skill.triggers.iter().filter(|trigger| trigger.source == Source::Declared);
        let keywords: Vec<&str> =
            declared.map(|trigger| &trigger.text).chain(&skill.tags).map(String::as_str).collect();
        Self {
            name: skill.name.replace(['-', '_'], " "),
            purpose: collapse(&stance.favouring),
            keywords: keywords.join(", "),
            triggers: skill.triggers.iter().map(|trigger| trigger.term.clone()).collect(),
            refused: stance.against + &skill.anti_triggers.join("\n"),
        }
    }

    /// What is embedded.
    pub fn text(&self) -> String {
        format!("{}: {} {}", self.name, self.purpose, self.keywords).trim_end().to_owned()
    }
}
