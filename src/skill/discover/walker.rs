//! The walk itself: real trees first, then their links.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use globset::GlobSet;
use walkdir::WalkDir;

use super::bundle_filter::BundleFilter;
use super::names::{NEVER_ENTERED, TOOLS, compile, is_markdown, main_file, never_bundled};
use super::roots::{self, ResolvedRoot, Root};
use super::{Found, FoundFile, FoundSkill, WalkOptions};
use crate::error::{Failure, Remedy, Result};
use crate::skill::{Problem, Problems, join_path};

/// Folders below a root. Real libraries reach about 10.
const MAX_DEPTH: usize = 64;

/// Finds the skills below the roots, and the files of each.
pub fn walk(roots: &[Root], WalkOptions { excludes, allow_empty, bundle }: WalkOptions) -> Result<Found> {
    let roots = roots::resolve(roots)?;
    let mut walker = Walker {
        roots: &roots,
        excludes: compile(excludes)?,
        bundle,
        skills: BTreeMap::new(),
        seen: HashSet::new(),
        roots_with_skills: HashSet::new(),
        linked_folders: HashSet::new(),
        links: VecDeque::new(),
        problems: Problems::default(),
    };
    for (root, resolved) in roots.iter().enumerate() {
        walker.scan(&RootedPath { root, below: String::new() }, &resolved.real);
    }
    while let Some((place, link)) = walker.links.pop_front() {
        walker.follow(&place, &link);
    }
    // An agent's own folder may be empty, as long as some root has a skill.
    let may_be_empty = |root: usize| roots[root].is_installed && !walker.roots_with_skills.is_empty();
    let empty =
        (0..roots.len()).find(|&root| !walker.roots_with_skills.contains(&root) && !may_be_empty(root));
    if let Some(root) = empty.filter(|_| !allow_empty && walker.problems.unreadable.is_empty()) {
        let left_out =
            walker.problems.warnings.first().map(|first| format!(" (left out: {first})")).unwrap_or_default();
        let reason = format!("there is no SKILL.md below it{left_out}. Check the path");
        return Err(Failure::input(&roots[root].given, reason).with_remedy(Remedy::AllowShrink));
    }
    walker.finish()
}

/// A path below one of the roots, as reached through any links.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct RootedPath {
    root: usize,
    below: String,
}

impl RootedPath {
    fn parent(&self) -> Option<Self> {
        let below = self.below.rsplit_once('/').map_or("", |(parent, _)| parent).to_owned();
        (!self.below.is_empty()).then_some(Self { root: self.root, below })
    }
}

struct SkillFolder {
    real: PathBuf,
    /// The name of its `SKILL.md`, in whatever letter case.
    main: String,
    files: Vec<FoundFile>,
}

struct Walker<'a> {
    roots: &'a [ResolvedRoot],
    excludes: GlobSet,
    bundle: bool,
    skills: BTreeMap<RootedPath, SkillFolder>,
    /// The real folders of the skills found.
    seen: HashSet<PathBuf>,
    /// The roots that reach a skill, even one that another root reached first.
    roots_with_skills: HashSet<usize>,
    /// The linked plain folders that each skill has taken files from.
    linked_folders: HashSet<(RootedPath, PathBuf)>,
    /// The links that are still to be followed.
    links: VecDeque<(RootedPath, PathBuf)>,
    problems: Problems,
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
            } else if let Some(main) = main_file(path) {
                self.roots_with_skills.insert(place.root);
                self.seen.insert(path.to_owned());
                self.skills.insert(place, SkillFolder { real: path.to_owned(), main, files: Vec::new() });
            }
        }
    }

    /// Whether the walk takes this entry. What is left out for a fault is recorded.
    fn admits(&mut self, place: &RootedPath, entry: &walkdir::DirEntry) -> bool {
        if self.seen.contains(entry.path()) {
            self.roots_with_skills.insert(place.root);
            return false;
        }
        if entry.depth() == 0 {
            return true;
        }
        let labelled = join_path(&self.roots[place.root].label, &place.below);
        if self.excludes.is_match(&place.below) || self.excludes.is_match(labelled) {
            return false;
        }
        let reason = match entry.file_name().to_str() {
            Some(name) if NEVER_ENTERED.contains(&name) => {
                if self.bundle && self.owner(place).is_some() {
                    self.problems.withheld.push(self.problem(place, TOOLS));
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

    /// Takes what a link leads to, if that is a skill, or lies in the roots and is no secret.
    fn follow(&mut self, place: &RootedPath, link: &Path) {
        let target = match link.canonicalize() {
            Ok(target) => target,
            Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {
                return self.cannot_read(place, &cause);
            }
            Err(cause) => return self.leave_out(place, format!("the link leads nowhere: {cause}")),
        };
        if let Some(cause) = target.is_dir().then(|| fs::read_dir(&target).err()).flatten() {
            return self.cannot_read(place, &cause);
        }
        if target.is_dir() && main_file(&target).is_some() {
            return self.scan(place, &target);
        }
        if !target.is_dir() && !self.wants(place) {
            return;
        }
        let owner = self.owner(place);
        let at_home = owner.as_ref().is_some_and(|owner| target.starts_with(&self.skills[owner].real));
        let own_way = link.parent().unwrap_or(link);
        let secret = || {
            let mut steps = target.ancestors().take_while(|step| !own_way.starts_with(step));
            steps.find_map(|step| never_bundled(step, step.is_dir()))
        };
        if !at_home && !self.roots.iter().any(|root| target.starts_with(&root.real)) {
            self.leave_out(place, "the link leaves the roots and is not to a skill's folder; add its target as a root to read it");
        } else if let Some(reason) = secret() {
            self.leave_out(place, format!("the link leads to {reason}"));
        } else if !target.is_dir() {
            self.add_file(place, &target);
        } else if let Some(owner) = owner
            && !at_home
            && !link.starts_with(&target)
            && self.linked_folders.insert((owner, target.clone()))
        {
            self.scan(place, &target);
        } else if self.bundle && self.owner(place).is_some() {
            self.problems
                .withheld
                .push(self.problem(place, "a link to a folder that the skill already reaches"));
        }
    }

    fn add_file(&mut self, place: &RootedPath, real: &Path) {
        let Some(owner) = self.owner(place).filter(|_| self.wants(place)) else { return };
        let metadata = match fs::metadata(real) {
            Ok(metadata) if metadata.is_file() => metadata,
            Ok(_) => return self.leave_out(place, "it is a pipe or device, not a file"),
            Err(cause) => return self.cannot_read(place, &cause),
        };
        let name = place.below[owner.below.len()..].trim_start_matches('/').to_owned();
        let path = self.roots[place.root].given.join(&place.below);
        let file = FoundFile {
            name,
            path,
            real: real.into(),
            size: metadata.len(),
            executable: is_executable(&metadata),
        };
        self.skills.entry(owner).and_modify(|skill| skill.files.push(file));
    }

    fn wants(&self, place: &RootedPath) -> bool {
        is_markdown(&place.below) || (self.bundle && self.owner(place).is_some())
    }

    fn cannot_read(&mut self, place: &RootedPath, cause: &io::Error) {
        match cause.kind() {
            ErrorKind::NotFound => self.leave_out(place, "it vanished during the run"),
            _ => self.problems.unreadable.push(self.problem(place, cause)),
        }
    }

    /// Returns the nearest skill above.
    fn owner(&self, place: &RootedPath) -> Option<RootedPath> {
        std::iter::successors(place.parent(), RootedPath::parent)
            .find(|folder| self.skills.contains_key(folder))
    }

    fn leave_out(&mut self, place: &RootedPath, reason: impl ToString) {
        let problem = self.problem(place, reason);
        let folder = place.parent().and_then(|parent| self.skills.get(&parent));
        let is_main = folder.is_some_and(|skill| place.below.rsplit('/').next() == Some(&skill.main));
        if is_main {
            self.problems.skipped.push(problem);
        } else {
            self.problems.warnings.push(problem);
        }
    }

    fn problem(&self, place: &RootedPath, reason: impl ToString) -> Problem {
        Problem::new(&self.roots[place.root].given.join(&place.below), None, reason)
    }

    fn finish(mut self) -> Result<Found> {
        let mut labels: Vec<String> = self.roots.iter().map(|root| root.label.clone()).collect();
        let own_name =
            self.roots[0].real.file_name().map_or("skill".into(), |name| name.to_string_lossy().into_owned());
        // A lone root that is a skill takes its folder's name, which a skill inside it may have too.
        let has = |below: &str| self.skills.contains_key(&RootedPath { root: 0, below: below.to_owned() });
        if labels[0].is_empty() && has("") && has(&own_name) {
            labels[0] = own_name.clone();
        }
        let mut skills = Vec::new();
        let mut filter = self.bundle.then(BundleFilter::new);
        for (place, SkillFolder { real, main, mut files }) in self.skills {
            files.sort_by(|a, b| (a.name != main, &a.name).cmp(&(b.name != main, &b.name)));
            let id = Some(join_path(&labels[place.root], &place.below)).filter(|id| !id.is_empty());
            if let Some(filter) = &mut filter {
                filter.retain_allowed(&self.roots[place.root].real, &real, &mut files);
            }
            if files.first().is_none_or(|file| file.name != main) {
                continue;
            }
            let (files, assets) = files.into_iter().partition(|file| is_markdown(&file.name));
            skills.push(FoundSkill { id: id.unwrap_or_else(|| own_name.clone()), files, assets });
        }
        if let Some(filter) = filter {
            filter.report(&mut self.problems);
        }
        skills.sort_by(|a, b| a.id.cmp(&b.id));
        if let Some([first, second]) = skills.array_windows().find(|[a, b]| a.id == b.id) {
            let id = &first.id;
            let other = second.files[0].path.display();
            let reason = format!(
                "it would share the id {id} with {other}; give the roots different labels, as in LABEL=PATH"
            );
            return Err(Failure::input(&first.files[0].path, reason));
        }
        Ok(Found { skills, labels, problems: self.problems })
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
