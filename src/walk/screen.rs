//! What a bundle leaves out, since it gets passed around: secrets, litter and ignored files.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::FoundFile;
use crate::record::Problem;

/// Each reason with the names that it covers, in `.gitignore` syntax.
const NEVER_BUNDLED: [(&str, &str); 3] = [
    ("an environment file", ".env .env.* .env-* .env_* *.env .envrc .dev.vars"),
    (
        "a key or credentials",
        "id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx \
         .ssh .gnupg .aws .netrc _netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials credentials \
         credentials.json .credentials.json client_secret*.json !credentials/",
    ),
    ("a tool's leftover", ".DS_Store ._* Thumbs.db __pycache__ *.pyc .venv"),
];

static BY_NAME: LazyLock<[(&str, Gitignore); 3]> = LazyLock::new(|| {
    NEVER_BUNDLED.map(|(reason, patterns)| {
        let mut builder = GitignoreBuilder::new("");
        builder.case_insensitive(true).expect("it cannot fail");
        for pattern in patterns.split_whitespace() {
            builder.add_line(None, pattern).expect("a valid pattern");
        }
        (reason, builder.build().expect("valid patterns"))
    })
});

/// Keeps each folder's ignore rules, which many skills share.
#[derive(Default)]
pub struct Screen(HashMap<PathBuf, Gitignore>);

impl Screen {
    /// Removes what must not be bundled from a skill's `files`, which start with its `SKILL.md`, and says why.
    pub fn sift(&mut self, folder: &Path, files: &mut Vec<FoundFile>) -> Vec<Problem> {
        let main = files[0].name.clone();
        let to_top = folder.ancestors().position(|above| above.join(".git").exists()).unwrap_or(0);
        let mut outer: Vec<&Path> = folder.ancestors().take(to_top + 1).skip(1).collect();
        // A repository that ignores the skill itself, as many do `.claude`, says nothing about its files.
        if self.ignores(&outer, &folder.join(&main), false) {
            outer.clear();
        }
        let mut withheld = BTreeMap::new();
        files.retain(|file| {
            let Some((above, reason)) = self.verdict(folder, &outer, file).filter(|_| file.name != main)
            else {
                return true;
            };
            withheld.insert(file.path.ancestors().nth(above).unwrap_or(&file.path).to_owned(), reason);
            false
        });
        withheld.into_iter().map(|(path, reason)| Problem::new(&path, None, reason)).collect()
    }

    /// Why the file is left out, and how many folders above it the outermost cause lies.
    fn verdict(&mut self, folder: &Path, outer: &[&Path], file: &FoundFile) -> Option<(usize, &'static str)> {
        let path = folder.join(&file.name);
        let steps: Vec<&Path> = path.ancestors().take(file.name.split('/').count() + 1).collect();
        let judge = |above: usize| {
            let is_ignored = self.ignores(&[&steps[above + 1..], outer].concat(), steps[above], above > 0);
            Some((above, by_name(steps[above], above > 0).or(is_ignored.then_some("ignored by Git"))?))
        };
        // A link may give a secret a harmless name.
        (0..steps.len() - 1).rev().find_map(judge).or_else(|| Some((0, by_name(&file.real, false)?)))
    }

    /// `folders` run from the innermost outwards, and the first with a rule for the path decides.
    fn ignores(&mut self, folders: &[&Path], path: &Path, is_folder: bool) -> bool {
        let verdict = |&folder: &&Path| {
            let rules = self.0.entry(folder.to_owned()).or_insert_with(|| rules_in(folder));
            let found = rules.matched_path_or_any_parents(path.strip_prefix(folder).ok()?, is_folder);
            (!found.is_none()).then(|| found.is_ignore())
        };
        folders.iter().find_map(verdict).unwrap_or(false)
    }
}

fn by_name(path: &Path, is_folder: bool) -> Option<&'static str> {
    let name = path.file_name()?;
    BY_NAME.iter().find(|(_, names)| names.matched(name, is_folder).is_ignore()).map(|(reason, _)| *reason)
}

fn rules_in(folder: &Path) -> Gitignore {
    let mut builder = GitignoreBuilder::new("");
    let files = [".git/info/exclude", ".gitignore", ".ignore"].map(|name| folder.join(name));
    for text in
        files.iter().filter(|file| file.is_file()).filter_map(|file| crate::text::read_text(file).ok())
    {
        // Git passes over a pattern that it cannot read, too.
        text.lines().for_each(|line| drop(builder.add_line(None, line)));
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
