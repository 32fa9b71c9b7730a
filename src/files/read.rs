//! Reading a file of bounded size.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use crate::error::Failure;
use crate::text::decode;

/// The largest settings file, baseline or list of requests.
const MAX_TEXT_BYTES: u64 = 256 << 20;

/// Reads a text file as skills are read: UTF-8, UTF-16 or Windows-1252, with any line ends.
pub fn read_text(path: impl AsRef<Path>) -> crate::error::Result<String> {
    let path = path.as_ref();
    let bytes = read_at_most(path, MAX_TEXT_BYTES).map_err(Failure::io(path))?;
    decode(&bytes).map(|decoded| decoded.text).map_err(|reason| Failure::input(path, reason))
}

/// Fails with `FileTooLarge` past the limit, even on a file that never ends.
pub fn read_at_most(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    let size = file.metadata()?.len();
    if size <= limit {
        bytes.reserve_exact(size as usize + 1);
        if file.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit {
            return Ok(bytes);
        }
    }
    Err(io::Error::new(ErrorKind::FileTooLarge, format!("it is over the limit of {} MiB", limit >> 20)))
}
