//! The frontmatter keys that the specification and the clients know.

pub const SPEC_KEYS: [&str; 6] =
    ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];
const CLIENT_KEYS: [&str; 9] = [
    "when_to_use",
    "disable-model-invocation",
    "user-invocable",
    "disallowed-tools",
    "argument-hint",
    "arguments",
    "triggers",
    "related-skills",
    "background",
];
const METADATA_KEYS: [&str; 4] = ["triggers", "related-skills", "depends-on", "anti_triggers"];
/// Real keys that lie within a typing mistake of another.
const LOOK_ALIKES: [&str; 8] =
    ["date", "game", "same", "trigger", "related_skills", "depends_on", "anti-triggers", "relatedSkills"];

/// The known key that `key` is probably a slip for.
pub fn misspelt(key: &str, in_metadata: bool) -> Option<&'static str> {
    let known = if in_metadata { METADATA_KEYS.to_vec() } else { [&SPEC_KEYS[..], &CLIENT_KEYS].concat() };
    if known.contains(&key) || LOOK_ALIKES.contains(&key) {
        return None;
    }
    let allowed = |known: &str| if known.len() > 6 { 2 } else { 1 };
    let alike = known.into_iter().filter(|known| known.len().abs_diff(key.len()) <= 2);
    alike
        .map(|known| (strsim::osa_distance(&key.to_lowercase(), known), known))
        .min()
        .filter(|&(edits, known)| edits <= allowed(known))
        .map(|(_, known)| known)
}
