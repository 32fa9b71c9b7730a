//! A library as a network: clusters and their maps, link proposals, overlapping pairs, listing budgets, and change.

mod budget;
mod changes;
mod clusters;
mod map;
mod nearness;
mod pairs;
mod patterns;
mod proposals;

pub use budget::{Budget, Spender, budget};
pub use changes::{Changes, Rerouted, SkillChange, changes};
pub use map::{Capability, ClusterMap, Map, MapOptions, MappedSkill, Relation, Verdict, map};
pub use pairs::{Kinship, Matrix, Pair, matrix, pair, worst_pairs};
pub use patterns::Pattern;
pub use proposals::Proposal;
