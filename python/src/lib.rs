//! `skilldb._native`, which the Python package wraps. It uses only skilldb's public interface.
//!
//! Answers cross as JSON text, which is written with the GIL released and has the fields that the commands print.
#![forbid(unsafe_code)]

mod arguments;
mod errors;
mod index;
mod job;
mod library;
mod writing;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::index::{Index, default_index};
    #[pymodule_export]
    use crate::library::Library;
    #[pymodule_export]
    use crate::writing::{build, merge};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

fn json(answer: &impl serde::Serialize) -> String {
    serde_json::to_string(answer).expect("answers hold only text, numbers and lists")
}
