//! Our own models: public ones with small updates that tune them for skills. `models/README.md` is their card.

use std::collections::HashMap;

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use rayon::prelude::*;

use super::bert::parts::PROJECTION;
use super::fetch::ModelSource;
use super::fetch::manifest::STOCK_MODEL;
use crate::error::{Failure, Result};
use crate::progress::Listener;

/// A retrained update needs a new name, since the ranker picks its weights by the name that a file holds.
pub const DEFAULT_MODEL: &str = "skilldb/skills-v1";
/// This is the default model, with [`OTHER_LANGUAGES`] as its second encoder.
pub const MULTILINGUAL_MODEL: &str = "skilldb/skills-multilingual-v1";

/// An encoder that is a public model plus an update.
pub struct TunedEncoder {
    base: &'static str,
    /// For each tuned linear layer, this holds two thin matrices whose product is added to its weights (LoRA).
    update: &'static [u8],
}

pub const ENGLISH: TunedEncoder =
    TunedEncoder { base: STOCK_MODEL, update: include_bytes!("../../models/skills-v1.safetensors") };
/// It was distilled into the space of [`ENGLISH`], and must be again whenever that changes.
pub const OTHER_LANGUAGES: TunedEncoder = TunedEncoder {
    base: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    update: include_bytes!("../../models/skills-multilingual-v1.safetensors"),
};

/// The full name of our model that a user means, with or without its publisher.
pub fn full_name(name: &str) -> Option<&'static str> {
    let is_meant = |full: &&str| *full == name || full.rsplit('/').next() == Some(name);
    [DEFAULT_MODEL, MULTILINGUAL_MODEL].into_iter().find(is_meant)
}

impl TunedEncoder {
    /// Finds the public model, downloading it if need be, and returns it with its tensors updated.
    pub fn load(&self, listener: Listener) -> Result<(ModelSource, VarBuilder<'static>)> {
        let source = ModelSource::find(self.base, listener)?;
        let load = || -> candle_core::Result<_> {
            let mut tensors = candle_core::safetensors::load(&source.weights, &Device::Cpu)?;
            apply(self.update, &mut tensors)?;
            Ok(VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu))
        };
        let tensors = load().map_err(|cause| Failure::input(&source.weights, cause))?;
        Ok((source, tensors))
    }
}

/// Adds an update to the tensors that it names.
pub fn apply(update: &[u8], tensors: &mut HashMap<String, Tensor>) -> candle_core::Result<()> {
    let update = candle_core::safetensors::load_buffer(update, &Device::Cpu)?;
    for (name, weight) in &mut *tensors {
        let factor = |suffix: &str| update.get(&format!("{}.{suffix}", name.strip_suffix(".weight")?));
        let Some((down, up)) = factor("lora_a").zip(factor("lora_b")) else { continue };
        let down: Vec<Vec<f32>> = down.to_dtype(DType::F32)?.to_vec2()?;
        let up: Vec<Vec<f32>> = up.to_dtype(DType::F32)?.to_vec2()?;
        let mut rows: Vec<Vec<f32>> = weight.to_vec2()?;
        // A matrix library orders its sums by the CPU, and every machine must derive the same bytes.
        rows.par_iter_mut().zip(&up).for_each(|(row, shares)| {
            for (share, direction) in shares.iter().zip(&down) {
                row.iter_mut().zip(direction).for_each(|(weight, value)| *weight += share * value);
            }
        });
        *weight = Tensor::from_vec(rows.concat(), weight.shape(), &Device::Cpu)?;
    }
    tensors.extend(update.into_iter().filter(|(name, _)| name == PROJECTION));
    Ok(())
}
