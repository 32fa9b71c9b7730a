//! Reading what the text index has on a request's terms.

use foldhash::HashMap;

use crate::error::Result;
use crate::store::Store;
use crate::store::postings::{MAX_PHRASE_TERMS, phrase_key, refusal_key};

/// Distinct terms looked up for one request.
const MAX_TERMS: usize = 512;

/// One key's posting list from each segment that has it.
pub type Lists = Vec<Vec<u8>>;

/// A request's terms with their lists, as read from the file.
pub struct Lookup {
    /// The number of terms, repeats included.
    pub length: usize,
    /// For each distinct term, its lists.
    pub lists: Vec<Lists>,
    /// For each distinct term, the lists of the skills that refuse it.
    pub refusals: Vec<Lists>,
    /// Terms that stand side by side in the request, as places in `lists`.
    pub pairs: Vec<(usize, usize)>,
    /// The runs of terms that are some skill's whole trigger, with their lists.
    pub phrases: Vec<(Vec<usize>, Lists)>,
}

impl Lookup {
    pub fn new(terms: &[String], store: &Store) -> Result<Self> {
        let (mut places, mut sequence) = (HashMap::default(), Vec::new());
        let (mut lists, mut refusals) = (Vec::new(), Vec::new());
        for term in terms {
            if !places.contains_key(term) && lists.len() < MAX_TERMS {
                places.insert(term, lists.len());
                lists.push(store.postings(term)?);
                refusals.push(store.postings(&refusal_key(term))?);
            }
            sequence.push(places.get(term).copied().filter(|&place| !lists[place].is_empty()));
        }
        let mut pairs: Vec<_> =
            sequence.array_windows().filter_map(|&[a, b]| a.zip(b).filter(|(a, b)| a != b)).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let mut phrases: Vec<(Vec<usize>, _)> = Vec::new();
        for start in 0..terms.len().min(MAX_TERMS) {
            let run: Vec<usize> =
                sequence[start..].iter().take(MAX_PHRASE_TERMS).map_while(|&place| place).collect();
            for length in 1..=run.len() {
                let lists = store.postings(&phrase_key(&terms[start..start + length]))?;
                if !lists.is_empty() && phrases.iter().all(|(known, _)| *known != run[..length]) {
                    phrases.push((run[..length].to_vec(), lists));
                }
            }
        }
        Ok(Self { length: terms.len(), lists, refusals, pairs, phrases })
    }
}
