//! Reading the arrays of fixed-size records.

use bytemuck::Pod;

use super::{Array, Store};
use crate::error::Result;

impl Store {
    /// Loads a whole array. `T` is the array's record, or a byte.
    pub fn array<T: Pod>(&self, array: Array) -> Result<Vec<T>> {
        let mut records = Vec::new();
        self.scan_array(array, |block| {
            records.extend(block.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>))
        })?;
        Ok(records)
    }

    /// Visits each block, which holds whole records, without keeping it.
    pub fn scan_array(&self, array: Array, mut visit: impl FnMut(&[u8])) -> Result<()> {
        self.rows("array", [array.stored_name()], |row| Ok(row.get_ref(0)?.as_blob().map(&mut visit)?))
            .map(drop)
    }
}
