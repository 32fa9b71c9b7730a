//! A value that is loaded once, by a step that may fail.

use std::sync::{Mutex, OnceLock};

use crate::error::Result;

pub struct Lazy<T> {
    value: OnceLock<T>,
    loading: Mutex<()>,
}

impl<T> Lazy<T> {
    pub fn new() -> Self {
        Self { value: OnceLock::new(), loading: Mutex::new(()) }
    }

    /// Other callers wait while one loads, so `load` must not hand work to a rayon pool that they may be in.
    pub fn get(&self, load: impl FnOnce() -> Result<T>) -> Result<&T> {
        if let Some(value) = self.value.get() {
            return Ok(value);
        }
        let _turn = self.loading.lock();
        match self.value.get() {
            Some(value) => Ok(value),
            None => load().map(|value| self.value.get_or_init(|| value)),
        }
    }
}
