//! The sources of a new file, in an order that depends neither on that of the roots nor on sharding.

use crate::skill::identity::ContentKey;
use crate::skill::{Source, SourceKind};

pub struct SourceList {
    sources: Vec<Source>,
    /// The place in `sources` of each source as it was given.
    numbers: Vec<u32>,
    /// All that has been read from each source so far.
    contents: Vec<ContentKey>,
}

impl SourceList {
    pub fn new(given: &[Source]) -> Self {
        let mut order: Vec<usize> = (0..given.len()).collect();
        order.sort_by_key(|&at| {
            let Source { holds, label, kind, origin, reference, folder, .. } = &given[at];
            (holds, label, kind, origin, reference, folder)
        });
        let mut numbers = vec![0; given.len()];
        (0..).zip(&order).for_each(|(number, &at)| numbers[at] = number);
        let sources = order.into_iter().map(|at| given[at].clone()).collect();
        Self { sources, numbers, contents: vec![ContentKey::default(); given.len()] }
    }

    /// Notes that an entry with this hash comes from a given source, and returns that source's number in the file.
    pub fn add(&mut self, given: u32, id: &str, hash: &str) -> u32 {
        let number = self.numbers[given as usize];
        let below = id.strip_prefix(&self.sources[number as usize].label).unwrap_or(id);
        self.contents[number as usize].add_text(below.trim_start_matches('/'), hash);
        number
    }

    /// The sources, where each folder's revision is the hash of what was read from it.
    pub fn finished(&self) -> Vec<Source> {
        let mut sources = self.sources.clone();
        for (source, content) in sources.iter_mut().zip(&self.contents) {
            if source.kind == SourceKind::Folder {
                source.revision = content.to_hex();
            }
        }
        sources
    }
}
