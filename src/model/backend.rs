//! What a way of running a model has to supply.

use super::Pooling;
use crate::error::Result;

/// Each list has an item for each window.
#[derive(Default)]
pub struct Outputs {
    pub pooled: Vec<Vec<f32>>,
    /// These have a row for each token.
    pub states: Vec<Vec<f32>>,
}

/// Turns tokens into vectors. Tokenising, windows and normalising are the [`Encoder`](super::Encoder)'s work.
pub trait Backend: Send + Sync {
    /// Returns one vector of any length for each window of tokens, in order.
    fn pooled(&self, windows: &[&[u32]]) -> Result<Vec<Vec<f32>>>;

    /// Also returns each window's hidden states after this many layers. Only the backend of queries has them.
    fn pooled_with_states(&self, windows: &[&[u32]], _layers: usize) -> Result<Outputs> {
        Ok(Outputs { pooled: self.pooled(windows)?, states: Vec::new() })
    }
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
