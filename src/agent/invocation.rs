//! This program with its index, in words that work from any folder and with any `PATH`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::error::{Failure, Result};

#[derive(Clone, Debug)]
pub struct Invocation {
    pub program: PathBuf,
    pub index: PathBuf,
}

impl Invocation {
    pub fn new(index: &Path) -> Result<Self> {
        let program = env::current_exe().map_err(Failure::io(Path::new("skilldb")))?;
        Ok(Self { program, index: std::path::absolute(index).map_err(Failure::io(index))? })
    }

    /// For settings. A package manager's link on the `PATH` outlasts the versioned folder that it leads to.
    pub fn lasting(index: &Path) -> Result<Self> {
        let own = Self::new(index)?;
        let name = own.program.file_name().unwrap_or_default();
        let is_own = |path: &PathBuf| {
            path.is_absolute() && same_file::is_same_file(path, &own.program).unwrap_or(false)
        };
        let linked = search_path().into_iter().map(|folder| folder.join(name)).find(is_own);
        Ok(Self { program: linked.unwrap_or(own.program), index: own.index })
    }

    /// The words after the program's own.
    pub fn arguments(&self, subcommand: &str, more: &[&str]) -> Vec<String> {
        let index = self.index.to_string_lossy();
        [subcommand, "--db", &index].iter().chain(more).map(|&word| word.to_owned()).collect()
    }

    /// The whole command, for a POSIX shell.
    pub fn for_shell(&self, subcommand: &str, more: &[&str]) -> String {
        let words =
            [self.program.to_string_lossy().into_owned()].into_iter().chain(self.arguments(subcommand, more));
        words.map(|word| shell(&word)).collect::<Vec<_>>().join(" ")
    }

    /// Starts a refresh in `folder` that outlives this process, and shares no stream that a client would wait on.
    pub fn start_refresh(&self, folder: Option<&Path>) -> Result<()> {
        let mut command = Command::new(&self.program);
        command.args(["refresh", "--background", "--db"]).arg(&self.index);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        if let Some(folder) = folder.filter(|folder| folder.is_dir()) {
            command.current_dir(folder);
        }
        // A client ends a hook's whole process group.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, DETACHED_IN_NEW_GROUP);
        let mut child = command.spawn().map_err(Failure::io(&self.program))?;
        // A server lives on, and must reap it.
        drop(std::thread::Builder::new().spawn(move || child.wait()));
        Ok(())
    }
}

#[cfg(windows)]
const DETACHED_IN_NEW_GROUP: u32 = 0x208;

/// Whether a shell would find this program.
pub fn is_program(name: &str) -> bool {
    let exists = |path: PathBuf| path.is_file() || path.with_extension(env::consts::EXE_EXTENSION).is_file();
    if Path::new(name).components().count() > 1 {
        return exists(name.into());
    }
    search_path().iter().any(|folder| exists(folder.join(name)))
}

/// One word for a POSIX shell.
pub fn shell(text: &str) -> String {
    shlex::try_quote(&text.replace('\0', "")).unwrap_or_default().into_owned()
}

fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}
