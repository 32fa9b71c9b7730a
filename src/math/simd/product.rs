//! The exact integer product of byte rows and packed weights, by the best kernel for this CPU.

use rayon::{ThreadPool, ThreadPoolBuilder};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_tensor::NdTensorView;

/// The byte that stands for the middle of a row's range.
pub(super) const CENTRE: u8 = 128;

thread_local! {
    static GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
    static ONE_THREAD: Option<ThreadPool> = ThreadPoolBuilder::new().num_threads(1).build().ok();
}

/// rten spreads its work over the current rayon pool. That is slower for matrices this small,
/// and never ends if the pool's threads are all waiting for the model to load.
fn with_gemm<T: Send>(work: impl FnOnce(&GemmExecutor<u8, i8, i32>) -> T + Send) -> T {
    if rayon::current_thread_index().is_some() && rayon::current_num_threads() == 1 {
        return GEMM.with(work);
    }
    ONE_THREAD.with(|pool| match pool {
        Some(pool) => pool.install(|| GEMM.with(work)),
        None => GEMM.with(work),
    })
}

pub(super) enum PackedWeights {
    #[cfg(target_arch = "x86_64")]
    Avx2(super::avx2::Panels),
    /// rten's kernels: AVX-512 VNNI, the Arm dot products, or plain code.
    Rten(PackedBMatrix<i8>),
}

impl PackedWeights {
    /// `weights` holds one row of `inputs` values for each output.
    pub(super) fn new(weights: &[i8], inputs: usize) -> Self {
        #[cfg(target_arch = "x86_64")]
        if !(is_x86_feature_detected!("avx512vnni") && rten_simd::is_avx512_supported())
            && let Some(panels) = super::avx2::Panels::pack(weights, inputs)
        {
            return Self::Avx2(panels);
        }
        Self::for_rten(weights, inputs)
    }

    fn for_rten(weights: &[i8], inputs: usize) -> Self {
        let matrix = NdTensorView::from_data([weights.len() / inputs, inputs], weights);
        Self::Rten(with_gemm(|gemm| gemm.prepack_b(matrix.transposed())))
    }

    /// Sets `out[row][output]` to the sum of `(rows[row][i] - CENTRE) * weights[output][i]`.
    pub(super) fn multiply(&self, rows: &[u8], out: &mut [i32]) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(panels) => panels.multiply(rows, out),
            Self::Rten(packed) => {
                let inputs = GemmInputB::Packed(packed).rows();
                let zero_point = vec![CENTRE; rows.len() / inputs];
                let rows = NdTensorView::from_data([zero_point.len(), inputs], rows);
                let a_quant = Some(QuantParams { zero_point: &zero_point });
                let options = GemmOptions { a_quant, ..Default::default() };
                let (a, b) = (GemmInputA::Unpacked(rows), GemmInputB::Packed(packed));
                with_gemm(|gemm| gemm.gemm(out, a, b, options)).expect("the layer fixes the shapes");
            }
        }
    }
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
        let dot = |row: &[u8], weights: &[i8]| -> i32 {
            row.iter().zip(weights).map(|(&a, &w)| (i32::from(a) - 128) * i32::from(w)).sum()
        };
        let expected: Vec<i32> = rows
            .chunks(inputs)
            .flat_map(|row| weights.chunks(inputs).map(move |weights| dot(row, weights)))
            .collect();
        for packed in [PackedWeights::new(weights, inputs), PackedWeights::for_rten(weights, inputs)] {
            let mut out = vec![7; expected.len()];
            packed.multiply(rows, &mut out);
            assert_eq!(out, expected);
        }
    }

    #[test]
    fn every_kernel_equals_the_plain_sum() {
        for (inputs, outputs) in [(32, 16), (384, 48), (1536, 32), (40, 10)] {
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
            let weights: Vec<f32> = (0..64 * 16).map(|at| sign * shape(at)).collect();
            let alternating = (0..64).map(|at| if at % 2 == 0 { 255 } else { 0 });
            let rows: Vec<u8> = [0; 64].into_iter().chain([255; 64]).chain(alternating).collect();
            assert_exact(&quantised(&weights, 64), &rows, 64);
        }
    }

    /// Billions of operations a second on one core, in a few milliseconds' worth of `work`.
    fn speed(operations: usize, work: impl Fn()) -> f64 {
        let (start, times) = (Instant::now(), (1 << 30) / operations);
        (0..times).for_each(|_| work());
        (times * operations) as f64 / start.elapsed().as_secs_f64() / 1e9
    }

    /// `scripts/benchmark.py` reads what this prints: medians of interleaved trials.
    #[test]
    #[ignore = "a benchmark"]
    fn kernel_speed() {
        let (inputs, outputs) = (384, 1536);
        let (weights, rows) = (vec![1; inputs * outputs], vec![1; 48 * inputs]);
        let product = |packed: &PackedWeights| {
            let out = std::sync::Mutex::new(vec![0; 48 * outputs]);
            speed(2 * rows.len() * outputs, || packed.multiply(&rows, &mut out.lock().unwrap()))
        };
        let (chosen, rten) =
            (PackedWeights::new(&weights, inputs), PackedWeights::for_rten(&weights, inputs));
        let mut trials = std::collections::BTreeMap::<&str, Vec<f64>>::new();
        rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
            for _ in 0..201 {
                let mut record = |name, speed| trials.entry(name).or_default().push(speed);
                record("kernel", product(&chosen));
                record("rten", product(&rten));
                #[cfg(target_arch = "x86_64")]
                if matches!(chosen, PackedWeights::Avx2(_)) {
                    record(
                        "peak",
                        speed(crate::math::simd::avx2::PEAK_OPERATIONS, crate::math::simd::avx2::run_at_peak),
                    );
                }
            }
        });
        for (name, mut speeds) in trials {
            speeds.sort_by(f64::total_cmp);
            println!("{name}: {:.0} GOP/s", speeds[speeds.len() / 2]);
        }
    }
}
