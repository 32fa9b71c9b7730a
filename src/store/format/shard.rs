//! One of several parts of a library, to be indexed apart and merged.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::{Failure, Result};
use crate::math::hash_of;

const MAX_SHARDS: u32 = 10_000;

/// Part `I` of `N`, written `I/N`. A skill's shard depends on its id alone, on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shard {
    pub(crate) number: u32,
    pub(crate) count: u32,
}

impl Shard {
    /// `number` counts from 1.
    pub(crate) fn checked(number: u32, count: u32) -> Result<Self> {
        if (1..=count).contains(&number) && count <= MAX_SHARDS {
            return Ok(Self { number, count });
        }
        Err(Failure::invalid(format!("in I/N, I runs from 1 to N, and N up to {MAX_SHARDS}")))
    }

    /// A hash of all the ids that a run found, in order. Only shards with equal keys make up one library.
    pub(crate) fn library_key<'a>(ids: impl Iterator<Item = &'a str>) -> [u8; 16] {
        hash_of(&ids.map(str::as_bytes).collect::<Vec<_>>())
    }

    pub(crate) fn holds(self, id: &str) -> bool {
        u128::from_le_bytes(hash_of(&[id.as_bytes()])) % u128::from(self.count) + 1 == u128::from(self.number)
    }

    pub(crate) fn parse(text: &str) -> Result<Self> {
        let numbers = text.split_once('/').and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()));
        let (number, count) = numbers.ok_or_else(|| Failure::invalid("write a shard as I/N, like 2/8"))?;
        Self::checked(number, count)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.number, self.count)
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}
