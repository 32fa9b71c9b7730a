//! How the walk records what it could not read or use.

use std::io::{self, ErrorKind};

use super::{RootedPath, SkillFolder, Walker};
use crate::error::{Failure, Remedy};
use crate::skill::discover::LostRoot;
use crate::skill::discover::resolve::ResolvedRoot;
use crate::skill::{Kind, Problem, Problems, folder_of};

impl Walker<'_> {
    pub(super) fn cannot_read(&mut self, place: &RootedPath, cause: &io::Error) {
        if cause.kind() == ErrorKind::NotFound {
            return self.leave_out(place, "it vanished during the run");
        }
        self.found.problems.unreadable.push(self.problem(place, cause));
        self.found.gaps.push(self.skill_of_main(place).unwrap_or_else(|| place.clone()));
    }

    /// Returns the skill whose `SKILL.md` this is.
    fn skill_of_main(&self, place: &RootedPath) -> Option<RootedPath> {
        let is_its_main = |skill: &SkillFolder| skill.main == folder_of(&place.below);
        place.parent().filter(|parent| self.found.skills.get(parent).is_some_and(is_its_main))
    }

    pub(super) fn leave_out(&mut self, place: &RootedPath, reason: impl ToString) {
        if self.skill_of_main(place).is_some() {
            self.skip(place, reason);
        } else {
            self.found.problems.warnings.push(self.problem(place, reason));
        }
    }

    /// Records a `SKILL.md`, an archive or a whole root that cannot be used.
    pub(super) fn skip(&mut self, place: &RootedPath, reason: impl ToString) {
        self.found.problems.skipped.push(self.problem(place, reason));
        self.found.gaps.push(self.skill_of_main(place).unwrap_or_else(|| place.clone()));
    }

    pub(super) fn lose_root(&mut self, root: usize, reason: &str) {
        self.skip(&RootedPath::top_of(root), reason);
        let path = self.roots[root].given.clone();
        self.found.lost_roots.push(LostRoot { source: root, path, reason: reason.to_owned() });
    }

    pub(super) fn problem(&self, place: &RootedPath, reason: impl ToString) -> Problem {
        let given = &self.roots[place.root].given;
        Problem::new(
            &if place.below.is_empty() { given.clone() } else { given.join(&place.below) },
            None,
            reason,
        )
    }

    /// The roots that were reached and hold nothing, each with the failure that says so.
    pub(super) fn empty_roots(&self) -> Vec<(usize, Failure)> {
        let Problems { unreadable, skipped, warnings, left_out, .. } = &self.found.problems;
        if !unreadable.is_empty() {
            return Vec::new();
        }
        // An agent's own folder may be empty, as long as some root has a skill.
        let may_be_empty = |root: &ResolvedRoot| {
            root.failure.is_some() || (root.is_installed && !self.filled_roots.is_empty())
        };
        let failure = |number: usize, root: &ResolvedRoot| {
            let problems = warnings.iter().chain(skipped).map(Problem::to_string);
            let mut passed_over = problems.chain(left_out.iter().map(|folder| folder.path.clone()));
            let first = passed_over.find(|text| text.starts_with(&*root.given.to_string_lossy()));
            let left_out = first.map(|first| format!(" (left out: {first})")).unwrap_or_default();
            let wanted = if root.source.holds == Kind::Skill { "SKILL.md" } else { "Markdown" };
            let has_markdown = self.roots_with_markdown.contains(&number);
            let remedy = if has_markdown { Remedy::IndexDocuments } else { Remedy::AllowShrink };
            Failure::input(&root.given, format!("there is no {wanted} below it{left_out}"))
                .with_remedy(remedy)
        };
        let numbered = self.roots.iter().enumerate();
        let empty =
            numbered.filter(|(number, root)| !self.filled_roots.contains(number) && !may_be_empty(root));
        empty.map(|(number, root)| (number, failure(number, root))).collect()
    }
}
