//! The int8 product for x86 CPUs that have AVX2 but not AVX-512 VNNI.
//!
//! It relies on the limits in `weights.rs`. Weights outside them give wrong sums, nothing worse.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::weights::GROUP;

/// Outputs in a panel: two vectors of eight.
const PANEL: usize = 16;
/// Six rows of two sums, two weight vectors, an activation and a product fill the 16 registers.
const TILE_ROWS: usize = 6;
const STEPS: usize = GROUP / 4;

/// The weights of 16 outputs for one group of inputs.
#[derive(Clone, Copy)]
struct Block {
    /// -128 times each lane's weights. Starting from it centres the activations.
    start: [__m256i; 2],
    steps: [[__m256i; 2]; STEPS],
}

/// Weights in the kernel's order. A value exists only where the CPU has AVX2.
pub(super) struct Panels {
    blocks: Vec<Block>,
    inputs: usize,
    outputs: usize,
}

impl Panels {
    /// `None` when the CPU or the shape does not suit the kernel.
    pub(super) fn pack(weights: &[i8], inputs: usize) -> Option<Self> {
        let outputs = weights.len() / inputs;
        let suits = inputs.is_multiple_of(GROUP) && outputs.is_multiple_of(PANEL);
        // SAFETY: AVX2 is detected first.
        (suits && is_x86_feature_detected!("avx2")).then(|| Self {
            blocks: unsafe { pack(weights, inputs) },
            inputs,
            outputs,
        })
    }

    pub(super) fn multiply(&self, rows: &[u8], out: &mut [i32]) {
        // SAFETY: `pack` detected AVX2.
        unsafe { self.multiply_tiles(rows, out) }
    }

    #[target_feature(enable = "avx2")]
    fn multiply_tiles(&self, rows: &[u8], out: &mut [i32]) {
        let (inputs, outputs) = (self.inputs, self.outputs);
        for (number, panel) in self.blocks.chunks_exact(inputs / GROUP).enumerate() {
            let tiles = rows.chunks(TILE_ROWS * inputs).zip(out.chunks_mut(TILE_ROWS * outputs));
            for (rows, out) in tiles {
                let out = &mut out[number * PANEL..];
                match rows.len() / inputs {
                    1 => tile::<1>(panel, rows, out, outputs),
                    2 => tile::<2>(panel, rows, out, outputs),
                    3 => tile::<3>(panel, rows, out, outputs),
                    4 => tile::<4>(panel, rows, out, outputs),
                    5 => tile::<5>(panel, rows, out, outputs),
                    _ => tile::<TILE_ROWS>(panel, rows, out, outputs),
                }
            }
        }
    }
}

#[target_feature(enable = "avx2")]
fn pack(weights: &[i8], inputs: usize) -> Vec<Block> {
    let mut blocks = Vec::with_capacity(weights.len() / (PANEL * GROUP));
    let centre = _mm256_set1_epi8(i8::MIN);
    for panel in weights.chunks_exact(PANEL * inputs) {
        for first in (0..inputs).step_by(GROUP) {
            let mut quads = [[[0i8; 4]; PANEL]; STEPS];
            for (output, row) in panel.chunks_exact(inputs).enumerate() {
                let (group, _) = row[first..first + GROUP].as_chunks::<4>();
                for (step, quad) in quads.iter_mut().zip(group) {
                    step[output] = *quad;
                }
            }
            let steps: [[__m256i; 2]; STEPS] = bytemuck::cast(quads);
            let mut start = [_mm256_setzero_si256(); 2];
            for step in &steps {
                for (sum, &half) in start.iter_mut().zip(step) {
                    *sum = _mm256_sub_epi16(*sum, _mm256_maddubs_epi16(centre, half));
                }
            }
            blocks.push(Block { start, steps });
        }
    }
    blocks
}

#[target_feature(enable = "avx2")]
#[inline(never)]
fn tile<const ROWS: usize>(panel: &[Block], rows: &[u8], out: &mut [i32], outputs: usize) {
    let inputs = panel.len() * GROUP;
    assert_eq!(rows.len(), ROWS * inputs);
    let ones = _mm256_set1_epi16(1);
    let mut wide = [[_mm256_setzero_si256(); 2]; ROWS];
    for (group, block) in panel.iter().enumerate() {
        let mut narrow = [block.start; ROWS];
        for (step, weights) in block.steps.iter().enumerate() {
            for (row, sums) in narrow.iter_mut().enumerate() {
                let at = row * inputs + group * GROUP + step * 4;
                // SAFETY: `at + 4 <= ROWS * inputs`, which is asserted above.
                let quad = unsafe { rows.as_ptr().add(at).cast::<i32>().read_unaligned() };
                let quad = _mm256_set1_epi32(quad);
                sums[0] = pinned(_mm256_add_epi16(sums[0], _mm256_maddubs_epi16(quad, weights[0])));
                sums[1] = pinned(_mm256_add_epi16(sums[1], _mm256_maddubs_epi16(quad, weights[1])));
            }
        }
        for (wide, narrow) in wide.iter_mut().zip(narrow) {
            wide[0] = _mm256_add_epi32(wide[0], _mm256_madd_epi16(narrow[0], ones));
            wide[1] = _mm256_add_epi32(wide[1], _mm256_madd_epi16(narrow[1], ones));
        }
    }
    for (row, sums) in wide.into_iter().enumerate() {
        let sums: [i32; PANEL] = bytemuck::cast(sums);
        out[row * outputs..][..PANEL].copy_from_slice(&sums);
    }
}

/// The same value, computed here and now. Left to itself the compiler reorders the unrolled sums and spills them.
#[target_feature(enable = "avx2")]
#[inline]
fn pinned(mut value: __m256i) -> __m256i {
    // SAFETY: it holds no instruction.
    unsafe { std::arch::asm!("/* {0} */", inout(ymm_reg) value, options(nomem, nostack, preserves_flags)) };
    value
}

#[cfg(test)]
pub(super) const PEAK_OPERATIONS: usize = 240 * 64;

/// The kernel's multiply and add, on registers alone: what no int8 product on this CPU can beat.
#[cfg(test)]
pub(super) fn run_at_peak() {
    assert!(is_x86_feature_detected!("avx2"));
    // SAFETY: AVX2 is detected, and only registers that any call may change are written.
    unsafe {
        std::arch::asm!(
            ".rept 60",
            ".irp sum, 2, 3, 4, 5",
            "vpmaddubsw ymm1, ymm0, ymm0",
            r"vpaddw ymm\sum, ymm\sum, ymm1",
            ".endr",
            ".endr",
            "vzeroupper",
            clobber_abi("C"),
            options(nomem, nostack),
        );
    }
}
