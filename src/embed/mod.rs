//! Text to vectors: finding a model, quantising it and running it on every core.

mod encoder;
mod hub;
mod int8;
mod manifest;
mod quantise;
mod scale;
mod source;
mod tokenizer;
mod workers;

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use candle_transformers::models::bert::BertModel;

use self::encoder::Bert;
pub use self::encoder::{Embedding, Encoder, Role};
pub use self::manifest::DEFAULT_MODEL;
use self::source::ModelSource;
use self::tokenizer::Tokenizer;
pub use self::workers::{Workers, thread_pool};
use crate::error::{Error, Result};
use crate::record::{Listener, ModelInfo, Precision, QuantisedModel, VectorKey, hash_of};

/// Where the model runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The best one that this build can use.
    #[default]
    Auto,
    /// The processor.
    Cpu,
    /// An NVIDIA GPU.
    Cuda,
}

/// Which model to run, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelOptions {
    /// A name on Hugging Face, or a folder.
    pub model: String,
    /// How exactly to run it.
    pub precision: Precision,
    /// Where to run it.
    pub device: Device,
    /// How many threads to use; by default, one for each core.
    pub threads: Option<NonZeroUsize>,
}

impl Default for ModelOptions {
    fn default() -> Self {
        Self {
            model: DEFAULT_MODEL.into(),
            precision: Precision::default(),
            device: Device::default(),
            threads: None,
        }
    }
}

impl ModelOptions {
    pub(crate) fn thread_count(&self) -> usize {
        self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }

    /// Whether the model that an index carries can stand in for the one asked for.
    pub(crate) fn is_met_by(&self, carried: &ModelInfo) -> bool {
        let same = match manifest::by_name(&self.model) {
            Some(known) => known.name == carried.name && Some(&known.revision) == carried.revision.as_ref(),
            None => self.model == carried.name && carried.revision.is_some(),
        };
        same && self.precision == Precision::Int8 && !Path::new(&self.model).is_dir()
    }
}

/// A loaded model with its worker threads: what the indexer embeds with.
pub struct Embedder {
    pub(crate) model: Arc<QuantisedModel>,
    pub(crate) encoder: Encoder,
    pub(crate) workers: Workers,
    pub(crate) precision: Precision,
}

impl Embedder {
    /// Loads a model, downloading it first if need be.
    pub fn load(options: &ModelOptions, listener: Listener) -> Result<Self> {
        check_device(options)?;
        let source = ModelSource::find(&options.model, listener)?;
        let tensors = quantise::tensors(&source)?;
        let model =
            thread_pool(options.thread_count())?.install(|| quantise::quantise_model(&source, &tensors))?;
        if options.precision == Precision::Int8 {
            return Self::from_quantised(model, options);
        }
        let bert =
            BertModel::load(tensors, &source.config).map_err(|cause| Error::input(&source.weights, cause))?;
        let tokenizer = Tokenizer::load(&model.info, &model, None)?;
        let encoder = Encoder { info: model.info.clone(), tokenizer, bert: Bert::Reference(Box::new(bert)) };
        Ok(Self {
            model: Arc::new(model),
            encoder,
            workers: Workers::new(options.thread_count())?,
            precision: Precision::F32,
        })
    }

    pub(crate) fn from_quantised(model: QuantisedModel, options: &ModelOptions) -> Result<Self> {
        check_device(options)?;
        let model = Arc::new(model);
        let encoder = Encoder::tuned(&model.info, model.clone())?;
        Ok(Self {
            model,
            encoder,
            workers: Workers::new(options.thread_count())?,
            precision: Precision::Int8,
        })
    }

    /// The model in use.
    pub fn model(&self) -> &ModelInfo {
        &self.encoder.info
    }

    /// Embeds the texts in parallel. Text past the model's window is cut off, and marked so.
    pub fn embed(&self, texts: &[impl AsRef<str> + Sync], role: Role) -> Result<Vec<Embedding>> {
        self.workers.map(texts, |text| self.encoder.encode(text.as_ref(), role, 1)).into_iter().collect()
    }

    /// Names the vector that this model and precision give a passage.
    pub(crate) fn key(&self, text: &str) -> VectorKey {
        hash_of(&[self.model().fingerprint.as_bytes(), &[self.precision as u8], text.as_bytes()])
    }
}

fn check_device(options: &ModelOptions) -> Result<()> {
    if options.device == Device::Cuda {
        return Err(Error::Invalid("this build of skilldb cannot use a GPU; pass `--device cpu`".into()));
    }
    Ok(())
}
