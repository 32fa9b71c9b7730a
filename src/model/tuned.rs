//! The default model: the public MiniLM with a small update that tunes it for skills. `models/README.md` is its card.

use std::collections::HashMap;

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use rayon::prelude::*;

use super::fetch::ModelSource;
use super::fetch::manifest::STOCK_MODEL;
use crate::error::{Failure, Result};
use crate::progress::Listener;

/// A retrained update needs a new name, since the ranker picks its weights by the name that a file holds.
pub const DEFAULT_MODEL: &str = "skilldb/skills-v1";
/// For each linear layer, this holds two thin matrices whose product is added to the layer's weights (LoRA).
const UPDATE: &[u8] = include_bytes!("../../models/skills-v1.safetensors");

/// Whether a user means this model, with or without its publisher.
pub fn is_called(name: &str) -> bool {
    name == DEFAULT_MODEL || DEFAULT_MODEL.rsplit('/').next() == Some(name)
}

/// Finds the public model that the update applies to, downloading it if need be.
pub fn source(listener: Listener) -> Result<ModelSource> {
    let mut source = ModelSource::find(STOCK_MODEL, listener)?;
    source.info.name = DEFAULT_MODEL.into();
    Ok(source)
}

/// The public model's tensors, with the update added.
pub fn tensors(source: &ModelSource) -> Result<VarBuilder<'static>> {
    let load = || -> candle_core::Result<_> {
        let mut tensors = candle_core::safetensors::load(&source.weights, &Device::Cpu)?;
        apply(&mut tensors)?;
        Ok(VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu))
    };
    load().map_err(|cause| Failure::input(&source.weights, cause))
}

fn apply(tensors: &mut HashMap<String, Tensor>) -> candle_core::Result<()> {
    let update = candle_core::safetensors::load_buffer(UPDATE, &Device::Cpu)?;
    for (name, weight) in tensors {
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
    Ok(())
}
