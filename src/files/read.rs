//! Reading a file of bounded size.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use crate::error::{Failure, Result};
use crate::text::decode;

/// The largest settings file, baseline or list of requests.
const MAX_TEXT_BYTES: u64 = 256 << 20;

/// Reads a text file that the user named, decoded as skills are. It may be a pipe, as in `<(command)`.
pub fn read_text(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    text_of(File::open(path), path)
}

/// Reads a text file that a search turned up. Nobody may be writing to a pipe of that name, so a pipe is refused.
pub fn read_found_text(path: &Path) -> Result<String> {
    text_of(open_regular(path), path)
}

/// Reads a regular file. Fails with `FileTooLarge` past the limit, and with `InvalidInput` on a pipe or device.
pub fn read_at_most(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    read_bounded(open_regular(path)?, limit)
}

/// Opens a regular file for reading, and never waits on anything else that has taken its place.
pub fn open_regular(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    // Opening a pipe waits for a writer unless this flag is set. It has no effect on a regular file.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        rustix::fs::OFlags::NONBLOCK.bits().cast_signed(),
    );
    let file = options.read(true).open(path)?;
    if !file.metadata()?.is_file() {
        return Err(io::Error::new(ErrorKind::InvalidInput, "it is a pipe, device or folder, not a file"));
    }
    Ok(file)
}

fn text_of(opened: io::Result<File>, path: &Path) -> Result<String> {
    let bytes = opened.and_then(|file| read_bounded(file, MAX_TEXT_BYTES)).map_err(Failure::io(path))?;
    decode(&bytes).map(|decoded| decoded.text).map_err(|reason| Failure::input(path, reason))
}

/// The limit holds even for a file that grows or never ends.
fn read_bounded(file: File, limit: u64) -> io::Result<Vec<u8>> {
    let size = file.metadata()?.len();
    if size <= limit {
        let mut bytes = Vec::with_capacity(size as usize + 1);
        if file.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit {
            return Ok(bytes);
        }
    }
    Err(io::Error::new(ErrorKind::FileTooLarge, format!("it is over the limit of {} MiB", limit >> 20)))
}
