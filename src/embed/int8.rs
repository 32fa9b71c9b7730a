//! The tuned BERT: each layer is one fused candle operation on the tensor of hidden states.
//!
//! A text is encoded alone and unpadded, so its vector cannot depend on its neighbours.

use std::cell::RefCell;
use std::sync::Arc;

use candle_core::{CpuStorage, Device, InplaceOp1, Layout, Tensor};

use crate::error::{Error, Result};
use crate::record::{ModelInfo, ModelParts};
use crate::simd::{Attention, LayerNorm, Linear, QuantisedRows, gelu, sized};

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
    qkv: Linear,
    mix: Linear,
    mix_norm: LayerNorm,
    up: Linear,
    down: Linear,
    down_norm: LayerNorm,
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
        let layers = (0..info.layers).map(|layer| loader.layer(layer)).collect::<Result<_>>()?;
        Ok(Self { layers, ..Self::streaming(info, parts)? })
    }

    /// Reads each layer as it is needed, into the same memory: for one text, fresh pages cost more than the sums.
    pub fn streaming(info: &ModelInfo, parts: Arc<dyn ModelParts>) -> Result<Self> {
        let loader = Loader { info, parts: &*parts };
        let (positions, norm) =
            (loader.floats("positions", info.window * info.dimensions)?, loader.norm("norm")?);
        Ok(Self { info: info.clone(), parts, positions, norm, layers: Vec::new() })
    }

    /// The last hidden states, a row for each token. `tokens` must fit the window.
    pub fn forward(&self, tokens: &[u32]) -> Result<Tensor> {
        let width = self.info.dimensions;
        let mut hidden = Vec::with_capacity(tokens.len() * width);
        for &token in tokens {
            let word = self.parts.word(token)?;
            let Some((step, bytes)) = word.split_first_chunk().filter(|(_, bytes)| bytes.len() == width)
            else {
                return Err(Error::model(
                    &self.info.name,
                    format!("token {token} has an embedding of the wrong size"),
                ));
            };
            let step = f32::from_le_bytes(*step);
            hidden.extend(bytes.iter().map(|byte| f32::from(byte.cast_signed()) * step));
        }
        self.norm.add_and_apply(&mut hidden, &self.positions);
        let failed = |cause| Error::model(&self.info.name, cause);
        let hidden = Tensor::from_vec(hidden, (tokens.len(), width), &Device::Cpu).map_err(failed)?;
        // Holding one layer while the next loads keeps the allocator from handing its pages back.
        let (loader, mut streamed) = (Loader { info: &self.info, parts: &*self.parts }, None);
        for number in 0..self.info.layers {
            let layer = match self.layers.get(number) {
                Some(layer) => layer,
                None => streamed.insert(loader.layer(number)?),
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
        let block = BLOCK_TOKENS * self.width;
        let qkv = sized(qkv, 3 * hidden.len());
        for (rows, qkv) in hidden.chunks(block).zip(qkv.chunks_mut(3 * block)) {
            self.qkv.forward(rows, qkv, quantised);
        }
        let context = sized(context, hidden.len());
        attention.apply(qkv, self.width, self.heads, context);
        for (rows, context) in hidden.chunks_mut(block).zip(context.chunks(block)) {
            let mixed = sized(mixed, rows.len());
            let inner = sized(inner, rows.len() / self.width * self.intermediate);
            self.mix.forward(context, mixed, quantised);
            self.mix_norm.add_and_apply(mixed, rows);
            self.up.forward(mixed, inner, quantised);
            gelu(inner);
            self.down.forward(inner, rows, quantised);
            self.down_norm.add_and_apply(rows, mixed);
        }
    }
}

/// Reads parts and checks each one's size, since the file may come from anywhere.
struct Loader<'a> {
    info: &'a ModelInfo,
    parts: &'a dyn ModelParts,
}

impl Loader<'_> {
    fn layer(&self, number: usize) -> Result<Layer> {
        let (width, intermediate) = (self.info.dimensions, self.info.intermediate);
        let name = |part: &str| format!("{number}.{part}");
        Ok(Layer {
            width,
            heads: self.info.heads,
            intermediate,
            qkv: self.linear(&name("qkv"), width, 3 * width)?,
            mix: self.linear(&name("mix"), width, width)?,
            mix_norm: self.norm(&name("mix_norm"))?,
            up: self.linear(&name("up"), width, intermediate)?,
            down: self.linear(&name("down"), intermediate, width)?,
            down_norm: self.norm(&name("down_norm"))?,
        })
    }

    fn linear(&self, name: &str, inputs: usize, outputs: usize) -> Result<Linear> {
        Ok(Linear::new(
            bytemuck::cast_slice(&self.bytes(&format!("{name}.weight"), inputs * outputs)?),
            self.floats(&format!("{name}.input_scale"), inputs)?,
            self.floats(&format!("{name}.output_scale"), outputs)?,
            self.floats(&format!("{name}.bias"), outputs)?,
        ))
    }

    fn norm(&self, name: &str) -> Result<LayerNorm> {
        Ok(LayerNorm {
            weight: self.floats(&format!("{name}.weight"), self.info.dimensions)?,
            bias: self.floats(&format!("{name}.bias"), self.info.dimensions)?,
            epsilon: self.info.epsilon,
        })
    }

    fn floats(&self, name: &str, count: usize) -> Result<Vec<f32>> {
        Ok(self
            .bytes(name, 4 * count)?
            .as_chunks()
            .0
            .iter()
            .map(|bytes| f32::from_le_bytes(*bytes))
            .collect())
    }

    fn bytes(&self, name: &str, count: usize) -> Result<Vec<u8>> {
        let bytes = self.parts.part(name)?;
        if bytes.len() != count {
            return Err(Error::model(
                &self.info.name,
                format!("its part {name} has {} bytes, not {count}", bytes.len()),
            ));
        }
        Ok(bytes)
    }
}
