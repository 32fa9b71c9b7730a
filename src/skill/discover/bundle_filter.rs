//! What a bundle leaves out, since it gets passed around: secrets, litter and ignored files.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::FoundFile;
use super::names::never_bundled;
use crate::files::read_found_text;
use crate::skill::{Problem, Problems};

/// Applies Git's ignore rules below a base folder: a root, or a linked skill's own.
///
/// The user named the base, so a rule from above that ignores it, or all that is in it, does not count.
pub struct BundleFilter {
    global: Gitignore,
    /// The rules of each folder, by base and folder.
    rules: HashMap<(PathBuf, PathBuf), Gitignore>,
    withheld: BTreeMap<PathBuf, &'static str>,
    unreadable: Vec<Problem>,
}

impl BundleFilter {
    pub fn new() -> Self {
        Self {
            global: Gitignore::global().0,
            rules: HashMap::new(),
            withheld: BTreeMap::new(),
            unreadable: Vec::new(),
        }
    }

    /// Removes what must not be bundled from the files of the skill in the real `folder`, if it `is_checked`.
    ///
    /// Only a folder on disk is subject to ignore rules. What was committed or packed was meant to be there.
    pub fn retain_allowed(
        &mut self,
        root: &Path,
        folder: &Path,
        is_on_disk: bool,
        files: &mut Vec<FoundFile>,
        is_checked: impl Fn(&FoundFile) -> bool,
    ) {
        let base = if folder.starts_with(root) { root } else { folder };
        files.retain(|file| {
            if !is_checked(file) {
                return true;
            }
            let path = folder.join(&file.name);
            // A link may give a secret a harmless name.
            let target = |filter: &mut Self| Some((0, filter.verdict(base, &file.real, is_on_disk)?.1));
            let Some((above, reason)) = self.verdict(base, &path, is_on_disk).or_else(|| target(self)) else {
                return true;
            };
            self.withheld.insert(file.path.ancestors().nth(above).unwrap_or(&file.path).to_owned(), reason);
            false
        });
    }

    /// Whether Git ignores a folder, or one between it and `base`.
    pub fn ignores_folder(&mut self, base: &Path, folder: &Path) -> bool {
        let mut steps = folder.ancestors().take_while(|step| step.starts_with(base) && *step != base);
        steps.any(|step| self.ignores(base, step, true))
    }

    pub fn report(self, problems: &mut Problems) {
        problems.withheld.extend(self.withheld.iter().map(|(path, reason)| Problem::new(path, None, reason)));
        problems.unreadable.extend(self.unreadable);
    }

    /// Returns why the file is left out, and how many folders above it the outermost cause lies.
    fn verdict(&mut self, base: &Path, file: &Path, is_on_disk: bool) -> Option<(usize, &'static str)> {
        let base = base.ancestors().find(|above| file.starts_with(above))?;
        let steps: Vec<&Path> = file.ancestors().take_while(|step| *step != base).collect();
        for (above, step) in steps.into_iter().enumerate().rev() {
            let is_folder = above > 0;
            let is_ignored = is_on_disk && self.ignores(base, step, is_folder);
            if let Some(reason) = never_bundled(step, is_folder).or(is_ignored.then_some("ignored by Git")) {
                return Some((above, reason));
            }
        }
        None
    }

    /// The innermost folder with a rule for the path decides.
    fn ignores(&mut self, base: &Path, path: &Path, is_folder: bool) -> bool {
        let top = base.ancestors().find(|above| above.join(".git").exists()).unwrap_or(base);
        for folder in path.ancestors().skip(1).take_while(|folder| folder.starts_with(top)) {
            let read = || rules_in(folder, base, &mut self.unreadable);
            let rules = self.rules.entry((base.to_owned(), folder.to_owned())).or_insert_with(read);
            let found = rules.matched(path.strip_prefix(folder).unwrap_or(path), is_folder);
            if !found.is_none() {
                return found.is_ignore();
            }
        }
        self.global.matched(path.strip_prefix(top).unwrap_or(path), is_folder).is_ignore()
    }
}

fn rules_in(folder: &Path, base: &Path, unreadable: &mut Vec<Problem>) -> Gitignore {
    let mut text = String::new();
    for file in [".git/info/exclude", ".gitignore", ".ignore"]
        .map(|name| folder.join(name))
        .iter()
        .filter(|file| file.is_file())
    {
        match read_found_text(file) {
            Ok(more) => text.extend([&more, "\n"]),
            Err(cause) => {
                unreadable.push(Problem::new(file, None, format!("its rules are unknown ({cause})")))
            }
        }
    }
    let below = base.strip_prefix(folder).ok().filter(|_| folder != base);
    // A rule that matches a name which no file has would match every file in the base.
    let hides_all = |line: &str| {
        below.is_some_and(|below| compile([line]).matched(below.join("\u{1}"), true).is_ignore())
    };
    compile(text.lines().filter(|line| !hides_all(line)))
}

/// Like Git, it passes over a pattern that it cannot read.
fn compile<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Gitignore {
    let mut builder = GitignoreBuilder::new("");
    patterns.into_iter().for_each(|pattern| drop(builder.add_line(None, pattern)));
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
