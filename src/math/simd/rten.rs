//! The int8 product by rten's kernels, which serve Arm and any shape that ours do not take.
//!
//! rten spreads its work over the current rayon pool. That is slower for matrices this small, so it runs in a
//! pool of one thread.

use std::cell::RefCell;
use std::{mem, process};

use rayon::{ThreadPool, ThreadPoolBuilder};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_tensor::NdTensorView;

use super::product::{CENTRE, Multiply};
use crate::math::joined;

thread_local! {
    static GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
    static ONE_THREAD: RefCell<(u32, Option<ThreadPool>)> = RefCell::new(new_pool());
}

/// A pool of one thread, after the id of the process that has that thread.
fn new_pool() -> (u32, Option<ThreadPool>) {
    (process::id(), ThreadPoolBuilder::new().num_threads(1).build().ok())
}

pub fn pack(weights: &[i8], inputs: usize) -> Box<dyn Multiply> {
    let matrix = NdTensorView::from_data([weights.len() / inputs, inputs], weights);
    Box::new(on_one_thread(|| GEMM.with(|gemm| gemm.prepack_b(matrix.transposed()))))
}

impl Multiply for PackedBMatrix<i8> {
    fn multiply(&self, rows: &[u8], out: &mut [i32]) {
        let inputs = GemmInputB::Packed(self).rows();
        let zero_point = vec![CENTRE; rows.len() / inputs];
        let rows = GemmInputA::Unpacked(NdTensorView::from_data([zero_point.len(), inputs], rows));
        let options =
            GemmOptions { a_quant: Some(QuantParams { zero_point: &zero_point }), ..Default::default() };
        on_one_thread(|| GEMM.with(|gemm| gemm.gemm(out, rows, GemmInputB::Packed(self), options)))
            .expect("the layer fixes the shapes");
    }
}

/// Runs `work` in a pool of one thread, while the calling thread does nothing else.
pub fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let is_worker = rayon::current_thread_index().is_some();
    if is_worker && rayon::current_num_threads() == 1 {
        return work();
    }
    // A forked child has its parent's pool without the thread, so it can neither use that pool nor end it.
    if ONE_THREAD.with_borrow(|(owner, _)| *owner != process::id()) {
        mem::forget(ONE_THREAD.replace(new_pool()));
    }
    ONE_THREAD.with_borrow(|(_, pool)| match pool {
        None => work(),
        // A rayon worker that waits for another pool takes up its own pool's jobs meanwhile. Such a job may
        // need a lock that the waiting one holds, so a plain thread does the waiting.
        Some(pool) if is_worker => std::thread::scope(|scope| joined(scope.spawn(|| pool.install(work)))),
        Some(pool) => pool.install(work),
    })
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::time::Duration;

    use rayon::prelude::*;

    use super::*;

    #[test]
    fn a_waiting_worker_starts_no_other_job() {
        thread_local!(static IS_WAITING: Cell<bool> = const { Cell::new(false) });
        ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(|| {
            (0..64).into_par_iter().for_each(|_| {
                assert!(!IS_WAITING.replace(true));
                on_one_thread(|| std::thread::sleep(Duration::from_millis(1)));
                IS_WAITING.set(false);
            });
        });
    }
}
