//! Reading what the text index has on a request's terms.

use crate::error::Result;
use crate::store::Store;
use crate::store::postings::{MAX_PHRASE_TERMS, document_key, phrase_key, refusal_key};
use crate::text::TermSide;

/// No more distinct terms than this are looked up for one text.
const MAX_TERMS: usize = 512;

/// One key's posting list from each segment that has it.
pub type Lists = Vec<Vec<u8>>;

/// One term of a request.
pub struct AskedTerm {
    pub term: String,
    /// These are its stems in other languages than English.
    variants: Vec<String>,
}

impl AskedTerm {
    pub fn all_in(text: &str, store: &Store) -> Vec<Self> {
        let mut asked = Vec::new();
        store.format.each_term(text, TermSide::Request, |term, variants| {
            asked.push(Self { term: term.to_owned(), variants: variants.to_vec() });
        });
        asked
    }

    /// Documents have their terms under keys of their own.
    pub fn in_documents(&self) -> Self {
        let variants = self.variants.iter().map(|variant| document_key(variant)).collect();
        Self { term: document_key(&self.term), variants }
    }
}

/// A text's terms with their lists, as read from the file.
#[derive(Default)]
pub struct Lookup {
    /// The number of terms, repeats included.
    pub length: usize,
    /// The distinct terms.
    pub terms: Vec<String>,
    /// Each distinct term's lists, with those of its variants first.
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
    pub fn of_single_terms(asked: &[AskedTerm], store: &Store) -> Result<Self> {
        let mut lookup = Self { length: asked.len(), ..Self::default() };
        for AskedTerm { term, variants } in asked {
            if lookup.terms.len() < MAX_TERMS && !lookup.terms.contains(term) {
                lookup.terms.push(term.clone());
                let lists = variants.iter().chain([term]).map(|key| store.postings(key));
                lookup.lists.push(lists.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect());
            }
        }
        Ok(lookup)
    }

    pub fn new(asked: &[AskedTerm], store: &Store) -> Result<Self> {
        let mut lookup = Self::of_single_terms(asked, store)?;
        let terms: Vec<String> = asked.iter().map(|asked| asked.term.clone()).collect();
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
