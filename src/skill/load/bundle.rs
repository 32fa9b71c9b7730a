//! Reading every file of a skill for a bundle.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::read;
use crate::skill::discover::FoundSkill;
use crate::skill::{
    BundledFile, Document, MAX_BUNDLED_FILE_BYTES, MAX_BUNDLED_SKILL_BYTES, Problem, Problems,
};

/// The header with the start of a body, also inside a JSON string. A script that only names the header is no key.
static PRIVATE_KEY: LazyLock<Regex> = LazyLock::new(|| {
    let pem =
        r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[rn]|[A-Za-z-]+: [^\n]*)*[A-Za-z0-9+/]{40}";
    Regex::new(&format!(r"(?-u){pem}|^PuTTY-User-Key-File-|AGE-SECRET-KEY-1[A-Z0-9]{{50}}"))
        .expect("a valid pattern")
});

/// `documents` are the skill's Markdown files as they are stored for search.
pub fn bundle(found: &FoundSkill, documents: &[Document], problems: &mut Problems) -> Vec<BundledFile> {
    let (mut bundled, mut total) = (Vec::new(), 0);
    for file in found.files.iter().chain(&found.assets) {
        let text =
            documents.iter().find(|document| document.path == file.name).map(|document| &document.text);
        let within_limit = |bytes: Vec<u8>| match total + bytes.len() as u64 {
            ..=MAX_BUNDLED_SKILL_BYTES => Ok(bytes),
            _ => Err(format!("its skill is over the limit of {} MiB", MAX_BUNDLED_SKILL_BYTES >> 20)),
        };
        match read(file, MAX_BUNDLED_FILE_BYTES, problems).map(|bytes| bytes.and_then(within_limit)) {
            None => {}
            Some(Err(reason)) => {
                problems.warnings.push(Problem::new(&file.path, None, format!("not bundled: {reason}")));
            }
            // Markdown is in the index either way, and its keys are nearly always examples.
            Some(Ok(bytes)) if text.is_none() && PRIVATE_KEY.is_match(&bytes) => {
                problems.withheld.push(Problem::new(&file.path, None, "it holds a private key"));
            }
            Some(Ok(bytes)) => {
                total += bytes.len() as u64;
                let content = text.is_none_or(|text| text.as_bytes() != bytes).then_some(bytes);
                bundled.push(BundledFile { path: file.name.clone(), executable: file.executable, content });
            }
        }
    }
    bundled
}
