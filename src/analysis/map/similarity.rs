//! Which skills are near which: by concept words, and by meaning where there is an index.

use std::collections::HashMap;

use crate::analysis::survey::{CardVectors, Survey};
use crate::analysis::thresholds::TYPICAL_CARDS;
use crate::error::Result;
use crate::math::keep_first;

const NEIGHBOURS: usize = 10;
/// Added for one domain, and again for one stem within it.
const KIN_BONUS: f32 = 0.10;
/// What meaning adds, for a likeness of 1.
const MEANING_WEIGHT: f32 = 0.25;

/// For each skill, its nearest others with their similarity, nearest first.
pub fn neighbours(survey: &Survey, cards: &CardVectors) -> Result<Vec<Vec<(usize, f32)>>> {
    let concepts = &survey.concepts().0;
    let lengths: Vec<f32> = concepts
        .iter()
        .map(|words| words.values().map(|weight| weight * weight).sum::<f32>().sqrt().max(f32::MIN_POSITIVE))
        .collect();
    let mut holders: HashMap<&str, Vec<usize>> = HashMap::new();
    for (skill, words) in concepts.iter().enumerate() {
        words.keys().for_each(|word| holders.entry(word).or_default().push(skill));
    }
    let mut by_meaning = vec![Vec::new(); concepts.len()];
    cards.nearest()?.into_iter().for_each(|(skill, other)| by_meaning[skill].push(other));

    let best_first = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    let nearest = |(skill, meant): (usize, Vec<usize>)| {
        let mut products: foldhash::HashMap<usize, f32> = meant.iter().map(|&other| (other, 0.0)).collect();
        for (word, weight) in &concepts[skill] {
            holders[word.as_str()]
                .iter()
                .for_each(|&other| *products.entry(other).or_default() += weight * weight);
        }
        let own = &survey.members[skill];
        let by_words = |other: usize| {
            let theirs = &survey.members[other];
            let kinship =
                if theirs.domain == own.domain { 1.0 + f32::from(theirs.stem() == own.stem()) } else { 0.0 };
            (other, products[&other] / lengths[skill] / lengths[other] + KIN_BONUS * kinship)
        };
        let is_other = |&other: &usize| survey.members[other].skill.name != own.skill.name;
        let mut near: Vec<(usize, f32)> = products.keys().copied().filter(is_other).map(by_words).collect();
        keep_first(&mut near, 3 * NEIGHBOURS, best_first);
        let only_by_meaning: Vec<usize> = meant
            .iter()
            .copied()
            .filter(is_other)
            .filter(|other| near.iter().all(|(known, _)| known != other))
            .collect();
        near.extend(only_by_meaning.into_iter().map(by_words));
        for (other, similarity) in &mut near {
            *similarity += cards
                .calibrated_cosine(skill, *other)
                .map_or(0.0, |likeness| MEANING_WEIGHT * (likeness - TYPICAL_CARDS));
        }
        keep_first(&mut near, NEIGHBOURS, best_first);
        near
    };
    Ok(by_meaning.into_iter().enumerate().map(nearest).collect())
}
