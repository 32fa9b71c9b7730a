//! From a request to ranked skills. `docs/ranking.md` says what each signal is worth.

mod answer;
mod library;
mod lookup;
mod meaning;
mod probe;
mod rank;
mod signals;
mod weights;
mod words;

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

pub use self::answer::{Answer, Hit, Query, Signal};
use self::library::Library;
use self::lookup::Lookup;
use self::meaning::{Meaning, Resident};
pub use self::probe::{Firing, probe};
use self::rank::Ranking;
use self::signals::Signals;
use self::weights::Weights;
use self::words::Words;
use crate::error::{Failure, FailureKind, Result};
use crate::model::{Encoder, Role};
use crate::store::Store;

/// Bytes read from each end of a longer request, for its words and for its meaning.
/// The middle of a long request is mostly pasted code or logs.
pub const WORD_BYTES: usize = 4096;
const MEANING_BYTES: usize = 1024;
/// Enough for those bytes in the smallest window, whatever a file's tokenizer makes of them.
const MAX_WINDOWS: usize = 96;
/// An answer repeats its request, so a longer one is refused.
const MAX_QUERY_BYTES: usize = 1 << 20;

pub struct Ranker {
    store: Arc<Store>,
    weights: Weights,
    /// Most processes search once, so the model and the vectors are kept only for a second search.
    has_searched: AtomicBool,
    encoder: Lazy<Encoder>,
    resident: Lazy<Resident>,
    library: Lazy<Library>,
}

impl Ranker {
    pub fn new(store: Arc<Store>) -> Self {
        Self {
            weights: Weights::for_level(store.settings.embed),
            store,
            has_searched: AtomicBool::new(false),
            encoder: Lazy::new(),
            resident: Lazy::new(),
            library: Lazy::new(),
        }
    }

    pub fn search(&self, query: &Query) -> Result<Answer> {
        if query.text.len() > MAX_QUERY_BYTES {
            return Err(Failure::invalid(format!(
                "the request is over the limit of {} MiB; shorten it",
                MAX_QUERY_BYTES >> 20
            )));
        }
        let (store, text) = (&self.store, ends(&query.text, MEANING_BYTES));
        if self.has_searched.swap(true, Ordering::Relaxed) {
            let resident = self.resident.get(|| Resident::load(store, self.library()?))?;
            let encoder = || self.encoder.get(|| Encoder::int8(&store.settings.model, store.clone()));
            return self.answer(query, || self.meaning(&text, encoder()?, Some(resident)));
        }
        std::thread::scope(|scope| {
            let encoder = || Encoder::for_texts(&store.settings.model, store.clone(), &[text.to_string()]);
            let text = &text;
            let meaning = scope.spawn(move || self.meaning(text, &encoder()?, None));
            self.answer(query, || meaning.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    fn library(&self) -> Result<&Library> {
        self.library.get(|| Library::load(&self.store))
    }

    fn meaning<'a>(
        &'a self,
        text: &str,
        encoder: &Encoder,
        resident: Option<&'a Resident>,
    ) -> Result<Meaning<'a>> {
        let request = encoder.run(&encoder.tokenise(text, Role::Query, MAX_WINDOWS)?)?;
        Meaning::score(&request.vector, &self.store, self.library()?, resident)
    }

    fn answer<'a>(&'a self, query: &Query, meaning: impl FnOnce() -> Result<Meaning<'a>>) -> Result<Answer> {
        let (store, library) = (&*self.store, self.library()?);
        let allowed = self.allowed(query, library.layouts.len())?;
        let lookup = Lookup::new(&store.format.terms(&ends(&query.text, WORD_BYTES)), store)?;
        let words = Words::score(&lookup, library, query.is_trigger);
        let meaning = match meaning() {
            // The model worked when the file was written.
            Err(failure) if failure.kind() == FailureKind::Model => {
                return Err(store.damaged(format!("its model: {}", failure.cause())));
            }
            meaning => meaning?,
        };
        let signals = Signals::new(library, words, meaning, &allowed, query.is_trigger);
        Ranking { store, library, weights: &self.weights, signals, allowed: &allowed }.answer(query)
    }

    /// The skills that the query's filters leave, in order.
    fn allowed(&self, query: &Query, count: usize) -> Result<Vec<usize>> {
        let filtered = self.store.filtered(query.domain.as_deref(), query.under.as_deref())?;
        let barred = if query.for_model { self.store.user_only()? } else { Vec::new() };
        let skills = filtered.unwrap_or_else(|| (0..count as u32).collect()).into_iter();
        let offered = skills.filter(|skill| barred.binary_search(skill).is_err());
        Ok(offered.map(|skill| skill as usize).filter(|&skill| skill < count).collect())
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
pub fn ends(text: &str, bytes: usize) -> Cow<'_, str> {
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
