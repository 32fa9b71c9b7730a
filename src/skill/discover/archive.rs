//! Skills and documents in a `.skill`, `.zip` or `.tar.gz` file.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::cache::TreeCache;
use super::names::{archive_stem, main_file};
use super::unpack::{PackedContent, PackedEntry, UnpackLimit, each_entry, refused};
use crate::files::open_regular;
use crate::math::hex;
use crate::skill::folder_of;

const LIMIT: UnpackLimit = UnpackLimit { bytes: 256 << 20, entries: 50_000 };

/// An archive's files in the cache.
pub struct Unpacked {
    /// The folder that stands for the archive.
    pub top: PathBuf,
    /// The name of that folder, which a skill at the top takes.
    pub name: String,
    pub sha256: String,
}

/// What became of an archive that a walk came upon.
pub enum FoundArchive {
    Skills(Unpacked),
    /// It has nothing to do with skills.
    Data,
    /// It has skills, and cannot be used.
    Refused(io::Error),
    /// It cannot be read far enough to tell.
    Unknown(io::Error),
}

/// What an archive holds, as far as its entries' headers say.
struct Inspection {
    has_skill: bool,
    /// Whether every header could be read.
    is_whole: bool,
    /// Why it must not be unpacked.
    fault: Option<io::Error>,
}

/// Reads the entries' headers, and writes nothing.
fn inspect(file: impl Read + Seek) -> Inspection {
    let mut has_skill = false;
    let mut fault = None;
    let read = each_entry(file, LIMIT, &mut |entry| {
        has_skill |= folder_of(&entry.name).eq_ignore_ascii_case("SKILL.md");
        fault = fault.take().or_else(|| check(&entry).err());
        Ok(())
    });
    Inspection { has_skill, is_whole: read.is_ok(), fault: fault.or(read.err()) }
}

fn check(entry: &PackedEntry) -> io::Result<()> {
    match (entry.path()?, &entry.content) {
        (Some(_), PackedContent::SymbolicLink(_) | PackedContent::Special) => {
            Err(refused(format!("{:?} in it is a link or a device; pack the file itself", entry.name)))
        }
        _ => Ok(()),
    }
}

/// Unpacks an archive that a walk came upon, unless it has nothing to do with skills.
pub fn unpack_if_skills(path: &Path) -> FoundArchive {
    let is_package = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("skill"));
    let Inspection { has_skill, is_whole, fault } = match open_regular(path) {
        Ok(file) => inspect(BufReader::new(file)),
        Err(cause) => return FoundArchive::Refused(cause),
    };
    match fault {
        Some(fault) if has_skill || is_package => FoundArchive::Refused(fault),
        Some(fault) if !is_whole => FoundArchive::Unknown(fault),
        None if has_skill => unpack(path).map_or_else(FoundArchive::Refused, FoundArchive::Skills),
        None if is_package => FoundArchive::Refused(refused("there is no SKILL.md in it")),
        _ => FoundArchive::Data,
    }
}

/// Unpacks an archive into the cache, unless it is there already.
pub fn unpack(path: &Path) -> io::Result<Unpacked> {
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut file = BufReader::new(open_regular(path)?);
    if file.get_ref().metadata()?.len() > LIMIT.bytes {
        return Err(refused(format!("it is over the limit of {} MiB", LIMIT.bytes >> 20)));
    }
    let sha256 = sha256_of(&mut file)?;
    let cache = TreeCache::open(&["archive", &file_name])?;
    let tree = match cache.get(&sha256) {
        Some(tree) => tree,
        None => {
            file.rewind()?;
            inspect(&mut file).fault.map_or(Ok(()), Err)?;
            file.rewind()?;
            cache.add(&sha256, |tree| each_entry(file, LIMIT, &mut |entry| entry.write_below(tree)))?
        }
    };
    let stem = archive_stem(&file_name).unwrap_or(&file_name);
    let (top, name) = wrapper(&tree, stem).unwrap_or((tree, stem.to_owned()));
    Ok(Unpacked { top, name, sha256 })
}

fn sha256_of(file: &mut impl BufRead) -> io::Result<String> {
    let mut hasher = Sha256::new();
    while let bytes @ [_, ..] = file.fill_buf()? {
        hasher.update(bytes);
        let count = bytes.len();
        file.consume(count);
    }
    Ok(hex(&hasher.finalize()))
}

/// The one folder at the top, with its name, if it only wraps the rest. Its version would change every id.
fn wrapper(tree: &Path, stem: &str) -> Option<(PathBuf, String)> {
    let mut entries = fs::read_dir(tree).ok()?.flatten();
    let only = entries.next().filter(|only| entries.next().is_none() && only.path().is_dir())?;
    let name = only.file_name().into_string().ok()?;
    let is_version = |last: &str| last == stem || last.trim_start_matches('v').starts_with(char::is_numeric);
    let wraps = name == stem
        || name.rsplit_once('-').is_some_and(|(_, last)| is_version(last))
        || main_file(&only.path()).is_some();
    wraps.then(|| (only.path(), name))
}
