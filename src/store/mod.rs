//! The SQLite file. Nothing outside this module knows its tables.
//!
//! A file is written once, by `Writer`, and never changed; `Store` only reads.

mod arrays;
mod bundle;
mod checksum;
mod format;
mod open;
mod read;
mod schema;
mod vectors;
mod write;

use std::collections::HashMap;
use std::sync::LazyLock;

pub use arrays::Array;
pub use bundle::BundleEntry;
pub use format::{
    ChunkedFile, CutsKey, EmbedLevel, Layout, Origin, Overlap, Passage, Settings, Shard, StoredVector,
    Summary, VectorKey, postings, sketch,
};
pub use open::{FORMAT_VERSION, Store};
pub use read::{Counts, StoredFile};
pub use vectors::{BLOCK_VECTORS, Vectors};
pub use write::{Link, NewSkill, Writer};

#[cfg(target_endian = "big")]
compile_error!("the file's arrays are little-endian, and are read without conversion");

static STATEMENTS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let named = include_str!("../../sql/queries.sql").split("-- name: ").skip(1);
    named.filter_map(|entry| entry.split_once('\n')).map(|(name, sql)| (name.trim(), sql.trim())).collect()
});

/// A statement from `sql/queries.sql`.
fn sql(name: &str) -> &'static str {
    STATEMENTS[name]
}
