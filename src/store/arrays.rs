//! Reading the arrays of fixed-size records.

use bytemuck::Pod;

use super::{Array, Store, StoredExample};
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

    /// Loads an array whose records differ in size.
    pub(super) fn array_bytes(&self, array: Array) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.scan_array(array, |block| bytes.extend_from_slice(block))?;
        Ok(bytes)
    }

    /// Every example request.
    pub fn examples(&self) -> Result<Vec<StoredExample>> {
        let bytes = self.array_bytes(Array::Examples)?;
        let mut rest = bytes.as_slice();
        let mut examples = Vec::new();
        while !rest.is_empty() {
            let example = StoredExample::take(&mut rest, self.settings.model.dimensions);
            examples.push(example.ok_or_else(|| self.damaged("its example requests are malformed"))?);
        }
        Ok(examples)
    }

    /// Visits each block, which holds whole records, without keeping it.
    pub fn scan_array(&self, array: Array, mut visit: impl FnMut(&[u8])) -> Result<()> {
        if let Some(bytes) = self.overlay.arrays.get(&array) {
            visit(bytes);
            return Ok(());
        }
        self.rows("array", [array.stored_name()], |row| Ok(row.get_ref(0)?.as_blob().map(&mut visit)?))
            .map(drop)
    }
}
