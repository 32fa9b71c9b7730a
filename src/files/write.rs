//! The one way in which a file is written: beside its place, and then renamed into it.
//!
//! A reader sees the old file or the whole new one. The new file keeps the old one's owner, group and mode, and
//! is private until it is complete. An index or a `SKILL.md` is replaced only by a writer whose job that is.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::access::{Access, create_new};
use super::read::open_regular;
use crate::error::{Failure, FailureKind, Result};

/// The SQLite application id, "SKDB", that marks an index of any format.
pub const INDEX_APPLICATION_ID: u32 = 0x534b_4442;
/// The random name of an unfinished file starts with this.
pub const PENDING_PREFIX: &str = ".skilldb-partial-";
/// The byte of an SQLite header at which the application id starts.
const APPLICATION_ID_OFFSET: usize = 68;
/// The longest chain of links that is followed, as in Linux.
const MAX_LINKS: usize = 40;
/// The mode of a file that only its owner may read and write.
const PRIVATE: u32 = 0o600;

/// What is being written, which decides what it may replace.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// An index, which may replace an index.
    Index,
    /// One of a skill's own files, which may replace a `SKILL.md`.
    SkillFile,
    /// Anything else, which may replace neither.
    Other,
}

/// The place where a file is to be written.
pub struct Destination {
    path: PathBuf,
    content: Content,
    /// Whether a file that is already there is replaced.
    pub overwrite: bool,
    /// Whether the file may be run. With `None`, it stays as the old file was.
    pub executable: Option<bool>,
}

/// A file that is being written. Unless it is committed, it is removed and its destination stays as it was.
pub struct PendingFile {
    temporary: NamedTempFile,
    destination: Destination,
    /// The old file's access when writing began.
    old_access: Option<Access>,
}

/// Writes a report, a baseline or any other file that is neither an index nor part of a skill.
///
/// A pipe or a device such as `/dev/stdout` cannot be replaced, so it is written to.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let is_descriptor = path.starts_with("/dev/fd") || path.parent() == Some(Path::new("/dev"));
    if is_descriptor || path.metadata().is_ok_and(|found| !found.is_file()) {
        refuse_protected(path, Content::Other)?;
        return fs::write(path, bytes).map_err(Failure::io(path));
    }
    let destination = Destination::following_links(path, Content::Other)?;
    // A rename would replace even a file that its owner has made read-only.
    if path.is_file() {
        File::options().append(true).open(path).map_err(Failure::io(path))?;
    }
    destination.write(bytes)
}

impl Destination {
    /// The file that `path` leads to, which need not exist yet. Links to it stay links.
    pub fn following_links(path: &Path, content: Content) -> Result<Self> {
        let mut real = path.to_owned();
        for _ in 0..MAX_LINKS {
            refuse_protected(&real, content)?;
            match real.read_link() {
                Ok(next) => real = real.parent().unwrap_or(&real).join(next),
                Err(_) => return Ok(Self { path: real, content, overwrite: true, executable: None }),
            }
        }
        Err(Failure::input(path, "its links go round in a circle"))
    }

    /// `path` itself. A link there is replaced, and what it leads to is left alone.
    pub fn exactly(path: &Path, content: Content) -> Result<Self> {
        if !path.is_symlink() {
            refuse_protected(path, content)?;
        }
        Ok(Self { path: path.to_owned(), content, overwrite: true, executable: None })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    /// Writes the whole file at once.
    pub fn write(self, bytes: &[u8]) -> Result<()> {
        let pending = self.begin()?;
        pending.file().write_all(bytes).map_err(Failure::io(&pending.destination.path))?;
        pending.commit()
    }

    /// Starts the new file under a random name.
    pub fn begin(self) -> Result<PendingFile> {
        self.begin_with(tempfile::Builder::new().prefix(PENDING_PREFIX))
    }

    /// Starts the new file as `NAME.extension`, in place of any that a killed run left.
    ///
    /// The caller must hold a lock that keeps other writers away.
    pub fn begin_as(self, extension: &str) -> Result<PendingFile> {
        let path = self.path.with_added_extension(extension);
        match fs::remove_file(&path) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(Failure::io(&path)(cause)),
            _ => {}
        }
        self.begin_with(tempfile::Builder::new().prefix(path.file_name().unwrap_or_default()).rand_bytes(0))
    }

    fn begin_with(self, naming: &tempfile::Builder) -> Result<PendingFile> {
        let old_access = Access::of(&self.path);
        let mode = if old_access.is_some() { PRIVATE } else { self.mode_when_new() };
        let temporary =
            naming.make_in(self.folder(), |path| create_new(path, mode)).map_err(Failure::io(&self.path))?;
        Ok(PendingFile { temporary, destination: self, old_access })
    }

    /// Opens or creates a working file, such as a journal, that is no more open than the destination.
    pub fn open_companion(&self, path: &Path) -> io::Result<File> {
        let access = Access::of(&self.path);
        loop {
            match create_new(path, if access.is_some() { PRIVATE } else { 0o666 }) {
                Ok(file) => {
                    if let Some(access) = &access {
                        access.apply(&file, |mode| mode & 0o666 | PRIVATE)?;
                    }
                    return Ok(file);
                }
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
                Err(cause) => return Err(cause),
            }
            match File::options().read(true).write(true).open(path) {
                Ok(file) => {
                    if let Some(access) = &access {
                        // This fails on another user's file, whose mode is that user's choice.
                        let _ = access.restrict(&file);
                    }
                    return Ok(file);
                }
                // Another run has just finished with it.
                Err(cause) if cause.kind() == ErrorKind::NotFound && !path.is_symlink() => {}
                Err(cause) => return Err(cause),
            }
        }
    }

    fn mode_when_new(&self) -> u32 {
        match (self.content, self.executable) {
            // SQLite gives its own files this mode.
            (Content::Index, _) => 0o644,
            (_, Some(true)) => 0o777,
            _ => 0o666,
        }
    }

    fn mode_after(&self, old_mode: u32) -> u32 {
        match self.executable {
            // Whoever may read the file may run it.
            Some(true) if old_mode & 0o111 == 0 => old_mode | (old_mode & 0o444) >> 2,
            Some(false) => old_mode & !0o111,
            _ => old_mode,
        }
    }
}

impl PendingFile {
    /// Where the file lies until it is committed, for a writer that opens it by name.
    pub fn path(&self) -> &Path {
        self.temporary.path()
    }

    pub fn file(&self) -> &File {
        self.temporary.as_file()
    }

    /// Puts the file in its place.
    pub fn commit(self) -> Result<()> {
        let destination = self.destination;
        let path = destination.path();
        let file = self.temporary.as_file();
        let is_index = destination.content == Content::Index;
        let access = Access::of(path).or(self.old_access);
        if let Some(access) = &access {
            access.apply(file, |mode| destination.mode_after(mode)).map_err(Failure::io(path))?;
        }
        // Without a sync, a power cut could leave an empty file where the old one was.
        if is_index {
            file.sync_all().map_err(|cause| Failure::unwritten(path, cause))?;
        } else if access.is_some() {
            file.sync_all().map_err(Failure::io(path))?;
        }
        let renamed = if destination.overwrite {
            self.temporary.persist(path)
        } else {
            self.temporary.persist_noclobber(path)
        };
        renamed.map_err(|failure| Failure::io(path)(failure.error))?;
        if is_index {
            // Not every system can sync a folder, and the file is in place either way.
            let _ = File::open(destination.folder()).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }
}

/// Fails if `path` holds an index or a `SKILL.md` that `content` may not replace.
fn refuse_protected(path: &Path, content: Content) -> Result<()> {
    let has_skill_name = path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md"));
    let what = if content != Content::SkillFile && has_skill_name && path.exists() {
        "a skill"
    } else if content != Content::Index && is_index(path) {
        "an index"
    } else {
        return Ok(());
    };
    Err(Failure::input(path, format!("it is {what}; name another file to write"))
        .of_kind(FailureKind::Refused))
}

/// Only the header is read, so that a damaged index and one of a later format count too.
fn is_index(path: &Path) -> bool {
    let mut header = [0; APPLICATION_ID_OFFSET + 4];
    // Opening a pipe would disturb whoever is at its other end.
    path.is_file()
        && open_regular(path).and_then(|mut file| file.read_exact(&mut header)).is_ok()
        && header.starts_with(b"SQLite")
        && header.ends_with(&INDEX_APPLICATION_ID.to_be_bytes())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

    use super::*;

    fn access_of(path: &Path) -> (u32, u32, u32) {
        let found = path.metadata().unwrap();
        (found.uid(), found.gid(), found.mode() & 0o7777)
    }

    fn old_file(path: &Path, mode: u32) {
        fs::write(path, "old").unwrap();
        // Only root may do this. For anyone else the tests still check the mode.
        let _ = chown(path, Some(65534), Some(65533));
        fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
    }

    #[test]
    fn a_replacement_is_private_until_it_takes_the_old_access() {
        let folder = tempfile::tempdir().unwrap();
        let [path, journal] = ["a.db", "a.db.resume"].map(|name| folder.path().join(name));
        old_file(&path, 0o640);
        let old = access_of(&path);

        let destination = Destination::following_links(&path, Content::Index).unwrap();
        destination.open_companion(&journal).unwrap();
        assert_eq!(access_of(&journal), old);
        fs::set_permissions(&journal, PermissionsExt::from_mode(0o666)).unwrap();
        destination.open_companion(&journal).unwrap();
        assert_eq!(access_of(&journal), old);

        let pending = destination.begin_as("building").unwrap();
        pending.file().write_all(b"new").unwrap();
        assert_eq!(access_of(&folder.path().join("a.db.building")).2, 0o600);
        assert_eq!(fs::read(&path).unwrap(), b"old");
        pending.commit().unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
        assert_eq!(access_of(&path), old);
    }

    #[test]
    fn an_abandoned_file_leaves_only_the_old_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("report");
        old_file(&path, 0o644);
        let pending = Destination::exactly(&path, Content::Other).unwrap().begin().unwrap();
        pending.file().write_all(b"half").unwrap();
        drop(pending);
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn only_the_run_bits_of_an_old_mode_change() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("script");
        for (old, executable, new) in [(0o640, true, 0o750), (0o744, true, 0o744), (0o750, false, 0o640)] {
            old_file(&path, old);
            let mut destination = Destination::exactly(&path, Content::SkillFile).unwrap();
            destination.executable = Some(executable);
            destination.write(b"new").unwrap();
            assert_eq!(access_of(&path).2, new);
        }
    }

    #[test]
    fn links_are_followed_even_to_a_file_that_is_not_there_yet() {
        let folder = tempfile::tempdir().unwrap();
        let [link, circle] = ["link", "circle"].map(|name| folder.path().join(name));
        symlink("real", &link).unwrap();
        write(&link, b"new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(folder.path().join("real")).unwrap(), b"new");
        symlink("circle", &circle).unwrap();
        assert_eq!(write(&circle, b"new").unwrap_err().kind(), FailureKind::BadInput);
    }

    #[test]
    fn a_report_replaces_no_skill_and_no_index_of_any_format() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        let database = rusqlite::Connection::open(at("later.db")).unwrap();
        database.pragma_update(None, "application_id", INDEX_APPLICATION_ID).unwrap();
        database.pragma_update(None, "user_version", 99).unwrap();
        fs::write(at("Skill.md"), "skill").unwrap();
        symlink("Skill.md", at("to-skill")).unwrap();
        symlink("later.db", at("to-index")).unwrap();
        for name in ["later.db", "Skill.md", "to-skill", "to-index"] {
            let before = fs::read(at(name)).unwrap();
            assert_eq!(write(&at(name), b"report").unwrap_err().kind(), FailureKind::Refused, "{name}");
            assert_eq!(fs::read(at(name)).unwrap(), before);
        }
        assert!(Destination::following_links(&at("Skill.md"), Content::Index).is_err());
        assert!(Destination::exactly(&at("later.db"), Content::SkillFile).is_err());
    }
}
