//! Which symbolic links the walk follows.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use super::{RootedPath, SkillFolder, Walker};
use crate::skill::discover::names::{main_file, never_bundled};
use crate::skill::discover::resolve::ResolvedRoot;

impl Walker<'_> {
    /// Takes what a link leads to, if that is a skill, or lies in the roots and is no secret.
    pub(super) fn follow(&mut self, place: &RootedPath, link: &Path) {
        let target = match link.canonicalize() {
            Ok(target) => target,
            Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {
                return self.cannot_read(place, &cause);
            }
            Err(cause) => return self.leave_out(place, format!("the link leads nowhere: {cause}")),
        };
        let bounds = self.roots[place.root].bounds.as_ref();
        if bounds.is_some_and(|bounds| !target.starts_with(bounds)) {
            return self.leave_out(place, "the link leaves the repository");
        }
        if let Some(cause) = target.is_dir().then(|| fs::read_dir(&target).err()).flatten() {
            return self.cannot_read(place, &cause);
        }
        if target.is_dir() && self.is_for_skills(place) && main_file(&target).is_some() {
            return self.scan(place, &target);
        }
        let owner = self.owner(place);
        let at_home = owner.as_ref().is_some_and(|owner| target.starts_with(&self.found.skills[owner].real));
        let own_way = link.parent().unwrap_or(link);
        let secret = || {
            let mut steps = target.ancestors().take_while(|step| !own_way.starts_with(step));
            steps.find_map(|step| never_bundled(step, step.is_dir()))
        };
        let holds_target = |root: &ResolvedRoot| root.failure.is_none() && target.starts_with(&root.real);
        let is_installers = self.is_installers_link(place);
        let is_inside = at_home || is_installers || bounds.is_some() || self.roots.iter().any(holds_target);
        let owner = if self.is_for_skills(place) && (owner.is_some() || !is_installers) {
            owner
        } else {
            Some(RootedPath { root: place.root, below: String::new() })
        };
        if !target.is_dir() && !self.wants(place) {
            if is_inside && secret().is_none() {
                self.add_file(place, &target);
            }
        } else if !is_inside {
            self.leave_out(place, "the link leaves the roots and is not to a skill's folder; add its target as a root to read it");
        } else if let Some(reason) = secret() {
            self.leave_out(place, format!("the link leads to {reason}"));
        } else if !target.is_dir() {
            self.add_file(place, &target);
        } else if let Some(owner) = owner
            && !at_home
            && !link.starts_with(&target)
            && !self.roots[place.root].real.starts_with(&target)
            && self.linked_folders.insert((owner, target.clone()))
        {
            self.scan(place, &target);
        } else if self.bundle && self.owner(place).is_some() {
            self.found
                .problems
                .withheld
                .push(self.problem(place, "a link to a folder that the skill already reaches"));
        }
    }

    /// Whether a link is the work of the user's installer: one to a group of skills, or one in a skill whose
    /// `SKILL.md` is a link, as Stow and Nix make them. A lone link in a stranger's skill is not.
    fn is_installers_link(&self, place: &RootedPath) -> bool {
        let is_made_of_links = |skill: &SkillFolder| skill.real.join(&skill.main).is_symlink();
        self.roots[place.root].rules.trusts_links
            && self.owner(place).is_none_or(|owner| is_made_of_links(&self.found.skills[&owner]))
    }
}
