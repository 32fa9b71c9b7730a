//! Reading every file of a skill for a bundle.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::LoadError;
use crate::files::read_at_most;
use crate::math::hash_of;
use crate::skill::discover::{FoundFile, FoundSkill, is_markdown, is_script};
use crate::skill::{
    BundledFile, Document, MAX_BUNDLED_FILE_BYTES, MAX_BUNDLED_SKILL_BYTES, Problem, Problems, Script,
    residue,
};

/// The header with the start of a body, also inside a JSON string. A script that only names the header is no key.
static PRIVATE_KEY: LazyLock<Regex> = LazyLock::new(|| {
    let pem =
        r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[rn]|[A-Za-z-]+: [^\n]*)*[A-Za-z0-9+/]{40}";
    Regex::new(&format!(r"(?-u){pem}|^PuTTY-User-Key-File-|AGE-SECRET-KEY-1[A-Z0-9]{{50}}"))
        .expect("a valid pattern")
});

/// Reads every file of a skill. `documents` are its Markdown files as they are stored for search.
pub fn bundle(found: &FoundSkill, documents: &[Document], problems: &mut Problems) -> Vec<BundledFile> {
    let texts: HashMap<&str, &str> =
        documents.iter().map(|document| (document.path.as_str(), document.text.as_str())).collect();
    let mut bundled = Vec::new();
    let mut total = 0;
    for file in found.files.iter().chain(&found.assets) {
        let text = texts.get(file.name.as_str());
        match read_within(file, MAX_BUNDLED_SKILL_BYTES - total) {
            Err(error) => error.record(file, "not bundled", problems),
            // Markdown is in the index either way, and its keys are nearly always examples.
            Ok(bytes) if text.is_none() && PRIVATE_KEY.is_match(&bytes) => {
                problems.withheld.push(Problem::new(&file.path, None, "it holds a private key"));
            }
            Ok(bytes) => {
                if !is_markdown(&file.name) && str::from_utf8(&bytes).is_ok_and(residue::is_lfs_pointer) {
                    problems.warnings.push(Problem::new(&file.path, None, residue::LFS_POINTER));
                }
                total += bytes.len() as u64;
                let content = text.is_none_or(|text| text.as_bytes() != bytes).then_some(bytes);
                bundled.push(BundledFile { path: file.name.clone(), executable: file.executable, content });
            }
        }
    }
    bundled
}

/// Lists the skill's scripts. One that cannot be read is a bundle's to report.
pub fn scripts(found: &FoundSkill) -> Vec<Script> {
    let listed = |file: &FoundFile| {
        let hash = hash_of(&[&read_at_most(&file.real, MAX_BUNDLED_FILE_BYTES).ok()?]);
        Some(Script { path: file.name.clone(), executable: file.executable, hash })
    };
    found.assets.iter().filter(|file| is_script(&file.name, file.executable)).filter_map(listed).collect()
}

/// `room` is what is left of the skill's allowance, in bytes.
fn read_within(file: &FoundFile, room: u64) -> Result<Vec<u8>, LoadError> {
    let bytes = read_at_most(&file.real, MAX_BUNDLED_FILE_BYTES)?;
    if bytes.len() as u64 > room {
        let limit = MAX_BUNDLED_SKILL_BYTES >> 20;
        return Err(LoadError::unusable(format!("its skill is over the limit of {limit} MiB")));
    }
    Ok(bytes)
}
