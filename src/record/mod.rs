//! Plain data that passes between the stages.

mod jaccard;
mod model;
mod order;
mod progress;
mod skill;
mod stored;
mod vector;

pub use jaccard::Jaccard;
pub use model::{CosineScale, ModelInfo, ModelParts, Pooling, Precision, QuantisedModel};
pub use order::keep_first;
pub use progress::{Listener, Progress};
pub use skill::{
    Chunk, Document, EmbedLevel, Problem, Reference, Section, Skill, Source, Trigger, Unusable, folder_of,
};
pub use stored::{ChunkedFile, CutsKey, Layout, Overlap, Passage, Settings, Summary, hash_of};
pub use vector::{Vector, VectorKey, quantise, sketch};
