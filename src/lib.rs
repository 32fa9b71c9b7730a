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

mod chunk;
mod embed;
mod error;
mod eval;
mod graph;
mod index;
mod overlap;
mod parse;
mod postings;
mod reader;
mod record;
mod search;
mod simd;
mod store;
mod text;
mod walk;

pub use embed::{DEFAULT_MODEL, Device, Embedder, Embedding, ModelOptions, Role};
pub use error::{Error, Result};
pub use eval::{Case, Evaluation, Miss, evaluate, read_cases};
pub use index::{BuildOptions, Report, build};
pub use reader::{Details, Index, Info};
pub use record::{EmbedLevel, Listener, ModelInfo, Passage, Precision, Problem, Progress, Settings, Summary};
pub use search::{Answer, Hit, Query, Signal};
pub use store::Counts;
pub use text::read_text;
pub use walk::Root;
