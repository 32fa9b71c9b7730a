//! Plain data that passes between the stages.

mod model;
mod progress;
mod skill;
mod stored;
mod vector;

pub use model::{CosineScale, ModelInfo, ModelParts, Pooling, Precision, QuantisedModel};
pub use progress::{Listener, Progress};
pub use skill::{
    Chunk, Document, EmbedLevel, Problem, Reference, Section, Skill, Source, Trigger, folder_of,
};
pub use stored::{ChunkedFile, CutsKey, Layout, Overlap, Passage, Settings, Summary, hash_of};
pub use vector::{Vector, VectorKey, quantise, sketch, sketch_len};
