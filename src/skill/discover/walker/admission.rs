//! Which entries the walk takes, and which it passes over.

use std::path::Path;

use super::{RootedPath, Walker};
use crate::skill::discover::Clutter;
use crate::skill::discover::bundle_filter::BundleFilter;
use crate::skill::discover::clutter::{is_environment, is_fixture, is_worktree};
use crate::skill::discover::names::{FolderListing, NEVER_ENTERED, TOOLS, archive_stem};
use crate::skill::{folder_of, join_path};

/// Folders below a root. Real libraries reach about 10.
const MAX_DEPTH: usize = 64;

impl Walker<'_> {
    /// Whether the walk takes this entry. What is left out for a fault is recorded.
    pub(super) fn admits(&mut self, place: &RootedPath, entry: &walkdir::DirEntry) -> bool {
        if self.is_for_skills(place) && self.seen.contains(entry.path()) {
            self.filled_roots.insert(place.root);
            return false;
        }
        if entry.depth() == 0 {
            return true;
        }
        let labelled = join_path(&self.roots[place.root].source.label, &place.below);
        let is_cache = self.cache.as_deref() == Some(entry.path());
        if is_cache
            || self.is_passed_over_by_agents(place)
            || self.excludes.is_match(&place.below)
            || self.excludes.is_match(labelled)
        {
            return false;
        }
        let reason = match entry.file_name().to_str() {
            Some(name) if NEVER_ENTERED.contains(&name) => {
                if self.bundle && self.owner(place).is_some() {
                    self.found.problems.withheld.push(self.problem(place, TOOLS));
                }
                return false;
            }
            None if entry.file_type().is_file() && !self.wants(place) => return false,
            None => "its name is not UTF-8; rename it".to_owned(),
            Some(_) if entry.file_type().is_dir() && place.below.split('/').count() > MAX_DEPTH => {
                format!("it lies more than {MAX_DEPTH} folders deep")
            }
            Some(_) => return true,
        };
        self.leave_out(place, reason);
        false
    }

    /// Whether this is an agent's trash or the like, a packed skill, or a skill that is switched off.
    fn is_passed_over_by_agents(&self, place: &RootedPath) -> bool {
        let (root, name) = (&self.roots[place.root], folder_of(&place.below));
        // Codex keeps its own skills in `.system`.
        let is_hidden = name.starts_with('.') && name != ".system" && self.owner(place).is_none();
        root.is_installed
            && (is_hidden || archive_stem(name).is_some() || root.rules.switched_off.contains(&place.below))
    }

    /// What sort of clutter a folder is, unless it is a root or that sort was asked for.
    pub(super) fn clutter(
        &self,
        place: &RootedPath,
        real: &Path,
        listing: &FolderListing,
        is_skill: bool,
    ) -> Option<Clutter> {
        let root = &self.roots[place.root];
        let is_hidden = || place.below.split('/').any(|name| name.starts_with('.'));
        let is = |kind: &Clutter| match kind {
            Clutter::Fixtures if self.is_for_skills(place) => {
                is_skill && is_fixture(&place.below, self.owner(place).is_some())
            }
            Clutter::Fixtures => is_fixture(&format!("{}/", place.below), false),
            Clutter::Environments => is_environment(real, listing),
            Clutter::Worktrees => {
                listing.has(".git")
                    && is_worktree(real)
                    && (is_hidden() || BundleFilter::new().ignores_folder(&root.real, real))
            }
        };
        let kinds = [Clutter::Fixtures, Clutter::Environments, Clutter::Worktrees].into_iter();
        kinds.filter(|kind| !place.below.is_empty() && !root.included.contains(kind)).find(is)
    }
}
