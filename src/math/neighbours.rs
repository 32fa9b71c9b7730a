//! Each card's nearest neighbours, exactly, by blocks of one large matrix product.

use candle_core::{Device, Tensor};
use foldhash::HashMap;

use super::NEIGHBOURS;
use crate::error::{Failure, Result};
use crate::math::{Vector, Workers, keep_first};

/// Cards a side in one block of the product.
const BLOCK: usize = 512;

/// Each vector's number with those of its nearest others, nearest first.
pub fn nearest_pairs(vectors: &[Vector], workers: &Workers) -> Result<Vec<(u32, u32)>> {
    let all: Vec<u32> = (0..vectors.len() as u32).collect();
    search(vectors, &all, &all, workers)
}

/// What is known from an earlier search, which had some of the same vectors in the same order.
#[derive(Default)]
pub struct EarlierNeighbours {
    /// The number that each vector had then, unless it is new.
    pub numbers: Vec<Option<u32>>,
    /// Unordered pairs of those numbers, which include that search's answer.
    pub pairs: Vec<(u32, u32)>,
}

/// Gives the answer of [`nearest_pairs`], at a cost that follows the number of vectors that came or went.
pub fn nearest_since(
    vectors: &[Vector],
    earlier: &EarlierNeighbours,
    workers: &Workers,
) -> Result<Vec<(u32, u32)>> {
    let present: HashMap<u32, u32> =
        earlier.numbers.iter().zip(0..).filter_map(|(then, now)| Some(((*then)?, now))).collect();
    if present.is_empty() {
        return nearest_pairs(vectors, workers);
    }
    let mut needs_search: Vec<bool> = earlier.numbers.iter().map(Option::is_none).collect();
    let all: Vec<u32> = (0..vectors.len() as u32).collect();
    let new: Vec<u32> = all.iter().copied().filter(|&number| needs_search[number as usize]).collect();
    let mut candidates = Vec::new();
    for (a, b) in &earlier.pairs {
        match (present.get(a), present.get(b)) {
            (Some(&a), Some(&b)) => candidates.push((a, b)),
            // Any vector may take the place of a neighbour that is gone.
            (Some(&left), None) | (None, Some(&left)) => needs_search[left as usize] = true,
            (None, None) => {}
        }
    }
    let (unsettled, settled): (Vec<u32>, Vec<u32>) =
        all.iter().partition(|&&number| needs_search[number as usize]);
    candidates.extend(search(vectors, &unsettled, &all, workers)?);
    candidates.extend(search(vectors, &settled, &new, workers)?);
    candidates.iter_mut().for_each(|pair| *pair = (pair.0.min(pair.1), pair.0.max(pair.1)));
    candidates.sort_unstable();
    candidates.dedup();
    Ok(nearest_among(vectors, &candidates))
}

/// Gives the answer of [`nearest_pairs`] in linear time, from unordered pairs that are known to include it.
pub fn nearest_among(vectors: &[Vector], pairs: &[(u32, u32)]) -> Vec<(u32, u32)> {
    let scales: Vec<f32> = vectors.iter().map(inverse_length).collect();
    let mut partners = vec![Vec::new(); vectors.len()];
    for &(a, b) in pairs {
        let (Some(own), Some(other)) = (vectors.get(a as usize), vectors.get(b as usize)) else { continue };
        let product: i32 = own.iter().zip(other).map(|(&x, &y)| i32::from(x) * i32::from(y)).sum();
        partners[a as usize].push((product as f32 * scales[b as usize], b));
        partners[b as usize].push((product as f32 * scales[a as usize], a));
    }
    let mut nearest = Vec::new();
    for (number, mut partners) in (0..).zip(partners) {
        keep_first(&mut partners, NEIGHBOURS, |x, y| y.0.total_cmp(&x.0).then(x.1.cmp(&y.1)));
        nearest.extend(partners.into_iter().map(|(_, other)| (number, other)));
    }
    nearest
}

fn inverse_length(vector: &Vector) -> f32 {
    vector.iter().map(|&value| f32::from(value).powi(2)).sum::<f32>().sqrt().recip()
}

/// Pairs each of the cards `seekers` with its nearest among `others`, which are in order.
fn search(cards: &[Vector], seekers: &[u32], others: &[u32], workers: &Workers) -> Result<Vec<(u32, u32)>> {
    let scales: Vec<f32> = others.iter().map(|&other| inverse_length(&cards[other as usize])).collect();
    let blocks: Vec<&[u32]> = seekers.chunks(BLOCK).collect();
    let found = workers.map(&blocks, |seekers| search_block(cards, seekers, others, &scales));
    let found: candle_core::Result<Vec<_>> = found.into_iter().collect();
    Ok(found.map_err(|cause| Failure::invalid(format!("could not compare vectors: {cause}")))?.concat())
}

/// Whole numbers this small add up exactly as floats, so no CPU ranks them differently.
fn as_floats(cards: &[Vector], numbers: &[u32]) -> candle_core::Result<Tensor> {
    let mut values: Vec<f32> = Vec::with_capacity(numbers.len() * cards[0].len());
    for &number in numbers {
        values.extend(cards[number as usize].iter().map(|&value| f32::from(value)));
    }
    Tensor::from_vec(values, (numbers.len(), ()), &Device::Cpu)
}

/// Each block is widened as it is needed, since all of them as floats would take four times the cards' memory.
fn search_block(
    cards: &[Vector],
    seekers: &[u32],
    others: &[u32],
    scales: &[f32],
) -> candle_core::Result<Vec<(u32, u32)>> {
    let own = as_floats(cards, seekers)?;
    // One place more, since a card is its own nearest.
    let mut nearest = vec![[(f32::MIN, u32::MAX); NEIGHBOURS + 1]; seekers.len()];
    for (block, scales) in others.chunks(BLOCK).zip(scales.chunks(BLOCK)) {
        let products: Vec<f32> = own.matmul(&as_floats(cards, block)?.t()?)?.flatten_all()?.to_vec1()?;
        for (row, nearest) in products.chunks(scales.len()).zip(&mut nearest) {
            for ((product, scale), &other) in row.iter().zip(scales).zip(block) {
                let closeness = product * scale;
                if closeness > nearest[NEIGHBOURS].0 {
                    let place = nearest.partition_point(|&(known, _)| known >= closeness);
                    nearest[place..].rotate_right(1);
                    nearest[place] = (closeness, other);
                }
            }
        }
    }
    let pairs = nearest.into_iter().zip(seekers).flat_map(|(nearest, &skill)| {
        let others = nearest.into_iter().filter(move |&(_, other)| other != skill && other != u32::MAX);
        others.take(NEIGHBOURS).map(move |(_, other)| (skill, other))
    });
    Ok(pairs.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Few distinct values give many ties and equal vectors.
    fn vector(seed: u32) -> Vector {
        blake3::hash(&seed.to_le_bytes()).as_bytes()[..5]
            .iter()
            .map(|byte| [-9, 4, 13][usize::from(byte % 3)])
            .collect()
    }

    #[test]
    fn a_search_since_an_earlier_one_equals_a_fresh_one() {
        let workers = Workers::new(2).unwrap();
        for (count, gone_every, new_every) in
            [(3, 2, 2), (40, 1, 3), (600, 7, 999), (600, 999, 5), (600, 90, 70)]
        {
            let before: Vec<Vector> = (0..count).map(vector).collect();
            let pairs = nearest_pairs(&before, &workers).unwrap();
            let (mut after, mut numbers) = (Vec::new(), Vec::new());
            for number in 0..count {
                if (number + 1) % new_every == 0 {
                    after.push(vector(count + number));
                    numbers.push(None);
                }
                if (number + 1) % gone_every != 0 {
                    after.push(vector(number));
                    numbers.push(Some(number));
                }
            }
            let since = nearest_since(&after, &EarlierNeighbours { numbers, pairs }, &workers).unwrap();
            assert_eq!(since, nearest_pairs(&after, &workers).unwrap(), "{count}, {gone_every}, {new_every}");
        }
    }
}
