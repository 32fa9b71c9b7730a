//! Writing stored skills back to files. The index may be a stranger's, so no path in it is trusted.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::Reader;
use crate::error::{Failure, FailureKind, Remedy, Result};
use crate::files::{Content, Destination};
use crate::skill::{BundledFile, folder_of};
use crate::store::{BundleEntry, StoredFile};

/// Where to write skills, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExportOptions {
    /// Each skill goes into the folder below this one that its id names.
    pub folder: PathBuf,
    /// Whether to use only the last part of each id, as agents expect.
    pub flat: bool,
    /// Whether to replace files that are already there.
    pub overwrite: bool,
}

impl ExportOptions {
    /// Writes below this folder, and overwrites nothing.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), flat: false, overwrite: false }
    }
}

/// One file to write, from its bundled bytes if it has any and else from its stored text.
struct PlannedFile {
    target: PathBuf,
    bundled: Option<BundleEntry>,
    text: Option<StoredFile>,
}

impl Reader {
    /// Writes the skills' files, and returns their paths. Nothing is written if any of them is in the way.
    ///
    /// From a bundle they come back byte for byte with their run bits. Any other index holds only the
    /// Markdown, as UTF-8 with `\n` line ends.
    pub fn export(&self, skills: &[impl AsRef<str>], options: &ExportOptions) -> Result<Vec<PathBuf>> {
        let mut numbers = skills.iter().map(|skill| self.find(skill.as_ref())).collect::<Result<Vec<_>>>()?;
        numbers.sort_unstable();
        numbers.dedup();
        let mut plan = Vec::new();
        for number in numbers {
            plan.extend(self.plan(number, options)?);
        }
        plan.sort_by(|a, b| a.target.cmp(&b.target));
        if let Some([first, _]) = plan.array_windows().find(|[a, b]| b.target.starts_with(&a.target)) {
            return Err(Failure::input(
                &first.target,
                "two of the files would go there; export their skills apart",
            ));
        }
        plan.iter().try_for_each(|file| check_way(&file.target, options))?;
        plan.iter().try_for_each(|file| self.check_content(file))?;
        plan.into_iter().map(|file| self.write(file, options.overwrite)).collect()
    }

    fn plan(&self, skill: u32, options: &ExportOptions) -> Result<Vec<PlannedFile>> {
        let id = self.store.summary(skill)?.id;
        let folder = self.below(&options.folder, if options.flat { folder_of(&id) } else { &id })?;
        let mut texts: HashMap<String, StoredFile> =
            self.store.files(skill)?.into_iter().map(|file| (file.path.clone(), file)).collect();
        let mut plan = Vec::new();
        for entry in self.store.bundle(skill)? {
            let target = self.below(&folder, &entry.path)?;
            let text = texts.remove(&entry.path);
            plan.push(PlannedFile { target, bundled: Some(entry), text });
        }
        for (path, text) in texts {
            plan.push(PlannedFile { target: self.below(&folder, &path)?, bundled: None, text: Some(text) });
        }
        Ok(plan)
    }

    /// Fails unless `path` is a plain relative one. A `.git` folder could hold hooks, which Git would run.
    fn below(&self, folder: &Path, path: &str) -> Result<PathBuf> {
        let is_plain = |part: &str| {
            let is_stream_or_alias =
                cfg!(windows) && (part.contains([':', '~']) || part.ends_with(['.', ' ']));
            Path::new(part).components().eq([Component::Normal(part.as_ref())])
                && !(part.contains('\0') || part.eq_ignore_ascii_case(".git") || is_stream_or_alias)
        };
        if path.split('/').all(is_plain) {
            return Ok(folder.join(path));
        }
        Err(Failure::input(
            &self.store.path,
            format!("it holds the unsafe path {path:?}, so nothing was exported"),
        ))
    }

    /// Reads a file ahead of writing any, so that a damaged index exports nothing.
    fn check_content(&self, file: &PlannedFile) -> Result<()> {
        if let Some(entry) = &file.bundled {
            self.store.bundled_file(entry.clone())?;
        }
        if let Some(text) = &file.text {
            self.store.file_text(text)?;
        }
        Ok(())
    }

    fn write(&self, PlannedFile { target, bundled, text }: PlannedFile, overwrite: bool) -> Result<PathBuf> {
        let bundled = bundled.map(|entry| self.store.bundled_file(entry)).transpose()?;
        let executable = bundled.as_ref().map(|file| file.executable);
        let bytes = match (bundled, text) {
            (Some(BundledFile { content: Some(bytes), .. }), _) => bytes,
            (_, Some(text)) => self.store.file_text(&text)?.into_bytes(),
            _ => return Err(self.store.damaged("a bundled file has no content")),
        };
        let mut destination = Destination::exactly(&target, Content::SkillFile)?;
        destination.overwrite = overwrite;
        destination.executable = executable;
        fs::create_dir_all(destination.folder()).map_err(Failure::io(&target))?;
        destination.write(&bytes)?;
        Ok(target)
    }
}

/// Fails if anything stands in the way of writing `target`.
fn check_way(target: &Path, options: &ExportOptions) -> Result<()> {
    for path in target.ancestors().take_while(|path| *path != options.folder) {
        let Ok(found) = path.symlink_metadata() else { continue };
        let reason = match (path == target, found.is_dir()) {
            (true, true) => "a folder is in the file's place",
            (true, false) if !options.overwrite => {
                let failure = Failure::input(path, "nothing was exported: it is already there");
                return Err(failure.of_kind(FailureKind::Refused).with_remedy(Remedy::Overwrite));
            }
            (false, false) if found.is_symlink() => "it is a link, which could lead out of the target folder",
            (false, false) => "a file is in the folder's place",
            _ => continue,
        };
        return Err(
            Failure::input(path, format!("nothing was exported: {reason}")).of_kind(FailureKind::Refused)
        );
    }
    Destination::exactly(target, Content::SkillFile).map(drop)
}
