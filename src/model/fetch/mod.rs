//! Finding a published model: by name in the manifest, on Hugging Face, or in a folder.

mod client;
mod environment;
mod files;
mod hub;
pub mod manifest;
mod sentence;
mod source;

#[cfg(feature = "cli")]
pub use environment::cache_folder;
pub use source::ModelSource;

/// The file that holds a model's tensors.
const WEIGHTS: &str = "model.safetensors";
