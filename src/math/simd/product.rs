//! The exact integer product of byte rows and packed weights, and the choice of a kernel for it.

use std::sync::LazyLock;

use super::rten;
use crate::error::{Failure, Result};

/// The byte that stands for the middle of a row's range.
pub(super) const CENTRE: u8 = 128;
/// This environment variable names the kernel to use, so that tests can reach each one.
const KERNEL_VARIABLE: &str = "SKILLDB_KERNEL";

/// Weights that are packed for one kernel.
pub trait Multiply: Send + Sync {
    /// Sets `out[row][output]` to the sum of `(rows[row][i] - CENTRE) * weights[output][i]`.
    fn multiply(&self, rows: &[u8], out: &mut [i32]);
}

/// Packs a row of weights for each output, given a row's length. `None` means that the kernel cannot take them.
type Pack = fn(&[i8], usize) -> Option<Box<dyn Multiply>>;

/// One implementation of the product. All of them give the same sums.
pub struct Kernel {
    pub name: &'static str,
    pack: Pack,
}

const RTEN: Kernel = Kernel { name: "rten", pack: |weights, inputs| Some(rten::pack(weights, inputs)) };

/// The fastest comes first.
const KERNELS: &[Kernel] = &[
    #[cfg(target_arch = "x86_64")]
    Kernel { name: "avx512-vnni", pack: super::x86::avx512_vnni::pack },
    #[cfg(target_arch = "x86_64")]
    Kernel { name: "avx-vnni", pack: super::x86::avx_vnni::pack },
    #[cfg(target_arch = "x86_64")]
    Kernel { name: "avx512", pack: super::x86::avx512::pack },
    #[cfg(target_arch = "x86_64")]
    Kernel { name: "avx2", pack: super::x86::avx2::pack },
    RTEN,
];

static CHOSEN: LazyLock<Result<&Kernel, String>> = LazyLock::new(|| {
    let wanted = std::env::var(KERNEL_VARIABLE).unwrap_or_default();
    Kernel::usable().find(|kernel| wanted.is_empty() || kernel.name == wanted).ok_or_else(|| {
        let names: Vec<&str> = Kernel::usable().map(|kernel| kernel.name).collect();
        format!("{KERNEL_VARIABLE} is {wanted:?}, and this processor can run: {}", names.join(", "))
    })
});

impl Kernel {
    /// The kernel that this process uses.
    pub fn chosen() -> Result<&'static Self> {
        CHOSEN.clone().map_err(Failure::invalid)
    }

    /// The kernels that this CPU runs rightly, fastest first.
    pub fn usable() -> impl Iterator<Item = &'static Self> {
        KERNELS.iter().filter(|kernel| kernel.name == RTEN.name || kernel.passes_self_test())
    }

    /// A release has not met every CPU that it will run on, so each kernel proves itself on a small product.
    fn passes_self_test(&self) -> bool {
        const SIZE: usize = 64;
        let weights: Vec<i8> = (0..SIZE * SIZE).map(|at| (at * 7 % 31) as i8 - 15).collect();
        let rows: Vec<u8> = (0..7 * SIZE).map(|at| (at * 37) as u8).collect();
        let Some(packed) = (self.pack)(&weights, SIZE) else { return false };
        let mut sums = vec![0; rows.len()];
        packed.multiply(&rows, &mut sums);
        sums == plain_product(&weights, &rows, SIZE)
    }

    /// `weights` holds one row of `inputs` values for each output.
    pub(super) fn pack(&self, weights: &[i8], inputs: usize) -> Box<dyn Multiply> {
        (self.pack)(weights, inputs).unwrap_or_else(|| rten::pack(weights, inputs))
    }

    /// Runs work that makes many products, on the thread that suits this kernel.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        if self.name == RTEN.name { rten::on_one_thread(work) } else { work() }
    }
}

fn plain_product(weights: &[i8], rows: &[u8], inputs: usize) -> Vec<i32> {
    let dot = |row: &[u8], weights: &[i8]| {
        row.iter().zip(weights).map(|(&a, &w)| (i32::from(a) - i32::from(CENTRE)) * i32::from(w)).sum()
    };
    rows.chunks(inputs).flat_map(|row| weights.chunks(inputs).map(move |weights| dot(row, weights))).collect()
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;
    use crate::math::simd::quantise_weight_row;

    fn noise(count: usize) -> impl Iterator<Item = u8> {
        (0..count).map(|at| blake3::hash(&at.to_le_bytes()).as_bytes()[0])
    }

    fn quantised(weights: &[f32], inputs: usize) -> Vec<i8> {
        let mut out = vec![0; weights.len()];
        for (row, out) in weights.chunks(inputs).zip(out.chunks_mut(inputs)) {
            quantise_weight_row(row, out);
        }
        out
    }

    fn assert_exact(weights: &[i8], rows: &[u8], inputs: usize) {
        let expected = plain_product(weights, rows, inputs);
        for kernel in KERNELS {
            let mut out = vec![7; expected.len()];
            kernel.pack(weights, inputs).multiply(rows, &mut out);
            assert_eq!(out, expected, "{}", kernel.name);
        }
    }

    #[test]
    fn every_kernel_equals_the_plain_sum() {
        for (inputs, outputs) in [(32, 16), (384, 128), (1536, 64), (40, 10)] {
            let weights: Vec<f32> = noise(inputs * outputs).map(|b| f32::from(b) - 127.0).collect();
            let weights = quantised(&weights, inputs);
            for rows in 1..=13 {
                assert_exact(&weights, &noise(rows * inputs).collect::<Vec<_>>(), inputs);
            }
        }
    }

    #[test]
    fn extreme_inputs_do_not_overflow() {
        let shapes: [fn(usize) -> f32; 4] = [
            |_| 1.0,
            |at| if at % 32 < 2 { 1.0 } else { 0.0 },
            |at| if at % 32 == 5 { 1.0 } else { 0.0 },
            |at| if at % 2 == 0 { 1.0 } else { -1.0 },
        ];
        for (shape, sign) in shapes.iter().flat_map(|shape| [(shape, 1.0), (shape, -1.0)]) {
            let weights: Vec<f32> = (0..64 * 64).map(|at| sign * shape(at)).collect();
            let alternating = (0..64).map(|at| if at % 2 == 0 { 255 } else { 0 });
            let rows: Vec<u8> = [0; 64].into_iter().chain([255; 64]).chain(alternating).collect();
            assert_exact(&quantised(&weights, 64), &rows, 64);
        }
    }

    /// `scripts/benchmark.py` reads what this prints: each kernel's median over interleaved trials.
    #[test]
    #[ignore = "a benchmark"]
    fn kernel_speed() {
        const REPEATS: usize = 20;
        let weights = vec![1; 1536 * 384];
        let rows = vec![1; 48 * 384];
        let mut out = vec![0; 48 * 1536];
        let mut trials: Vec<_> =
            Kernel::usable().map(|kernel| (kernel.name, kernel.pack(&weights, 384), Vec::new())).collect();
        rten::on_one_thread(|| {
            for _ in 0..201 {
                for (_, packed, speeds) in &mut trials {
                    let start = Instant::now();
                    (0..REPEATS).for_each(|_| packed.multiply(&rows, &mut out));
                    speeds.push(
                        (REPEATS * 2 * 48 * weights.len()) as f64 / start.elapsed().as_secs_f64() / 1e9,
                    );
                }
            }
        });
        for (name, _, mut speeds) in trials {
            speeds.sort_by(f64::total_cmp);
            println!("{name}: {:.0} GOP/s", speeds[speeds.len() / 2]);
        }
    }
}
