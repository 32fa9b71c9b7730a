//! What maintainers ask of a [`Library`], with the options and the results of each call.
//!
//! Every result serialises to the JSON that its command prints.

pub(crate) mod audit;
mod budget;
mod checks;
pub(crate) mod config;
mod diff;
mod english;
pub(crate) mod eval;
mod lexicon;
mod library;
mod map;
mod markup;
mod misroutes;
mod overlap;
mod passages;
pub(crate) mod policy;
mod purpose;
pub(crate) mod repair;
mod routing;
mod suggest;
pub(crate) mod survey;
mod thresholds;
mod trial;
mod triggers;
mod why;

pub use self::audit::{Audit, AuditOptions, AuditSummary, Baseline, RootCause, Rule};
pub use self::budget::{Budget, BudgetEntry};
pub use self::checks::RouteChange;
pub use self::diff::{
    Changes, DiffOptions, FileChange, KeyChange, PowerKind, Rerouted, SkillChange, SourceChange, WiderPower,
};
pub use self::eval::{
    Confusion, EvalOptions, EvalRates, Evaluation, Miss, OfferRates, RankRates, ReplayRates, Router,
    SkillRates,
};
pub use self::library::{Library, LibraryOptions};
pub use self::map::{
    Capability, ClusterLink, ClusterMap, Map, MapOptions, MappedSkill, Pattern, Proposal, Relation, Verdict,
};
pub use self::overlap::{Matrix, Measure, Pair, PairKind};
pub use self::policy::{Audience, Layer};
pub use self::repair::{Change, Repairs};
pub use self::suggest::{Draft, DraftLink, DraftOverlap, DraftTrigger, RejectedTrigger, SuggestOptions};
pub use self::trial::View;
pub use self::why::{Diagnosis, Standing, TriedChange, WhyOptions};
pub use crate::agent::listing::Listing;
pub use crate::text::Tier;
