//! BERT: quantising its weights, and running them on a processor or a GPU.

pub mod gpu;
pub mod int8;
pub mod parts;
pub mod quantise;
pub mod reference;
