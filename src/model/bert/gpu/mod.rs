//! The GPU's BERT: many texts at once, in half precision.
//!
//! It runs the int8 weights that the index carries, widened. So it needs no download, and its vectors
//! stand in for the processor's. All but one call is plain candle, which the tests run on the CPU.

mod attention;
mod batch;

use candle_core::{DType, Device, Module, Tensor};
use candle_nn::{LayerNorm, Linear};

use self::batch::Batch;
use super::parts::{LayerOf, LinearParts, Loader};
use crate::error::{Failure, Remedy, Result};
use crate::model::backend::Backend;
use crate::model::{ModelInfo, QuantisedModel};

/// Rows in a batch, padding included. With MiniLM the largest tensor is then 200 MB.
const BATCH_ROWS: usize = 32 << 10;

pub struct HalfBert {
    info: ModelInfo,
    words: Tensor,
    positions: Tensor,
    norm: LayerNorm,
    layers: Vec<LayerOf<Linear, LayerNorm>>,
    /// Whether texts lie end to end for fused attention, or are padded to one length.
    fused: bool,
    batch_rows: usize,
}

/// The first GPU, or why there is none.
pub fn first_gpu() -> Result<Device, String> {
    if !cfg!(feature = "cuda") {
        return Err("this build of skilldb cannot use a GPU; install it with `--features cuda`".into());
    }
    // With RUST_BACKTRACE set, candle appends one.
    let first_line =
        |cause: candle_core::Error| cause.to_string().lines().next().unwrap_or_default().to_owned();
    Device::new_cuda(0)
        .map_err(|cause| format!("no NVIDIA GPU can be used: {}; check `nvidia-smi`", first_line(cause)))
}

impl HalfBert {
    pub fn load(model: &QuantisedModel, device: &Device) -> Result<Self> {
        let (info, loader) = (&model.info, Loader { info: &model.info, parts: model });
        let half = |values: Vec<f32>, shape: &[usize]| {
            let tensor =
                Tensor::from_vec(values, shape, device).and_then(|tensor| tensor.to_dtype(DType::F16));
            tensor.map_err(|cause| Failure::model(&info.name, cause))
        };
        let linear = |parts: LinearParts| {
            let shape = [parts.output_scales.len(), parts.input_scales.len()];
            Ok(Linear::new(half(parts.widened(), &shape)?, Some(half(parts.bias, &shape[..1])?)))
        };
        let width = info.dimensions;
        let norm = |crate::math::simd::LayerNorm { weight, bias, epsilon }| {
            Ok(LayerNorm::new(half(weight, &[width])?, half(bias, &[width])?, epsilon.into()))
        };
        Ok(Self {
            words: half(loader.token_embeddings(0..info.vocabulary as u32)?, &[info.vocabulary, width])?,
            positions: half(loader.positions()?, &[info.window, width])?,
            norm: norm(loader.embedding_norm()?)?,
            layers: (0..info.layers).map(|layer| loader.layer(layer, linear, norm)).collect::<Result<_>>()?,
            fused: cfg!(feature = "flash-attn") && (width / info.heads).is_multiple_of(8),
            batch_rows: BATCH_ROWS,
            info: info.clone(),
        })
    }

    pub fn device(&self) -> &Device {
        self.words.device()
    }

    fn forward(&self, batch: &Batch) -> candle_core::Result<Tensor> {
        let embedded =
            self.words.index_select(&batch.tokens, 0)? + self.positions.index_select(&batch.places, 0)?;
        let mut hidden = self.norm.forward(&embedded?)?;
        for layer in &self.layers {
            let context = attention::apply(&layer.qkv.forward(&hidden)?, self.info.heads, batch)?;
            let mixed =
                layer.attention_norm.forward(&(layer.attention_output.forward(&context)? + hidden)?)?;
            let inner = layer.ffn_in.forward(&mixed)?.gelu_erf()?;
            hidden = layer.ffn_norm.forward(&(layer.ffn_out.forward(&inner)? + mixed)?)?;
        }
        let by_text =
            hidden.index_select(&batch.pooled_rows, 0)?.reshape((batch.texts, batch.longest, ()))?;
        batch.pooled_shares.matmul(&by_text.to_dtype(DType::F32)?)?.squeeze(1)
    }
}

impl Backend for HalfBert {
    fn pooled(&self, windows: &[&[u32]]) -> Result<Vec<Vec<f32>>> {
        // A GPU does not check an index.
        if windows.iter().copied().flatten().any(|&token| token as usize >= self.info.vocabulary) {
            return Err(Failure::model(&self.info.name, "its tokenizer gave a token that has no embedding"));
        }
        let run = || {
            // Every batch is queued before the first result is waited for.
            let mut queued = Vec::new();
            for members in batch::plan(windows, self.batch_rows, self.fused) {
                let texts: Vec<&[u32]> = members.iter().map(|&member| windows[member]).collect();
                let batch = Batch::new(&texts, self.info.pooling, self.fused, self.words.device())?;
                queued.push((members, self.forward(&batch)?));
            }
            let mut pooled = vec![Vec::new(); windows.len()];
            for (members, vectors) in queued {
                members
                    .into_iter()
                    .zip(vectors.to_vec2()?)
                    .for_each(|(member, vector)| pooled[member] = vector);
            }
            Ok(pooled)
        };
        run().map_err(|cause: candle_core::Error| {
            Failure::model(&self.info.name, format!("the GPU failed: {cause}")).with_remedy(Remedy::UseCpu)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Embedder, ModelOptions, Role};

    #[test]
    fn padded_and_fused_batches_agree_with_the_processor() {
        let mut embedder = Embedder::load(&ModelOptions::default(), &|_| {}).unwrap();
        let prose = include_str!("../../../../examples/skills/operations/k8s-crash-loops/SKILL.md");
        let texts: Vec<&str> = prose.split("\n\n").chain(["", "tea", prose]).collect();
        let expected = embedder.embed(&texts, Role::Passage).unwrap();
        for fused in [false, true] {
            let bert = HalfBert::load(&embedder.model, &Device::Cpu).unwrap();
            embedder.gpu = Some(HalfBert { fused, batch_rows: 300, ..bert });
            for (got, expected) in embedder.embed(&texts, Role::Passage).unwrap().iter().zip(&expected) {
                let cosine: f32 = got.vector.iter().zip(&expected.vector).map(|(a, b)| a * b).sum();
                assert!(cosine > 0.995 && got.vector != expected.vector, "fused: {fused}, cosine: {cosine}");
                assert_eq!(got.tokens, expected.tokens);
            }
        }
    }
}
