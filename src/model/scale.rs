//! Measures the range of a model's cosines, which differs widely: unrelated texts get about 0.0
//! from MiniLM and 0.75 from E5. Ranking reads cosines on this scale, so one set of weights serves all.

use super::{Embedder, Role};
use crate::error::Result;
use crate::model::CosineScale;

/// Requests, each with a passage that answers it and none of the others.
const PROBES: &str = include_str!("../../models/probes.tsv");

impl Embedder {
    pub(crate) fn cosine_scale(&self) -> Result<CosineScale> {
        let (requests, passages): (Vec<&str>, Vec<&str>) =
            PROBES.lines().filter_map(|line| line.split_once('\t')).unzip();
        // On the processor, as queries are.
        let embed = |texts: &[&str], role| -> Result<Vec<_>> {
            let one = |text: &&str| self.encoder.run(&self.encoder.tokenise(text, role, 1)?);
            self.workers.map(texts, one).into_iter().collect()
        };
        let (requests, passages) = (embed(&requests, Role::Query)?, embed(&passages, Role::Passage)?);
        let (mut related, mut unrelated, count) = (0.0, 0.0, requests.len() as f32);
        for (row, request) in requests.iter().enumerate() {
            for (column, passage) in passages.iter().enumerate() {
                let cosine: f32 = request.vector.iter().zip(&passage.vector).map(|(a, b)| a * b).sum();
                *if row == column { &mut related } else { &mut unrelated } += cosine;
            }
        }
        Ok(CosineScale { related: related / count, unrelated: unrelated / (count * (count - 1.0)) })
    }
}
