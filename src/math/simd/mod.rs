//! Number crunching for the encoder and for vector search, with instructions picked at run time.
//!
//! Everything exported is safe to call. Integer results are the same on every CPU.

mod attention;
mod buffer;
mod linear;
mod product;
mod rows;
mod rten;
mod vector;
mod weights;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use attention::Attention;
pub use buffer::sized;
pub use linear::{Linear, QuantisedRows};
pub use product::Kernel;
pub use rows::{LayerNorm, gelu};
pub use vector::{cosine, cosines, hamming_distances};
pub use weights::quantise_weight_row;
