//! Writing stored skills back to files. The index may be a stranger's, so no path in it is trusted.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use serde::Serialize;

use super::Reader;
use super::exported::{ExportRecord, ExportedFile};
use crate::error::{Failure, FailureKind, Remedy, Result};
use crate::files::{Content, Destination};
use crate::skill::{BundledFile, Kind, folder_of};
use crate::store::{Array, BundleEntry, SkillRows, StoredFile, Summary};

/// Where to write skills, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExportOptions {
    /// Each skill goes into the folder below this one that its id names.
    pub folder: PathBuf,
    /// Whether to use only the last part of each id, as agents expect. A skill's copies then give way to it.
    pub flat: bool,
    /// Whether to replace files that are already there.
    pub overwrite: bool,
    /// Whether to update what earlier exports wrote there, and remove what the index no longer has.
    /// A file that has been edited since is left alone.
    pub prune: bool,
}

impl ExportOptions {
    /// Writes below this folder, and overwrites nothing.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), flat: false, overwrite: false, prune: false }
    }
}

/// What an export did.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct ExportReport {
    /// The files that it wrote.
    pub files: Vec<PathBuf>,
    /// Those that it pruned.
    pub removed: Vec<PathBuf>,
    /// Those that it would have pruned, had they not been edited.
    pub edited: Vec<PathBuf>,
}

/// One file to write, from its bundled bytes if it has any and else from its stored text.
struct PlannedFile {
    id: String,
    file: String,
    /// Its path below the folder.
    below: String,
    target: PathBuf,
    bundled: Option<BundleEntry>,
    text: Option<StoredFile>,
}

impl Reader {
    /// Writes the skills' files. Nothing is written if any of them is in the way.
    ///
    /// From a bundle they come back byte for byte with their run bits. Any other index holds only the
    /// Markdown, as UTF-8 with `\n` line ends.
    pub fn export(&self, skills: &[impl AsRef<str>], options: &ExportOptions) -> Result<ExportReport> {
        let mut numbers = skills.iter().map(|skill| self.find(skill.as_ref())).collect::<Result<Vec<_>>>()?;
        numbers.sort_unstable();
        numbers.dedup();
        if options.flat {
            numbers = self.without_copies_in_the_way(&numbers)?;
        }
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
        let mut record = ExportRecord::load(&options.folder)?;
        let may_replace =
            |file: &PlannedFile| options.overwrite || (options.prune && record.is_untouched(&file.below));
        let replaces: Vec<bool> = plan.iter().map(may_replace).collect();
        plan.iter()
            .zip(&replaces)
            .try_for_each(|(file, &replaces)| check_way(&file.target, &options.folder, replaces))?;
        plan.iter().try_for_each(|file| self.check_content(file))?;

        let mut report = ExportReport::default();
        let written = plan.into_iter().zip(replaces).try_for_each(|(file, replaces)| {
            report.files.push(self.write(file, replaces, &mut record)?);
            Ok(())
        });
        let done = written.and_then(|()| {
            if options.prune { self.prune(&mut record, options, &mut report) } else { Ok(()) }
        });
        // What was written before a failure is recorded too.
        done.and(record.save(options.prune)).map(|()| report)
    }

    /// Leaves out each copy that would go to the same flat folder as its original. The numbers are in order.
    fn without_copies_in_the_way(&self, numbers: &[u32]) -> Result<Vec<u32>> {
        let rows: Vec<SkillRows> = self.store.array(Array::SkillRows)?;
        let folder = |number| self.store.summary(number).map(|skill| folder_of(&skill.id).to_owned());
        let mut kept = Vec::new();
        for &number in numbers {
            let original = rows.get(number as usize).map_or(number, |rows| rows.original);
            if original == number
                || numbers.binary_search(&original).is_err()
                || folder(original)? != folder(number)?
            {
                kept.push(number);
            }
        }
        Ok(kept)
    }

    /// Removes the recorded files that the index no longer has, and the folders that this leaves empty.
    fn prune(
        &self,
        record: &mut ExportRecord,
        options: &ExportOptions,
        report: &mut ExportReport,
    ) -> Result<()> {
        let mut gone = Vec::new();
        for (below, ExportedFile { id, file, .. }) in &record.files {
            let names = self.store.skill_by_id(id)?.map(|number| self.file_names(number)).transpose()?;
            if !names.is_some_and(|names| names.contains(file)) {
                gone.push(below.clone());
            }
        }
        for below in gone {
            // The record may have been edited, and no export writes to a path that is not plain.
            let Ok(path) = self.below(&options.folder, &below) else { continue };
            if record.is_untouched(&below) {
                fs::remove_file(&path).map_err(Failure::io(&path))?;
                let mut folders = path.ancestors().skip(1).take(below.matches('/').count());
                let _ = folders.try_for_each(fs::remove_dir);
                report.removed.push(path);
            } else if path.symlink_metadata().is_ok() {
                report.edited.push(path);
            }
            record.files.remove(&below);
        }
        Ok(())
    }

    fn plan(&self, skill: u32, options: &ExportOptions) -> Result<Vec<PlannedFile>> {
        let Summary { id, kind, .. } = self.store.summary(skill)?;
        let place = if options.flat { folder_of(&id) } else { &id };
        self.below(&options.folder, place)?;
        let planned = |file: String, bundled, text| {
            // A document's id is the path of its file.
            let below = if kind == Kind::Document { place.to_owned() } else { format!("{place}/{file}") };
            Ok(PlannedFile {
                id: id.clone(),
                file,
                target: self.below(&options.folder, &below)?,
                below,
                bundled,
                text,
            })
        };
        let mut texts: HashMap<String, StoredFile> =
            self.store.files(skill)?.into_iter().map(|file| (file.path.clone(), file)).collect();
        let mut plan = Vec::new();
        for entry in self.store.bundle(skill)? {
            let text = texts.remove(&entry.path);
            plan.push(planned(entry.path.clone(), Some(entry), text)?);
        }
        for (path, text) in texts {
            plan.push(planned(path, None, Some(text))?);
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

    fn write(&self, planned: PlannedFile, overwrite: bool, record: &mut ExportRecord) -> Result<PathBuf> {
        let PlannedFile { id, file, below, target, bundled, text } = planned;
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
        record.files.insert(below, ExportedFile::new(id, file, &bytes));
        Ok(target)
    }
}

/// Fails if anything stands in the way of writing `target`.
fn check_way(target: &Path, folder: &Path, overwrite: bool) -> Result<()> {
    for path in target.ancestors().take_while(|path| *path != folder) {
        let Ok(found) = path.symlink_metadata() else { continue };
        let reason = match (path == target, found.is_dir()) {
            (true, true) => "a folder is in the file's place",
            (true, false) if !overwrite => {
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
