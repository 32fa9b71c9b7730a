//! Text that a generator wrote: the same words in many skills, around each one's own name.

use std::collections::HashMap;

use crate::analysis::survey::{Member, Survey};
use crate::text::{spaced_words, template_subject};

/// Words that more skills than this put around their names are boilerplate.
const MAX_HOLDERS: usize = 7;

/// The number of skills that have each frame in their descriptions or triggers.
pub struct Boilerplate(HashMap<String, usize>);

impl Boilerplate {
    pub fn new(survey: &Survey) -> Self {
        let mut holders = HashMap::new();
        for member in &survey.members {
            let name = spaced_words(member.folder());
            let texts = member.terms().into_iter().chain([member.skill.description.as_str()]);
            for frame in texts.filter_map(|text| frame(text, &name)) {
                *holders.entry(frame).or_default() += 1;
            }
        }
        Self(holders)
    }

    pub fn has(&self, member: &Member, text: &str) -> bool {
        let holders = frame(text, &spaced_words(member.folder())).and_then(|frame| self.0.get(&frame));
        holders.is_some_and(|&count| count > MAX_HOLDERS)
    }
}

/// The text with a gap for the name. The name alone, or in a template that takes a noun, has no frame.
fn frame(text: &str, name: &str) -> Option<String> {
    let spaced = spaced_words(text);
    let is_sound = spaced == name
        || (!spaced.starts_with(" how ") && template_subject(spaced.trim()) == Some(name.trim()));
    (!is_sound && spaced.contains(name)).then(|| spaced.replace(name, " _ "))
}
