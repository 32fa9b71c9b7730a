//! Finding the skills that a user names.

use std::collections::HashSet;
use std::path::Path;

use super::{Member, Survey};
use crate::error::{Failure, FailureKind, Remedy, Result};
use crate::files::lies_below;
use crate::skill::{find_skill, lies_in};

impl Survey {
    /// The number of skills that are reported on: the selected ones, or else all.
    pub fn selected_count(&self) -> usize {
        self.names().filter(|(id, _)| self.is_selected(id)).count()
    }

    /// The ids of the skills that were found but cannot be read as skills.
    ///
    /// One whose last good version an index has kept is a member, and is not among them.
    pub fn unusable(&self) -> impl Iterator<Item = &str> {
        self.unusable.iter().map(|(skill, _)| skill.id.as_str()).filter(|id| self.number_of(id).is_none())
    }

    /// The number of those reported on that the house-style rules do not apply to.
    pub fn outside_house_style(&self) -> usize {
        self.members.iter().filter(|member| !member.in_house_style && self.is_selected(member.id())).count()
    }

    /// Makes these the skills that are reported on. See `Library::select`.
    pub fn select(&mut self, skills: &[String]) -> Result<()> {
        let names: Vec<_> = self.names().collect();
        let mut selected = HashSet::new();
        for wanted in skills {
            match find_skill(wanted, &names) {
                Ok(at) => selected.extend([names[at].0.to_owned()]),
                Err(unknown) => {
                    let mut ids = self.ids(&self.cluster(wanted));
                    if ids.is_empty() {
                        ids = self.at_path(Path::new(wanted));
                    }
                    if ids.is_empty() {
                        return Err(unknown);
                    }
                    selected.extend(ids.into_iter().map(str::to_owned));
                }
            }
        }
        self.selected = selected;
        Ok(())
    }

    /// The ids of the skills at or below a path on disk. An index has no paths, so there an id must end it.
    fn at_path(&self, path: &Path) -> Vec<&str> {
        let Ok(path) = path.canonicalize() else { return Vec::new() };
        let unusable = self.unusable.iter().map(|(skill, file)| (skill.id.as_str(), file));
        let files = self.members.iter().map(|member| (member.id(), &member.path)).chain(unusable);
        if self.has_sources {
            let below = files.filter(|(_, file)| lies_below(file, &path));
            return below.map(|(id, _)| id).collect();
        }
        let ending = files.filter(|(id, file)| path.ends_with(id) || path.ends_with(file));
        Vec::from_iter(ending.map(|(id, _)| id).max_by_key(|id| id.len()))
    }

    pub fn is_selected(&self, id: &str) -> bool {
        self.selected.is_empty() || self.selected.contains(id)
    }

    /// The skills of the domain, family or folder with this name.
    pub fn cluster(&self, name: &str) -> Vec<usize> {
        let name = name.trim_end_matches('/');
        let mut skills = self.skills_where(|member| member.domain == name);
        if skills.is_empty() {
            skills = self.skills_where(|member| member.family() == name);
        }
        if skills.is_empty() {
            skills = self.skills_where(|member| member.id() != name && lies_in(member.id(), name));
        }
        skills
    }

    fn skills_where(&self, test: impl Fn(&Member) -> bool) -> Vec<usize> {
        self.members.iter().filter(|member| test(member)).map(|member| member.number).collect()
    }

    /// Each skill's id and name, the unusable ones last.
    pub fn names(&self) -> impl Iterator<Item = (&str, &str)> {
        let unusable = self.unusable().map(|id| (id, id));
        self.members.iter().map(|member| (member.id(), member.skill.name.as_str())).chain(unusable)
    }

    pub fn ids(&self, skills: &[usize]) -> Vec<&str> {
        skills.iter().map(|&skill| self.members[skill].id()).collect()
    }

    pub fn owned_ids(&self, skills: &[usize]) -> Vec<String> {
        skills.iter().map(|&skill| self.members[skill].id().to_owned()).collect()
    }

    pub fn number_of(&self, id: &str) -> Option<usize> {
        self.members.binary_search_by(|member| member.id().cmp(id)).ok()
    }

    /// The skill with this id, or with this name, folder or path if only one has it.
    pub fn member(&self, skill: &str) -> Result<&Member> {
        if let Some(number) = self.number_of(skill) {
            return Ok(&self.members[number]);
        }
        let number = match find_skill(skill, &self.names().collect::<Vec<_>>()) {
            Ok(number) => Some(number),
            Err(unknown) => match self.at_path(Path::new(skill))[..] {
                [id] => self.number_of(id),
                _ => return Err(unknown),
            },
        };
        number.and_then(|number| self.members.get(number)).ok_or_else(|| {
            Failure::invalid(format!("{skill} cannot be read as a skill"))
                .of_kind(FailureKind::BadInput)
                .with_remedy(Remedy::AuditSkill)
        })
    }

    /// The skill with this id; else a domain, family or folder; else skills separated by commas.
    pub fn cluster_or_skills(&self, name: &str) -> Result<Vec<usize>> {
        let mut skills = self.number_of(name).map_or_else(|| self.cluster(name), |skill| vec![skill]);
        if skills.is_empty() {
            skills =
                name.split(',').map(|skill| Ok(self.member(skill.trim())?.number)).collect::<Result<_>>()?;
        }
        skills.sort_unstable();
        skills.dedup();
        Ok(skills)
    }
}
