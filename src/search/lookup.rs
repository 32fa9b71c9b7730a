//! Reading what the text index has on a request's terms.

use crate::error::Result;
use crate::store::Store;
use crate::store::postings::{MAX_PHRASE_TERMS, phrase_key, refusal_key};

/// No more distinct terms than this are looked up for one text.
const MAX_TERMS: usize = 512;

/// One key's posting list from each segment that has it.
pub type Lists = Vec<Vec<u8>>;

/// A text's terms with their lists, as read from the file.
#[derive(Default)]
pub struct Lookup {
    /// The number of terms, repeats included.
    pub length: usize,
    /// The distinct terms.
    pub terms: Vec<String>,
    /// Each distinct term's lists.
    pub lists: Vec<Lists>,
    /// For each distinct term, the lists of the skills that say that they are not for it.
    pub refusals: Vec<Lists>,
    /// The terms that stand side by side in the text, as places in `terms`.
    pub pairs: Vec<(usize, usize)>,
    /// The runs of terms that are some skill's whole trigger, with their lists.
    pub phrases: Vec<(Vec<usize>, Lists)>,
}

impl Lookup {
    /// Looks up each term alone, with no pairs, phrases or refusals.
    pub fn of_single_terms(terms: &[String], store: &Store) -> Result<Self> {
        let mut lookup = Self { length: terms.len(), ..Self::default() };
        for term in terms {
            if lookup.terms.len() < MAX_TERMS && !lookup.terms.contains(term) {
                lookup.terms.push(term.clone());
                lookup.lists.push(store.postings(term)?);
            }
        }
        Ok(lookup)
    }

    pub fn new(terms: &[String], store: &Store) -> Result<Self> {
        let mut lookup = Self::of_single_terms(terms, store)?;
        lookup.refusals =
            lookup.terms.iter().map(|term| store.postings(&refusal_key(term))).collect::<Result<_>>()?;
        // A term that no skill holds has no place, and so breaks pairs and phrases.
        let places: Vec<Option<usize>> = terms
            .iter()
            .map(|term| lookup.terms.iter().position(|known| known == term))
            .map(|place| place.filter(|&place| !lookup.lists[place].is_empty()))
            .collect();
        lookup.pairs =
            places.array_windows().filter_map(|&[a, b]| a.zip(b).filter(|(a, b)| a != b)).collect();
        lookup.pairs.sort_unstable();
        lookup.pairs.dedup();
        for start in 0..terms.len().min(MAX_TERMS) {
            let run: Vec<usize> =
                places[start..].iter().take(MAX_PHRASE_TERMS).map_while(|&place| place).collect();
            for length in 1..=run.len() {
                let lists = store.postings(&phrase_key(&terms[start..start + length]))?;
                if !lists.is_empty() && lookup.phrases.iter().all(|(known, _)| *known != run[..length]) {
                    lookup.phrases.push((run[..length].to_vec(), lists));
                }
            }
        }
        Ok(lookup)
    }
}
