//! Which model a build runs, and where its weights come from.

use crate::error::Result;
use crate::model::{Embedder, MULTILINGUAL_MODEL, ModelInfo, ModelOptions, Precision};
use crate::store::Store;

/// Makes an embedder. It is given an earlier file that carries the wanted model, if there is one.
pub type LoadModel<'a> = &'a dyn Fn(&ModelOptions, Option<&Store>) -> Result<Embedder>;

pub struct ModelChoice<'a> {
    weights: ChosenWeights<'a>,
    /// The model of the earlier index, if it was kept in place of the default because none was asked for.
    pub kept: Option<String>,
}

enum ChosenWeights<'a> {
    /// They are loaded only if the run turns out to need them.
    Carried(&'a Store),
    Loaded(Box<Embedder>),
}

impl<'a> ModelChoice<'a> {
    /// The file that is replaced comes first in `earlier`.
    pub fn make(options: &ModelOptions, earlier: &[&'a Store], load: LoadModel) -> Result<Self> {
        options.check_device()?;
        let kept = earlier.first().copied().filter(|store| options.keeps(&store.settings.model));
        let name = kept.map(|store| store.settings.model.name.clone());
        let carrier =
            kept.or_else(|| earlier.iter().copied().find(|store| options.is_met_by(&store.settings.model)));
        // A file carries only 8-bit weights, so the reference needs the published ones.
        let weights = match carrier.filter(|_| options.precision == Precision::Int8) {
            Some(store) => ChosenWeights::Carried(store),
            None => {
                let mut published = options.clone();
                published.model = name.clone().unwrap_or(published.model);
                ChosenWeights::Loaded(Box::new(load(&published, None)?))
            }
        };
        Ok(Self { weights, kept: name.filter(|name| name != MULTILINGUAL_MODEL) })
    }

    pub fn info(&self) -> &ModelInfo {
        match &self.weights {
            ChosenWeights::Carried(store) => &store.settings.model,
            ChosenWeights::Loaded(embedder) => embedder.model(),
        }
    }

    pub fn into_embedder(self, options: &ModelOptions, load: LoadModel) -> Result<Embedder> {
        match self.weights {
            ChosenWeights::Carried(store) => load(options, Some(store)),
            ChosenWeights::Loaded(embedder) => Ok(*embedder),
        }
    }
}
