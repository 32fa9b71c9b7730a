//! A library as a network: clusters and their maps, link proposals, overlapping pairs, listing budgets, and change.

mod budget;
mod changes;
mod clusters;
mod map;
mod mapped;
mod nearness;
mod pairs;
mod patterns;
mod proposals;

pub use budget::{Budget, budget};
pub use changes::{Changes, changes};
pub use map::{MapOptions, map};
pub use mapped::{ClusterMap, Map, MappedSkill};
pub use pairs::{Kinship, Matrix, Pair, matrix, pair, worst_pairs};
pub use proposals::Proposal;
