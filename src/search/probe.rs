//! The query probe: which skills a client that loads on keywords would fire. It is only a simulation.

use std::collections::HashMap;

use serde::Serialize;

use crate::text::{spaced_words, template_subject};

/// A skill whose triggers a request contains.
#[derive(Clone, Debug, Serialize)]
pub struct Firing {
    /// The skill's id.
    pub id: String,
    /// The sum, over its matched triggers, of their words divided by the skills that hold them.
    pub score: f64,
    /// The matched triggers.
    pub triggers: Vec<String>,
}

/// `triggers` holds each skill's id with one of its terms, by id. The best firing comes first.
pub fn probe(request: &str, triggers: &[(String, String)]) -> Vec<Firing> {
    let request = spaced_words(request);
    let mut holders: HashMap<&str, f64> = HashMap::new();
    triggers.iter().for_each(|(_, term)| *holders.entry(term).or_default() += 1.0);
    // A whole template phrase counts for more words than its subject alone.
    let matched_words = |term: &str| {
        let mut forms = [Some(term), template_subject(term)].into_iter().flatten().map(spaced_words);
        forms
            .find(|form| form.len() > 1 && request.contains(form))
            .map(|form| form.split_whitespace().count() as f64)
    };
    let mut firings = Vec::new();
    for skill in triggers.chunk_by(|a, b| a.0 == b.0) {
        let scored = skill
            .iter()
            .filter_map(|(_, term)| Some((term.clone(), matched_words(term)? / holders[term.as_str()])));
        let (triggers, scores): (Vec<String>, Vec<f64>) = scored.unzip();
        if !triggers.is_empty() {
            firings.push(Firing { id: skill[0].0.clone(), score: scores.iter().sum(), triggers });
        }
    }
    firings.sort_by(|a, b| b.score.total_cmp(&a.score));
    firings
}

#[cfg(test)]
mod tests {
    use super::probe;

    #[test]
    fn matches_whole_words_and_template_subjects_without_stemming() {
        let triggers = ["how do i monitor systems", "help with monitoring", "tea", "green tea", "++"]
            .map(|term| ("a".to_owned(), term.to_owned()));
        let fired = |request| {
            probe(request, &triggers).into_iter().flat_map(|firing| firing.triggers).collect::<Vec<_>>()
        };
        assert_eq!(fired("how do I set up monitoring"), ["help with monitoring"]);
        assert_eq!(fired("Green-tea"), ["tea", "green tea"]);
        assert!(fired("monitor my code").is_empty() && fired("team steam ++").is_empty());
    }
}
