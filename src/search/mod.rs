//! From a request to ranked skills. `docs/ranking.md` says what each signal is worth.

mod answer;
mod library;
mod lookup;
mod meaning;
mod rank;
mod signals;
mod weights;
mod words;

use std::borrow::Cow;
use std::sync::{Arc, Mutex, OnceLock};

pub use self::answer::{Answer, Hit, Query, Signal};
use self::library::Library;
use self::lookup::Lookup;
use self::meaning::Meaning;
use self::rank::Ranking;
use self::signals::Signals;
use self::weights::Weights;
use self::words::Words;
use crate::embed::{Encoder, Role};
use crate::error::{Error, Result};
use crate::store::Store;
use crate::text::terms;

/// Bytes read from each end of a longer request, for its words and for its meaning.
/// The middle of a long request is mostly pasted code or logs.
const WORD_BYTES: usize = 4096;
const MEANING_BYTES: usize = 1024;

pub struct Ranker {
    store: Arc<Store>,
    weights: Weights,
    encoder: Lazy<Encoder>,
    library: Lazy<Library>,
}

impl Ranker {
    pub fn new(store: Arc<Store>) -> Self {
        Self {
            weights: Weights::for_level(store.settings.embed),
            store,
            encoder: Lazy::new(),
            library: Lazy::new(),
        }
    }

    pub fn search(&self, query: &Query) -> Result<Answer> {
        if self.encoder.value.get().is_some() {
            return self.answer(query, || self.embed(&query.text));
        }
        // The first search loads the model beside its other work.
        std::thread::scope(|scope| {
            let vector = scope.spawn(|| self.embed(&query.text));
            self.answer(query, || vector.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    fn answer(&self, query: &Query, vector: impl FnOnce() -> Result<Vec<f32>>) -> Result<Answer> {
        let store = &*self.store;
        let library = self.library.get(|| Library::load(store))?;
        let allowed: Vec<usize> = match store.filtered(query.domain.as_deref(), query.under.as_deref())? {
            Some(skills) => skills
                .into_iter()
                .map(|skill| skill as usize)
                .filter(|&skill| skill < library.layouts.len())
                .collect(),
            None => (0..library.layouts.len()).collect(),
        };
        let lookup = Lookup::new(&terms(&ends(&query.text, WORD_BYTES)), store, library.segments)?;
        let words = Words::score(&lookup, library, query.is_trigger);
        let signals = Signals::new(
            library,
            words,
            Meaning::score(&vector()?, store, library),
            &allowed,
            query.is_trigger,
        );
        Ranking { store, library, weights: &self.weights, signals, allowed: &allowed }.answer(query)
    }

    fn embed(&self, text: &str) -> Result<Vec<f32>> {
        let encoder = self.encoder.get(|| Encoder::tuned(&self.store.settings.model, self.store.clone()));
        match encoder.and_then(|encoder| encoder.encode(&ends(text, MEANING_BYTES), Role::Query, usize::MAX))
        {
            // The model worked when the file was written.
            Err(Error::Model { reason, .. }) => Err(self.store.damaged(format!("its model: {reason}"))),
            embedding => Ok(embedding?.vector),
        }
    }
}

/// A value that is loaded once, by a step that may fail.
struct Lazy<T> {
    value: OnceLock<T>,
    loading: Mutex<()>,
}

impl<T> Lazy<T> {
    fn new() -> Self {
        Self { value: OnceLock::new(), loading: Mutex::new(()) }
    }

    fn get(&self, load: impl FnOnce() -> Result<T>) -> Result<&T> {
        let _turn = self.loading.lock();
        match self.value.get() {
            Some(value) => Ok(value),
            None => load().map(|value| self.value.get_or_init(|| value)),
        }
    }
}

/// The first and last `bytes` of a text.
fn ends(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= 2 * bytes {
        return text.into();
    }
    format!(
        "{}\n{}",
        &text[..text.floor_char_boundary(bytes)],
        &text[text.ceil_char_boundary(text.len() - bytes)..]
    )
    .into()
}
