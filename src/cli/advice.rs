//! Failures in the words of the command line, where a remedy is a flag or a command.

use super::Database;
use crate::error::{Failure, Remedy, Subject};

/// The message for a failure of the library.
pub fn worded(failure: &Failure) -> String {
    let is_per_user =
        matches!(failure.subject(), Subject::Path(path) if Some(path) == Database::per_user().as_ref());
    failure.message(failure.remedy().map(|remedy| match remedy {
        Remedy::RebuildIndex if is_per_user => advice(Remedy::IndexInstalled),
        remedy => advice(remedy),
    }))
}

/// The message for any error, with the context that was added on its way up.
pub fn explained(error: &anyhow::Error) -> String {
    let mut parts = Vec::new();
    for cause in error.chain() {
        if let Some(failure) = cause.downcast_ref::<Failure>() {
            // A failure's message already holds its source.
            parts.push(worded(failure));
            break;
        }
        parts.push(cause.to_string());
    }
    parts.join(": ")
}

fn advice(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::BuildIndex => {
            "build one with `skilldb index FOLDER` or `skilldb index --installed`, or name another with --db"
        }
        Remedy::RebuildIndex => "run `skilldb index` to rebuild it, or if it is a copy, copy it again",
        Remedy::ChooseIndex => "name another file with --db",
        Remedy::Upgrade => "upgrade skilldb",
        Remedy::AllowShrink => "mend that, or pass --allow-shrink to publish without what is missing",
        Remedy::IndexDocuments => {
            "`index --docs` takes plain Markdown, and --allow-shrink publishes without this root's skills"
        }
        Remedy::KeepGoing => "fix that, or pass --keep-going to index without it",
        Remedy::KeepLastGood => "fix that, or index with `--on-broken keep` to carry its last good version",
        Remedy::Wait => "try again when that has finished, or pass --wait",
        Remedy::Overwrite => "pass --force to overwrite it",
        Remedy::FreeSpace => "check the disk's free space",
        Remedy::UseCpu => "`--device cpu` does without a GPU",
        Remedy::SupplyModel => {
            "without a network, pass `--model DIR` with a folder that holds config.json, tokenizer.json and \
             model.safetensors, or index over a skills.db that was built with this model"
        }
        Remedy::ListSkills => "`skilldb list` shows ids and domains",
        Remedy::ListRules => "`skilldb audit --explain` lists them all",
        Remedy::AuditSkill => "`skilldb audit` says why",
        Remedy::Export => "`skilldb export` writes it to disk",
        Remedy::Bundle => "without `index --bundle`, only Markdown is kept",
        Remedy::NameSources => "name the folder that holds the skills, as a root or with --root",
        Remedy::NameSkill => "name its skill with --skill",
        Remedy::IndexInstalled => "`skilldb index --installed` builds one anew",
        Remedy::SupplyToken => "put one in a file for --token-file, or in $SKILLDB_TOKEN",
        Remedy::WriteBaseline => "make one with `audit --write-baseline`",
    }
}
