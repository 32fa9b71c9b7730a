//! Which model to run, how exactly, and where.

use std::num::NonZeroUsize;
use std::path::Path;

use super::bert::gpu::first_gpu;
use super::fetch::manifest;
use super::tuned::{self, DEFAULT_MODEL, MULTILINGUAL_MODEL};
use crate::error::{Failure, Remedy, Result};
use crate::model::{ModelInfo, Precision};

/// Where the model runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// A GPU if this build can use one and there is one, else the processor.
    #[default]
    Auto,
    /// The processor.
    Cpu,
    /// The first NVIDIA GPU. It needs the Cargo feature `cuda`.
    Cuda,
}

/// Which model to run, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelOptions {
    /// A name on Hugging Face, or a folder. The default is `skilldb/skills-v1`, but while it is left at that, a
    /// build keeps the model of the index that it replaces. [`ModelOptions::named`] moves such an index.
    pub model: String,
    /// How exactly to run it.
    pub precision: Precision,
    /// Where to run it.
    pub device: Device,
    /// How many threads to use; by default, one for each core.
    pub threads: Option<NonZeroUsize>,
    /// Whether the caller asked for `model`, even if it is the default.
    pub(crate) is_named: bool,
}

impl Default for ModelOptions {
    fn default() -> Self {
        Self {
            model: DEFAULT_MODEL.into(),
            precision: Precision::default(),
            device: Device::default(),
            threads: None,
            is_named: false,
        }
    }
}

impl ModelOptions {
    /// Asks for this model, whichever an earlier index has.
    pub fn named(model: impl Into<String>) -> Self {
        Self { model: model.into(), is_named: true, ..Self::default() }
    }

    /// Asks for the model that understands other languages too. In English it gives the default's vectors.
    pub fn multilingual() -> Self {
        Self::named(MULTILINGUAL_MODEL)
    }

    /// Whether an earlier index's own model is to be kept, so that a nightly job needs no download and no full run.
    pub(crate) fn keeps(&self, carried: &ModelInfo) -> bool {
        !self.is_named && self.model == DEFAULT_MODEL && carried.name != DEFAULT_MODEL
    }

    pub(crate) fn thread_count(&self) -> usize {
        self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }

    /// Fails if the device was asked for and cannot be had, for a run that may never load the model.
    pub(crate) fn check_device(&self) -> Result<()> {
        if self.device == Device::Cuda { self.gpu().map(drop) } else { Ok(()) }
    }

    /// The GPU to run on, if any.
    pub(super) fn gpu(&self) -> Result<Option<candle_core::Device>> {
        let refuse = |reason: String| Failure::invalid(reason).with_remedy(Remedy::UseCpu);
        match (self.device, self.precision) {
            (Device::Auto, Precision::Int8) => Ok(first_gpu().ok()),
            (Device::Cuda, Precision::Int8) => first_gpu().map(Some).map_err(refuse),
            (Device::Cuda, Precision::F32) => Err(refuse("the f32 reference does not run on a GPU".into())),
            _ => Ok(None),
        }
    }

    /// Whether the model that an index carries can stand in for the one asked for.
    pub(crate) fn is_met_by(&self, carried: &ModelInfo) -> bool {
        let same = match manifest::by_name(&self.model) {
            Some(known) => known.name == carried.name && Some(&known.revision) == carried.revision.as_ref(),
            None => {
                tuned::full_name(&self.model).unwrap_or(&self.model) == carried.name
                    && carried.revision.is_some()
            }
        };
        same && self.precision == Precision::Int8 && !Path::new(&self.model).is_dir()
    }
}
