//! Index libraries of agent skills into one portable SQLite file, and find the right skill offline.
//!
//! ```no_run
//! use skilldb::{BuildOptions, Index, Query, Root};
//!
//! skilldb::build("skills.db", &BuildOptions::new([Root::new("examples/skills")]), &|_| {})?;
//! let answer = Index::open("skills.db")?.search(&Query::new("my pods keep crashing"))?;
//! if answer.fits {
//!     println!("{}", answer.results[0].summary.id);
//! }
//! # Ok::<(), skilldb::Error>(())
//! ```
//!
//! The library never prints or exits. `docs/architecture.md` maps the modules.
#![deny(unsafe_code, missing_docs)]

mod audit;
mod chunk;
mod ecosystem;
mod embed;
mod error;
mod eval;
mod graph;
mod index;
mod load;
mod method;
mod overlap;
mod parse;
mod postings;
mod reader;
mod record;
mod repair;
mod search;
mod simd;
mod store;
mod suggest;
mod survey;
mod text;
mod walk;

pub use audit::{Baseline, Finding, Rule, Severity, audit};
pub use ecosystem::{
    Budget, Capability, Changes, ClusterMap, Kinship, Map, MapOptions, MappedSkill, Matrix, Pair, Pattern,
    Proposal, Relation, Rerouted, SkillChange, Spender, Verdict, budget, changes, map, matrix, pair,
    worst_pairs,
};
pub use embed::{DEFAULT_MODEL, Device, Embedder, Embedding, ModelOptions, Role};
pub use error::{Error, Result};
pub use eval::{Case, Evaluation, Miss, Router, evaluate, read_cases};
pub use index::{BuildOptions, Report, build};
pub use method::{Audience, Firing, Layer, Policy, Profile, SkillPolicy, Suppression};
pub use reader::{Details, Index, Info};
pub use record::{EmbedLevel, Listener, ModelInfo, Passage, Precision, Problem, Progress, Settings, Summary};
pub use repair::{Change, repairs};
pub use search::{Answer, Hit, Query, Signal};
pub use store::Counts;
pub use suggest::{Brief, Draft, DraftLink, DraftOverlap, Drafted, Rejected, suggest};
pub use survey::Survey;
pub use text::{Tier, read_text};
pub use walk::Root;
