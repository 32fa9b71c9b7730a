//! Which plugin a skill belongs to. Clients call it `plugin:name`, so two plugins may use one name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::files::read_at_most;
use crate::text::decode;

const MANIFESTS: [&str; 4] =
    [".claude-plugin/plugin.json", ".codex-plugin/plugin.json", ".cursor-plugin/plugin.json", "plugin.json"];
const MAX_MANIFEST_BYTES: u64 = 1 << 20;

/// The name in each folder's manifest, as far as folders have been looked at.
#[derive(Default)]
pub struct Plugins(HashMap<PathBuf, Option<String>>);

impl Plugins {
    /// The name of the nearest plugin that holds the skill in `folder`, up to `top`.
    pub fn of(&mut self, folder: &Path, top: &Path) -> Option<String> {
        // A plugin's `skills` folder is often the root.
        let top = top.parent().filter(|_| top.ends_with("skills")).unwrap_or(top);
        let mut above = folder.ancestors().take_while(|above| above.starts_with(top));
        above.find_map(|above| self.0.entry(above.to_owned()).or_insert_with(|| name_in(above)).clone())
    }
}

fn name_in(folder: &Path) -> Option<String> {
    let is_plain_file = |path: &PathBuf| path.symlink_metadata().is_ok_and(|found| found.is_file());
    MANIFESTS.iter().map(|name| folder.join(name)).filter(is_plain_file).find_map(|path| {
        let text = decode(&read_at_most(&path, MAX_MANIFEST_BYTES).ok()?).ok()?.text;
        Some(serde_json::from_str::<Value>(&text).ok()?["name"].as_str()?.to_owned())
    })
}
