//! Edits to skills' files. Each passes one guard, or is declined with a reason.

mod change;
mod edit;
mod file;
mod guard;
mod mend;
mod metadata;
mod relink;

use std::collections::{BTreeMap, HashMap, HashSet, btree_map};
use std::path::PathBuf;

use serde::Serialize;

pub use self::change::Change;
pub use self::edit::Edit;
use self::file::{CheckedEdit, SkillFile};
use self::guard::Reason;
pub use self::metadata::scalar;
use self::metadata::{OldItems, set_list};
use self::relink::Relinking;
use crate::analysis::survey::{Member, Survey};
use crate::error::{Failure, FailureKind, Remedy, Result};
use crate::files::read_at_most;
use crate::skill::load::MAX_FILE_BYTES;
use crate::skill::parse::{self, Node};
use crate::skill::{Problem, Provenance, Skill, keys};

const FETCHED: &str = "it came from Git or an archive, so it is not edited; change it at its source";

/// What can be changed safely, and what cannot.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Repairs {
    /// One change for each file, not yet made.
    pub changes: Vec<Change>,
    /// The edits that would lose something or take a guess, each with its reason.
    pub declined: Vec<Problem>,
}

/// Works out the changes that mend the selected skills' files, and then their one-way links.
pub fn repairs(survey: &Survey) -> Result<Repairs> {
    let mut files = OpenFiles::default();
    let mut declined = Vec::new();
    let (fetched, selected): (Vec<&Member>, Vec<&Member>) = survey
        .members
        .iter()
        .filter(|member| survey.is_selected(member.id()))
        .partition(|member| member.is_fetched);
    let needs_repair = |member: &&Member| can_mend(member) || !owed_back_links(survey, member).is_empty();
    declined.extend(
        fetched.into_iter().filter(needs_repair).map(|member| Problem::new(&member.path, None, FETCHED)),
    );
    let mut mended_files = HashSet::new();
    for member in &selected {
        let file = files.open(survey, member)?;
        if mended_files.insert(file.path.clone()) {
            declined.extend(mend::mend(file));
        }
    }
    // Mending a file can restore links, so the back-links are reckoned on the library as mended.
    let mended =
        survey.with_texts(survey.members.iter().map(|member| files.text(member).to_owned()).collect())?;
    for member in selected.iter().map(|member| &mended.members[member.number]) {
        let owed = owed_back_links(&mended, member);
        if owed.is_empty() {
            continue;
        }
        let file = files.open(survey, member)?;
        let ids = mended.ids(&owed).join(", ");
        match link(file, &mended, member, &owed) {
            Ok(edit) => file.accept(edit, format!("linked to {ids}")),
            Err(reason) => {
                declined.push(Problem::new(&member.path, None, format!("cannot link to {ids}: {reason}")))
            }
        }
    }
    Ok(Repairs { changes: files.into_changes(), declined })
}

/// Works out the changes that make each pair of skills name each other. A pair is linked both ways or not at all.
pub fn link_pairs(survey: &Survey, pairs: &[(usize, usize)]) -> Result<Repairs> {
    let mut files = OpenFiles::default();
    let mut declined = Vec::new();
    for &(a, b) in pairs {
        if let Some(member) =
            [a, b].map(|skill| &survey.members[skill]).into_iter().find(|member| member.is_fetched)
        {
            declined.push(Problem::new(&member.path, None, FETCHED));
            continue;
        }
        let mut edits = Vec::new();
        for (from, to) in [(a, b), (b, a)] {
            let member = &survey.members[from];
            match link(files.open(survey, member)?, survey, member, &[to]) {
                Ok(edit) => edits.push((member, edit, survey.members[to].id())),
                Err(reason) => {
                    let reason =
                        format!("{} and {}; {reason}", survey.members[a].id(), survey.members[b].id());
                    declined.push(Problem::new(&member.path, None, reason));
                    edits.clear();
                    break;
                }
            }
        }
        for (member, edit, target) in edits {
            files.open(survey, member)?.accept(edit, format!("linked to {target}"));
        }
    }
    Ok(Repairs { changes: files.into_changes(), declined })
}

/// Works out the change that makes these a skill's `metadata.triggers`. Returns `None` if they already are.
pub fn set_triggers(survey: &Survey, member: &Member, triggers: &[String]) -> Result<Option<Change>> {
    if member.root.at(keys::HOUSE_TRIGGERS).and_then(Node::text) == Some(&triggers.join(", ")) {
        return Ok(None);
    }
    let mut file = read(survey, member)?;
    let edit = set_list(&file, "triggers", triggers, OldItems::Replace).map_err(|reason| {
        let cause = format!("`metadata.triggers` cannot be set safely: {reason}; paste the line in yourself");
        Failure::input(&member.path, cause).of_kind(FailureKind::Refused)
    })?;
    file.accept(edit, "set the triggers");
    Ok(file.into_change())
}

/// Works out one edit, and the skill as it would then read. Without its file, the change is only for show.
pub fn edit(
    survey: &Survey,
    member: &Member,
    edit: &Edit,
    step: &str,
) -> Result<Result<(Change, Skill), Reason>> {
    let file =
        if survey.has_sources && !member.is_fetched { Ok(read(survey, member)?) } else { in_memory(member) };
    Ok(file.and_then(|mut file| {
        file.accept(edit.check(&file)?, step);
        let skill = file.parsed.skill.clone();
        Ok((file.into_change().ok_or("it would change nothing")?, skill))
    }))
}

/// Works out the changes that point each link to `old` at the skill `new`, or that remove it.
pub fn relink(survey: &Survey, old: &str, new: Option<&str>) -> Result<Repairs> {
    let target = new.map(|name| survey.member(name)).transpose()?;
    let old_skill = survey.member(old).ok().map(|member| member.number as u32);
    let mut files = OpenFiles::default();
    let mut declined = Vec::new();
    let mut is_named = false;
    for member in &survey.members {
        // A skill needs no link to itself.
        let new = target
            .filter(|target| target.number != member.number)
            .map(|target| survey.reference_to(member, target.number));
        let is_old = |name: &str| {
            let is_same_skill =
                || old_skill.is_some_and(|skill| survey.resolver.candidates(member.id(), name) == [skill]);
            new.as_deref() != Some(name) && (name.eq_ignore_ascii_case(old) || is_same_skill())
        };
        let Ok(copy) = in_memory(member) else { continue };
        let lists = keys::RELATED.into_iter().chain(keys::PREREQUISITES);
        let declared = lists.flat_map(|path| parse::items(&member.root, &[path])).map(|(name, _)| name);
        let in_prose = parse::prose_references(&copy.parsed).into_iter().map(|mention| mention.text);
        if declared.chain(in_prose).any(|name| is_old(&name)) {
            is_named = true;
            declined.extend(
                Relinking { is_old: &is_old, new: new.as_deref() }.apply(files.open(survey, member)?),
            );
        }
    }
    if !is_named {
        return Err(Failure::invalid(format!("no skill has a link to {old:?} that this would change"))
            .of_kind(FailureKind::NotFound));
    }
    Ok(Repairs { changes: files.into_changes(), declined })
}

fn in_memory(member: &Member) -> Result<SkillFile, Reason> {
    SkillFile::from_bytes(member.id(), &member.path, member.document.text.clone().into_bytes())
}

/// Whether any of the repairs to a file's own lines would succeed on this skill.
pub fn can_mend(member: &Member) -> bool {
    in_memory(member).is_ok_and(|file| mend::has_safe_repair(&file))
}

/// Returns the skills that declare a link to `member` and get none back, if it has room for them all.
fn owed_back_links(survey: &Survey, member: &Member) -> Vec<usize> {
    if !(member.in_house_style && survey.has_room_for_back_links(member.number)) {
        return Vec::new();
    }
    let links = &survey.links;
    let sources = links.incoming[member.number].iter().copied();
    sources
        .filter(|&source| {
            !links.names(member.number, source) && links.declared_between(source, member.number)
        })
        .collect()
}

/// Returns the edit that adds `targets` to a skill's related skills.
fn link(
    file: &SkillFile,
    survey: &Survey,
    member: &Member,
    targets: &[usize],
) -> Result<CheckedEdit, Reason> {
    if !member.accepts_links() {
        return Err("it keeps its links elsewhere, and a new list would hide them");
    }
    if targets
        .iter()
        .any(|&target| same_file::is_same_file(&member.path, &survey.members[target].path).unwrap_or(false))
    {
        return Err("the two skills share one file");
    }
    let mut names: Vec<String> =
        parse::items(&file.parsed.root, &[keys::HOUSE_RELATED]).into_iter().map(|(name, _)| name).collect();
    if names.is_empty() {
        // A hand-off in the description would stop counting once any link is declared, so it is declared too.
        let resolved = &survey.links.outgoing[member.number];
        let kept = member.skill.references.iter().filter(|reference| {
            reference.source == Provenance::Declared
                || resolved.iter().any(|(_, own)| own.text == reference.text)
        });
        names.extend(kept.map(|reference| reference.text.clone()));
    }
    names.extend(targets.iter().map(|&target| survey.reference_to(member, target)));
    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(name.to_lowercase()));
    set_list(file, "related-skills", &names, OldItems::Keep)
}

fn read(survey: &Survey, member: &Member) -> Result<SkillFile> {
    if !survey.has_sources {
        let failure = Failure::invalid("an index does not know where its sources are");
        return Err(failure.with_remedy(Remedy::NameSources));
    }
    let path = &member.path;
    if member.is_fetched {
        return Err(Failure::input(path, FETCHED).of_kind(FailureKind::Refused));
    }
    let bytes = read_at_most(path, MAX_FILE_BYTES).map_err(Failure::io(path))?;
    SkillFile::from_bytes(member.id(), path, bytes).map_err(|reason| Failure::input(path, reason))
}

/// The files under edit. Skills that share a file through a link share its edits, so that it is written once.
#[derive(Default)]
struct OpenFiles {
    /// Each file, by the number of the first member that opened it.
    files: BTreeMap<usize, SkillFile>,
    /// That number, by the file's path with no links in it.
    openers: HashMap<PathBuf, usize>,
}

impl OpenFiles {
    fn open(&mut self, survey: &Survey, member: &Member) -> Result<&mut SkillFile> {
        let opener = *self.openers.entry(real_path(member)).or_insert(member.number);
        Ok(match self.files.entry(opener) {
            btree_map::Entry::Occupied(open) => open.into_mut(),
            btree_map::Entry::Vacant(place) => place.insert(read(survey, member)?),
        })
    }

    /// Returns a skill's text after the edits so far.
    fn text<'a>(&'a self, member: &'a Member) -> &'a str {
        let file = self.openers.get(&real_path(member)).and_then(|opener| self.files.get(opener));
        &file.map_or(&member.document, |file| &file.parsed.document).text
    }

    fn into_changes(self) -> Vec<Change> {
        self.files.into_values().filter_map(SkillFile::into_change).collect()
    }
}

/// A path that cannot be resolved cannot be read either, and that is reported.
fn real_path(member: &Member) -> PathBuf {
    member.path.canonicalize().unwrap_or_else(|_| member.path.clone())
}
