//! A skill's files as a bundle keeps them: byte for byte.

/// The largest file that is bundled.
pub const MAX_BUNDLED_FILE_BYTES: u64 = 64 << 20;
/// The most that is bundled for one skill, all of which is in memory at once.
pub const MAX_BUNDLED_SKILL_BYTES: u64 = 256 << 20;

pub struct BundledFile {
    /// Relative to the skill's folder.
    pub path: String,
    pub executable: bool,
    /// `None` for Markdown whose stored text is its very bytes.
    pub content: Option<Vec<u8>>,
}

/// A file that an agent may run. Every index lists these, so that a diff can tell of new ones.
#[derive(Clone, PartialEq, Eq)]
pub struct Script {
    /// Relative to the skill's folder.
    pub path: String,
    pub executable: bool,
    pub hash: [u8; 16],
}
