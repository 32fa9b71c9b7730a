//! Plain data that passes between the stages.

mod bundle;
mod jaccard;
mod model;
mod order;
mod problem;
mod progress;
mod shard;
mod skill;
mod stored;
mod vector;

pub use bundle::{BundledFile, MAX_BUNDLED_FILE_BYTES, MAX_BUNDLED_SKILL_BYTES};
pub use jaccard::Jaccard;
pub use model::{CosineScale, ModelInfo, ModelParts, Pooling, Precision, QuantisedModel};
pub use order::keep_first;
pub use problem::{Problem, Problems, Unusable};
pub use progress::{Listener, Progress};
pub use shard::Shard;
pub use skill::{Chunk, Document, Reference, Section, Skill, Source, Trigger, folder_of, join_path, lies_in};
pub use stored::{ChunkedFile, CutsKey, EmbedLevel, Layout, Overlap, Passage, Settings, Summary, hash_of};
pub use vector::{Origin, StoredVector, Vector, VectorKey, quantise, sketch};
