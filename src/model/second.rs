//! The second encoder of a multilingual model, which puts other languages into the first one's space.
//!
//! Both are stored as one model. The second's parts have a prefix, and its tokens are numbered after the first's.

use std::sync::Arc;

use super::backend::Backend;
use super::bert::parts::{Loader, PROJECTION};
use super::{ModelInfo, ModelParts, QuantisedModel};
use crate::error::Result;

const PART_PREFIX: &str = "second.";

/// Makes one model of the two.
pub fn joined(mut first: QuantisedModel, second: QuantisedModel) -> QuantisedModel {
    let fingerprints = format!("{}{}", first.info.fingerprint, second.info.fingerprint);
    first.info.fingerprint = blake3::hash(fingerprints.as_bytes()).to_hex()[..32].to_owned();
    first.info.second = Some(Box::new(second.info));
    first.parts.extend(second.parts.into_iter().map(|(name, bytes)| (format!("{PART_PREFIX}{name}"), bytes)));
    first.words.extend(second.words);
    first
}

/// The second encoder's share of a joined model's parts.
pub struct SecondParts {
    joined: Arc<dyn ModelParts>,
    first_token: u32,
}

impl SecondParts {
    pub fn of(first: &ModelInfo, joined: Arc<dyn ModelParts>) -> Self {
        Self { joined, first_token: first.vocabulary as u32 }
    }
}

impl ModelParts for SecondParts {
    fn part(&self, name: &str) -> Result<Vec<u8>> {
        self.joined.part(&format!("{PART_PREFIX}{name}"))
    }

    fn word(&self, token: u32) -> Result<Vec<u8>> {
        self.joined.word(self.first_token.saturating_add(token))
    }
}

/// Multiplies another backend's vectors by the matrix that turns them into the first encoder's space.
pub struct Projected {
    inner: Box<dyn Backend>,
    /// There is a row for each dimension of the result.
    matrix: Vec<f32>,
}

impl Projected {
    pub fn load(inner: Box<dyn Backend>, info: &ModelInfo, parts: &dyn ModelParts) -> Result<Self> {
        Ok(Self {
            inner,
            matrix: Loader { info, parts }.floats(PROJECTION, info.dimensions * info.dimensions)?,
        })
    }
}

impl Backend for Projected {
    fn pooled(&self, windows: &[&[u32]]) -> Result<Vec<Vec<f32>>> {
        let project = |vector: Vec<f32>| {
            let rows = self.matrix.chunks_exact(vector.len());
            rows.map(|row| row.iter().zip(&vector).map(|(weight, value)| weight * value).sum()).collect()
        };
        Ok(self.inner.pooled(windows)?.into_iter().map(project).collect())
    }
}
