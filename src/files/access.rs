//! Who may use a file, carried over from an old file to the one that replaces it.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

/// A file's owner, group, mode and access control list.
#[derive(Clone)]
pub struct Access {
    metadata: Metadata,
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    acl: Option<Vec<u8>>,
}

impl Access {
    /// Returns `None` unless the path itself is a regular file.
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.symlink_metadata().ok().filter(Metadata::is_file)?;
        Some(Self { metadata, acl: read_acl(path) })
    }

    /// Gives `file` this access, with the mode that `adjust_mode` makes of the old one.
    ///
    /// Only root may give a file away, so anyone else becomes its owner. Where the group cannot be kept either,
    /// the new group gets no more than everyone else had.
    #[cfg(unix)]
    pub fn apply(&self, file: &File, adjust_mode: impl FnOnce(u32) -> u32) -> io::Result<()> {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

        let old = &self.metadata;
        let keeps_owner = fchown(file, Some(old.uid()), None).is_ok();
        let keeps_group = fchown(file, None, Some(old.gid())).is_ok() || file.metadata()?.gid() == old.gid();
        let mut mode = adjust_mode(old.mode() & 0o7777);
        if !(keeps_owner && keeps_group) {
            // The set-id bits would lend the rights of another account.
            mode &= 0o777;
        }
        if !keeps_group {
            let others_as_group = (mode & 0o007) << 3;
            mode &= 0o707 | others_as_group;
        }
        #[cfg(target_os = "linux")]
        write_acl(file, self.acl.as_deref().filter(|_| keeps_group))?;
        file.set_permissions(PermissionsExt::from_mode(mode))
    }

    /// Other systems have no mode, and a new file takes its access from its folder.
    #[cfg(not(unix))]
    pub fn apply(&self, file: &File, _adjust_mode: impl FnOnce(u32) -> u32) -> io::Result<()> {
        file.set_permissions(self.metadata.permissions())
    }

    /// Takes from `file` every right of its group and of others that this access does not grant.
    #[cfg_attr(not(unix), allow(unused_variables))]
    pub fn restrict(&self, file: &File) -> io::Result<()> {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, PermissionsExt};

            let mode = file.metadata()?.mode() & (self.metadata.mode() | 0o700);
            file.set_permissions(PermissionsExt::from_mode(mode & 0o777))?;
        }
        Ok(())
    }
}

/// Creates a file that must not exist yet. The umask applies to `mode`.
#[cfg_attr(not(unix), allow(unused_variables))]
pub fn create_new(path: &Path, mode: u32) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    options.read(true).write(true).create_new(true).open(path)
}

#[cfg(target_os = "linux")]
const ACL_ATTRIBUTE: &str = "system.posix_acl_access";

#[cfg(target_os = "linux")]
fn read_acl(path: &Path) -> Option<Vec<u8>> {
    // Linux limits an attribute to 64 KiB.
    let mut acl = vec![0; 1 << 16];
    let length = rustix::fs::getxattr(path, ACL_ATTRIBUTE, &mut acl[..]).ok()?;
    acl.truncate(length);
    Some(acl)
}

#[cfg(not(target_os = "linux"))]
fn read_acl(_: &Path) -> Option<Vec<u8>> {
    None
}

#[cfg(target_os = "linux")]
fn write_acl(file: &File, acl: Option<&[u8]>) -> io::Result<()> {
    match acl {
        Some(acl) => rustix::fs::fsetxattr(file, ACL_ATTRIBUTE, acl, rustix::fs::XattrFlags::empty())?,
        // The new file may have inherited a list from its folder. Usually it has none, and the call fails.
        None => _ = rustix::fs::fremovexattr(file, ACL_ATTRIBUTE),
    }
    Ok(())
}
