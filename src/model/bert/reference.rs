//! candle's stock BERT in 32-bit floats, which the int8 one is checked against.

use candle_core::{Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::BertModel;

use crate::error::{Failure, Result};
use crate::model::ModelInfo;
use crate::model::backend::Backend;
use crate::model::fetch::ModelSource;

pub struct ReferenceBert {
    info: ModelInfo,
    bert: BertModel,
}

impl ReferenceBert {
    pub fn load(source: &ModelSource, tensors: VarBuilder) -> Result<Self> {
        let bert = BertModel::load(tensors, &source.config)
            .map_err(|cause| Failure::input(&source.weights, cause))?;
        Ok(Self { info: source.info.clone(), bert })
    }

    fn forward(&self, tokens: &[u32]) -> candle_core::Result<Vec<f32>> {
        let tokens = Tensor::new(tokens, &Device::Cpu)?.unsqueeze(0)?;
        let hidden = self.bert.forward(&tokens, &tokens.zeros_like()?, None)?.flatten_all()?.to_vec1()?;
        Ok(self.info.pooling.pool(&hidden, self.info.dimensions))
    }
}

impl Backend for ReferenceBert {
    fn pooled(&self, windows: &[&[u32]]) -> Result<Vec<Vec<f32>>> {
        let pooled: candle_core::Result<_> = windows.iter().map(|tokens| self.forward(tokens)).collect();
        pooled.map_err(|cause| Failure::model(&self.info.name, cause))
    }
}
