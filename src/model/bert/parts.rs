//! Reading a quantised model's parts. Each one's size is checked, since the file may come from anywhere.

use crate::error::{Failure, Result};
use crate::math::simd::LayerNorm;
use crate::model::{ModelInfo, ModelParts};

/// One BERT layer, in whatever form an encoder runs it.
pub struct LayerOf<Linear, Norm> {
    pub qkv: Linear,
    pub mix: Linear,
    pub mix_norm: Norm,
    pub up: Linear,
    pub down: Linear,
    pub down_norm: Norm,
}

/// A weight's true value is its byte times its input's scale and its output's.
pub struct LinearParts {
    /// A row for each output.
    pub weights: Vec<i8>,
    pub input_scales: Vec<f32>,
    pub output_scales: Vec<f32>,
    pub bias: Vec<f32>,
}

pub struct Loader<'a> {
    pub info: &'a ModelInfo,
    pub parts: &'a dyn ModelParts,
}

impl Loader<'_> {
    pub fn layer<L, N>(
        &self,
        number: usize,
        linear: impl Fn(LinearParts) -> Result<L>,
        norm: impl Fn(LayerNorm) -> Result<N>,
    ) -> Result<LayerOf<L, N>> {
        let (width, intermediate) = (self.info.dimensions, self.info.intermediate);
        let linear = |part: &str, inputs, outputs| {
            linear(self.linear(&format!("{number}.{part}"), inputs, outputs)?)
        };
        let norm = |part: &str| norm(self.norm(&format!("{number}.{part}"))?);
        Ok(LayerOf {
            qkv: linear("qkv", width, 3 * width)?,
            mix: linear("mix", width, width)?,
            mix_norm: norm("mix_norm")?,
            up: linear("up", width, intermediate)?,
            down: linear("down", intermediate, width)?,
            down_norm: norm("down_norm")?,
        })
    }

    /// A row for each place in the window.
    pub fn positions(&self) -> Result<Vec<f32>> {
        self.floats("positions", self.info.window * self.info.dimensions)
    }

    /// The embeddings of these tokens, end to end.
    pub fn words(&self, tokens: impl Iterator<Item = u32>) -> Result<Vec<f32>> {
        let mut values = Vec::new();
        for token in tokens {
            let word = self.parts.word(token)?;
            let split = word.split_first_chunk().filter(|(_, bytes)| bytes.len() == self.info.dimensions);
            let Some((step, bytes)) = split else {
                return Err(Failure::model(
                    &self.info.name,
                    format!("token {token} has an embedding of the wrong size"),
                ));
            };
            let step = f32::from_le_bytes(*step);
            values.extend(bytes.iter().map(|byte| f32::from(byte.cast_signed()) * step));
        }
        Ok(values)
    }

    pub fn norm(&self, name: &str) -> Result<LayerNorm> {
        Ok(LayerNorm {
            weight: self.floats(&format!("{name}.weight"), self.info.dimensions)?,
            bias: self.floats(&format!("{name}.bias"), self.info.dimensions)?,
            epsilon: self.info.epsilon,
        })
    }

    fn linear(&self, name: &str, inputs: usize, outputs: usize) -> Result<LinearParts> {
        Ok(LinearParts {
            weights: bytemuck::cast_vec(self.bytes(&format!("{name}.weight"), inputs * outputs)?),
            input_scales: self.floats(&format!("{name}.input_scale"), inputs)?,
            output_scales: self.floats(&format!("{name}.output_scale"), outputs)?,
            bias: self.floats(&format!("{name}.bias"), outputs)?,
        })
    }

    fn floats(&self, name: &str, count: usize) -> Result<Vec<f32>> {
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
