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
