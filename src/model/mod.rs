//! Text to vectors: finding a model, quantising it and running it on every core or on a GPU.

mod backend;
mod bert;
mod encoder;
mod fetch;
mod info;
mod options;
mod passages;
mod scale;
mod second;
mod tokenizer;
mod tuned;

use std::sync::{Arc, OnceLock};

use self::backend::Backend;
use self::bert::gpu::HalfBert;
use self::bert::quantise::{self, EncoderPlace, quantise_model};
use self::bert::reference::ReferenceBert;
pub use self::encoder::{Embedding, Encoder, Role, Tokens};
use self::fetch::ModelSource;
#[cfg(feature = "cli")]
pub use self::fetch::{cache_folder, manifest::STOCK_MODEL};
pub use self::info::{CosineScale, ModelInfo, ModelParts, Pooling, Precision, QuantisedModel};
pub use self::options::{Device, ModelOptions};
pub use self::passages::{PASSAGE_ENCODER_KEY, TextSort};
pub use self::tokenizer::vocabulary_lines;
pub use self::tuned::{DEFAULT_MODEL, MULTILINGUAL_MODEL};
use crate::error::Result;
use crate::math::{Workers, thread_pool};
use crate::progress::Listener;

/// Raise this whenever the same weights would give a text another vector, as after retuning GELU, softmax or
/// the quantising of activations. A vector's key covers it, so old and new vectors never mix in one file.
pub const ENCODER_VERSION: u8 = 1;

/// A GPU is handed as much at a time as this many cores, or more.
const GPU_LANES: usize = 16;

/// A loaded model with its worker threads: what the indexer embeds with.
pub struct Embedder {
    pub model: Arc<QuantisedModel>,
    pub encoder: Encoder,
    pub workers: Workers,
    pub precision: Precision,
    gpu: Option<HalfBert>,
    /// It is made when the first gist comes, on the same device as the model.
    passage_encoder: OnceLock<Box<dyn Backend>>,
}

impl Embedder {
    /// Loads a model, downloading it first if need be.
    pub fn load(options: &ModelOptions, listener: Listener) -> Result<Self> {
        let gpu = options.gpu()?;
        let pool = thread_pool(options.thread_count())?;
        let own_name = tuned::full_name(&options.model);
        let (source, tensors) = match own_name {
            Some(_) => pool.install(|| tuned::ENGLISH.load(listener))?,
            None => {
                let source = ModelSource::find(&options.model, listener)?;
                let tensors = quantise::tensors(&source)?;
                (source, tensors)
            }
        };
        let mut model = pool.install(|| quantise_model(&source, &tensors, EncoderPlace::First))?;
        if own_name == Some(MULTILINGUAL_MODEL) {
            let second = pool.install(|| {
                let (source, tensors) = tuned::OTHER_LANGUAGES.load(listener)?;
                quantise_model(&source, &tensors, EncoderPlace::Second)
            })?;
            model = second::joined(model, second);
        }
        if let Some(name) = own_name {
            model.info.name = name.to_owned();
        }
        let mut embedder = Self::new(model, options, gpu)?;
        if options.precision == Precision::F32 {
            embedder.encoder.backend = Box::new(ReferenceBert::load(&source, tensors)?);
            embedder.precision = Precision::F32;
        }
        Ok(embedder)
    }

    pub fn from_quantised(model: QuantisedModel, options: &ModelOptions) -> Result<Self> {
        Self::new(model, options, options.gpu()?)
    }

    fn new(model: QuantisedModel, options: &ModelOptions, gpu: Option<candle_core::Device>) -> Result<Self> {
        let model = Arc::new(model);
        Ok(Self {
            encoder: Encoder::int8(&model.info, model.clone())?,
            gpu: match gpu.map(|device| HalfBert::load(&model, &device)).transpose() {
                // A card that is full, or too old for the build, is as good as none.
                Err(_) if options.device == Device::Auto => None,
                loaded => loaded?,
            },
            model,
            workers: Workers::new(options.thread_count())?,
            precision: Precision::Int8,
            passage_encoder: OnceLock::new(),
        })
    }

    #[cfg(test)]
    pub fn with_gpu_path_on_cpu(self) -> Result<Self> {
        Ok(Self { gpu: Some(HalfBert::load(&self.model, &candle_core::Device::Cpu)?), ..self })
    }

    pub fn model(&self) -> &ModelInfo {
        &self.encoder.info
    }

    pub fn is_on_gpu(&self) -> bool {
        self.gpu.is_some()
    }

    /// How many cores' worth of work to hand it at a time.
    pub fn lanes(&self) -> usize {
        self.workers.count().max(if self.is_on_gpu() { GPU_LANES } else { 1 })
    }

    /// Text past the model's window is cut off, and marked so.
    pub fn embed(&self, texts: &[impl AsRef<str> + Sync], role: Role) -> Result<Vec<Embedding>> {
        let tokenised = self.workers.map(texts, |text| self.encoder.tokenise(text.as_ref(), role, 1));
        let tokenised: Vec<Tokens> = tokenised.into_iter().collect::<Result<_>>()?;
        self.run(&tokenised.iter().collect::<Vec<_>>(), &|_| {})
    }

    /// How chunks are read at this precision. Only our own models have a passage encoder, and the reference has none.
    pub fn sort_of_chunks(&self, precision: Precision) -> TextSort {
        let has_one = self.model().is_tuned_for_skills() && precision == Precision::Int8;
        if has_one { TextSort::Gist } else { TextSort::Whole }
    }

    /// Tokenises a text that is to be found.
    pub fn tokenise(&self, text: &str, sort: TextSort, max_windows: usize) -> Result<Tokens> {
        match sort {
            TextSort::Whole => self.encoder.tokenise(text, Role::Passage, max_windows),
            TextSort::Gist => self.encoder.tokenise_gist(text, max_windows),
        }
    }

    /// `done` hears of each text once it is embedded.
    pub fn run(&self, texts: &[&Tokens], done: &(dyn Fn(&Tokens) + Sync)) -> Result<Vec<Embedding>> {
        let (gists, whole): (Vec<&Tokens>, Vec<&Tokens>) = texts.iter().partition(|tokens| tokens.is_gist);
        let own = self.gpu.as_ref().map_or(&*self.encoder.backend, |gpu| gpu);
        let mut whole = self.run_on(own, &whole, done)?.into_iter();
        let backend = if gists.is_empty() { own } else { self.passage_encoder()? };
        let mut gists = self.run_on(backend, &gists, done)?.into_iter();
        Ok(texts
            .iter()
            .filter_map(|tokens| if tokens.is_gist { gists.next() } else { whole.next() })
            .collect())
    }

    fn run_on(
        &self,
        backend: &dyn Backend,
        texts: &[&Tokens],
        done: &(dyn Fn(&Tokens) + Sync),
    ) -> Result<Vec<Embedding>> {
        if self.is_on_gpu() {
            return self.encoder.run_on(backend, texts).inspect(|_| texts.iter().copied().for_each(done));
        }
        let one = |&tokens: &&Tokens| {
            Ok(self.encoder.run_on(backend, &[tokens]).inspect(|_| done(tokens))?.remove(0))
        };
        self.workers.map(texts, one).into_iter().collect()
    }

    fn passage_encoder(&self) -> Result<&dyn Backend> {
        if let Some(loaded) = self.passage_encoder.get() {
            return Ok(&**loaded);
        }
        let device = self.gpu.as_ref().map(HalfBert::device);
        let loaded = thread_pool(self.workers.count())?.install(|| passages::load(&self.model, device))?;
        Ok(&**self.passage_encoder.get_or_init(|| loaded))
    }
}
