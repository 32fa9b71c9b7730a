//! From a request to ranked skills, in five stages. `docs/ranking.md` says what each signal is worth.
//!
//! | Stage | Module | What it does |
//! |---|---|---|
//! | Read | `request` | Finds the ask, mends typos, and notes what is ruled out and whether there are two tasks |
//! | Retrieve | `retrieve` | Shortlists skills by the signals that are cheap for a whole library |
//! | Score | `score` | Orders the shortlist by all the `signals`, from `lexical`, `dense`, `intents` and `technologies` |
//! | Judge | `judge` | Estimates whether the best skill fits, and whether to offer it unasked |
//! | Fetch | `fetch` | Reads the results' descriptions and passages from the file |
//!
//! `documents` ranks plain Markdown apart, and places it among the skills.

mod answer;
mod dense;
mod documents;
mod examples;
mod fetch;
mod intents;
mod judge;
mod lazy;
mod legibility;
mod lexical;
mod lookup;
mod probe;
mod profile;
mod request;
mod retrieve;
mod score;
mod signals;
mod stats;
mod technologies;
mod trees;
mod weights;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use self::answer::{Answer, Hit, Query, Signal};
use self::dense::{Dense, ResidentVectors};
use self::documents::DocumentIndex;
use self::fetch::Fetcher;
use self::intents::{LAYERS_READ, RequestIntents};
use self::lazy::Lazy;
use self::legibility::Legibility;
use self::lexical::Lexical;
use self::lookup::{AskedTerm, Lookup};
pub use self::probe::{Firing, probe};
use self::profile::Profiles;
use self::request::Speller;
pub use self::request::{Reading, WORD_BYTES, ends};
use self::score::Scorer;
use self::signals::{Asides, Matcher};
use self::stats::CorpusStats;
pub use self::technologies::Technologies;
use self::weights::Weights;
use crate::error::{Failure, FailureKind, Result};
use crate::math::joined;
use crate::model::{Encoder, Role};
use crate::skill::Kind;
use crate::store::{Store, StoredExample};
use crate::text::{Legible, is_foreign};

/// This is enough for a request's longest text in the smallest window, whatever a file's tokenizer makes of it.
const MAX_WINDOWS: usize = 96;
/// An answer repeats its request, so a longer one is refused.
const MAX_QUERY_BYTES: usize = 1 << 20;
/// No more of a paste's terms than this are looked up.
const MAX_ASIDE_TERMS: usize = 96;

/// A request's vectors, compared with every card.
struct Compared<'a> {
    /// There is one for each of [`Reading::texts_to_embed`].
    texts: Vec<Dense<'a>>,
    intents: Option<RequestIntents>,
    /// There is one for each of [`RequestIntents::centres`].
    centres: Vec<Dense<'a>>,
}

/// Answers requests from one index. It loads only what its searches need, and serves any number of threads.
pub struct Ranker {
    store: Arc<Store>,
    /// Most processes search once, so the model and the vectors are kept only from the second search on.
    has_searched: AtomicBool,
    weights: Lazy<Weights>,
    stats: Lazy<CorpusStats>,
    speller: Lazy<Speller>,
    encoder: Lazy<Encoder>,
    vectors: Lazy<ResidentVectors>,
    documents: Lazy<DocumentIndex>,
    legibility: Arc<Legibility>,
    profiles: Profiles,
    examples: Lazy<Vec<StoredExample>>,
    /// Whether a request is ranked as if it were not among the examples, as a fair test needs.
    pub holds_out_examples: bool,
}

impl Ranker {
    pub fn new(store: Arc<Store>) -> Self {
        let legibility = Arc::new(Legibility::new(store.clone()));
        Self {
            profiles: Profiles::new(store.clone(), legibility.clone()),
            legibility,
            store,
            has_searched: AtomicBool::new(false),
            weights: Lazy::new(),
            stats: Lazy::new(),
            speller: Lazy::new(),
            encoder: Lazy::new(),
            vectors: Lazy::new(),
            examples: Lazy::new(),
            holds_out_examples: false,
            documents: Lazy::new(),
        }
    }

    pub fn search(&self, query: &Query) -> Result<Answer> {
        if query.text.len() > MAX_QUERY_BYTES {
            let limit = MAX_QUERY_BYTES >> 20;
            return Err(Failure::invalid(format!(
                "the request is over the limit of {limit} MiB; shorten it"
            )));
        }
        let answer = self.read(query).and_then(|request| self.answer(query, &request));
        answer.map_err(|failure| match failure.kind() {
            // The model worked when the file was written.
            FailureKind::Model => self.store.damaged(format!("its model: {}", failure.cause())),
            _ => failure,
        })
    }

    /// Ranks skills as `search` does, and places the best documents among them.
    pub fn search_with_documents(&self, query: &Query) -> Result<Answer> {
        let mut answer = self.search(query)?;
        if query.kind == Some(Kind::Document) {
            answer = Answer {
                fits: false,
                offer_confidence: 0.0,
                results: Vec::new(),
                evidence: Vec::new(),
                ..answer
            };
        }
        let store = &self.store;
        if query.kind == Some(Kind::Skill) || store.first_document.is_none() {
            return Ok(answer);
        }
        let encoder = self.encoder()?;
        let embedding =
            encoder.run(&encoder.tokenise(&documents::text_to_embed(query), Role::Query, MAX_WINDOWS)?)?;
        let index = self.documents.get(|| DocumentIndex::load(store, self.stats()?))?;
        documents::mingle(&mut answer, index.search(store, query, &embedding.vector)?, query.limit);
        Ok(answer)
    }

    /// The chance from which this index's model makes an unasked offer, unless the user sets another.
    pub fn offer_threshold(&self) -> Result<f32> {
        Ok(self.weights()?.offer.threshold)
    }

    fn read(&self, query: &Query) -> Result<Reading> {
        if query.is_trigger {
            return Ok(Reading::verbatim(&query.text));
        }
        let speller = || self.speller.get(|| Speller::load(&self.store));
        Reading::read(&query.text, |typed| {
            // To an English model a related English word is a help, but a multilingual one needs the word as typed.
            if self.store.settings.model.second.is_some() && is_foreign(typed) {
                return Ok(typed.to_owned());
            }
            Speller::correct(typed, &self.store, speller)
        })
    }

    fn answer(&self, query: &Query, request: &Reading) -> Result<Answer> {
        let store = &self.store;
        let whole_texts = request.texts_to_embed();
        let texts = whole_texts.iter().map(|text| self.legibility.of(text)).collect::<Result<Vec<_>>>()?;
        if self.has_searched.swap(true, Ordering::Relaxed) {
            let vectors = self.vectors.get(|| ResidentVectors::load(store, self.stats()?))?;
            let encoder = self.encoder()?;
            return self.rank(query, request, || self.compare(request, &texts, encoder, Some(vectors)));
        }
        // A first search reads the model on one thread while the other reads the text index.
        std::thread::scope(|scope| {
            let dense = scope.spawn(|| {
                let needed: Vec<&str> = texts.iter().map(|legible| &*legible.text).collect();
                let encoder = Encoder::for_texts(&store.settings.model, store.clone(), &needed)?;
                self.compare(request, &texts, &encoder, None)
            });
            self.rank(query, request, || joined(dense))
        })
    }

    /// Embeds the texts, and compares each with every card.
    fn compare<'a>(
        &'a self,
        request: &Reading,
        texts: &[Legible],
        encoder: &Encoder,
        cache: Option<&'a ResidentVectors>,
    ) -> Result<Compared<'a>> {
        let tokenised = texts.iter().map(|legible| encoder.tokenise(&legible.text, Role::Query, MAX_WINDOWS));
        let tokenised = tokenised.collect::<Result<Vec<_>>>()?;
        let (embeddings, states) =
            encoder.run_with_states(&tokenised.iter().collect::<Vec<_>>(), LAYERS_READ)?;
        let mut vectors: Vec<Vec<f32>> = embeddings.into_iter().map(|embedding| embedding.vector).collect();
        let background = states.last().filter(|_| !request.background.is_empty());
        let states = [&states[0][..], background.map_or(&[], Vec::as_slice)];
        let intents = RequestIntents::of(&encoder.info, &vectors[0], states, texts[0].share);
        vectors.extend(intents.iter().flat_map(RequestIntents::centres));
        let mut compared = Dense::compare(vectors, &self.store, self.stats()?, cache)?;
        let centres = compared.split_off(texts.len());
        for (dense, legible) in compared.iter_mut().zip(texts) {
            dense.legibility = legible.share;
        }
        Ok(Compared { texts: compared, intents, centres })
    }

    /// `dense` may have to wait for the encoder, so it is called as late as can be.
    fn rank<'a>(
        &'a self,
        query: &Query,
        request: &Reading,
        dense: impl FnOnce() -> Result<Compared<'a>>,
    ) -> Result<Answer> {
        let store = &*self.store;
        let stats = self.stats()?;
        let weights = self.weights()?;
        let allowed = retrieve::allowed(store, query, stats.skills.len())?;
        let asks: Vec<&String> = [&request.ask].into_iter().chain(&request.tasks).collect();
        let lookups = asks.iter().map(|ask| Lookup::new(&AskedTerm::all_in(ask, store), store));
        let lookups = lookups.collect::<Result<Vec<_>>>()?;
        let lexical: Vec<_> =
            lookups.iter().map(|lookup| Lexical::score(lookup, stats, query.is_trigger)).collect();
        // What the ask says too is neither background nor ruled out.
        let lookup_aside = |text: &str| {
            let mut terms = AskedTerm::all_in(text, store);
            terms.retain(|asked| !lookups[0].terms.contains(&asked.term));
            terms.truncate(MAX_ASIDE_TERMS);
            Lookup::of_single_terms(&terms, store)
        };
        let background_words = Lexical::score(&lookup_aside(&request.background)?, stats, false).scores;
        let ruled_out = lookup_aside(&request.ruled_out)?;
        let ruled_out_words = Lexical::score(&ruled_out, stats, false).scores;

        let Compared { texts: mut dense, intents, centres } = dense()?;
        let intents = intents.map(|intents| intents.matched(centres, store.settings.cosine_scale, &allowed));
        let background_meaning = dense
            .drain(asks.len()..)
            .next()
            .map(|background| background.cards.iter().map(|cosine| cosine * background.legibility).collect());
        let mut asides = Asides::new(
            background_words,
            background_meaning,
            ruled_out_words,
            ruled_out.terms,
            intents.unwrap_or_default(),
            &allowed,
        );
        let examples = self.examples.get(|| store.examples())?;
        let scale = store.settings.cosine_scale;
        asides.examples =
            examples::matches(examples, &query.text, &dense[0].vector, scale, self.holds_out_examples);
        let mut matchers = (asks.into_iter().zip(lexical).zip(dense)).map(|((ask, lexical), dense)| {
            Matcher::new(ask, stats, lexical, dense, &asides, &allowed, query.is_trigger)
        });
        let whole = matchers.next().expect("the ask always comes first");
        let scorer = Scorer { weights, profiles: &self.profiles, allowed: &allowed };
        let ranking = scorer.rank(whole, matchers.collect(), query.limit)?;
        Fetcher { store, stats, allowed: &allowed, query }.answer(request, &ranking)
    }

    /// The file's whole model, which is loaded once.
    pub fn encoder(&self) -> Result<&Encoder> {
        self.encoder.get(|| Encoder::int8(&self.store.settings.model, self.store.clone()))
    }

    fn stats(&self) -> Result<&CorpusStats> {
        self.stats.get(|| CorpusStats::load(&self.store))
    }

    fn weights(&self) -> Result<&Weights> {
        self.weights.get(|| Weights::for_index(&self.store.settings))
    }
}
