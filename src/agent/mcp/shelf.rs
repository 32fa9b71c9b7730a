//! The skills that one call may reach. Every tool and resource goes through it, so none can reach further.

use std::sync::Arc;

use crate::agent::installed::{AgentView, LocalSkill};
use crate::error::{Failure, FailureKind, Remedy, Result};
use crate::reader::Reader;
use crate::skill::Kind;
use crate::store::Summary;

/// The part of an index that a server is limited to.
#[derive(Clone, Default)]
pub struct ServedPart {
    pub domain: Option<String>,
    pub under: Option<String>,
}

pub struct Shelf {
    pub index: Arc<Reader>,
    /// The numbers of its skills, in order, unless it has all.
    numbers: Option<Arc<[u32]>>,
    view: Option<AgentView>,
}

impl Shelf {
    pub fn new(index: Arc<Reader>, part: &ServedPart, view: Option<AgentView>) -> Result<Self> {
        let limited = index.store.filtered(part.domain.as_deref(), part.under.as_deref())?.map(Arc::from);
        let in_sight = view.as_ref().map(|view| view.numbers(&index, false)).transpose()?;
        Ok(Self { index, numbers: both(limited, in_sight), view })
    }

    /// The numbers of the skills that a search may rank, unless that is all.
    pub fn searchable(&self, for_model: bool) -> Result<Option<Arc<[u32]>>> {
        let view = self.view.as_ref().filter(|_| for_model);
        Ok(both(self.numbers.clone(), view.map(|view| view.numbers(&self.index, true)).transpose()?))
    }

    pub fn holds(&self, id: &str) -> Result<bool> {
        let number = self.index.store.skill_by_id(id)?;
        Ok(number
            .is_some_and(|number| self.numbers.as_ref().is_none_or(|all| all.binary_search(&number).is_ok())))
    }

    /// Those of the ids that it holds.
    pub fn keep_held(&self, ids: &mut Vec<String>) {
        ids.retain(|id| self.numbers.is_none() || self.holds(id).unwrap_or(false));
    }

    /// Its skills in a domain and below a folder, by id. The user's settings count as the author's would.
    pub fn skills(&self, domain: Option<&str>, under: Option<&str>) -> Result<Vec<Summary>> {
        let wanted = self.index.store.filtered(domain, under)?.map(Arc::from);
        let mut skills = match both(wanted, self.numbers.clone()) {
            Some(numbers) => {
                numbers.iter().map(|&skill| self.index.store.summary(skill)).collect::<Result<_>>()?
            }
            None => self.index.store.summaries()?,
        };
        skills.retain(|skill| skill.kind == Kind::Skill);
        for skill in &mut skills {
            skill.model_invocable &= self.is_for_model(&skill.id);
        }
        Ok(skills)
    }

    /// The id of the skill with this id, or with a name or folder that no other on the shelf has.
    pub fn find(&self, wanted: &str) -> Result<String> {
        if self.holds(wanted)? {
            return Ok(wanted.to_owned());
        }
        if let Some(id) = self.view.as_ref().and_then(|view| view.id_of(wanted))
            && self.holds(id)?
        {
            return Ok(id.to_owned());
        }
        Ok(self.index.store.summary(self.index.find_among(wanted, self.numbers.as_deref())?)?.id)
    }

    pub fn is_for_model(&self, id: &str) -> bool {
        self.view.as_ref().is_none_or(|view| view.shows(id, true))
    }

    /// Whether its skills are an agent's own, which the agent has other ways to list.
    pub fn is_installed(&self) -> bool {
        self.view.is_some()
    }

    pub fn local(&self, id: &str) -> Option<LocalSkill<'_>> {
        self.view.as_ref()?.local(id)
    }

    /// The index holds only Markdown, so a missing file of an installed skill may well be in its folder.
    pub fn pointing_to_folder(&self, id: &str, failure: Failure) -> Failure {
        match self.local(id).filter(|_| failure.remedy() == Some(Remedy::Bundle)) {
            Some(LocalSkill { folder, .. }) => {
                let cause =
                    format!("{}. Its scripts and other files are in {}", failure.cause(), folder.display());
                Failure::invalid(cause).of_kind(FailureKind::NotFound)
            }
            None => failure,
        }
    }
}

/// The numbers that two limits both allow. Each is in order, and `None` allows all.
fn both(first: Option<Arc<[u32]>>, second: Option<Arc<[u32]>>) -> Option<Arc<[u32]>> {
    match (first, second) {
        (Some(first), Some(second)) => {
            Some(first.iter().copied().filter(|number| second.binary_search(number).is_ok()).collect())
        }
        (first, second) => first.or(second),
    }
}
