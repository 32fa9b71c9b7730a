//! What a way of running a model has to supply.

use super::Pooling;
use crate::error::Result;

/// Turns tokens into vectors. Tokenising, windows and normalising are the [`Encoder`](super::Encoder)'s work.
pub trait Backend: Send + Sync {
    /// Returns one vector of any length for each window of tokens, in order.
    fn pooled(&self, windows: &[&[u32]]) -> Result<Vec<Vec<f32>>>;
}

impl Pooling {
    /// Makes one vector of the hidden states, which have a row of `width` for each token.
    pub(super) fn pool(self, hidden: &[f32], width: usize) -> Vec<f32> {
        match self {
            Self::Cls => hidden[..width].to_vec(),
            Self::Mean => {
                let mut sums = vec![0.0; width];
                for row in hidden.chunks_exact(width) {
                    sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
                }
                let share = (width as f64 / hidden.len() as f64) as f32;
                sums.into_iter().map(|sum| sum * share).collect()
            }
        }
    }
}
