//! The steps between the matrix products: layer normalisation and GELU.

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};

pub struct LayerNorm {
    pub weight: Vec<f32>,
    pub bias: Vec<f32>,
    pub epsilon: f32,
}

impl LayerNorm {
    /// Adds `residual` to `rows`, then normalises each row.
    pub fn add_and_apply(&self, rows: &mut [f32], residual: &[f32]) {
        let width = self.weight.len();
        for (row, residual) in rows.chunks_exact_mut(width).zip(residual.chunks_exact(width)) {
            row.iter_mut().zip(residual).for_each(|(value, residual)| *value += residual);
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.weight),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

/// GELU to within 0.0005, far below one step of the int8 rounding that follows it.
pub fn gelu(values: &mut [f32]) {
    PolynomialGelu.map_mut(values);
}

struct PolynomialGelu;

/// Beyond this the normal distribution function counts as 0 or 1.
const GELU_RANGE: f32 = 3.9;
/// A least-squares fit of `(cdf(x) - 0.5) / x` in powers of x squared, highest first.
const GELU_TERMS: [f32; 7] =
    [2.660155e-8, -1.786592e-6, 5.154165e-5, -8.4731594e-4, 8.926708e-3, -6.4896606e-2, 3.9810467e-1];

impl SimdUnaryOp<f32> for PolynomialGelu {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        let ops = isa.f32();
        let floored = ops.max(x, ops.splat(-GELU_RANGE));
        let clamped = ops.min(floored, ops.splat(GELU_RANGE));
        let square = ops.mul(clamped, clamped);
        let mut slope = ops.splat(GELU_TERMS[0]);
        for &term in &GELU_TERMS[1..] {
            slope = ops.mul_add(slope, square, ops.splat(term));
        }
        ops.mul(floored, ops.mul_add(slope, clamped, ops.splat(0.5)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gelu_is_close_to_the_exact_function() {
        let mut exact: Vec<f32> = (-3000..3000).map(|step| step as f32 / 100.0).collect();
        let mut fast = exact.clone();
        rten_vecmath::Gelu {}.map_mut(&mut exact);
        gelu(&mut fast);
        let worst = exact.iter().zip(&fast).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(worst < 0.0005, "{worst}");
    }
}
