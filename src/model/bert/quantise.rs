//! Turns a published model into the int8 parts that the encoder runs and the index carries.
//!
//! Only exactly rounded arithmetic is used, so every machine derives the same bytes.

use std::collections::{BTreeMap, HashMap};
use std::fs;

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use rayon::prelude::*;

use super::parts::{
    EMBEDDING_NORM, LayerOf, LinearParts, Loader, POSITIONS, PROJECTION, Parameter, layer_names,
    narrow_token_embedding, token_embedding,
};
use crate::error::{Failure, Result};
use crate::math::simd::{LayerNorm, quantise_weight_row};
use crate::model::fetch::ModelSource;
use crate::model::{ModelInfo, ModelParts, QuantisedModel, tokenizer};

/// The model's tensors, whether or not they were saved under a task head.
pub fn tensors(source: &ModelSource) -> Result<VarBuilder<'static>> {
    let bytes = fs::read(&source.weights).map_err(Failure::io(&source.weights))?;
    let tensors = VarBuilder::from_buffered_safetensors(bytes, DType::F32, &Device::Cpu)
        .map_err(|cause| Failure::input(&source.weights, cause))?;
    Ok(if tensors.contains_tensor("bert.embeddings.word_embeddings.weight") {
        tensors.pp("bert")
    } else {
        tensors
    })
}

/// Which of a model's encoders is quantised.
#[derive(Clone, Copy)]
pub enum EncoderPlace {
    First,
    /// It has a projection, and a vocabulary so large that it is stored narrow.
    Second,
}

pub fn quantise_model(
    source: &ModelSource,
    tensors: &VarBuilder,
    place: EncoderPlace,
) -> Result<QuantisedModel> {
    let mut info = source.info.clone();
    let mut builder =
        Builder { tensors, parts: tokenizer::to_parts(&source.tokenizer), width: info.dimensions };
    let words = builder.build(source, place).map_err(|cause| Failure::input(&source.weights, cause))?;
    info.fingerprint = fingerprint(&info, &builder.parts, &words);
    // This changes no vector, so it comes after the fingerprint, which release 0.1 gave the same model.
    builder.parts.extend(tokenizer::unigram::to_parts(&source.tokenizer));
    Ok(QuantisedModel { info, parts: builder.parts, words })
}

/// Makes a shallower encoder of some of `model`'s layers, with a projection. `update` changes their tensors, which
/// have their published names, and adds the projection.
pub fn with_updated_layers(
    model: &QuantisedModel,
    layers: &[usize],
    update: impl FnOnce(&mut HashMap<String, Tensor>) -> candle_core::Result<()>,
) -> Result<QuantisedModel> {
    let info = ModelInfo { layers: layers.len(), second: None, ..model.info.clone() };
    let (width, published) = (info.dimensions, published_tensors(model, layers)?);
    let build = || {
        let as_tensor = |(name, values, shape)| Ok((name, Tensor::from_vec(values, shape, &Device::Cpu)?));
        let mut tensors = published.into_iter().map(as_tensor).collect::<candle_core::Result<_>>()?;
        update(&mut tensors)?;
        let tensors = &VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu);
        let mut builder = Builder { tensors, parts: BTreeMap::new(), width };
        builder.layers(layers.iter().copied(), info.intermediate)?;
        builder.put(PROJECTION, &builder.read(PROJECTION, &[width, width])?);
        Ok(builder.parts)
    };
    let mut parts = build().map_err(|cause: candle_core::Error| Failure::model(&info.name, cause))?;
    parts.insert(POSITIONS.to_owned(), model.part(POSITIONS)?);
    let words = model.words.iter().take(info.vocabulary).cloned().collect();
    Ok(QuantisedModel { info, parts, words })
}

/// A tensor's published name, its values and its shape.
type NamedValues = (String, Vec<f32>, Vec<usize>);

/// Widens these layers of a quantised model, and the norm before them.
fn published_tensors(model: &QuantisedModel, layers: &[usize]) -> Result<Vec<NamedValues>> {
    let module = |name: String, weight: Vec<f32>, shape: &[usize], bias: Vec<f32>| {
        [
            (format!("{name}.weight"), weight, shape.to_vec()),
            (format!("{name}.bias"), bias, shape[..1].to_vec()),
        ]
    };
    let norm = |name, LayerNorm { weight, bias, .. }| module(name, weight, &[model.info.dimensions], bias);
    // The stored layer is these published ones, one above the other.
    let linear = |names: &[String], parts: LinearParts| {
        let shape = [parts.bias.len() / names.len(), parts.input_scales.len()];
        let weights = parts.widened();
        let each = names.iter().zip(weights.chunks(shape[0] * shape[1])).zip(parts.bias.chunks(shape[0]));
        each.flat_map(|((name, weight), bias)| module(name.clone(), weight.to_vec(), &shape, bias.to_vec()))
            .collect::<Vec<_>>()
    };
    let loader = Loader { info: &model.info, parts: model };
    let mut tensors = Vec::from(norm(PUBLISHED_EMBEDDING_NORM.to_owned(), loader.embedding_norm()?));
    for &number in layers {
        let (layer, names) = (loader.layer(number, Ok, Ok)?, published_names(number));
        tensors.extend(linear(&names.qkv, layer.qkv));
        tensors.extend(linear(&names.attention_output, layer.attention_output));
        tensors.extend(norm(names.attention_norm, layer.attention_norm));
        tensors.extend(linear(&names.ffn_in, layer.ffn_in));
        tensors.extend(linear(&names.ffn_out, layer.ffn_out));
        tensors.extend(norm(names.ffn_norm, layer.ffn_norm));
    }
    Ok(tensors)
}

const PUBLISHED_EMBEDDING_NORM: &str = "embeddings.LayerNorm";

/// The names of a layer's modules in a published model.
fn published_names(layer: usize) -> LayerOf<Vec<String>, String> {
    let name = |name: &str| format!("encoder.layer.{layer}.{name}");
    LayerOf {
        qkv: ["query", "key", "value"].map(|part| name(&format!("attention.self.{part}"))).into(),
        attention_output: vec![name("attention.output.dense")],
        attention_norm: name("attention.output.LayerNorm"),
        ffn_in: vec![name("intermediate.dense")],
        ffn_out: vec![name("output.dense")],
        ffn_norm: name("output.LayerNorm"),
    }
}

struct Builder<'a> {
    tensors: &'a VarBuilder<'a>,
    parts: BTreeMap<String, Vec<u8>>,
    width: usize,
}

impl Builder<'_> {
    /// Fills `parts` and returns the token embeddings.
    fn build(&mut self, source: &ModelSource, place: EncoderPlace) -> candle_core::Result<Vec<Vec<u8>>> {
        let config = &source.config;
        let width = self.width;
        let positions =
            self.read("embeddings.position_embeddings.weight", &[config.max_position_embeddings, width])?;
        // Every text is of the first token type, so its embedding folds into the positions.
        let types = self.read("embeddings.token_type_embeddings.weight", &[config.type_vocab_size, width])?;
        let first_type = types.iter().take(width).cycle();
        let positions = positions.iter().zip(first_type).map(|(a, b)| a + b).take(source.info.window * width);
        self.put(POSITIONS, &positions.collect::<Vec<_>>());

        self.layers(0..config.num_hidden_layers, config.intermediate_size)?;

        let words = self.read("embeddings.word_embeddings.weight", &[config.vocab_size, width])?;
        match place {
            EncoderPlace::First => Ok(words.par_chunks(width).map(token_embedding).collect()),
            EncoderPlace::Second => {
                self.put(PROJECTION, &self.read(PROJECTION, &[width, width])?);
                Ok(words.par_chunks(width).map(narrow_token_embedding).collect())
            }
        }
    }

    /// Stores the embeddings' norm, and then these layers, numbered from 0.
    fn layers(
        &mut self,
        layers: impl Iterator<Item = usize>,
        intermediate: usize,
    ) -> candle_core::Result<()> {
        let width = self.width;
        let mut peaks = self.norm(PUBLISHED_EMBEDDING_NORM, EMBEDDING_NORM)?;
        for (place, layer) in layers.enumerate() {
            let (from, to) = (published_names(layer), layer_names(place));
            self.linear(&from.qkv, &to.qkv, [width, width], Some(&peaks))?;
            self.linear(&from.attention_output, &to.attention_output, [width, width], None)?;
            peaks = self.norm(&from.attention_norm, &to.attention_norm)?;
            self.linear(&from.ffn_in, &to.ffn_in, [intermediate, width], Some(&peaks))?;
            self.linear(&from.ffn_out, &to.ffn_out, [width, intermediate], None)?;
            peaks = self.norm(&from.ffn_norm, &to.ffn_norm)?;
        }
        Ok(())
    }

    /// Stores a layer norm, and returns how large each channel of its output tends to get.
    fn norm(&mut self, from: &str, to: &str) -> candle_core::Result<Vec<f32>> {
        let read = |name: &str, older: &str| {
            let read = |name: &str| self.read(&format!("{from}.{name}"), &[self.width]);
            read(name).or_else(|missing| read(older).map_err(|_| missing))
        };
        let (weight, bias) = (read("weight", "gamma")?, read("bias", "beta")?);
        self.put(&Parameter::Weight.of(to), &weight);
        self.put(&Parameter::Bias.of(to), &bias);
        Ok(weight.iter().zip(&bias).map(|(weight, bias)| 3.0 * weight.abs() + bias.abs()).collect())
    }

    /// Stores the layers in `from`, each of `shape`, as one.
    fn linear(
        &mut self,
        from: &[String],
        to: &str,
        shape: [usize; 2],
        peaks: Option<&[f32]>,
    ) -> candle_core::Result<()> {
        let inputs = shape[1];
        let mut weights = Vec::new();
        let mut bias = Vec::new();
        for name in from {
            weights.extend(self.read(&format!("{name}.weight"), &shape)?);
            bias.extend(self.read(&format!("{name}.bias"), &shape[..1])?);
        }
        let smoothing = peaks.map_or_else(|| vec![1.0; inputs], |peaks| smoothing(peaks, &weights));
        weights.iter_mut().zip(smoothing.iter().cycle()).for_each(|(weight, factor)| *weight *= factor);
        let mut bytes = vec![0; weights.len()];
        let rows = weights.par_chunks(inputs).zip(bytes.par_chunks_mut(inputs));
        let scales: Vec<f32> = rows.map(|(row, out)| quantise_weight_row(row, out)).collect();
        self.parts.insert(Parameter::Weight.of(to), bytemuck::cast_vec(bytes));
        self.put(
            &Parameter::InputScale.of(to),
            &smoothing.iter().map(|factor| factor.recip()).collect::<Vec<_>>(),
        );
        self.put(&Parameter::OutputScale.of(to), &scales);
        self.put(&Parameter::Bias.of(to), &bias);
        Ok(())
    }

    fn read(&self, name: &str, shape: &[usize]) -> candle_core::Result<Vec<f32>> {
        let values: Vec<f32> = self.tensors.get(shape, name)?.flatten_all()?.to_vec1()?;
        if !values.iter().all(|value| value.abs() < 1e9) {
            candle_core::bail!("{name} holds values that are not usable numbers");
        }
        Ok(values)
    }

    fn put(&mut self, name: &str, values: &[f32]) {
        self.parts.insert(name.to_owned(), values.iter().flat_map(|value| value.to_le_bytes()).collect());
    }
}

/// Factors that move half of each input channel's size into its weights (Xiao et al., SmoothQuant).
fn smoothing(peaks: &[f32], weights: &[f32]) -> Vec<f32> {
    let mut squares = vec![0.0; peaks.len()];
    for row in weights.chunks_exact(peaks.len()) {
        squares.iter_mut().zip(row).for_each(|(sum, weight)| *sum += weight * weight);
    }
    let factor = |(peak, square): (&f32, f32)| (peak.max(1e-3) / square.sqrt().max(1e-3)).sqrt();
    peaks.iter().zip(squares).map(factor).collect()
}

fn fingerprint(info: &ModelInfo, parts: &BTreeMap<String, Vec<u8>>, words: &[Vec<u8>]) -> String {
    let mut hasher = blake3::Hasher::new();
    let settings =
        (info.pooling, &info.query_prefix, &info.passage_prefix, info.window, info.heads, info.epsilon);
    hasher.update(serde_json::json!(settings).to_string().as_bytes());
    for bytes in parts.values().chain(words) {
        hasher.update(bytes);
    }
    hasher.finalize().to_hex()[..32].to_owned()
}
