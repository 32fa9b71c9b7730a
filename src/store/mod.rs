//! The SQLite file. Nothing outside this module knows its tables.
//!
//! A file is written once, by `Writer`, and never changed; `Store` only reads. `format` defines
//! what its bytes mean.

mod arrays;
mod bundle;
mod entry;
mod format;
mod markdown;
mod open;
mod overlay;
mod read;
mod sealed;
mod sources;
mod sqlite_vec;
mod types;
mod vectors;
mod verify;
mod write;

use std::collections::HashMap;
use std::sync::LazyLock;

pub use self::bundle::BundleEntry;
pub use self::entry::{
    ChunkedFile, Entry, EntryPostings, EntryRow, EntryTerms, LinkRow, OverlapRow, TriggerRow,
};
pub use self::format::{
    Array, BLOCK_VECTORS, Digest, Format, InputKey, Seal, Shard, SkillRows, StoredExample, StoredVector,
    VectorOrigin, VectorTable, keys, postings, request_key, sign_bits, spellings,
};
pub use self::markdown::StoredFile;
pub use self::open::Store;
pub use self::overlay::TrialCard;
pub use self::sealed::SealedEntries;
pub use self::types::{Counts, EmbedLevel, Passage, Settings, Summary};
pub use self::write::Writer;

static STATEMENTS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let named = include_str!("../../sql/queries.sql").split("-- name: ").skip(1);
    named.filter_map(|entry| entry.split_once('\n')).map(|(name, sql)| (name.trim(), sql.trim())).collect()
});

/// A statement from `sql/queries.sql`.
fn sql(name: &str) -> &'static str {
    STATEMENTS[name]
}
