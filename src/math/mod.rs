//! Arithmetic that knows nothing of skills: SIMD kernels, vectors, sets and worker threads.

mod hash;
mod jaccard;
mod neighbours;
mod quantise;
pub mod simd;
mod top_k;
mod trigger_sets;
mod workers;

pub use hash::{hash_of, hex};
pub use jaccard::Jaccard;
pub use neighbours::{EarlierNeighbours, nearest_among, nearest_pairs, nearest_since};
pub use quantise::{Vector, quantise};
pub use top_k::keep_first;
pub use trigger_sets::TriggerSets;
pub use workers::{Workers, joined, thread_pool};

/// Nearest neighbours kept for each skill, by each measure.
pub const NEIGHBOURS: usize = 10;
