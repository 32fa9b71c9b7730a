//! The walk itself: real trees first, then their links.

mod admission;
mod links;
mod problems;

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use globset::GlobSet;
use walkdir::WalkDir;

use super::archive::{FoundArchive, Unpacked, unpack_if_skills};
use super::collect::collect;
use super::links_as_text::{stands_for_folder, stands_for_markdown};
use super::names::{FolderListing, TOOLS, archive_stem, compile, is_markdown, is_script, main_file};
use super::resolve::{ResolvedRoot, resolve};
use super::{Clutter, Found, FoundFile, LeftOut, LostRoot, Root, WalkOptions, cache};
use crate::error::Result;
use crate::skill::{Kind, Problems, folder_of, join_path, residue};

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

    /// Returns the nearest skill above.
    fn owner(&self, place: &RootedPath) -> Option<RootedPath> {
        std::iter::successors(place.parent(), RootedPath::parent)
            .find(|folder| self.found.skills.contains_key(folder))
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
