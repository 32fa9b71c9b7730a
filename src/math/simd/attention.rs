//! Self-attention over one text, with no padding and no mask.
//!
//! A head's matrices are too small to repay a general routine's packing, so a tile of queries
//! goes from scores through softmax to context while it is still in the first-level cache.
#![allow(unsafe_code)]

use rten_simd::ops::{BitOps, FloatOps, IntOps, NumOps};
use rten_simd::{Isa, Simd, SimdOp};

/// Queries in a tile: twelve sums of two vectors a row fit every CPU's registers.
const TILE: usize = 6;

/// Working space, kept between calls.
#[derive(Default)]
pub struct Attention {
    queries: Vec<f32>,
    keys: Vec<f32>,
    values: Vec<f32>,
    scores: Vec<f32>,
    mixed: Vec<f32>,
}

impl Attention {
    /// Each row of `qkv` is a token's query, key and value, `width` numbers each.
    pub fn apply(&mut self, qkv: &[f32], width: usize, heads: usize, context: &mut [f32]) {
        Heads { space: self, qkv, width, heads, context }.dispatch();
    }
}

struct Heads<'a> {
    space: &'a mut Attention,
    qkv: &'a [f32],
    width: usize,
    heads: usize,
    context: &'a mut [f32],
}

impl SimdOp for Heads<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Self { space, qkv, width, heads, context } = self;
        let strip = 2 * isa.f32().len();
        let (tokens, size) = (context.len() / width, width / heads);
        let (padded_tokens, padded_size) = (tokens.next_multiple_of(strip), size.next_multiple_of(strip));
        let queries = zeroed(&mut space.queries, tokens.next_multiple_of(TILE) * size);
        let keys = zeroed(&mut space.keys, padded_tokens * size);
        let values = zeroed(&mut space.values, tokens * padded_size);
        let scores = zeroed(&mut space.scores, TILE * padded_tokens);
        let mixed = zeroed(&mut space.mixed, TILE * padded_size);
        // The softmax is taken in base 2.
        let scale = std::f32::consts::LOG2_E / (size as f32).sqrt();

        for head in (0..width).step_by(size) {
            for (token, row) in qkv.chunks_exact(3 * width).enumerate() {
                for (query, value) in queries[token * size..].iter_mut().zip(&row[head..][..size]) {
                    *query = value * scale;
                }
                let column = &mut keys[token / strip * strip * size..][..strip * size];
                for (slot, key) in column.chunks_exact_mut(strip).zip(&row[width + head..]) {
                    slot[token % strip] = *key;
                }
                values[token * padded_size..][..size].copy_from_slice(&row[2 * width + head..][..size]);
            }
            for (queries, out) in queries.chunks_exact(TILE * size).zip(context.chunks_mut(TILE * width)) {
                for (number, keys) in keys.chunks_exact(strip * size).enumerate() {
                    let scores = &mut scores[number * strip..];
                    multiply_strip(isa, (queries, size), (keys, strip), size, (scores, padded_tokens));
                }
                let mut totals = [0.0; TILE];
                for (row, total) in scores.chunks_exact_mut(padded_tokens).zip(&mut totals) {
                    row[tokens..].fill(f32::MIN);
                    *total = exponentiate(isa, row);
                }
                for first in (0..padded_size).step_by(strip) {
                    let (values, mixed) = (&values[first..], &mut mixed[first..]);
                    multiply_strip(
                        isa,
                        (scores, padded_tokens),
                        (values, padded_size),
                        tokens,
                        (mixed, padded_size),
                    );
                }
                for ((out, mixed), total) in
                    out.chunks_exact_mut(width).zip(mixed.chunks_exact(padded_size)).zip(totals)
                {
                    let share = total.recip();
                    out[head..][..size].iter_mut().zip(mixed).for_each(|(out, mixed)| *out = mixed * share);
                }
            }
        }
    }
}

fn zeroed(space: &mut Vec<f32>, len: usize) -> &mut [f32] {
    let values = super::sized(space, len);
    values.fill(0.0);
    values
}

/// `TILE` rows of `a` times the first two vectors' worth of columns of `b`. Each matrix comes with its row stride.
#[inline(always)]
fn multiply_strip<I: Isa>(
    isa: I,
    (a, a_stride): (&[f32], usize),
    (b, b_stride): (&[f32], usize),
    depth: usize,
    (out, out_stride): (&mut [f32], usize),
) {
    let ops = isa.f32();
    let lanes = ops.len();
    assert!(
        depth > 0
            && a.len() >= (TILE - 1) * a_stride + depth
            && b.len() >= (depth - 1) * b_stride + 2 * lanes
    );
    let mut sums = [[ops.zero(); 2]; TILE];
    for step in 0..depth {
        // SAFETY: the assertion covers the last step of `b`.
        let (left, right) = unsafe {
            let row = b.as_ptr().add(step * b_stride);
            (ops.load_ptr(row), ops.load_ptr(row.add(lanes)))
        };
        for (row, sums) in sums.iter_mut().enumerate() {
            // SAFETY: the assertion covers the last step of the last row of `a`.
            let factor = ops.splat(unsafe { *a.get_unchecked(row * a_stride + step) });
            *sums = [ops.mul_add(factor, left, sums[0]), ops.mul_add(factor, right, sums[1])];
        }
    }
    for (row, [left, right]) in sums.into_iter().enumerate() {
        let out = &mut out[row * out_stride..][..2 * lanes];
        ops.store(left, out);
        ops.store(right, &mut out[lanes..]);
    }
}

/// Replaces each score by 2 to the power of its distance below the highest, and returns their sum.
#[inline(always)]
fn exponentiate<I: Isa>(isa: I, scores: &mut [f32]) -> f32 {
    /// 2^x on -0.5..0.5 to within 0.02%, highest power first.
    const TERMS: [f32; 4] = [0.055028, 0.242261, 0.693253, 0.999951];
    /// Weights below 2^-60 change nothing, and far smaller ones would be slow subnormal numbers.
    const FLOOR: f32 = -60.0;
    let (ops, ints) = (isa.f32(), isa.i32());
    let mut highest = ops.splat(f32::MIN);
    for scores in scores.chunks_exact(ops.len()) {
        highest = ops.max(highest, ops.load(scores));
    }
    let highest = ops.splat(highest.to_array().into_iter().fold(f32::MIN, |a, b| if b > a { b } else { a }));
    let mut total = ops.zero();
    for scores in scores.chunks_exact_mut(ops.len()) {
        let power = ops.max(ops.sub(ops.load(scores), highest), ops.splat(FLOOR));
        let fraction = ops.sub(power, ops.round_ties_even(power));
        let mut value = ops.splat(TERMS[0]);
        for &term in &TERMS[1..] {
            value = ops.mul_add(value, fraction, ops.splat(term));
        }
        let exponent = ints.shift_left::<23>(ops.to_int_round(power));
        let value: I::F32 = ints.add(value.reinterpret_cast(), exponent).reinterpret_cast();
        total = ops.add(total, value);
        ops.store(value, scores);
    }
    ops.sum(total)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_the_textbook_formula() {
        for (tokens, width, heads) in [(1, 64, 2), (7, 24, 2), (45, 64, 2)] {
            let size = width / heads;
            let qkv: Vec<f32> = (0..tokens * 3 * width).map(|at| (at as f32 * 0.37).sin() * 2.0).collect();
            let mut context = vec![0.0; tokens * width];
            Attention::default().apply(&qkv, width, heads, &mut context);
            for (at, got) in context.into_iter().enumerate() {
                let (token, column) = (at / width, at % width);
                let head = column / size * size;
                let query = &qkv[token * 3 * width + head..][..size];
                let (mut total, mut mixed) = (0.0, 0.0);
                for row in qkv.chunks(3 * width) {
                    let score: f32 = query.iter().zip(&row[width + head..]).map(|(q, k)| q * k).sum();
                    let weight = (score / (size as f32).sqrt()).exp();
                    total += weight;
                    mixed += weight * row[2 * width + column];
                }
                assert!((got - mixed / total).abs() < 1e-3, "{got} against {}", mixed / total);
            }
        }
    }
}
