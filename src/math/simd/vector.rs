//! Comparing one stored vector with many.

use rten_simd::{Isa, SimdOp};

pub fn cosine(a: &[i8], b: &[i8]) -> f32 {
    let mut out = Vec::with_capacity(1);
    cosines(a, b, &mut out);
    out.pop().unwrap_or(0.0)
}

/// Appends the cosine of `query` with each of the vectors that lie end to end in `vectors`.
pub fn cosines(query: &[i8], vectors: &[i8], out: &mut Vec<f32>) {
    Cosines { query, vectors, out }.dispatch();
}

/// Appends the number of bits in which `query` differs from each sketch in `sketches`.
/// A sketch is a whole number of 8-byte words.
pub fn hamming_distances(query: &[u8], sketches: &[u8], out: &mut Vec<u16>) {
    Hamming { query, sketches, out }.dispatch();
}

struct Cosines<'a> {
    query: &'a [i8],
    vectors: &'a [i8],
    out: &'a mut Vec<f32>,
}

impl SimdOp for Cosines<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) {
        let query: Vec<i16> = self.query.iter().map(|&value| i16::from(value)).collect();
        let query_square: f32 = query.iter().map(|&value| i32::from(value).pow(2)).sum::<i32>() as f32;
        for vector in self.vectors.chunks_exact(query.len()) {
            let (mut dot, mut square) = (0i32, 0i32);
            for (&a, &b) in query.iter().zip(vector) {
                dot = dot.wrapping_add(i32::from(a).wrapping_mul(i32::from(b)));
                square = square.wrapping_add(i32::from(b).wrapping_mul(i32::from(b)));
            }
            self.out.push((dot as f32 / (query_square * square as f32).sqrt().max(1.0)).min(1.0));
        }
    }
}

struct Hamming<'a> {
    query: &'a [u8],
    sketches: &'a [u8],
    out: &'a mut Vec<u16>,
}

impl SimdOp for Hamming<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) {
        let (query, _) = self.query.as_chunks::<8>();
        for sketch in self.sketches.chunks_exact(self.query.len()) {
            let mut differing = 0;
            for (a, b) in query.iter().zip(sketch.as_chunks::<8>().0) {
                differing += (u64::from_ne_bytes(*a) ^ u64::from_ne_bytes(*b)).count_ones();
            }
            self.out.push(differing as u16);
        }
    }
}
