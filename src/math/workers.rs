//! The threads that run the model, one text each at a time.

use std::sync::Mutex;
use std::thread::ScopedJoinHandle;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Failure, FailureKind, Result};

/// Waits for a thread's result. If it panicked, the panic goes on in this thread.
pub fn joined<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Each worker is a pool of its own: the matrix libraries split their work inside any larger pool,
/// which costs more than it gains when every core already has a text.
pub struct Workers(Vec<ThreadPool>);

impl Workers {
    pub fn new(threads: usize) -> Result<Self> {
        (0..threads).map(|_| thread_pool(1)).collect::<Result<_>>().map(Self)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Applies `work` to each item, in any order, and returns the results in the items' order.
    pub fn map<T: Sync, U: Send>(&self, items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
        let mut results: Vec<Option<U>> = items.iter().map(|_| None).collect();
        let queue = Mutex::new(items.iter().zip(&mut results));
        let take = || queue.lock().ok()?.next();
        std::thread::scope(|scope| {
            for pool in self.0.iter().take(items.len()) {
                scope.spawn(|| {
                    pool.install(|| {
                        std::iter::from_fn(take).for_each(|(item, result)| *result = Some(work(item)))
                    })
                });
            }
        });
        results.into_iter().flatten().collect()
    }
}

pub fn thread_pool(threads: usize) -> Result<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|cause| {
        Failure::invalid(format!("could not start a thread: {cause}; ask for fewer threads"))
            .of_kind(FailureKind::System)
    })
}
