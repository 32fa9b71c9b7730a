//! Each card's nearest neighbours, exactly, by blocks of one large matrix product.

use candle_core::{Device, Result, Tensor};

use super::NEIGHBOURS;
use crate::math::{Vector, Workers, keep_first};

/// Cards a side in one block of the product.
const BLOCK: usize = 512;

/// Each vector's number with those of its nearest others, nearest first.
pub fn nearest_pairs(vectors: &[Vector], workers: &Workers) -> crate::error::Result<Vec<(u32, u32)>> {
    multiply(vectors, workers)
        .map_err(|cause| crate::error::Failure::invalid(format!("could not compare vectors: {cause}")))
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

fn multiply(cards: &[Vector], workers: &Workers) -> Result<Vec<(u32, u32)>> {
    let scales: Vec<f32> = cards.iter().map(inverse_length).collect();
    let numbers: Vec<usize> = (0..cards.len().div_ceil(BLOCK)).collect();
    let found = workers.map(&numbers, |&number| block_neighbours(number, cards, &scales));
    Ok(found.into_iter().collect::<Result<Vec<_>>>()?.concat())
}

/// Whole numbers this small add up exactly as floats, so no CPU ranks them differently.
fn as_floats(block: &[Vector]) -> Result<Tensor> {
    let values: Vec<f32> = block.concat().into_iter().map(f32::from).collect();
    Tensor::from_vec(values, (block.len(), ()), &Device::Cpu)
}

/// Each block is widened as it is needed, since all of them as floats would take four times the cards' memory.
fn block_neighbours(number: usize, cards: &[Vector], scales: &[f32]) -> Result<Vec<(u32, u32)>> {
    let own = as_floats(&cards[number * BLOCK..cards.len().min((number + 1) * BLOCK)])?;
    // One place more, since a card is its own nearest.
    let mut nearest = vec![[(f32::MIN, u32::MAX); NEIGHBOURS + 1]; own.dim(0)?];
    for ((block, scales), first) in cards.chunks(BLOCK).zip(scales.chunks(BLOCK)).zip((0..).step_by(BLOCK)) {
        let products: Vec<f32> = own.matmul(&as_floats(block)?.t()?)?.flatten_all()?.to_vec1()?;
        for (row, nearest) in products.chunks(scales.len()).zip(&mut nearest) {
            for ((product, scale), other) in row.iter().zip(scales).zip(first..) {
                let closeness = product * scale;
                if closeness > nearest[NEIGHBOURS].0 {
                    let place = nearest.partition_point(|&(known, _)| known >= closeness);
                    nearest[place..].rotate_right(1);
                    nearest[place] = (closeness, other);
                }
            }
        }
    }
    let pairs = nearest.into_iter().zip((number * BLOCK) as u32..).flat_map(|(nearest, skill)| {
        let others = nearest.into_iter().filter(move |&(_, other)| other != skill && other != u32::MAX);
        others.take(NEIGHBOURS).map(move |(_, other)| (skill, other))
    });
    Ok(pairs.collect())
}
