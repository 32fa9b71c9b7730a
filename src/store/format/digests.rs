//! The array `digests`: for each entry, a line of JSON with what a later run needs in order to take the entry over
//! without parsing it. Only the build that sealed the file reads it, so it may change within a format.

use serde::{Deserialize, Serialize};

use crate::skill::identity::MirrorKey;
use crate::skill::{Provenance, Reference};

/// A hash of all that an entry's own rows are made from.
pub type InputKey = [u8; 16];

#[derive(Clone)]
pub struct Digest {
    pub input_key: InputKey,
    pub mirror_key: MirrorKey,
    /// Whether its `SKILL.md` gives no warning and no example, and lets a model start the skill.
    pub is_plain: bool,
    pub declares_domain: bool,
    /// These include the mentions that name no skill today, which have no row.
    pub references: Vec<Reference>,
}

/// The keys in hexadecimal, the two flags, and the references.
#[derive(Serialize, Deserialize)]
struct DigestLine(String, String, bool, bool, Vec<(String, usize, bool, bool)>);

impl Digest {
    pub fn record(&self) -> String {
        let reference = |Reference { text, line, source, tentative }: &Reference| {
            (text.clone(), *line, *source == Provenance::Declared, *tentative)
        };
        let [input, mirror] =
            [self.input_key, self.mirror_key.0].map(|key| format!("{:x}", u128::from_be_bytes(key)));
        let references = self.references.iter().map(reference).collect();
        let line = DigestLine(input, mirror, self.is_plain, self.declares_domain, references);
        format!("{}\n", serde_json::json!(line))
    }

    /// Returns `None` if the line is malformed.
    pub fn read(line: &[u8]) -> Option<Self> {
        let DigestLine(input, mirror, is_plain, declares_domain, references) =
            serde_json::from_slice(line).ok()?;
        let key = |hex: &str| u128::from_str_radix(hex, 16).ok().map(u128::to_be_bytes);
        let reference = |(text, line, is_declared, tentative)| {
            let source = if is_declared { Provenance::Declared } else { Provenance::Prose };
            Reference { text, line, source, tentative }
        };
        Some(Self {
            input_key: key(&input)?,
            mirror_key: MirrorKey(key(&mirror)?),
            is_plain,
            declares_domain,
            references: references.into_iter().map(reference).collect(),
        })
    }
}
