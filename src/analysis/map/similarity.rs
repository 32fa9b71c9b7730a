//! Which skills are most alike: by concept words, and by meaning where there is an index.

use std::cmp::Ordering;
use std::collections::HashMap;

use crate::analysis::survey::{CardVectors, Member, Survey};
use crate::error::Result;
use crate::math::keep_first;

/// The neighbours that are kept for each skill.
pub const NEIGHBOURS: usize = 10;
/// The skills most alike in words, which meaning may then put in another order.
const SHORTLIST: usize = 3 * NEIGHBOURS;
/// What sharing a domain adds. Sharing a stem within that domain adds as much again.
const FAMILY_BONUS: f32 = 0.10;
/// What meaning adds for each unit of calibrated cosine.
const MEANING_WEIGHT: f32 = 0.25;
/// Following a word to all its skills would take time in the square of the library's size. So a word that
/// more skills than this have leads only to some of them, which takes a library of over 500 skills.
const MAX_POSTINGS: usize = 2 * POSTINGS_WINDOW;
/// Such a word leads to this many skills on each side in order of id, which lie in the nearest folders.
const POSTINGS_WINDOW: usize = 25;

#[derive(Clone, Copy)]
pub struct Neighbour {
    pub skill: usize,
    pub similarity: f32,
}

impl Neighbour {
    fn best_first(&self, other: &Self) -> Ordering {
        other.similarity.total_cmp(&self.similarity).then(self.skill.cmp(&other.skill))
    }
}

/// For each skill, the others that are most like it, best first. Skills with its own name are left out.
pub fn neighbours(survey: &Survey, cards: &CardVectors) -> Result<Vec<Vec<Neighbour>>> {
    let mut by_meaning = vec![Vec::new(); survey.members.len()];
    for (skill, other) in cards.nearest()? {
        by_meaning[skill].push(other);
    }
    let words = WordSimilarity::new(survey);
    let mut products = vec![0.0; survey.members.len()];
    let mut neighbours = Vec::new();
    for (skill, mut candidates) in by_meaning.into_iter().enumerate() {
        candidates.retain(|&other| words.names[other] != words.names[skill]);
        candidates.extend(words.shortlist(skill, &candidates, &mut products));
        candidates.sort_unstable();
        candidates.dedup();
        let scored = candidates.into_iter().map(|other| {
            let product = words.product(skill, other);
            let meaning = cards
                .calibrated_cosine(skill, other)
                .map_or(0.0, |cosine| cosine - cards.thresholds.typical_cards);
            Neighbour {
                skill: other,
                similarity: words.similarity(skill, other, product) + MEANING_WEIGHT * meaning,
            }
        });
        let mut best: Vec<Neighbour> = scored.collect();
        keep_first(&mut best, NEIGHBOURS, Neighbour::best_first);
        neighbours.push(best);
    }
    Ok(neighbours)
}

/// The cosine of skills' concept words, with a bonus for one domain or family.
struct WordSimilarity {
    /// Each skill's words by number, each with its weight squared.
    words: Vec<Vec<(usize, f32)>>,
    /// The skills that have each word, in order.
    postings: Vec<Vec<usize>>,
    /// The length of each skill's vector of weights.
    norms: Vec<f32>,
    // Numbers stand for these texts, because each is compared thousands of times.
    names: Vec<usize>,
    domains: Vec<usize>,
    stems: Vec<usize>,
}

impl WordSimilarity {
    fn new(survey: &Survey) -> Self {
        let mut numbers: HashMap<&str, usize> = HashMap::new();
        let mut postings: Vec<Vec<usize>> = Vec::new();
        let mut words = Vec::new();
        let mut norms = Vec::new();
        for (skill, weights) in survey.concepts().weights.iter().enumerate() {
            let mut own = Vec::new();
            for (word, weight) in weights {
                let number = *numbers.entry(word).or_insert(postings.len());
                postings.resize(numbers.len(), Vec::new());
                postings[number].push(skill);
                own.push((number, weight * weight));
            }
            let squares: f32 = own.iter().map(|(_, square)| square).sum();
            norms.push(squares.sqrt().max(f32::MIN_POSITIVE));
            words.push(own);
        }
        Self {
            words,
            postings,
            norms,
            names: interned(survey, |member| &member.skill.name),
            domains: interned(survey, |member| &member.domain),
            stems: interned(survey, Member::stem),
        }
    }

    /// The dot product of two skills' weights, over all their words.
    fn product(&self, a: usize, b: usize) -> f32 {
        let shared = self.words[a].iter().filter(|(word, _)| self.postings[*word].binary_search(&b).is_ok());
        shared.fold(0.0, |sum, (_, square)| sum + square)
    }

    /// `product` is the dot product of the two skills' weights.
    fn similarity(&self, a: usize, b: usize, product: f32) -> f32 {
        let bonuses = if self.domains[a] == self.domains[b] {
            1.0 + f32::from(self.stems[a] == self.stems[b])
        } else {
            0.0
        };
        product / self.norms[a] / self.norms[b] + FAMILY_BONUS * bonuses
    }

    /// The best of `known` and of the skills that share a word. `products` is all zeros before and after.
    fn shortlist(&self, skill: usize, known: &[usize], products: &mut [f32]) -> Vec<usize> {
        let mut reached = Vec::new();
        for &(word, square) in &self.words[skill] {
            for &other in self.followed(word, skill) {
                if products[other] == 0.0 {
                    reached.push(other);
                }
                products[other] += square;
            }
        }
        reached.extend(known.iter().filter(|&&other| products[other] == 0.0));
        let mut scored = Vec::new();
        for other in reached {
            let product = std::mem::take(&mut products[other]);
            if self.names[other] != self.names[skill] {
                scored.push(Neighbour { skill: other, similarity: self.similarity(skill, other, product) });
            }
        }
        keep_first(&mut scored, SHORTLIST, Neighbour::best_first);
        scored.into_iter().map(|neighbour| neighbour.skill).collect()
    }

    /// The skills that one of `skill`'s words leads to.
    fn followed(&self, word: usize, skill: usize) -> &[usize] {
        let skills = &self.postings[word];
        if skills.len() <= MAX_POSTINGS {
            return skills;
        }
        let own = skills.partition_point(|&other| other < skill);
        &skills[own.saturating_sub(POSTINGS_WINDOW)..skills.len().min(own + POSTINGS_WINDOW + 1)]
    }
}

/// For each skill, the number of the first skill that has the same text.
fn interned(survey: &Survey, text: impl Fn(&Member) -> &str) -> Vec<usize> {
    let mut firsts = HashMap::new();
    survey.members.iter().map(|member| *firsts.entry(text(member)).or_insert(member.number)).collect()
}
