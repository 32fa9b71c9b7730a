//! Codex's own file about a skill, which can keep a model from starting it.

use std::path::Path;

use serde_json::Value;

use crate::files::read_at_most;
use crate::skill::{Problem, Problems};
use crate::text::decode;

/// Its path in a skill's folder.
pub const POLICY_FILE: &str = "agents/openai.yaml";
const MAX_POLICY_BYTES: u64 = 128 << 10;

/// Whether the skill in this folder leaves a model free to start it, as it does without the file.
pub fn allows_implicit_invocation(folder: &Path, problems: &mut Problems) -> bool {
    let file = folder.join(POLICY_FILE);
    let Some(decoded) = read_at_most(&file, MAX_POLICY_BYTES).ok().and_then(|bytes| decode(&bytes).ok())
    else {
        return true;
    };
    match serde_saphyr::from_str::<Value>(&decoded.text) {
        Ok(settings) => settings["policy"]["allow_implicit_invocation"] != false,
        Err(cause) => {
            let line = cause.location().map(|location| location.line() as usize);
            problems.warnings.push(Problem::new(
                &file,
                line,
                "it is not valid YAML, so its policy is not read",
            ));
            true
        }
    }
}
