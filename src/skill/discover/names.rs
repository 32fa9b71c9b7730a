//! What a file's name says of it.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use globset::{Glob, GlobBuilder, GlobSet};

use crate::error::{Failure, Result};

pub const NEVER_ENTERED: [&str; 2] = [".git", "node_modules"];

pub const TOOLS: &str = "what a tool keeps for itself";

/// Each reason with the names that it covers, in lower case. A folder's name ends with a slash.
const NEVER_BUNDLED: [(&str, &str); 3] = [
    ("an environment file", ".env .env/ .env.* .env-* .env_* *.env .envrc .dev.vars"),
    (
        "a key or credentials",
        "id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx \
         .ssh/ .gnupg/ .aws/ .netrc _netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials credentials \
         credentials.json .credentials.json client_secret*.json",
    ),
    (TOOLS, ".git/ node_modules/ .venv/ __pycache__/ *.pyc .ds_store ._* thumbs.db"),
];

/// Why nothing of this name is bundled, nor read through a link.
pub fn never_bundled(path: &Path, is_folder: bool) -> Option<&'static str> {
    static SETS: LazyLock<[(&str, GlobSet); 3]> = LazyLock::new(|| {
        let globs = |names: &str| names.split_whitespace().map(Glob::new).collect::<Result<Vec<_>, _>>();
        NEVER_BUNDLED
            .map(|(reason, names)| (reason, globs(names).and_then(GlobSet::new).expect("valid patterns")))
    });
    let name = path.file_name()?.to_string_lossy().to_lowercase() + if is_folder { "/" } else { "" };
    SETS.iter().find(|(_, names)| names.is_match(&name)).map(|(reason, _)| *reason)
}

/// A pattern without a slash matches a name at any depth, as in `.gitignore`.
pub fn compile(excludes: &[String]) -> Result<GlobSet> {
    let bad = |cause| Failure::invalid(format!("cannot exclude that: {cause}"));
    let mut set = GlobSet::builder();
    for pattern in excludes {
        let pattern = pattern.trim_end_matches('/');
        let anchored = pattern.trim_start_matches("./").trim_start_matches('/');
        let pattern = if pattern.contains('/') { anchored.to_owned() } else { format!("**/{pattern}") };
        set.add(GlobBuilder::new(&pattern).literal_separator(true).build().map_err(bad)?);
    }
    set.build().map_err(bad)
}

/// What lies directly in a folder. Listing it once is far quicker than asking the system about each name.
pub struct FolderListing(Vec<(String, bool)>);

impl FolderListing {
    /// A folder that cannot be listed looks empty.
    pub fn of(folder: &Path) -> Self {
        let named = |entry: fs::DirEntry| {
            Some((entry.file_name().into_string().ok()?, entry.file_type().is_ok_and(|kind| kind.is_dir())))
        };
        Self(fs::read_dir(folder).into_iter().flatten().flatten().filter_map(named).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(own, _)| own == name)
    }

    /// The name of the folder's `SKILL.md`. Capitals sort first, so the proper spelling wins.
    pub fn main_file(&self) -> Option<String> {
        let files =
            self.0.iter().filter(|(name, is_folder)| !is_folder && name.eq_ignore_ascii_case("SKILL.md"));
        files.map(|(name, _)| name).min().cloned()
    }
}

pub fn main_file(folder: &Path) -> Option<String> {
    FolderListing::of(folder).main_file()
}

pub fn is_markdown(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    // macOS leaves a binary `._NAME` beside each file on foreign disks.
    let is_fork = path.rsplit('/').next().is_some_and(|name| name.starts_with("._"));
    !is_fork && ["md", "markdown", "mdx"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Whether an agent may run this file of a skill, or takes hooks or servers from it.
pub fn is_script(path: &str, executable: bool) -> bool {
    const EXTENSIONS: &str =
        "sh bash zsh fish py js mjs cjs ts mts rb pl php lua r ps1 psm1 bat cmd vbs exe jar applescript";
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    match name.rsplit_once('.') {
        Some(("hooks" | ".mcp", "json")) => true,
        // Some disks give every file a run bit, so it counts only in a script's usual places.
        Some((_, extension)) if !is_markdown(&name) => {
            EXTENSIONS.split(' ').any(|known| known == extension)
                || (executable && path.starts_with("scripts/"))
        }
        Some(_) => false,
        None => executable || path.starts_with("scripts/"),
    }
}

/// An archive's name or path without its extension, or `None` if it is not an archive's.
pub fn archive_stem(name: &str) -> Option<&str> {
    [".skill", ".zip", ".tar.gz", ".tgz"].iter().find_map(|extension| {
        let (stem, ending) = name.split_at_checked(name.len().checked_sub(extension.len())?)?;
        let own = stem.rsplit('/').next().unwrap_or(stem);
        (ending.eq_ignore_ascii_case(extension) && !own.is_empty() && !own.starts_with("._")).then_some(stem)
    })
}
