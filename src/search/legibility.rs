//! How far an index's model can read a request or a skill. Meaning counts only that far.

use std::sync::Arc;

use super::lazy::Lazy;
use crate::error::Result;
use crate::model::vocabulary_lines;
use crate::store::Store;
use crate::text::{Legible, Literacy, is_foreign};

pub struct Legibility {
    store: Arc<Store>,
    literacy: Lazy<Literacy>,
}

impl Legibility {
    pub fn new(store: Arc<Store>) -> Self {
        Self { store, literacy: Lazy::new() }
    }

    /// The vocabulary is read only when a text is not in English.
    pub fn of<'a>(&self, text: &'a str) -> Result<Legible<'a>> {
        if self.store.settings.model.second.is_some() || !is_foreign(text) {
            return Ok(Legible::whole(text));
        }
        Ok(self.literacy.get(|| Ok(Literacy::of(&vocabulary_lines(&*self.store)?)))?.legible(text))
    }
}
