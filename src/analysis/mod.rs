//! What maintainers ask of a library: audits, repairs, drafts of triggers, maps and evaluations.

pub mod audit;
pub mod config;
pub mod ecosystem;
pub mod eval;
pub mod policy;
pub mod repair;
pub mod suggest;
pub mod survey;
pub mod triggers;
