//! A linear layer with int8 weights: quantise each row, multiply, scale back.

use rten_simd::ops::{BitOps, FloatOps, NarrowSaturate, NumOps};
use rten_simd::{Isa, Simd, SimdOp};

use super::product::{CENTRE, Kernel, Multiply};

pub struct Linear {
    weights: Box<dyn Multiply>,
    /// Multiplies each input first, evening out the channels that are always large.
    input_scales: Vec<f32>,
    output_scales: Vec<f32>,
    /// The sum of each output's weights, which restores a row's midpoint.
    weight_sums: Vec<f32>,
    bias: Vec<f32>,
}

/// Working space, kept between calls so that a layer allocates nothing.
#[derive(Default)]
pub struct QuantisedRows {
    bytes: Vec<u8>,
    /// Each row's step and midpoint.
    ranges: Vec<(f32, f32)>,
}

impl Linear {
    /// `weights` holds a row from `quantise_weight_row` for each output.
    pub fn new(
        kernel: &Kernel,
        weights: &[i8],
        input_scales: Vec<f32>,
        output_scales: Vec<f32>,
        bias: Vec<f32>,
    ) -> Self {
        let inputs = input_scales.len();
        assert_eq!((weights.len(), bias.len()), (inputs * bias.len(), output_scales.len()));
        let weights = kernel.pack(weights, inputs);
        let mut sums = vec![0; bias.len()];
        weights.multiply(&vec![CENTRE + 1; inputs], &mut sums);
        let weight_sums = sums.into_iter().map(|sum| sum as f32).collect();
        Self { weights, input_scales, output_scales, weight_sums, bias }
    }

    /// Maps each row of `input` to a row of `output`. A row's result depends on that row alone.
    pub fn forward(&self, input: &[f32], output: &mut [f32], space: &mut QuantisedRows) {
        assert_eq!(input.len() / self.input_scales.len() * self.bias.len(), output.len());
        space.bytes.resize(input.len(), 0);
        space.ranges.clear();
        Quantise { input, scales: &self.input_scales, space }.dispatch();
        self.weights.multiply(&space.bytes, bytemuck::cast_slice_mut(output));
        Rescale { layer: self, ranges: &space.ranges, output }.dispatch();
    }
}

struct Quantise<'a> {
    input: &'a [f32],
    scales: &'a [f32],
    space: &'a mut QuantisedRows,
}

impl SimdOp for Quantise<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let (ops, width) = (isa.f32(), self.scales.len());
        // Four float vectors narrow into one of bytes.
        let stride = 4 * ops.len();
        let tail = width - width % stride;
        for (row, bytes) in self.input.chunks_exact(width).zip(self.space.bytes.chunks_exact_mut(width)) {
            let blocks = || row.chunks_exact(stride).zip(self.scales.chunks_exact(stride));
            let rest = || row[tail..].iter().zip(&self.scales[tail..]).map(|(x, scale)| x * scale);

            let (mut low, mut high) = ([ops.zero(); 4], [ops.zero(); 4]);
            for (values, scales) in blocks() {
                let (values, scales) = (ops.load_many::<4>(values), ops.load_many::<4>(scales));
                for at in 0..4 {
                    let value = ops.mul(values[at], scales[at]);
                    (low[at], high[at]) = (ops.min(low[at], value), ops.max(high[at], value));
                }
            }
            let low = ops.min(ops.min(low[0], low[1]), ops.min(low[2], low[3])).to_array();
            let high = ops.max(ops.max(high[0], high[1]), ops.max(high[2], high[3])).to_array();
            let low = low.into_iter().chain(rest()).fold(0.0, |a, b| if b < a { b } else { a });
            let high = high.into_iter().chain(rest()).fold(0.0, |a, b| if b > a { b } else { a });
            let step = ((high - low) / 255.0).max(1e-20);
            self.space.ranges.push((step, low + step * f32::from(CENTRE)));

            let (gain, shift) = (ops.splat(1.0 / step), ops.splat(-low / step));
            for ((values, scales), bytes) in blocks().zip(bytes.chunks_exact_mut(stride)) {
                let (values, scales) = (ops.load_many::<4>(values), ops.load_many::<4>(scales));
                let mut levels = [isa.i32().zero(); 4];
                for at in 0..4 {
                    levels[at] = ops.to_int_round(ops.mul_add(ops.mul(values[at], scales[at]), gain, shift));
                }
                let first = isa.i32().narrow_saturate(levels[0], levels[1]);
                let second = isa.i32().narrow_saturate(levels[2], levels[3]);
                isa.u8().store(isa.i16().narrow_saturate(first, second), bytes);
            }
            for (byte, value) in bytes[tail..].iter_mut().zip(rest()) {
                *byte = ((value - low) / step).round() as u8;
            }
        }
    }
}

/// Turns the integer sums in `output` into floats, in place.
struct Rescale<'a> {
    layer: &'a Linear,
    ranges: &'a [(f32, f32)],
    output: &'a mut [f32],
}

impl SimdOp for Rescale<'_> {
    type Output = ();

    // Plain loops: dispatching is enough for the compiler to vectorise them.
    #[inline(always)]
    fn eval<I: Isa>(self, _: I) {
        let Linear { output_scales, weight_sums, bias, .. } = self.layer;
        for (row, &(step, midpoint)) in self.output.chunks_exact_mut(bias.len()).zip(self.ranges) {
            for (((value, scale), weight_sum), bias) in
                row.iter_mut().zip(output_scales).zip(weight_sums).zip(bias)
            {
                let sum = value.to_bits().cast_signed() as f32;
                *value = (sum * step + midpoint * weight_sum) * scale + bias;
            }
        }
    }
}
