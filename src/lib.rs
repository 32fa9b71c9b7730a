//! Index libraries of agent skills into one portable SQLite file, and find the right skill offline.
//!
//! ```
//! use skilldb::{BuildOptions, Index, Policy, Query, Root};
//!
//! # let folder = tempfile::tempdir()?;
//! # let file = folder.path().join("skills.db");
//! skilldb::build(&file, &BuildOptions::new([Root::new("examples/skills")]), &|_| {})?;
//!
//! let index = Index::open(&file)?;
//! let answer = index.search(&Query::new("my pods keep crashing"))?;
//! assert!(answer.fits);
//! let instructions = index.file(&answer.results[0].summary.id, None)?;
//! assert!(instructions.contains("CrashLoopBackOff"));
//!
//! for finding in index.audit(&Policy::default())? {
//!     println!("{}:{}: {}", finding.file, finding.line, finding.message);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`build`] and [`merge`] write a file, [`Index`] reads one, and [`audit_folders`] needs none.
//! They never print or exit, and fail with an [`Error`]. Option structs start from a constructor,
//! and their public fields are then set.
#![deny(unsafe_code, missing_docs)]

mod audit;
mod chunk;
mod cli;
mod config;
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

pub use audit::{Finding, Severity, audit_folders};
/// The body of the `skilldb` binary, which prints. It is no part of the library's interface.
#[doc(hidden)]
pub use cli::run as run_command_line;
pub use embed::{Device, ModelOptions};
pub use error::{Error, Result};
pub use index::{BuildOptions, MergeOptions, Namesakes, Report, build, merge};
pub use method::{Policy, Profile};
pub use reader::{Details, Devices, ExportOptions, Index, Info};
pub use record::{
    EmbedLevel, Listener, ModelInfo, Passage, Precision, Problem, Progress, Settings, Shard, Summary,
};
pub use search::{Answer, Hit, Query, Signal};
pub use store::Counts;
pub use walk::Root;
