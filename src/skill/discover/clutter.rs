//! What a cloned repository holds that looks like skills, and is not meant as any.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::names::FolderListing;
use crate::files::read_at_most;

/// Folders that hold the inputs of tests, or an old copy for skill-creator's comparisons.
const FIXTURES: [&str; 8] = [
    "fixtures",
    "__fixtures__",
    "test-fixtures",
    "test_fixtures",
    "testdata",
    "test-data",
    "test_data",
    "skill-snapshot",
];
/// A library may as well have a domain of one of these names.
const TESTS: [&str; 5] = ["test", "tests", "__tests__", "e2e", "evals"];
/// A worktree's `.git` file is one line with a path in it.
const MAX_GIT_FILE_BYTES: u64 = 8192;

/// A sort of folder that is left out unless it is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Clutter {
    /// Skills that are the inputs of tests
    Fixtures,
    /// Python's virtual environments and installed packages
    Environments,
    /// Git worktrees that the repository ignores or hides
    Worktrees,
}

/// A folder that was left out as clutter.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct LeftOut {
    /// The folder, as reached from the root that was given.
    pub path: String,
    /// What it is.
    pub kind: Clutter,
}

/// Whether what lies at this path below a root belongs to a test. `in_skill` says that a skill holds it.
pub fn is_fixture(below: &str, in_skill: bool) -> bool {
    let folders: Vec<&str> = below.split('/').collect();
    let above = &folders[..folders.len() - 1];
    (0..above.len()).any(|at| {
        let is_domain = at > 0 && above[at - 1] == "skills";
        let holds_a_library = above[at..].contains(&"skills");
        (FIXTURES.contains(&above[at]) && !is_domain)
            || (TESTS.contains(&above[at]) && (holds_a_library || (in_skill && !is_domain)))
    })
}

pub fn is_environment(folder: &Path, listing: &FolderListing) -> bool {
    folder.ends_with("site-packages") || listing.has("pyvenv.cfg") || listing.has("conda-meta")
}

/// A submodule has a `.git` file too, but that leads into `modules`.
pub fn is_worktree(folder: &Path) -> bool {
    read_at_most(&folder.join(".git"), MAX_GIT_FILE_BYTES).is_ok_and(|line| {
        String::from_utf8_lossy(&line).trim_end().rsplit(['/', '\\']).nth(1) == Some("worktrees")
    })
}
