//! BERT with 8-bit weights on the processor, by the kernels in `math::simd`.
//!
//! A text is encoded alone and unpadded, so its vector cannot depend on its neighbours.

use std::cell::RefCell;
use std::sync::Arc;

use super::parts::{LayerOf, LinearParts, Loader};
use crate::error::Result;
use crate::math::simd::{Attention, Kernel, LayerNorm, Linear, QuantisedRows, gelu, sized};
use crate::model::backend::{Backend, Outputs};
use crate::model::{ModelInfo, ModelParts};

/// This many tokens go through the linear layers together, which is few enough to stay in the second-level cache.
const BLOCK_TOKENS: usize = 48;

pub struct Int8Bert {
    info: ModelInfo,
    parts: Arc<dyn ModelParts>,
    kernel: &'static Kernel,
    positions: Vec<f32>,
    norm: LayerNorm,
    /// This is empty when the layers are streamed.
    layers: Vec<Int8Layer>,
}

struct Int8Layer {
    width: usize,
    heads: usize,
    intermediate: usize,
    weights: LayerOf<Linear, LayerNorm>,
}

/// Each thread keeps this working space, so that a layer allocates nothing.
#[derive(Default)]
struct Scratch {
    quantised: QuantisedRows,
    attention: Attention,
    qkv: Vec<f32>,
    context: Vec<f32>,
    attended: Vec<f32>,
    inner: Vec<f32>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Int8Bert {
    pub fn load(info: &ModelInfo, parts: Arc<dyn ModelParts>) -> Result<Self> {
        let bert = Self::streaming(info, parts)?;
        let layers = bert
            .kernel
            .run(|| (0..info.layers).map(|number| bert.load_layer(number, None)).collect::<Result<_>>())?;
        Ok(Self { layers, ..bert })
    }

    /// Reads each layer as it is needed, into the memory of the one before. For a single request, getting fresh
    /// pages from the system for every layer would take longer than the arithmetic.
    pub fn streaming(info: &ModelInfo, parts: Arc<dyn ModelParts>) -> Result<Self> {
        let loader = Loader { info, parts: &*parts };
        Ok(Self {
            info: info.clone(),
            kernel: Kernel::chosen()?,
            positions: loader.positions()?,
            norm: loader.embedding_norm()?,
            layers: Vec::new(),
            parts,
        })
    }

    fn loader(&self) -> Loader<'_> {
        Loader { info: &self.info, parts: &*self.parts }
    }

    /// Each matrix of the `spent` layer is freed just before its successor is packed, which then gets its memory.
    fn load_layer(&self, number: usize, spent: Option<Int8Layer>) -> Result<Int8Layer> {
        let matrices =
            |Int8Layer { weights: own, .. }| [own.qkv, own.attention_output, own.ffn_in, own.ffn_out];
        let mut spent = spent.into_iter().flat_map(matrices);
        let linear = |LinearParts { weights, input_scales, output_scales, bias }| {
            drop(spent.next());
            Ok(Linear::new(self.kernel, &weights, input_scales, output_scales, bias))
        };
        let ModelInfo { dimensions: width, heads, intermediate, .. } = self.info;
        Ok(Int8Layer { width, heads, intermediate, weights: self.loader().layer(number, linear, Ok)? })
    }

    fn forward(&self, windows: &[&[u32]], kept_layers: usize, scratch: &mut Scratch) -> Result<Outputs> {
        let mut kept = Vec::new();
        let mut states = Vec::new();
        for tokens in windows {
            let mut hidden = self.loader().token_embeddings(tokens.iter().copied())?;
            self.norm.add_and_apply(&mut hidden, &self.positions);
            states.push(hidden);
        }
        let mut streamed = None;
        for number in 0..self.info.layers {
            let layer = match self.layers.get(number) {
                Some(layer) => layer,
                None => {
                    let next = self.load_layer(number, streamed.take())?;
                    streamed.insert(next)
                }
            };
            for hidden in &mut states {
                layer.forward(hidden, scratch);
            }
            if number + 1 == kept_layers {
                kept.clone_from(&states);
            }
        }
        let pooled =
            states.iter().map(|hidden| self.info.pooling.pool(hidden, self.info.dimensions)).collect();
        Ok(Outputs { pooled, states: kept })
    }
}

impl Backend for Int8Bert {
    fn pooled(&self, windows: &[&[u32]]) -> Result<Vec<Vec<f32>>> {
        Ok(self.pooled_with_states(windows, 0)?.pooled)
    }

    fn pooled_with_states(&self, windows: &[&[u32]], layers: usize) -> Result<Outputs> {
        // Streaming would read every layer for nothing.
        if windows.is_empty() {
            return Ok(Outputs::default());
        }
        self.kernel.run(|| SCRATCH.with_borrow_mut(|scratch| self.forward(windows, layers, scratch)))
    }
}

impl Int8Layer {
    fn forward(&self, hidden: &mut [f32], scratch: &mut Scratch) {
        let Scratch { quantised, attention, qkv, context, attended, inner } = scratch;
        let weights = &self.weights;
        let block = BLOCK_TOKENS * self.width;
        let qkv = sized(qkv, 3 * hidden.len());
        for (rows, qkv) in hidden.chunks(block).zip(qkv.chunks_mut(3 * block)) {
            weights.qkv.forward(rows, qkv, quantised);
        }
        let context = sized(context, hidden.len());
        attention.apply(qkv, self.width, self.heads, context);
        for (rows, context) in hidden.chunks_mut(block).zip(context.chunks(block)) {
            let attended = sized(attended, rows.len());
            let inner = sized(inner, rows.len() / self.width * self.intermediate);
            weights.attention_output.forward(context, attended, quantised);
            weights.attention_norm.add_and_apply(attended, rows);
            weights.ffn_in.forward(attended, inner, quantised);
            gelu(inner);
            weights.ffn_out.forward(inner, rows, quantised);
            weights.ffn_norm.add_and_apply(rows, attended);
        }
    }
}
