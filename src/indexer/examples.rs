//! The example requests that come from outside a skill's own `SKILL.md`.

use std::collections::{HashMap, HashSet};

use super::BuildOptions;
use crate::error::Result;
use crate::skill::requests::TestSet;
use crate::skill::{Problem, Problems, Resolver, folder_of, join_path};
use crate::store::{Store, request_key};

/// Example requests, by the id of their skill.
#[derive(Default)]
pub struct OutsideExamples(HashMap<String, Vec<String>>);

impl OutsideExamples {
    /// Those that the options list or point to, for the library with these ids, which are in order.
    pub fn of_options(options: &BuildOptions, ids: &[&str], problems: &mut Problems) -> Result<Self> {
        let mut examples = Self::default();
        if options.examples.is_empty() && options.examples_from.is_empty() {
            return Ok(examples);
        }
        let skills = Resolver::new(ids.iter().map(|&id| (id, folder_of(id))));
        for (name, requests) in &options.examples {
            match skills.candidates("", name) {
                &[skill] => examples.add(skills.id(skill), requests.iter().cloned()),
                _ => problems.warnings.push(Problem::new(
                    name.as_ref(),
                    None,
                    "the settings give it examples, but it is no one skill's id",
                )),
            }
        }
        for path in &options.examples_from {
            let TestSet { requests, passed_over } = TestSet::read(path, &skills, None)?;
            problems.warnings.extend(passed_over);
            if requests.iter().all(|request| request.relevant.is_empty()) {
                problems.warnings.push(Problem::new(path, None, "it holds no request for a skill"));
            }
            for request in requests {
                request.relevant.iter().for_each(|id| examples.add(id, [request.query.clone()]));
            }
        }
        Ok(examples)
    }

    /// Takes over those of an index that is merged under `label`.
    pub fn add_stored(&mut self, store: &Store, label: &str) -> Result<()> {
        for example in store.examples()? {
            self.add(&join_path(label, &store.summary(example.skill)?.id), [example.text]);
        }
        Ok(())
    }

    /// All the distinct examples of a skill whose `SKILL.md` has these.
    pub fn with_own(&self, id: &str, mut own: Vec<String>) -> Vec<String> {
        own.extend_from_slice(self.0.get(id).map_or(&[], Vec::as_slice));
        let mut seen = HashSet::new();
        own.retain(|text| text.contains(char::is_alphanumeric) && seen.insert(request_key(text)));
        own
    }

    fn add(&mut self, id: &str, requests: impl IntoIterator<Item = String>) {
        self.0.entry(id.to_owned()).or_default().extend(requests);
    }
}
