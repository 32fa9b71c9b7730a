//! Which texts go through the GPU together, and their tensors.

use std::cmp::Reverse;

use candle_core::{DType, Device, Result, Tensor};

use crate::model::Pooling;

/// Added to the score of padding: far below any real one, and within half precision's range.
const MASKED: f32 = -1e4;

pub struct Batch {
    pub texts: usize,
    pub longest: usize,
    /// Each row's token, and its place in its text.
    pub tokens: Tensor,
    pub places: Tensor,
    pub layout: Layout,
    /// For each text, `longest` rows and each one's share in its vector.
    pub pooled_rows: Tensor,
    pub pooled_shares: Tensor,
}

pub enum Layout {
    /// Every text has `longest` rows. The mask is added to the attention scores.
    Padded { mask: Tensor },
    /// The row at which each text starts, and then the number of rows.
    Packed { starts: Tensor },
}

/// The windows' numbers in batches of at most `rows` rows. Like lengths go together, so padding is slight.
pub fn plan(windows: &[&[u32]], rows: usize, packed: bool) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..windows.len()).collect();
    order.sort_by_key(|&window| Reverse(windows[window].len()));
    let (mut batches, mut used): (Vec<Vec<usize>>, _) = (Vec::new(), 0);
    for window in order {
        let own = windows[window].len();
        let taken = batches.last().filter(|_| !packed).map_or(own, |batch| windows[batch[0]].len());
        match batches.last_mut() {
            Some(batch) if used + taken <= rows => {
                batch.push(window);
                used += taken;
            }
            _ => {
                batches.push(vec![window]);
                used = own;
            }
        }
    }
    batches
}

impl Batch {
    /// No text is empty, since each has its special tokens.
    pub fn new(texts: &[&[u32]], pooling: Pooling, packed: bool, device: &Device) -> Result<Self> {
        let longest = texts.iter().map(|text| text.len()).max().unwrap_or(0);
        let (mut tokens, mut places, mut starts) = (Vec::new(), Vec::new(), vec![0]);
        let (mut pooled_rows, mut shares, mut mask) = (Vec::new(), Vec::new(), Vec::new());
        for text in texts {
            let (start, rows) = (tokens.len(), if packed { text.len() } else { longest });
            tokens.extend((0..rows).map(|place| text.get(place).copied().unwrap_or(0)));
            places.extend(0..rows as u32);
            starts.push(tokens.len() as u32);
            let pooled = if pooling == Pooling::Cls { 1 } else { text.len() };
            pooled_rows.extend((0..longest).map(|place| (start + place.min(pooled - 1)) as u32));
            shares.extend((0..longest).map(|place| f32::from(place < pooled) / pooled as f32));
            mask.extend((0..longest).map(|place| if place < text.len() { 0.0 } else { MASKED }));
        }
        let layout = if packed {
            Layout::Packed { starts: Tensor::new(starts, device)? }
        } else {
            Layout::Padded {
                mask: Tensor::from_vec(mask, (texts.len(), 1, 1, longest), device)?.to_dtype(DType::F16)?,
            }
        };
        Ok(Self {
            texts: texts.len(),
            longest,
            tokens: Tensor::new(tokens, device)?,
            places: Tensor::new(places, device)?,
            layout,
            pooled_rows: Tensor::new(pooled_rows, device)?,
            pooled_shares: Tensor::from_vec(shares, (texts.len(), 1, longest), device)?,
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_batch_is_limited_by_its_rows_and_padding_counts() {
        let windows = [3, 8, 2, 5, 12, 2].map(|length| vec![0; length]);
        let windows = windows.each_ref().map(Vec::as_slice);
        assert_eq!(super::plan(&windows, 10, false), [vec![4], vec![1], vec![3, 0], vec![2, 5]]);
        assert_eq!(super::plan(&windows, 10, true), [vec![4], vec![1], vec![3, 0, 2], vec![5]]);
    }
}
