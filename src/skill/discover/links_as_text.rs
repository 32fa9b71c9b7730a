//! Symbolic links that Git checked out as files that hold their target's path, as it does on Windows.

use std::path::Path;

use crate::files::read_at_most;
use crate::skill::residue::{MAX_STAND_IN_BYTES, is_link_as_text};

pub fn stands_for_markdown(file: &Path, size: u64) -> bool {
    size < MAX_STAND_IN_BYTES as u64 && short_text(file).is_some_and(|text| is_link_as_text(&text))
}

/// Only a file that is named like a folder is read. Git writes a link's target with no line end.
pub fn stands_for_folder(file: &Path) -> bool {
    let leads_to_folder = |target: String| {
        target.contains('/') && Path::new(&target).is_relative() && file.with_file_name(target).is_dir()
    };
    file.extension().is_none() && file.is_file() && short_text(file).is_some_and(leads_to_folder)
}

fn short_text(file: &Path) -> Option<String> {
    String::from_utf8(read_at_most(file, MAX_STAND_IN_BYTES as u64).ok()?).ok()
}
