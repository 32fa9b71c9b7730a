//! What a shortlisted skill is about, beyond what the text index and the vectors say.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::legibility::Legibility;
use super::technologies::Technologies;
use crate::error::Result;
use crate::store::Store;

/// From the first of these on, a description names what the skill is not for. The indexer's exact patterns
/// take longer to compile than a search takes.
const DISCLAIMERS: [&str; 4] = ["not for ", "do not use", "don't use", "not trigger"];

pub struct SkillProfile {
    pub name_terms: Vec<String>,
    /// These are in its name, so the skill is about them.
    pub subject: Technologies,
    /// These are in its description.
    pub mentioned: Technologies,
    /// The number of chunks in its `SKILL.md`, which come before those of its other files.
    pub main_chunks: usize,
    /// This is how far the model could read its name and description.
    pub legibility: f32,
}

/// The profiles of the skills that searches have shortlisted so far.
pub struct Profiles {
    store: Arc<Store>,
    legibility: Arc<Legibility>,
    known: Mutex<HashMap<usize, Arc<SkillProfile>>>,
}

impl Profiles {
    pub fn new(store: Arc<Store>, legibility: Arc<Legibility>) -> Self {
        Self { store, legibility, known: Mutex::default() }
    }

    pub fn get(&self, skill: usize) -> Result<Arc<SkillProfile>> {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(profile) = known().get(&skill) {
            return Ok(profile.clone());
        }
        let (name, description, main_chunks) = self.store.ranking_row(skill as u32)?;
        let lower = description.to_ascii_lowercase();
        let end =
            DISCLAIMERS.iter().filter_map(|disclaimer| lower.find(disclaimer)).min().unwrap_or(lower.len());
        let profile = SkillProfile {
            name_terms: self.store.format.terms(&name),
            subject: Technologies::in_name(&name),
            mentioned: Technologies::in_prose(&description[..end]),
            main_chunks: main_chunks as usize,
            legibility: self.legibility.of(&format!("{name} {description}"))?.share,
        };
        Ok(known().entry(skill).or_insert(Arc::new(profile)).clone())
    }
}
