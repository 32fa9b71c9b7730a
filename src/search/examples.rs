//! The scores that come from example requests, by which an author says outright where a request belongs.

use foldhash::HashMap;

use crate::math::quantise;
use crate::math::simd::cosine;
use crate::model::CosineScale;
use crate::store::{StoredExample, request_key};

/// An example starts to count at this likeness, where unrelated texts have 0 and the same text has 1.
const LEAST_LIKENESS: f32 = 0.55;

/// How near a request comes to the nearest of one skill's examples.
#[derive(Clone, Copy, Default)]
pub struct ExampleMatch {
    /// This goes from 0 for a request that is only on the same subject to 1 for the example itself.
    pub likeness: f32,
    pub has_same_words: bool,
}

/// Matches a request with every example, by skill. With `holds_out`, an example that is the request is left out.
pub fn matches(
    examples: &[StoredExample],
    request: &str,
    vector: &[f32],
    scale: CosineScale,
    holds_out: bool,
) -> HashMap<usize, ExampleMatch> {
    let mut matches: HashMap<usize, ExampleMatch> = HashMap::default();
    if examples.is_empty() {
        return matches;
    }
    let key = request_key(request);
    let vector = quantise(vector).0;
    for example in examples.iter().filter(|example| !(holds_out && example.key == key)) {
        let likeness = (cosine(&vector, &example.vector.values) - scale.unrelated) / (1.0 - scale.unrelated);
        let has_same_words = example.key == key;
        let likeness =
            if has_same_words { 1.0 } else { (likeness - LEAST_LIKENESS) / (1.0 - LEAST_LIKENESS) };
        if likeness > 0.0 {
            let best = matches.entry(example.skill as usize).or_default();
            best.likeness = best.likeness.max(likeness.min(1.0));
            best.has_same_words |= has_same_words;
        }
    }
    matches
}
