//! Number crunching for the encoder and for vector search, with instructions picked at run time.
//!
//! Everything exported is safe to call. Integer results are the same on every CPU.

mod attention;
#[cfg(target_arch = "x86_64")]
mod avx2;
mod buffer;
mod linear;
mod product;
mod rows;
mod vector;
mod weights;

pub use attention::Attention;
pub use buffer::sized;
pub use linear::{Linear, QuantisedRows};
pub use rows::{LayerNorm, gelu};
pub use vector::{cosine, cosines, hamming_distances};
pub use weights::quantise_weight_row;
