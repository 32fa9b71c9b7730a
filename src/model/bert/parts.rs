//! The parts of a quantised model: their stored names, which the file format fixes, and reading them.
//!
//! A part is little-endian floats, or signed bytes for a linear layer's weights. Each one's size is checked,
//! since the file may come from anywhere.

use crate::error::{Failure, Result};
use crate::math::quantise;
use crate::math::simd::LayerNorm;
use crate::model::{ModelInfo, ModelParts};

/// The position embeddings, with the first token type's embedding added in.
pub const POSITIONS: &str = "positions";
/// The layer norm that follows the embeddings.
pub const EMBEDDING_NORM: &str = "norm";
/// The matrix that follows the pooling of a second encoder or a passage encoder.
pub const PROJECTION: &str = "projection";
/// Half a byte holds a number from -7 to 7, plus this.
const NIBBLE_ZERO: f32 = 8.0;

/// One BERT layer, in whatever form an encoder runs it.
pub struct LayerOf<Linear, Norm> {
    /// The query, key and value projections, as one.
    pub qkv: Linear,
    pub attention_output: Linear,
    pub attention_norm: Norm,
    pub ffn_in: Linear,
    pub ffn_out: Linear,
    pub ffn_norm: Norm,
}

/// The stored name of each module in a layer.
pub fn layer_names(layer: usize) -> LayerOf<String, String> {
    LayerOf {
        qkv: format!("{layer}.qkv"),
        attention_output: format!("{layer}.mix"),
        attention_norm: format!("{layer}.mix_norm"),
        ffn_in: format!("{layer}.up"),
        ffn_out: format!("{layer}.down"),
        ffn_norm: format!("{layer}.down_norm"),
    }
}

/// One of a module's tensors. A layer norm has only the first two.
#[derive(Clone, Copy)]
pub enum Parameter {
    Weight,
    Bias,
    InputScale,
    OutputScale,
}

impl Parameter {
    /// The stored name of this tensor of `module`.
    pub fn of(self, module: &str) -> String {
        let suffix = match self {
            Self::Weight => "weight",
            Self::Bias => "bias",
            Self::InputScale => "input_scale",
            Self::OutputScale => "output_scale",
        };
        format!("{module}.{suffix}")
    }
}

/// A token's embedding as it is stored: the value of one step, then a signed byte for each dimension.
pub fn token_embedding(values: &[f32]) -> Vec<u8> {
    let (bytes, step) = quantise(values);
    [&step.to_le_bytes(), bytemuck::cast_slice(&bytes)].concat()
}

/// The same in half the space, for a vocabulary of many languages. Each byte holds two dimensions, the first lowest.
pub fn narrow_token_embedding(values: &[f32]) -> Vec<u8> {
    // Clipping the few largest values leaves finer steps for the rest.
    const STEPS_PER_DEVIATION: f32 = 2.8;
    let deviation = (values.iter().map(|value| value * value).sum::<f32>() / values.len() as f32).sqrt();
    let step = (deviation / STEPS_PER_DEVIATION).max(f32::MIN_POSITIVE);
    let nibble = |value: f32| ((value / step).round().clamp(-7.0, 7.0) + NIBBLE_ZERO) as u8;
    let pairs = values.as_chunks().0.iter().map(|&[low, high]| nibble(low) | nibble(high) << 4);
    step.to_le_bytes().into_iter().chain(pairs).collect()
}

/// A weight's true value is its byte times its input's scale and its output's.
pub struct LinearParts {
    /// A row for each output.
    pub weights: Vec<i8>,
    pub input_scales: Vec<f32>,
    pub output_scales: Vec<f32>,
    pub bias: Vec<f32>,
}

impl LinearParts {
    /// The weights' true values.
    pub fn widened(&self) -> Vec<f32> {
        let rows = self.weights.chunks(self.input_scales.len()).zip(&self.output_scales);
        let values = rows.flat_map(|(row, scale)| {
            row.iter().zip(&self.input_scales).map(move |(&weight, input)| f32::from(weight) * input * scale)
        });
        values.collect()
    }
}

/// Reads a model's parts as numbers.
pub struct Loader<'a> {
    pub info: &'a ModelInfo,
    pub parts: &'a dyn ModelParts,
}

impl Loader<'_> {
    pub fn layer<L, N>(
        &self,
        number: usize,
        mut linear: impl FnMut(LinearParts) -> Result<L>,
        norm: impl Fn(LayerNorm) -> Result<N>,
    ) -> Result<LayerOf<L, N>> {
        let ModelInfo { dimensions: width, intermediate, .. } = *self.info;
        let names = layer_names(number);
        Ok(LayerOf {
            qkv: linear(self.linear(&names.qkv, width, 3 * width)?)?,
            attention_output: linear(self.linear(&names.attention_output, width, width)?)?,
            attention_norm: norm(self.norm(&names.attention_norm)?)?,
            ffn_in: linear(self.linear(&names.ffn_in, width, intermediate)?)?,
            ffn_out: linear(self.linear(&names.ffn_out, intermediate, width)?)?,
            ffn_norm: norm(self.norm(&names.ffn_norm)?)?,
        })
    }

    /// A row for each place in the window.
    pub fn positions(&self) -> Result<Vec<f32>> {
        self.floats(POSITIONS, self.info.window * self.info.dimensions)
    }

    /// The embeddings of these tokens, end to end.
    pub fn token_embeddings(&self, tokens: impl Iterator<Item = u32>) -> Result<Vec<f32>> {
        let mut values = Vec::new();
        for token in tokens {
            let word = self.parts.word(token)?;
            match word.split_first_chunk().map(|(step, bytes)| (f32::from_le_bytes(*step), bytes)) {
                Some((step, bytes)) if bytes.len() == self.info.dimensions => {
                    values.extend(bytes.iter().map(|byte| f32::from(byte.cast_signed()) * step));
                }
                Some((step, bytes)) if 2 * bytes.len() == self.info.dimensions => {
                    let nibbles = bytes.iter().flat_map(|byte| [byte & 15, byte >> 4]);
                    values.extend(nibbles.map(|nibble| (f32::from(nibble) - NIBBLE_ZERO) * step));
                }
                _ => {
                    let reason = format!("token {token} has an embedding of the wrong size");
                    return Err(Failure::model(&self.info.name, reason));
                }
            }
        }
        Ok(values)
    }

    pub fn embedding_norm(&self) -> Result<LayerNorm> {
        self.norm(EMBEDDING_NORM)
    }

    fn norm(&self, name: &str) -> Result<LayerNorm> {
        Ok(LayerNorm {
            weight: self.floats(&Parameter::Weight.of(name), self.info.dimensions)?,
            bias: self.floats(&Parameter::Bias.of(name), self.info.dimensions)?,
            epsilon: self.info.epsilon,
        })
    }

    fn linear(&self, name: &str, inputs: usize, outputs: usize) -> Result<LinearParts> {
        Ok(LinearParts {
            weights: bytemuck::cast_vec(self.bytes(&Parameter::Weight.of(name), inputs * outputs)?),
            input_scales: self.floats(&Parameter::InputScale.of(name), inputs)?,
            output_scales: self.floats(&Parameter::OutputScale.of(name), outputs)?,
            bias: self.floats(&Parameter::Bias.of(name), outputs)?,
        })
    }

    pub fn floats(&self, name: &str, count: usize) -> Result<Vec<f32>> {
        let bytes = self.bytes(name, 4 * count)?;
        Ok(bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect())
    }

    fn bytes(&self, name: &str, count: usize) -> Result<Vec<u8>> {
        let bytes = self.parts.part(name)?;
        if bytes.len() != count {
            let reason = format!("its part {name} has {} bytes, not {count}", bytes.len());
            return Err(Failure::model(&self.info.name, reason));
        }
        Ok(bytes)
    }
}
