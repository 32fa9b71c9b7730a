//! Reading a library, from its sources or from an index.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{Member, Survey};
use crate::analysis::policy::Policy;
use crate::error::{Failure, Result};
use crate::reader::Reader;
use crate::skill::discover::{Found, Root, WalkOptions, walk};
use crate::skill::{Problems, Unusable, folder_of};
use crate::skill::{load, parse};
use crate::store::Summary;

impl Survey {
    /// Reads each `SKILL.md` below the roots. It needs no index and no model.
    pub fn of_sources(roots: &[Root], excludes: &[String], policy: Policy) -> Result<Self> {
        let Found { skills: found, mut problems, .. } =
            walk(roots, WalkOptions { excludes, ..WalkOptions::default() })?;
        let loaded: Vec<(Option<Member>, Problems)> = found
            .par_iter()
            .map(|found| {
                let mut problems = Problems::default();
                let parsed = load::skill(found, &mut problems);
                let member = parsed.map(|parsed| Member::new(parsed, found.files[0].path.clone(), &policy));
                (
                    member.map(|member| member.placed(found.placement.plugin.clone(), found.is_fetched)),
                    problems,
                )
            })
            .collect();
        let mut members = Vec::new();
        let mut unusable = Vec::new();
        for (found, (member, mut more)) in found.iter().zip(loaded) {
            members.extend(member);
            unusable.extend(more.unusable.pop().map(|skill| (skill, found.files[0].path.clone())));
            problems.extend(more);
        }
        if let Some(first) = problems.unreadable.first() {
            return Err(Failure::input(first.path.as_ref(), &first.reason));
        }
        Self::new(members, unusable, policy, true)
    }

    /// Reads the skills that an index holds.
    pub fn of_index(index: &Reader, policy: Policy) -> Result<Self> {
        let read = |(number, summary): (usize, &Summary)| {
            let mut problems = Problems::default();
            let plugin = index.store.placement(number as u32)?.plugin;
            let member = index.reparse_skill(number as u32, &summary.id, &mut problems)?.map(|parsed| {
                let path = Path::new(&summary.id).join(&parsed.document.path);
                Member::new(parsed, path, &policy).placed(plugin, false)
            });
            Ok((member, problems.unusable))
        };
        let mut members = Vec::new();
        let mut unusable = index.store.unusable()?;
        for (member, refused) in
            index.store.summaries()?.par_iter().enumerate().map(read).collect::<Result<Vec<_>>>()?
        {
            members.extend(member);
            unusable.extend(refused);
        }
        let located = |skill: Unusable| (skill.clone(), Path::new(&skill.id).join(skill.file));
        Self::new(members, unusable.into_iter().map(located).collect(), policy, false)
    }

    /// Gives the members of an index their files, by id. One that gets none cannot be edited.
    pub fn locate(&mut self, mut files: HashMap<String, PathBuf>) {
        self.has_sources = true;
        for member in &mut self.members {
            match files.remove(member.id()) {
                Some(file) => member.path = file,
                None => member.is_fetched = true,
            }
        }
    }

    /// The file in these sources of each skill of `indexed`, whose ids differ. Its folder and its text tell which.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line calls it"))]
    pub fn files_of(&self, indexed: &Self) -> HashMap<String, PathBuf> {
        let by_folder =
            self.grouped(|member| (!member.is_fetched).then(|| folder_of(member.id()).to_owned()));
        let file = |wanted: &Member| {
            let namesakes =
                by_folder.get(folder_of(wanted.id()))?.iter().map(|&number| &self.members[number]);
            let shared_ending = |own: &&Member| {
                own.id().rsplit('/').zip(wanted.id().rsplit('/')).take_while(|(a, b)| a == b).count()
            };
            let own = namesakes
                .filter(|own| own.document.text == wanted.document.text)
                .max_by_key(shared_ending)?;
            Some((wanted.id().to_owned(), own.path.clone()))
        };
        indexed.members.iter().filter_map(file).collect()
    }

    /// Whether the index has any of these skills under the same id.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line calls it"))]
    pub fn shares_ids_with(&self, index: &Reader) -> Result<bool> {
        let ids: HashSet<String> = index.store.unverified_ids()?.into_iter().collect();
        Ok(self.names().any(|(id, _)| ids.contains(id)))
    }

    /// The same library, with these as the members' texts.
    pub fn with_texts(&self, texts: Vec<String>) -> Result<Self> {
        let read = |(member, text): (&Member, String)| {
            let parsed = parse::skill(member.id(), member.document.path.clone(), text)
                .map_err(|note| Failure::input(&member.path, note.message))?;
            Ok(Member::new(parsed, member.path.clone(), &self.policy)
                .placed(member.plugin.clone(), member.is_fetched))
        };
        let members = self.members.par_iter().zip(texts).map(read).collect::<Result<_>>()?;
        Ok(Self::assemble(members, Vec::new(), self.policy.clone(), self.has_sources))
    }

    /// The number of skills that only the sources or only the index has, or whose `SKILL.md` differs.
    pub fn stale_in(&self, index: &Reader) -> Result<usize> {
        let store = &index.store;
        let mut in_both = 0;
        let mut unchanged = 0;
        for member in &self.members {
            let Some(number) = store.skill_by_id(member.id())? else { continue };
            in_both += 1;
            unchanged += usize::from(store.file_text(&store.main_file(number)?)? == member.document.text);
        }
        let deleted = (store.skill_count()? as usize).saturating_sub(in_both);
        Ok(self.members.len() - unchanged + deleted)
    }
}
