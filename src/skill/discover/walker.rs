//! The walk itself: real trees first, then their links.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use globset::GlobSet;
use walkdir::WalkDir;

use super::archive::{FoundArchive, Unpacked, unpack_if_skills};
use super::bundle_filter::BundleFilter;
use super::clutter::{is_environment, is_fixture, is_worktree};
use super::collect::collect;
use super::links_as_text::{stands_for_folder, stands_for_markdown};
use super::names::{
    FolderListing, NEVER_ENTERED, TOOLS, archive_stem, compile, is_markdown, is_script, main_file,
    never_bundled,
};
use super::resolve::{ResolvedRoot, resolve};
use super::{Clutter, Found, FoundFile, LeftOut, LostRoot, Root, WalkOptions, cache};
use crate::error::{Failure, Remedy, Result};
use crate::skill::{Kind, Problem, Problems, folder_of, join_path, residue};

/// Folders below a root. Real libraries reach about 10.
const MAX_DEPTH: usize = 64;

/// Finds the skills below the roots with the files of each, and the documents below their own roots.
pub fn walk(roots: &[Root], options: WalkOptions) -> Result<Found> {
    let roots = resolve(roots, &options)?;
    let mut walker = Walker {
        roots: &roots,
        excludes: compile(options.excludes)?,
        bundle: options.bundle,
        cache: cache::folder().and_then(|folder| folder.canonicalize().ok()),
        found: Walked::default(),
        seen: HashSet::new(),
        filled_roots: HashSet::new(),
        roots_with_markdown: HashSet::new(),
        linked_folders: HashSet::new(),
        links: VecDeque::new(),
        archive: None,
    };
    for (root, resolved) in roots.iter().enumerate() {
        match &resolved.failure {
            Some(reason) => walker.lose_root(root, reason),
            None => walker.scan(&RootedPath::top_of(root), &resolved.real),
        }
    }
    while let Some((place, link)) = walker.links.pop_front() {
        walker.follow(&place, &link);
    }
    if !options.allow_empty {
        for (root, failure) in walker.empty_roots() {
            if !options.allow_lost_roots {
                return Err(failure);
            }
            walker.lose_root(root, failure.cause());
        }
    }
    collect(&roots, walker.found, options.bundle)
}

/// A path below one of the roots, as reached through any links and archives.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RootedPath {
    pub root: usize,
    pub below: String,
}

impl RootedPath {
    fn top_of(root: usize) -> Self {
        Self { root, below: String::new() }
    }

    fn parent(&self) -> Option<Self> {
        let below = self.below.rsplit_once('/').map_or("", |(parent, _)| parent).to_owned();
        (!self.below.is_empty()).then_some(Self { root: self.root, below })
    }
}

pub struct SkillFolder {
    pub real: PathBuf,
    /// The name of its `SKILL.md`, in whatever letter case.
    pub main: String,
    pub files: Vec<FoundFile>,
    /// The top of the unpacked archive that holds it, if the walk came upon one.
    pub archive: Option<PathBuf>,
}

/// What a walk comes back with.
#[derive(Default)]
pub struct Walked {
    pub skills: BTreeMap<RootedPath, SkillFolder>,
    /// Real files come before those that links lead to.
    pub documents: Vec<(RootedPath, FoundFile)>,
    /// What could not be seen into.
    pub gaps: Vec<RootedPath>,
    pub lost_roots: Vec<LostRoot>,
    pub problems: Problems,
}

struct Walker<'a> {
    roots: &'a [ResolvedRoot],
    excludes: GlobSet,
    bundle: bool,
    /// A root may hold the folder into which others are unpacked.
    cache: Option<PathBuf>,
    found: Walked,
    /// The real folders of the skills found.
    seen: HashSet<PathBuf>,
    /// The roots that reach a skill or a document, even one that another root reached first.
    filled_roots: HashSet<usize>,
    /// The roots of skills that have Markdown outside any skill.
    roots_with_markdown: HashSet<usize>,
    /// The linked plain folders that each skill or root of documents has taken files from.
    linked_folders: HashSet<(RootedPath, PathBuf)>,
    /// The links that are still to be followed.
    links: VecDeque<(RootedPath, PathBuf)>,
    /// The top of the unpacked archive that is being walked.
    archive: Option<PathBuf>,
}

impl Walker<'_> {
    /// Walks one real tree, leaving its links for later.
    fn scan(&mut self, top: &RootedPath, real: &Path) {
        let mut entries = WalkDir::new(real).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let path =
                entry.as_ref().map_or_else(|failure| failure.path().unwrap_or(real), |entry| entry.path());
            let rest = path.strip_prefix(real).unwrap_or(path);
            let parts: Vec<_> = rest.iter().map(|part| part.to_string_lossy()).collect();
            let place = RootedPath { root: top.root, below: join_path(&top.below, &parts.join("/")) };
            let entry = match &entry {
                Ok(entry) => entry,
                Err(failure) => {
                    // Only a loop of links is no I/O error, and links are not followed here.
                    failure.io_error().into_iter().for_each(|cause| self.cannot_read(&place, cause));
                    continue;
                }
            };
            if !self.admits(&place, entry) {
                if entry.file_type().is_dir() {
                    entries.skip_current_dir();
                }
            } else if entry.file_type().is_symlink() {
                self.links.push_back((place, path.to_owned()));
            } else if !entry.file_type().is_dir() {
                self.add_file(&place, path);
            } else if !self.enter(place, path) {
                entries.skip_current_dir();
            }
        }
    }

    /// Records a folder that is a skill. Returns false for clutter, which is not to be walked.
    fn enter(&mut self, place: RootedPath, real: &Path) -> bool {
        let listing = FolderListing::of(real);
        let main = listing.main_file().filter(|_| self.is_for_skills(&place));
        if let Some(kind) = self.clutter(&place, real, &listing, main.is_some()) {
            if self.bundle && self.owner(&place).is_some() {
                let reason =
                    if kind == Clutter::Fixtures { "a skill that is a test's fixture" } else { TOOLS };
                self.found.problems.withheld.push(self.problem(&place, reason));
            }
            self.found.problems.left_out.push(LeftOut { path: self.problem(&place, "").path, kind });
            return false;
        }
        if let Some(main) = main {
            self.filled_roots.insert(place.root);
            self.seen.insert(real.to_owned());
            let archive = self.archive.clone();
            self.found
                .skills
                .insert(place, SkillFolder { real: real.to_owned(), main, files: Vec::new(), archive });
        }
        true
    }

    /// What sort of clutter a folder is, unless it is a root or that sort was asked for.
    fn clutter(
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

    /// Walks an archive as a folder of its own name. Inside a skill, only a `.skill` file is more than data.
    fn open_archive(&mut self, place: &RootedPath, real: &Path) {
        if self.owner(place).is_some() && !place.below.ends_with(".skill") {
            return;
        }
        if self.archive.is_some() {
            return self.leave_out(place, "an archive that lies this deep in others is not read");
        }
        match unpack_if_skills(real) {
            FoundArchive::Data => {}
            FoundArchive::Skills(Unpacked { top, name, .. }) => {
                let name = if main_file(&top).is_some() { &name } else { "" };
                self.archive = Some(top.clone());
                self.scan(&RootedPath { root: place.root, below: join_path(&place.below, name) }, &top);
                self.archive = None;
            }
            // A test's input may well be broken on purpose.
            _ if self.clutter(place, real, &FolderListing::of(real), true) == Some(Clutter::Fixtures) => {
                let path = self.problem(place, "").path;
                self.found.problems.left_out.push(LeftOut { path, kind: Clutter::Fixtures });
            }
            FoundArchive::Refused(cause) => self.skip(place, cause),
            FoundArchive::Unknown(cause) => {
                self.leave_out(place, format!("not searched for skills: {cause}"));
                self.found.gaps.push(place.clone());
            }
        }
    }

    /// Whether the walk takes this entry. What is left out for a fault is recorded.
    fn admits(&mut self, place: &RootedPath, entry: &walkdir::DirEntry) -> bool {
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

    /// Whether a link is the work of the user's installer: one to a group of skills, or one in a skill whose
    /// `SKILL.md` is a link, as Stow and Nix make them. A lone link in a stranger's skill is not.
    fn is_installers_link(&self, place: &RootedPath) -> bool {
        let is_made_of_links = |skill: &SkillFolder| skill.real.join(&skill.main).is_symlink();
        self.roots[place.root].rules.trusts_links
            && self.owner(place).is_none_or(|owner| is_made_of_links(&self.found.skills[&owner]))
    }

    /// Takes what a link leads to, if that is a skill, or lies in the roots and is no secret.
    fn follow(&mut self, place: &RootedPath, link: &Path) {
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

    fn add_file(&mut self, place: &RootedPath, real: &Path) {
        if self.is_for_skills(place) && archive_stem(&place.below).is_some() && real.is_file() {
            self.open_archive(place, real);
        }
        if stands_for_folder(real) {
            return self.found.problems.warnings.push(self.problem(place, residue::LINK_AS_TEXT));
        }
        let owner = self.owner(place);
        if self.is_for_skills(place) && owner.is_none() {
            if is_markdown(&place.below) {
                self.roots_with_markdown.insert(place.root);
            }
            return;
        }
        let name = match &owner {
            Some(owner) => place.below[owner.below.len()..].trim_start_matches('/'),
            None => folder_of(&place.below),
        };
        let is_wanted = self.wants(place);
        let metadata = match fs::metadata(real) {
            Ok(metadata) if metadata.is_file() => metadata,
            // Scripts are only listed, so one that cannot be read is no fault.
            _ if !is_wanted => return,
            Ok(_) => return self.leave_out(place, "it is a pipe or device, not a file"),
            Err(cause) => return self.cannot_read(place, &cause),
        };
        let (size, executable) = (metadata.len(), is_executable(&metadata));
        if !(is_wanted || (owner.is_some() && is_script(name, executable))) {
            return;
        }
        if is_markdown(name) && stands_for_markdown(real, size) {
            return self.found.problems.warnings.push(self.problem(place, residue::LINK_AS_TEXT));
        }
        let path = self.roots[place.root].given.join(&place.below);
        let file = FoundFile { name: name.to_owned(), path, real: real.into(), size, executable };
        if let Some(owner) = owner {
            self.found.skills.entry(owner).and_modify(|skill| skill.files.push(file));
        } else {
            self.filled_roots.insert(place.root);
            self.found.documents.push((place.clone(), file));
        }
    }

    fn is_for_skills(&self, place: &RootedPath) -> bool {
        self.roots[place.root].source.holds == Kind::Skill
    }

    fn wants(&self, place: &RootedPath) -> bool {
        is_markdown(&place.below) || (self.bundle && self.owner(place).is_some())
    }

    fn cannot_read(&mut self, place: &RootedPath, cause: &io::Error) {
        if cause.kind() == ErrorKind::NotFound {
            return self.leave_out(place, "it vanished during the run");
        }
        self.found.problems.unreadable.push(self.problem(place, cause));
        self.found.gaps.push(self.skill_of_main(place).unwrap_or_else(|| place.clone()));
    }

    /// Returns the nearest skill above.
    fn owner(&self, place: &RootedPath) -> Option<RootedPath> {
        std::iter::successors(place.parent(), RootedPath::parent)
            .find(|folder| self.found.skills.contains_key(folder))
    }

    /// Returns the skill whose `SKILL.md` this is.
    fn skill_of_main(&self, place: &RootedPath) -> Option<RootedPath> {
        let is_its_main = |skill: &SkillFolder| skill.main == folder_of(&place.below);
        place.parent().filter(|parent| self.found.skills.get(parent).is_some_and(is_its_main))
    }

    fn leave_out(&mut self, place: &RootedPath, reason: impl ToString) {
        if self.skill_of_main(place).is_some() {
            self.skip(place, reason);
        } else {
            self.found.problems.warnings.push(self.problem(place, reason));
        }
    }

    /// Records a `SKILL.md`, an archive or a whole root that cannot be used.
    fn skip(&mut self, place: &RootedPath, reason: impl ToString) {
        self.found.problems.skipped.push(self.problem(place, reason));
        self.found.gaps.push(self.skill_of_main(place).unwrap_or_else(|| place.clone()));
    }

    fn lose_root(&mut self, root: usize, reason: &str) {
        self.skip(&RootedPath::top_of(root), reason);
        let path = self.roots[root].given.clone();
        self.found.lost_roots.push(LostRoot { source: root, path, reason: reason.to_owned() });
    }

    fn problem(&self, place: &RootedPath, reason: impl ToString) -> Problem {
        let given = &self.roots[place.root].given;
        Problem::new(
            &if place.below.is_empty() { given.clone() } else { given.join(&place.below) },
            None,
            reason,
        )
    }

    /// The roots that were reached and hold nothing, each with the failure that says so.
    fn empty_roots(&self) -> Vec<(usize, Failure)> {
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

#[cfg(unix)]
fn is_executable(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o111 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &fs::Metadata) -> bool {
    false
}
