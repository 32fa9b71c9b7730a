//! The frontmatter keys that the specification, the clients and the libraries in the wild use.
//!
//! A dot leads into a mapping. `Node::at` matches a key in any letter case, and with `-` or `_`.

/// Where the house style keeps triggers. Repairs write to this key and to no other dialect's.
pub const HOUSE_TRIGGERS: &str = "metadata.triggers";
/// Where the house style keeps related skills.
pub const HOUSE_RELATED: &str = "metadata.related-skills";
/// Where `why` writes example requests.
pub const HOUSE_EXAMPLES: &str = "metadata.examples";
pub const DOMAIN: &str = "metadata.domain";
pub const LAYER: &str = "metadata.layer";
pub const BRIDGES: &str = "metadata.bridges";
pub const VOCABULARY: &str = "metadata.vocabulary";
pub const DISABLE_MODEL_INVOCATION: &str = "disable-model-invocation";

/// The keys for triggers. The first that is present counts.
pub const TRIGGERS: [&str; 8] = [
    HOUSE_TRIGGERS,
    "triggers",
    "metadata.trigger",
    "trigger",
    "metadata.trigger-phrases",
    "trigger-phrases",
    "trigger-keywords",
    "metadata.prompt-signals.phrases",
];
/// The keys for example requests. The first that is present counts.
pub const EXAMPLES: [&str; 3] = [HOUSE_EXAMPLES, "metadata.example-requests", "example-requests"];
/// The keys for related skills. The first that is present counts.
pub const RELATED: [&str; 7] = [
    HOUSE_RELATED,
    "related-skills",
    "metadata.hermes.related-skills",
    "metadata.related",
    "related",
    "metadata.see-also",
    "see-also",
];
/// The keys for the skills that one builds on. The first that is present counts.
pub const PREREQUISITES: [&str; 4] = ["metadata.depends-on", "depends-on", "metadata.extends", "extends"];
/// The keys for text that some clients append to the description. The first that has any counts.
pub const WHEN_TO_USE: [&str; 2] = ["when-to-use", "metadata.when-to-use"];
/// The keys for tags. All of them count.
pub const TAGS: [&str; 8] = [
    "keywords",
    "metadata.keywords",
    "metadata.keyword",
    "tags",
    "metadata.tags",
    "metadata.labels",
    "metadata.hermes.tags",
    "metadata.skillport.tags",
];
/// The keys for what a skill is not for. All of them count.
pub const ANTI_TRIGGERS: [&str; 5] = [
    "metadata.anti-triggers",
    "anti-triggers",
    "metadata.triggers.none-of",
    "triggers.none-of",
    "metadata.prompt-signals.none-of",
];
/// Where a mapping keeps phrases. Its other keys hold file globs and the like.
pub const PHRASES: [&str; 5] = ["keywords", "phrases", "all-of", "any-of", "name"];
/// The keys that hold prose, in which a ` #` is more likely text than the start of a comment.
pub const PROSE: [&str; 4] = ["description", "when-to-use", HOUSE_TRIGGERS, "triggers"];
/// The keys that mark a line just below the closing fence as stranded frontmatter.
pub const STRANDED: [&str; 15] = [
    "name",
    "description",
    "license",
    "compatibility",
    "metadata",
    "version",
    "domain",
    "role",
    "scope",
    "output-format",
    "triggers",
    "related-skills",
    "layer",
    "author",
    "source",
];

/// The keys of the Agent Skills specification.
pub const SPEC_KEYS: [&str; 6] =
    ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];
/// The further top-level keys that clients read, as they spell them.
const CLIENT_KEYS: [&str; 9] = [
    "when_to_use",
    DISABLE_MODEL_INVOCATION,
    "user-invocable",
    "disallowed-tools",
    "argument-hint",
    "arguments",
    "triggers",
    "related-skills",
    "background",
];
/// The keys inside `metadata` that routers read, as they spell them.
const METADATA_KEYS: [&str; 4] = ["triggers", "related-skills", "depends-on", "anti_triggers"];
/// Real keys that lie within a typing mistake of another.
const LOOK_ALIKES: [&str; 8] =
    ["date", "game", "same", "trigger", "related_skills", "depends_on", "anti-triggers", "relatedSkills"];

/// Whether a key of this name, at any depth, holds a list of phrases or names.
pub fn holds_list(key: &str) -> bool {
    let key = key.to_lowercase().replace('_', "-");
    let lists = [&TRIGGERS[..], &RELATED, &PREREQUISITES, &TAGS, &ANTI_TRIGGERS, &[BRIDGES, VOCABULARY]];
    let mut names = lists.into_iter().flatten().chain(&PHRASES).filter_map(|path| path.rsplit('.').next());
    // `name` holds a phrase only inside another list.
    key != "name" && names.any(|name| name == key)
}

/// Returns the known key that `key` is probably a slip for.
pub fn misspelt(key: &str, in_metadata: bool) -> Option<&'static str> {
    let known = if in_metadata { METADATA_KEYS.to_vec() } else { [&SPEC_KEYS[..], &CLIENT_KEYS].concat() };
    if known.contains(&key) || LOOK_ALIKES.contains(&key) {
        return None;
    }
    let (edits, nearest) = known
        .into_iter()
        .filter(|known| known.len().abs_diff(key.len()) <= 2)
        .map(|known| (strsim::osa_distance(&key.to_lowercase(), known), known))
        .min()?;
    // Two edits turn a short key into an unrelated word.
    let allowed = if nearest.len() > 6 { 2 } else { 1 };
    (edits <= allowed).then_some(nearest)
}
