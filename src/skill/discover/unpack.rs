//! Reading zip and tar files, which may be anyone's, and writing what they hold below one folder.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use tar::EntryType;

use crate::skill::residue;

/// What tar may spend on one entry's headers and padding, on average. It reads a long name into memory whole.
const TAR_OVERHEAD_BYTES: u64 = 2048;

/// The most that one source may unpack to.
#[derive(Clone, Copy)]
pub struct UnpackLimit {
    pub bytes: u64,
    pub entries: u64,
}

/// One entry of an archive.
pub struct PackedEntry<'a> {
    pub name: String,
    pub content: PackedContent<'a>,
}

pub enum PackedContent<'a> {
    File {
        data: &'a mut dyn Read,
        executable: bool,
    },
    Folder,
    SymbolicLink(PathBuf),
    /// A hard link, a pipe or a device.
    Special,
}

type Visitor<'a> = &'a mut dyn FnMut(PackedEntry) -> io::Result<()>;

pub fn refused(reason: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, reason.into())
}

impl UnpackLimit {
    /// Counts an entry of this size against `left`, before any of it is read.
    fn charge(self, left: &mut Self, size: u64) -> io::Result<()> {
        let too_large = || refused(format!("it unpacks to over the limit of {} MiB", self.bytes >> 20));
        let too_many = || refused(format!("it has over the limit of {} entries", self.entries));
        left.bytes = left.bytes.checked_sub(size).ok_or_else(too_large)?;
        left.entries = left.entries.checked_sub(1).ok_or_else(too_many)?;
        Ok(())
    }
}

/// Visits each entry of a zip or a gzipped tar file. Its first bytes say which, since `.skill` does not.
pub fn each_entry(mut file: impl Read + Seek, limit: UnpackLimit, visit: Visitor) -> io::Result<()> {
    let mut start = Vec::new();
    file.by_ref().take(residue::MAX_STAND_IN_BYTES as u64).read_to_end(&mut start)?;
    file.rewind()?;
    match &start[..] {
        [b'P', b'K', ..] => each_in_zip(file, limit, visit),
        [0x1f, 0x8b, ..] => {
            each_in_tar(MultiGzDecoder::new(file), limit, visit).map_err(|cause| match cause.kind() {
                ErrorKind::UnexpectedEof => refused("it is cut short"),
                _ => cause,
            })
        }
        _ if str::from_utf8(&start).is_ok_and(residue::is_lfs_pointer) => Err(refused(residue::LFS_POINTER)),
        _ => Err(refused("it is neither a zip file nor a gzipped tar file")),
    }
}

fn each_in_zip(file: impl Read + Seek, limit: UnpackLimit, visit: Visitor) -> io::Result<()> {
    let mut archive = zip::ZipArchive::new(file)?;
    let mut left = limit;
    for number in 0..archive.len() {
        let mut entry = archive.by_index(number)?;
        let size = entry.size();
        limit.charge(&mut left, size)?;
        // PowerShell writes backslashes.
        let name = entry.name()?.replace('\\', "/");
        let executable = entry.unix_mode().is_some_and(|mode| mode & 0o111 != 0);
        let is_link = entry.is_symlink();
        let mut data = SizedReader { inner: &mut entry, left: size };
        let content = match () {
            () if is_link => PackedContent::Special,
            () if name.ends_with('/') => PackedContent::Folder,
            () => PackedContent::File { data: &mut data, executable },
        };
        visit(PackedEntry { name, content })?;
    }
    Ok(())
}

pub fn each_in_tar(stream: impl Read, limit: UnpackLimit, visit: Visitor) -> io::Result<()> {
    let most = limit.bytes + limit.entries * TAR_OVERHEAD_BYTES;
    let mut archive = tar::Archive::new(SizedReader { inner: stream, left: most });
    let mut left = limit;
    for entry in archive.entries()? {
        let mut entry = entry?;
        limit.charge(&mut left, entry.size())?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let executable = entry.header().mode().is_ok_and(|mode| mode & 0o111 != 0);
        let content = match entry.header().entry_type() {
            EntryType::Regular | EntryType::Continuous => {
                PackedContent::File { data: &mut entry, executable }
            }
            EntryType::Directory => PackedContent::Folder,
            EntryType::Symlink => PackedContent::SymbolicLink(entry.link_name()?.unwrap_or_default().into()),
            EntryType::XGlobalHeader => continue,
            _ => PackedContent::Special,
        };
        visit(PackedEntry { name, content })?;
    }
    // The checksum of a gzip stream comes after tar's last entry.
    io::copy(&mut archive.into_inner(), &mut io::sink()).map(drop)
}

/// Fails once it has given more bytes than were declared.
struct SizedReader<R> {
    inner: R,
    left: u64,
}

impl<R: Read> Read for SizedReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        let left = self.left.checked_sub(count as u64);
        self.left = left.ok_or_else(|| refused("it unpacks to more than its entries declare"))?;
        Ok(count)
    }
}

impl PackedEntry<'_> {
    /// Its path below the folder that is unpacked into. It is `None` for what no skill needs.
    pub fn path(&self) -> io::Result<Option<PathBuf>> {
        let parts: Vec<&str> = self.name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let has_drive = parts.first().is_some_and(|first| first.len() == 2 && first.ends_with(':'));
        let escapes = |part: &&str| *part == ".." || (cfg!(windows) && part.contains([':', '\\']));
        if self.name.starts_with('/') || has_drive || parts.iter().any(escapes) {
            return Err(refused(format!("the path {:?} in it leads out of it", self.name)));
        }
        let is_litter = |part: &&str| part.eq_ignore_ascii_case(".git") || *part == "__MACOSX";
        Ok((!parts.is_empty() && !parts.iter().any(is_litter)).then(|| parts.iter().collect()))
    }

    /// Writes it below `top`, if it is a file. Nothing below `top` may be a link.
    pub fn write_below(self, top: &Path) -> io::Result<()> {
        let (Some(path), PackedContent::File { data, executable }) = (self.path()?, self.content) else {
            return Ok(());
        };
        let path = top.join(path);
        let mut write = || {
            fs::create_dir_all(path.parent().unwrap_or(top))?;
            io::copy(data, &mut create(&path, executable)?).map(drop)
        };
        write().map_err(|cause| refused(format!("cannot unpack {:?}: {cause}", self.name)))
    }
}

#[cfg(unix)]
fn create(path: &Path, executable: bool) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    File::options()
        .write(true)
        .create(true)
        .truncate(true)
        .mode(if executable { 0o755 } else { 0o644 })
        .open(path)
}

#[cfg(not(unix))]
fn create(path: &Path, _executable: bool) -> io::Result<File> {
    File::create(path)
}
