//! The tuned BERT: each layer is one fused candle operation on the tensor of hidden states.
//!
//! A text is encoded alone and unpadded, so its vector cannot depend on its neighbours.

use std::cell::RefCell;
use std::sync::Arc;

use candle_core::{CpuStorage, Device, InplaceOp1, Layout, Tensor};

use super::parts::{LayerOf, LinearParts, Loader};
use crate::error::{Failure, Result};
use crate::math::simd::{Attention, LayerNorm, Linear, QuantisedRows, gelu, sized};
use crate::model::{ModelInfo, ModelParts};

/// Tokens taken through the linear layers together, few enough to stay in the second-level cache.
const BLOCK_TOKENS: usize = 48;

pub struct Int8Bert {
    info: ModelInfo,
    parts: Arc<dyn ModelParts>,
    positions: Vec<f32>,
    norm: LayerNorm,
    /// Empty when they are streamed.
    layers: Vec<Layer>,
}

struct Layer {
    width: usize,
    heads: usize,
    intermediate: usize,
    weights: LayerOf<Linear, LayerNorm>,
}

#[derive(Default)]
struct Scratch {
    quantised: QuantisedRows,
    attention: Attention,
    qkv: Vec<f32>,
    context: Vec<f32>,
    mixed: Vec<f32>,
    inner: Vec<f32>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Int8Bert {
    pub fn load(info: &ModelInfo, parts: Arc<dyn ModelParts>) -> Result<Self> {
        let loader = Loader { info, parts: &*parts };
        let layers = (0..info.layers).map(|layer| load_layer(&loader, layer)).collect::<Result<_>>()?;
        Ok(Self { layers, ..Self::streaming(info, parts)? })
    }

    /// Reads each layer as it is needed, into the same memory: for one text, fresh pages cost more than the sums.
    pub fn streaming(info: &ModelInfo, parts: Arc<dyn ModelParts>) -> Result<Self> {
        let loader = Loader { info, parts: &*parts };
        let (positions, norm) = (loader.positions()?, loader.embedding_norm()?);
        Ok(Self { info: info.clone(), parts, positions, norm, layers: Vec::new() })
    }

    /// The last hidden states, a row for each token. `tokens` must fit the window.
    pub fn forward(&self, tokens: &[u32]) -> Result<Tensor> {
        let (loader, width) = (Loader { info: &self.info, parts: &*self.parts }, self.info.dimensions);
        let mut hidden = loader.token_embeddings(tokens.iter().copied())?;
        self.norm.add_and_apply(&mut hidden, &self.positions);
        let failed = |cause| Failure::model(&self.info.name, cause);
        let hidden = Tensor::from_vec(hidden, (tokens.len(), width), &Device::Cpu).map_err(failed)?;
        // Holding one layer while the next loads keeps the allocator from handing its pages back.
        let mut streamed = None;
        for number in 0..self.info.layers {
            let layer = match self.layers.get(number) {
                Some(layer) => layer,
                None => streamed.insert(load_layer(&loader, number)?),
            };
            hidden.inplace_op1(layer).map_err(failed)?;
        }
        Ok(hidden)
    }
}

impl InplaceOp1 for Layer {
    fn name(&self) -> &'static str {
        "int8-bert-layer"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> candle_core::Result<()> {
        let (CpuStorage::F32(hidden), Some((start, end))) = (storage, layout.contiguous_offsets()) else {
            candle_core::bail!("hidden states must be contiguous floats");
        };
        // Taken, not borrowed: a rayon thread may start another text while this one waits.
        let mut scratch = SCRATCH.take();
        self.forward(&mut hidden[start..end], &mut scratch);
        SCRATCH.set(scratch);
        Ok(())
    }
}

impl Layer {
    fn forward(&self, hidden: &mut [f32], scratch: &mut Scratch) {
        let Scratch { quantised, attention, qkv, context, mixed, inner } = scratch;
        let (weights, block) = (&self.weights, BLOCK_TOKENS * self.width);
        let qkv = sized(qkv, 3 * hidden.len());
        for (rows, qkv) in hidden.chunks(block).zip(qkv.chunks_mut(3 * block)) {
            weights.qkv.forward(rows, qkv, quantised);
        }
        let context = sized(context, hidden.len());
        attention.apply(qkv, self.width, self.heads, context);
        for (rows, context) in hidden.chunks_mut(block).zip(context.chunks(block)) {
            let mixed = sized(mixed, rows.len());
            let inner = sized(inner, rows.len() / self.width * self.intermediate);
            weights.attention_output.forward(context, mixed, quantised);
            weights.attention_norm.add_and_apply(mixed, rows);
            weights.ffn_in.forward(mixed, inner, quantised);
            gelu(inner);
            weights.ffn_out.forward(inner, rows, quantised);
            weights.ffn_norm.add_and_apply(rows, mixed);
        }
    }
}

fn load_layer(loader: &Loader, number: usize) -> Result<Layer> {
    let linear = |LinearParts { weights, input_scales, output_scales, bias }| {
        Ok(Linear::new(&weights, input_scales, output_scales, bias))
    };
    let ModelInfo { dimensions: width, heads, intermediate, .. } = *loader.info;
    Ok(Layer { width, heads, intermediate, weights: loader.layer(number, linear, Ok)? })
}
