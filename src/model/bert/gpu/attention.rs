//! Self-attention over a batch: fused where candle has a kernel for it, else padded and masked.

use candle_core::{IndexOp, Result, Tensor};

use super::batch::{Batch, Layout};

/// Each row of `qkv` is a token's query, key and value. Returns a row of context for each.
pub fn apply(qkv: &Tensor, heads: usize, batch: &Batch) -> Result<Tensor> {
    let (rows, size) = (qkv.dim(0)?, qkv.dim(1)? / (3 * heads));
    let scale = (size as f32).sqrt().recip();
    let context = match &batch.layout {
        Layout::Packed { starts } => {
            let qkv = qkv.reshape((rows, 3, heads, size))?;
            fused([qkv.i((.., 0))?, qkv.i((.., 1))?, qkv.i((.., 2))?], starts, batch.longest, scale)?
        }
        Layout::Padded { mask } => {
            let qkv = qkv
                .reshape((batch.texts, batch.longest, 3, heads, size))?
                .permute((2, 0, 3, 1, 4))?
                .contiguous()?;
            let scores = (qkv.i(0)? * f64::from(scale))?.matmul(&qkv.i(1)?.t()?)?.broadcast_add(mask)?;
            candle_nn::ops::softmax_last_dim(&scores)?.matmul(&qkv.i(2)?)?.transpose(1, 2)?
        }
    };
    context.reshape((rows, heads * size))
}

fn fused([q, k, v]: [Tensor; 3], starts: &Tensor, longest: usize, scale: f32) -> Result<Tensor> {
    #[cfg(feature = "flash-attn")]
    if q.device().is_cuda() {
        return candle_flash_attn::flash_attn_varlen(
            &q, &k, &v, starts, starts, longest, longest, scale, false,
        );
    }
    let lengths = (starts.i(1..)? - starts.i(..starts.dim(0)? - 1)?)?;
    let (q, k, v) = (q.contiguous()?, k.contiguous()?, v.contiguous()?);
    candle_nn::attention::flash_attn_varlen_cpu(
        &q, &k, &v, None, &lengths, &lengths, longest, longest, scale, false, None, None,
    )
}
