//! Comparing paths.

use std::path::Path;

/// Whether a file is at or below a path, as it is reached or once links are followed.
pub fn lies_below(file: &Path, path: &Path) -> bool {
    let Ok(real) = path.canonicalize() else { return false };
    file.ancestors().any(|above| above.canonicalize().is_ok_and(|above| above.starts_with(&real)))
}
