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
//! They fail with an [`Error`]. A [`Library`] does what maintainers need, from audits to maps, and fails
//! with a [`Failure`]. No call prints or exits. Option structs start from a constructor, and their public
//! fields are then set.
#![deny(unsafe_code, missing_docs)]

// Each module imports only from those above it, which `tests/cli/layout.rs` checks.
mod error;

mod progress;

mod text;

mod files;

mod math;

mod skill;

mod model;

mod store;

mod search;

mod reader;

mod indexer;

mod agent;

pub mod analysis;

#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub mod fuzzing;

mod api;

#[cfg(feature = "cli")]
mod cli;

pub use agent::hook::{Hook, HookDecision, HookOptions};
#[cfg(feature = "mcp")]
pub use agent::mcp::{HttpOptions, McpServer};
pub use agent::usage::{LoggedRequest, UsageEntry, UsageEvent, UsageLog};
pub use analysis::audit::{Finding, Severity};
pub use analysis::policy::{Policy, Profile};
pub use analysis::{Library, LibraryOptions};
pub use api::{Index, audit_folders, build, default_index, merge};
/// The body of the `skilldb` binary, which prints. It is no part of the library's interface.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run as run_command_line;
pub use error::{Error, Failure, FailureKind, ReleasedResult as Result, Remedy, Subject};
pub use indexer::{BuildOptions, CancelHandle, MergeOptions, Namesakes, OnBroken, Report};
pub use model::{Device, Embedding, ModelInfo, ModelOptions, Precision, Role};
pub use progress::{Listener, Progress};
pub use reader::{Details, Devices, ExportOptions, ExportReport, Info};
pub use search::{Answer, Hit, Query, Reading, Signal};
pub use skill::discover::{Clutter, LeftOut, Root};
pub use skill::{Kind, Lineage, Problem, Source, SourceKind};
pub use store::{Counts, EmbedLevel, Passage, Settings, Shard, Summary};
