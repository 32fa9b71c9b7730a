//! The int8 product on x86, from one source for both vector widths, with and without VNNI.
//!
//! Without VNNI it relies on the limits in `weights.rs`. Weights outside them give wrong sums, and nothing worse.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::weights::GROUP;

/// Six rows of sums leave just enough registers for the weights, an activation and a product.
const TILE_ROWS: usize = 6;
/// One step multiplies four inputs.
const STEPS: usize = GROUP / 4;

/// Defines a module whose `Panels` multiply by one set of instructions.
///
/// A panel is the weights of `columns` vectors of outputs. `multiply_add` adds the products of bytes to a sum.
/// Where that sum has 16-bit lanes, `widen` adds it to a 32-bit one after each group of inputs.
macro_rules! kernel {
    (
        $name:ident, features: [$($feature:tt),+], vector: $vector:ty, register: $register:ident,
        columns: $columns:literal, splat: $splat:ident, subtract: $subtract:ident,
        multiply_add: |$sum:ident, $inputs:ident, $weights:ident| $multiply_add:expr,
        widen: $widen:expr
    ) => {
        pub mod $name {
            use std::arch::x86_64::*;

            use super::{GROUP, STEPS, TILE_ROWS};
            use crate::math::simd::product::Multiply;

            type Columns = [$vector; $columns];
            const PANEL: usize = size_of::<Columns>() / 4;
            const WIDEN: Option<unsafe fn($vector, $vector) -> $vector> = $widen;

            /// The weights of one panel for one group of inputs.
            struct Block {
                /// Starting a sum from this centres the activations. With VNNI, a panel's first block has it all.
                start: Columns,
                steps: [Columns; STEPS],
            }

            /// Weights in the kernel's order. A value exists only where the CPU has the instructions.
            pub struct Panels {
                blocks: Vec<Block>,
                inputs: usize,
                outputs: usize,
            }

            pub fn is_supported() -> bool {
                $(is_x86_feature_detected!($feature))&&+
            }

            /// Returns `None` when the CPU or the shape does not suit the kernel.
            pub fn pack(weights: &[i8], inputs: usize) -> Option<Box<dyn Multiply>> {
                let outputs = weights.len() / inputs;
                if !(is_supported() && inputs.is_multiple_of(GROUP) && outputs.is_multiple_of(PANEL)) {
                    return None;
                }
                // SAFETY: the instructions were detected above.
                Some(Box::new(Panels { blocks: unsafe { pack_blocks(weights, inputs) }, inputs, outputs }))
            }

            impl Multiply for Panels {
                fn multiply(&self, rows: &[u8], out: &mut [i32]) {
                    // SAFETY: `pack` detected the instructions.
                    unsafe { multiply_tiles(self, rows, out) }
                }
            }

            $(#[target_feature(enable = $feature)])+
            #[inline]
            fn multiply_add($sum: $vector, $inputs: $vector, $weights: $vector) -> $vector {
                let mut sum = $multiply_add;
                // This pins the sum here. Left alone, the compiler reorders the unrolled sums and spills them.
                // SAFETY: the template holds no instruction.
                unsafe {
                    std::arch::asm!("/* {0} */", inout($register) sum, options(nomem, nostack, preserves_flags))
                };
                sum
            }

            $(#[target_feature(enable = $feature)])+
            fn pack_blocks(weights: &[i8], inputs: usize) -> Vec<Block> {
                let mut blocks: Vec<Block> = Vec::with_capacity(weights.len() / (PANEL * GROUP));
                let centre = $splat(i32::from_ne_bytes([128; 4]));
                for panel in weights.chunks_exact(PANEL * inputs) {
                    let first_block = blocks.len();
                    for first in (0..inputs).step_by(GROUP) {
                        let mut quads = [[[0i8; 4]; PANEL]; STEPS];
                        for (output, row) in panel.chunks_exact(inputs).enumerate() {
                            for (step, quad) in quads.iter_mut().zip(row[first..first + GROUP].as_chunks().0) {
                                step[output] = *quad;
                            }
                        }
                        // SAFETY: both types are the same number of plain bytes.
                        let steps = unsafe { std::mem::transmute::<[[[i8; 4]; PANEL]; STEPS], [Columns; STEPS]>(quads) };
                        blocks.push(Block { start: [$splat(0); $columns], steps });
                        let owner = if WIDEN.is_some() { blocks.len() - 1 } else { first_block };
                        for step in steps {
                            for (start, weights) in blocks[owner].start.iter_mut().zip(step) {
                                *start = multiply_add(*start, centre, weights);
                            }
                        }
                    }
                }
                for start in blocks.iter_mut().flat_map(|block| &mut block.start) {
                    *start = $subtract($splat(0), *start);
                }
                blocks
            }

            $(#[target_feature(enable = $feature)])+
            fn multiply_tiles(panels: &Panels, rows: &[u8], out: &mut [i32]) {
                let &Panels { ref blocks, inputs, outputs } = panels;
                for (number, panel) in blocks.chunks_exact(inputs / GROUP).enumerate() {
                    for (rows, out) in rows.chunks(TILE_ROWS * inputs).zip(out.chunks_mut(TILE_ROWS * outputs)) {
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

            $(#[target_feature(enable = $feature)])+
            #[inline(never)]
            fn tile<const ROWS: usize>(panel: &[Block], rows: &[u8], out: &mut [i32], outputs: usize) {
                let inputs = panel.len() * GROUP;
                assert_eq!(rows.len(), ROWS * inputs);
                let mut widened = [[$splat(0); $columns]; ROWS];
                let mut sums = [panel[0].start; ROWS];
                for (group, block) in panel.iter().enumerate() {
                    if WIDEN.is_some() {
                        sums = [block.start; ROWS];
                    }
                    for (step, weights) in block.steps.iter().enumerate() {
                        for (row, sums) in sums.iter_mut().enumerate() {
                            let at = row * inputs + group * GROUP + step * 4;
                            // SAFETY: `at + 4 <= ROWS * inputs`, which is the length asserted above.
                            let quad = $splat(unsafe { rows.as_ptr().add(at).cast::<i32>().read_unaligned() });
                            for column in 0..$columns {
                                sums[column] = multiply_add(sums[column], quad, weights[column]);
                            }
                        }
                    }
                    if let Some(widen) = WIDEN {
                        for (wide, narrow) in widened.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
                            // SAFETY: it needs no instructions beyond this function's.
                            *wide = unsafe { widen(*wide, *narrow) };
                        }
                    }
                }
                for (row, sums) in if WIDEN.is_some() { widened } else { sums }.into_iter().enumerate() {
                    // SAFETY: both types are the same number of plain bytes.
                    let sums = unsafe { std::mem::transmute::<Columns, [i32; PANEL]>(sums) };
                    out[row * outputs..][..PANEL].copy_from_slice(&sums);
                }
            }
        }
    };
}

kernel! {
    avx2, features: ["avx2"], vector: __m256i, register: ymm_reg,
    columns: 2, splat: _mm256_set1_epi32, subtract: _mm256_sub_epi16,
    multiply_add: |sum, inputs, weights| _mm256_add_epi16(sum, _mm256_maddubs_epi16(inputs, weights)),
    widen: Some(super::widen_256)
}

kernel! {
    avx_vnni, features: ["avx2", "avxvnni"], vector: __m256i, register: ymm_reg,
    columns: 2, splat: _mm256_set1_epi32, subtract: _mm256_sub_epi32,
    multiply_add: |sum, inputs, weights| _mm256_dpbusd_avx_epi32(sum, inputs, weights),
    widen: None
}

kernel! {
    avx512, features: ["avx512f", "avx512bw"], vector: __m512i, register: zmm_reg,
    columns: 4, splat: _mm512_set1_epi32, subtract: _mm512_sub_epi16,
    multiply_add: |sum, inputs, weights| _mm512_add_epi16(sum, _mm512_maddubs_epi16(inputs, weights)),
    widen: Some(super::widen_512)
}

kernel! {
    avx512_vnni, features: ["avx512f", "avx512vnni"], vector: __m512i, register: zmm_reg,
    columns: 4, splat: _mm512_set1_epi32, subtract: _mm512_sub_epi32,
    multiply_add: |sum, inputs, weights| _mm512_dpbusd_epi32(sum, inputs, weights),
    widen: None
}

#[target_feature(enable = "avx2")]
#[inline]
fn widen_256(wide: __m256i, narrow: __m256i) -> __m256i {
    _mm256_add_epi32(wide, _mm256_madd_epi16(narrow, _mm256_set1_epi16(1)))
}

#[target_feature(enable = "avx512f,avx512bw")]
#[inline]
fn widen_512(wide: __m512i, narrow: __m512i) -> __m512i {
    _mm512_add_epi32(wide, _mm512_madd_epi16(narrow, _mm512_set1_epi16(1)))
}
